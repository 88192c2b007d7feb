"""Defines the command `ashcore new`, which writes a starter book."""

import json
import os
import shlex
import subprocess
from importlib import metadata
from pathlib import Path

import click

from ashcore import __version__
from ashcore.errors import InputError

_STARTER = Path(__file__).parent.parent / "starter"
# These starter files are stored under other names, so that git and pip treat them as data.
_RENAMED = {"gitignore": ".gitignore", "publish.yml": ".github/workflows/publish.yml"}
_REQUIREMENTS = "requirements.txt"


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
def new(folder: Path) -> None:
    """Write a small working book into DIR. It never overwrites a file."""
    files = {
        folder / _RENAMED.get(path.name, path.relative_to(_STARTER)): path.read_bytes()
        for path in sorted(_STARTER.rglob("*"))
        if path.is_file() and "__pycache__" not in path.parts
    }
    files[folder / _REQUIREMENTS] = _requirements().encode()
    for own in (folder / name for name in (*_RENAMED.values(), _REQUIREMENTS)):
        if os.path.lexists(own):
            del files[own]
    if taken := [str(target) for target in files if os.path.lexists(target)]:
        raise InputError(f"nothing was written, because these exist already: {', '.join(taken)}")
    try:
        for target in files:
            target.parent.mkdir(parents=True, exist_ok=True)
        for target, content in files.items():
            with target.open("xb") as file:
                file.write(content)
    except OSError as error:
        raise InputError(f"{error.filename}: cannot be written: {error.strerror}") from None
    click.echo(f"Wrote a book to {folder}. To read it:\n")
    # Both cmd.exe and PowerShell understand double quotes.
    quoted = subprocess.list2cmdline([folder]) if os.name == "nt" else shlex.quote(str(folder))
    click.echo(f"  cd {quoted}\n  mkdocs serve")


def _requirements() -> str:
    """Return what the new book's CI must install to get the same ashcore that is running now."""
    source = json.loads(metadata.distribution("ashcore").read_text("direct_url.json") or "{}")
    url, vcs = source.get("url", ""), source.get("vcs_info")
    if url.startswith("file:"):
        line = "# Before publishing, say where to get ashcore:\n# ashcore @ git+https://HOST/REPOSITORY"
    elif vcs:
        line = f"ashcore @ {vcs['vcs']}+{url}@{vcs['commit_id']}"
    else:
        line = f"ashcore @ {url}" if url else f"ashcore=={__version__}"
    note = "# What the publishing workflow installs. Add the packages that your code uses."
    return f"{note}\n{line}\n"
