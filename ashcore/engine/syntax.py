"""Parses the author's Python code in order to inspect it."""

import ast
import re
import warnings
from collections.abc import Iterable


def parse_quietly(code: str | bytes) -> ast.Module | None:
    """Return the syntax tree, or None for what is not plain Python, like a cell with `%time`."""
    try:
        with warnings.catch_warnings(action="ignore"):  # Warnings are left for when the code runs.
            return ast.parse(code)
    except (SyntaxError, ValueError, RecursionError):
        return None


def assignment_to(names: Iterable[str]) -> re.Pattern[str]:
    """Return a pattern for a line that may give one of these names a value, in any cell's code."""
    name = rf"\b(?:{'|'.join(map(re.escape, names)) or '(?!)'})\b"
    by_sign = rf"^[^#(\n]*{name}[^=#(\n]*(?<![<>!])=(?!=)"
    return re.compile(rf"(?m){by_sign}|\b(?:for|as|def) {name}")
