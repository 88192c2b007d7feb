"""Compares the code with the Python names and command-line flags that a release's manual showed.

At a release, run `python -m tools.surface` to record them in tests/cases/released.json.
"""

import json
import re
from collections.abc import Iterator
from pathlib import Path

import griffe

from tools.reference import ROOT

RELEASED = ROOT / "tests/cases/released.json"

# A later release may change a constant's value, a default or a base class.
_ALLOWED = (
    griffe.BreakageKind.ATTRIBUTE_CHANGED_VALUE,
    griffe.BreakageKind.PARAMETER_CHANGED_DEFAULT,
    griffe.BreakageKind.CLASS_REMOVED_BASE,
)


def stubs_in(api_page: str) -> dict[str, list[str]]:
    """Return the definitions that api.md shows, as the lines of a stub file for each module."""
    stubs = {}
    for section in api_page.split("\n## ")[1:]:
        code = "\n".join(re.findall(r"(?s)\n### \w+\n\n```python\n(.*?)\n```", section))
        code = re.sub(r'(?s)\n *""".*?"""', "", code)
        code = re.sub(r",?\n *(?=\))|(?<=\()\n *", "", code)
        code = re.sub(r",\n *", ", ", code)
        code = re.sub(r"(?m)^ *def .*|^class .*$(?!\n )", r"\g<0>: ...", code)
        code = re.sub(r"(?m)^class .*$(?=\n )", r"\g<0>:", code)
        stubs[section.partition("\n")[0]] = code.split("\n")
    return stubs


def flags_in(commands_page: str) -> dict[str, list[str]]:
    """Return the arguments and flags that commands.md shows for each command."""
    commands = {}
    for name, arguments, text in re.findall(
        r"(?s)Usage: ([a-z ]+) \[OPTIONS\]([^\n]*)(.*?)```", commands_page
    ):
        options = re.findall(r"(?m)^  (-[\w-]+(?:(?:,| /) -[\w-]+)*)", text)
        commands[name] = [*arguments.split(), *re.findall(r"-[\w-]+", " ".join(options))]
    return commands


def broken_names(released: dict[str, list[str]]) -> Iterator[str]:
    """Yield a message for each released name or parameter that is gone or has changed."""
    package = griffe.load("ashcore", search_paths=[ROOT], resolve_aliases=True)
    for name, lines in released.items():
        old = griffe.visit(name, Path(f"{name}.pyi"), "\n".join(lines))
        new = package.modules_collection[name]
        for breakage in griffe.find_breaking_changes(old, new):
            if breakage.kind not in _ALLOWED:
                yield f"{breakage.obj.path}: {breakage.kind.value}"


def broken_flags(released: dict[str, list[str]], now: dict[str, list[str]]) -> Iterator[str]:
    """Yield a message for each command or flag that is gone, and each newly required argument."""
    for command, promised in released.items():
        if command not in now:
            yield f"'{command}' is gone"
            continue
        for flag in (each for each in promised if each.startswith("-")):
            if flag not in now[command]:
                yield f"'{command}' has lost {flag}"
        (old_least, old_most), (least, most) = map(_argument_counts, (promised, now[command]))
        if least > old_least or most < old_most:
            yield f"'{command}' takes other arguments"


def _argument_counts(words: list[str]) -> tuple[int, int]:
    """Return how many arguments a command requires, and how many it accepts."""
    arguments = [each for each in words if not each.startswith("-")]
    return sum(not each.startswith("[") for each in arguments), len(arguments)


def record(manual: Path) -> None:
    """Rewrite the names and flags in released.json. Its JSON fields are edited by hand."""
    released = json.loads(RELEASED.read_text(encoding="utf-8"))
    released["python"] = stubs_in((manual / "api.md").read_text(encoding="utf-8"))
    released["commands"] = flags_in((manual / "commands.md").read_text(encoding="utf-8"))
    text = json.dumps(released, indent=1, ensure_ascii=False)
    RELEASED.write_text(f"{text}\n", encoding="utf-8", newline="\n")


if __name__ == "__main__":
    record(ROOT / "docs/manual")
