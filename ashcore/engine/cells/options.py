"""Reads a code cell and its options from a page or a notebook."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from ashcore.errors import InputError, suggest
from ashcore.files.notebook import NotebookCell
from ashcore.files.yaml_data import compose, to_data

FLAGS = ("echo", "output", "include", "eval", "error", "warning")
OPTIONS = (*FLAGS, "code-fold", "label", "fig-cap", "fig-alt", "tbl-cap")

_OPTION_LINES = re.compile(r"\A(?:[ \t]*\n)*(?:# ?\|.*(?:\n|\Z))*")
_ATTRIBUTE = re.compile(r"""([\w.-]+) *= *("[^"]*"|'[^']*'|[^\s,]+)|([^\s,]+)""")
_OPTIONS_OF_TAG: dict[str, dict[str, Any]] = {
    "hide-input": {"code-fold": True},
    "hide-output": {"folded": "output"},
    "hide-cell": {"folded": "cell"},
    "remove-input": {"echo": False},
    "remove-output": {"output": False},
    "remove-cell": {"include": False},
    "remove-stderr": {"warning": False},
    "skip-execution": {"eval": False},
    "raises-exception": {"error": True},
}


@dataclass(frozen=True)
class Cell:
    code: str
    line: int  # The code starts on this line of the page, or of the notebook's cell.
    options: Mapping[str, Any] = field(default_factory=dict)
    place: str = ""  # In a notebook, this names the cell, as in "a.ipynb: cell 3".
    errors: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()

    @property
    def to_run(self) -> tuple[str, bool]:
        """The code to run (empty with `eval: false`), and whether the cell may raise an error."""
        return self.code if self.flag("eval") else "", self.flag("error")

    def flag(self, name: str) -> bool:
        return bool(self.options.get(name, name != "error"))  # Only `error` is off by default.


def read_cell(
    text: str, line: int, defaults: Mapping[str, Any], place: str = "", attributes: str = ""
) -> Cell:
    """Return a cell, with options from `#| echo: false` lines and from its fence's `attributes`."""
    head = _OPTION_LINES.findall(text)[0]
    code, line = text[len(head) :].rstrip(), line + head.count("\n")
    try:
        root = compose(re.sub(r"(?m)^# ?\| ?", "", head), "the cell's options")
        given = to_data(root, "the cell's options", keep_text=False) if root else {}
    except InputError as error:
        without_line = re.sub(r":\d+:", ":", str(error), count=1)
        return Cell(code, line, defaults, place, (without_line,))
    if not isinstance(given, dict):
        return Cell(code, line, defaults, place, ("write each option as in '#| echo: false'",))
    options, errors, warnings = check_options(_from_attributes(attributes) | given)
    return Cell(code, line, {**defaults, **options}, place, tuple(errors), tuple(warnings))


def _from_attributes(attributes: str) -> dict[str, Any]:
    """Return the options in a fence's attributes, such as `echo=false` or `#fig-growth`."""
    options: dict[str, Any] = {}
    for key, value, word in _ATTRIBUTE.findall(attributes):
        if key:
            flags = {"true": True, "t": True, "false": False, "f": False}
            options[key] = flags.get(value.lower(), value.strip("\"'"))
        elif word.lstrip("#").startswith(("fig-", "tbl-")):
            options["label"] = word.lstrip("#")
    return options


def check_options(given: Mapping[str, Any]) -> tuple[dict[str, Any], list[str], list[str]]:
    """Return the valid options, errors for bad values, and warnings for unknown options."""
    options, errors, warnings = {}, [], []
    for typed, value in given.items():
        name = re.sub(r"[_.]", "-", str(typed).strip().lower())
        is_bad_label = name == "label" and not re.fullmatch(r"[\w:.-]+", str(value))
        if name not in OPTIONS:
            warnings.append(f"the cell option '{typed}' is ignored{suggest(name, OPTIONS)}")
        elif (name, value) in (("echo", "fenced"), ("output", "asis"), ("code-fold", "show")):
            options[name] = value
        elif name in (*FLAGS, "code-fold") and not isinstance(value, bool):
            errors.append(f"the cell option '{typed}' should be true or false, not {value!r}")
        elif isinstance(value, dict) or is_bad_label:
            errors.append(f"the cell option '{typed}' cannot be {value!r}")
        elif value is not None:
            options[name] = value
    return options, errors, warnings


def notebook_cells(
    cells: Iterable[NotebookCell], name: str, defaults: Mapping[str, Any]
) -> list[Cell]:
    found = []
    for number, cell in enumerate(cells, 1):
        if cell.kind == "code":
            tagged = {k: v for tag in cell.tags for k, v in _OPTIONS_OF_TAG.get(tag, {}).items()}
            found.append(read_cell(cell.text, 1, {**defaults, **tagged}, f"{name}: cell {number}"))
    return found
