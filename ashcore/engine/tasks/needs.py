"""Finds the programs that an analysis lists in `needs`, and their versions."""

import importlib.util
import os
from pathlib import Path
from subprocess import DEVNULL, TimeoutExpired, run

from ashcore.engine.settings import Settings
from ashcore.programs import find_on_path

_HOW_TO_GET = {
    "node": "install Node.js, for example with 'apt install nodejs' or 'brew install node'",
    "chromium": (
        "install Chromium, for example with 'apt install chromium', or give a browser's path "
        "as extra.ashcore.chromium in mkdocs.yml"
    ),
    "playwright": "install it with 'pip install playwright'",
}
# These programs often sit behind a launcher that an upgrade does not change, so ask for their
# version. Other programs are never run, as they might ignore `--version` and do real work.
_ASKED_FOR_VERSION = {
    *("node", "chromium", "python", "python3", "Rscript", "R", "julia"),
    *("ruby", "java", "go", "rustc", "cargo", "deno", "bun", "firefox"),
}
_WAIT_SECONDS = 20


def locate(name: str, root: Path, settings: Settings) -> str | None:
    if name == "playwright":  # Look for Playwright's library, as its command may not be on PATH.
        spec = importlib.util.find_spec(name)
        return spec.origin if spec else None
    if name == "chromium" and settings.chromium:
        name = os.path.expanduser(settings.chromium)
    found = find_on_path(str(root / name) if os.path.dirname(name) else name)
    return found and os.path.abspath(found)


def describe_missing(names: list[str]) -> str:
    advice = ((name, _HOW_TO_GET.get(name, "install it on PATH")) for name in names)
    return "; ".join(f"it needs {name}, which was not found ({how})" for name, how in advice)


def version_of(name: str, path: str) -> str:
    if name not in _ASKED_FOR_VERSION:
        return ""
    command = [path, "version" if name == "go" else "--version"]
    try:
        answer = run(command, stdin=DEVNULL, capture_output=True, timeout=_WAIT_SECONDS)
    except (OSError, TimeoutExpired):
        return ""
    return answer.stdout.decode(errors="replace").strip().partition("\n")[0]
