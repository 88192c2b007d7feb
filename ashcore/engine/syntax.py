"""Parses the author's Python code in order to inspect it."""

import ast
import warnings


def parse_quietly(code: str | bytes) -> ast.Module | None:
    """Return the syntax tree, or None if `code` is not plain Python, as a cell with `%time` is not.

    Warnings are left out, because running the code gives them again with their place.
    """
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(code)
    except (SyntaxError, ValueError, RecursionError):
        return None
