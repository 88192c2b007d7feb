"""Reads a code cell and its options from a page or a notebook."""

import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from ashcore.errors import InputError, suggest
from ashcore.files.notebook import NotebookCell
from ashcore.files.yaml_data import compose, to_data

FLAGS = ("echo", "output", "include", "eval", "error", "warning", "stdout")
CAPTION_OPTIONS = ("code-summary", "fig-cap", "fig-subcap", "tbl-cap", "tbl-subcap")
_COUNTS, _INCHES = ("layout-ncol", "layout-nrow"), ("fig-width", "fig-height")
# These options make sense for many cells at once, so a book can set them.
BOOK_OPTIONS = (*FLAGS, "code-fold", "code-summary", "out-width", *_INCHES)
OPTIONS = (*dict.fromkeys((*BOOK_OPTIONS, *CAPTION_OPTIONS, *_COUNTS, "label", "fig-alt")),)

NAMES_ITS_FIGURE = "names its figure"  # With this option, as in MyST, a label needs no `fig-`.
_ODD_TAG = "odd tag"  # This option holds a tag that looks as if it should remove something.
# Quarto has these for the look of a page or for its own cache. Nothing is lost without them.
_OF_STYLE = (
    *("code-overflow", "code-line-numbers", "classes", "column", "fig-align", "fig-pos", "fig-env"),
    *("fig-cap-location", "tbl-cap-location", "cap-location", "tbl-colwidths", "fig-dpi", "dpi"),
    *("fig-format", "layout-valign", "layout-align", "cache", "freeze", "message", "collapsed"),
    *("scrolled", "vscode", "jupyter", "id"),
    "when-format",  # Quarto ignores this one too.
)

FigureSize = tuple[float | None, float | None]

_OPTION_LINES = re.compile(r"\A(?:[ \t]*\n)*(?:# ?\|.*(?:\n|\Z))*")
_ATTRIBUTE = re.compile(r"""([\w.-]+) *= *("[^"]*"|'[^']*'|[^\s,]+)|([^\s,]+)""")
_QUOTED = re.compile(r"""(?<![^\s\[,])(?:'[^'\n]*'|"(?:[^"\\]|\\.)*")""")
# YAML would end the caption `Sample #2` at the sign, which it takes for the start of a comment.
_WITH_NUMBER_SIGN = re.compile(r"""(?m)^(# ?\| ?\w+-(?:cap|alt): +)([^"'\[|>\s].* #\S.*)""")
_WIDTH = re.compile(r"(?=.*[1-9])\d*\.?\d+(?:%|px|pt|in|cm|mm|)")
_OPTIONS_OF_TAG: dict[str, dict[str, Any]] = {
    "hide-input": {"code-fold": True},
    "hide-output": {"folded": "output"},
    "hide-cell": {"folded": "cell"},
    "remove-input": {"echo": False},
    "remove-output": {"output": False},
    "remove-cell": {"include": False},
    "remove-stdout": {"stdout": False},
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
    file: str = ""  # `line` counts in this file, if it is not a line of the page's Markdown.

    @property
    def to_run(self) -> tuple[str, bool]:
        """The code to run (empty with `eval: false`), and whether the cell may raise an error."""
        return self.code if self.flag("eval") else "", self.flag("error")

    @property
    def figure_size(self) -> FigureSize:
        return self.options.get("fig-width"), self.options.get("fig-height")

    def flag(self, name: str) -> bool:
        return bool(self.options.get(name, name != "error"))  # Only `error` is off by default.


def read_cell(
    text: str, line: int, defaults: Mapping[str, Any], place: str = "", attributes: str = ""
) -> Cell:
    """Return a cell, with options from `#| echo: false` lines and from its fence's `attributes`."""
    head = _OPTION_LINES.findall(text)[0]
    code, line = text[len(head) :].rstrip(), line + head.count("\n")
    head = _WITH_NUMBER_SIGN.sub(lambda found: found[1] + _quoted(found[2].strip()), head)
    try:
        root = compose(
            _QUOTED.sub(_with_latex_kept, re.sub(r"(?m)^# ?\| ?", "", head)), "the cell's options"
        )
        given = to_data(root, "the cell's options", keep_text=False) if root else {}
    except InputError as error:
        without_line = re.sub(r":\d+:", ":", str(error), count=1)
        return Cell(code, line, defaults, place, (without_line,))
    if not isinstance(given, dict):
        return Cell(code, line, defaults, place, ("write each option as in '#| echo: false'",))
    typed = to_data(root, "", keep_text=True) if root else {}  # A caption "0.10" is not 0.1.
    given |= {
        k: v
        for k, v in typed.items()
        if k in CAPTION_OPTIONS and not isinstance(given[k], bool | None)
    }
    options, errors, warnings = check_options(_from_attributes(attributes) | given)
    if tag := {**defaults, **options}.get(_ODD_TAG):
        warnings.append(f"the tag '{tag}' removes nothing{suggest(tag, _OPTIONS_OF_TAG)}")
    return Cell(code, line, {**defaults, **options}, place, tuple(errors), tuple(warnings))


def _quoted(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def _with_latex_kept(quoted: re.Match[str]) -> str:
    """Double the backslash in `"$\\beta$"`, which YAML would read as a control character."""
    if quoted[0][0] == "'" or quoted[0].count("$") < 2:
        return quoted[0]
    return re.sub(r'(\\[\\"])|\\', lambda found: found[1] or "\\\\", quoted[0])


def _from_attributes(attributes: str) -> dict[str, Any]:
    """Return the options in a fence's attributes, such as `echo=false` or `#fig-growth`."""
    options: dict[str, Any] = {}
    for key, value, word in _ATTRIBUTE.findall(attributes):
        if key:
            flags = {"true": True, "t": True, "false": False, "f": False}
            number = re.fullmatch(r"(?:0|[1-9]\d*)(?:\.\d+)?", value) and json.loads(value)
            options[key] = flags.get(value.lower(), number or value.strip("\"'"))
        elif word.lstrip("#").startswith(("fig-", "tbl-")):
            options["label"] = word.lstrip("#")
    return options


def check_options(given: Mapping[str, Any]) -> tuple[dict[str, Any], list[str], list[str]]:
    """Return the valid options, errors for bad values, and warnings for unknown options."""
    options: dict[str, Any] = {}
    errors, warnings = [], []
    for typed, value in given.items():
        name = re.sub(r"[_.]", "-", str(typed).strip().lower())
        is_bad_label = name == "label" and not re.fullmatch(r"[\w:.-]+", str(value))
        if name == "tags" and isinstance(value, list):
            options = options_of_tags(map(str, value)) | options
        elif name in _OF_STYLE:
            continue
        elif name not in OPTIONS:
            warnings.append(f"the cell option '{typed}' is ignored{suggest(name, OPTIONS)}")
        elif (name, value) in (("echo", "fenced"), ("output", "asis"), ("code-fold", "show")):
            options[name] = value
        elif name in (*FLAGS, "code-fold") and not isinstance(value, bool):
            errors.append(f"the cell option '{typed}' should be true or false, not {value!r}")
        elif name in _COUNTS and not (type(value) is int and 0 < value <= 12):
            errors.append(f"the cell option '{typed}' should be from 1 to 12, not {value!r}")
        elif name in _INCHES and not (type(value) in (int, float) and 0 < value <= 100):
            errors.append(f"the cell option '{typed}' should be inches, as in 6.5, not {value!r}")
        elif name == "out-width" and not _WIDTH.fullmatch(str(value)):
            errors.append(f"the cell option '{typed}' should be like 80% or 300px, not {value!r}")
        elif isinstance(value, dict) or is_bad_label:
            errors.append(f"the cell option '{typed}' cannot be {value!r}")
        elif value is not None:
            options[name] = value
    return options, errors, warnings


def options_of_tags(tags: Iterable[str]) -> dict[str, Any]:
    options: dict[str, Any] = {}
    for tag in (each.replace("_", "-").lower() for each in tags):
        options |= _OPTIONS_OF_TAG.get(tag, {_ODD_TAG: tag} if tag.startswith("remove") else {})
    return options


def figure_sizes(cells: Iterable[Cell]) -> dict[str, FigureSize]:
    """Return the `fig-width` and `fig-height` of each cell that has one, by the cell's number."""
    return {str(at): cell.figure_size for at, cell in enumerate(cells, 1) if any(cell.figure_size)}


def notebook_cells(
    cells: Iterable[NotebookCell], name: str, defaults: Mapping[str, Any]
) -> list[Cell]:
    found = []
    for number, cell in enumerate(cells, 1):
        if cell.kind == "code":
            tagged = options_of_tags(cell.tags)
            found.append(read_cell(cell.text, 1, {**defaults, **tagged}, f"{name}: cell {number}"))
    return found
