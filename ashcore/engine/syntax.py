"""Parses the author's Python code in order to inspect it."""

import ast
import warnings


def parse_quietly(code: str | bytes) -> ast.Module | None:
    """Return the syntax tree, or None for what is not plain Python, like a cell with `%time`."""
    try:
        with warnings.catch_warnings(action="ignore"):  # Warnings are left for when the code runs.
            return ast.parse(code)
    except (SyntaxError, ValueError, RecursionError):
        return None
