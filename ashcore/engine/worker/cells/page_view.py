"""Tells whether a page can work an expression out from stored variables, without the worker.

Such an expression keeps the meaning that it has in Jinja, and adding one to a page runs nothing.
The rules here mirror those of `pages/evaluate/jinja/language.py`, and a test compares the two.
They are stricter about operators on lists, where Python may mean something else.
"""

import ast
import re
from collections.abc import Mapping
from functools import cache
from numbers import Number
from typing import Any

from .expressions import JINJA_CONSTANTS, call_of, parsed

_UNNAMED = ("index", "level_0")  # pandas gives these names to an index that has none.
_CHANGING_METHODS = {
    *("append", "clear", "extend", "insert", "pop", "popitem", "remove", "reverse"),
    *("setdefault", "sort", "update"),
}


@cache
def page_attributes() -> frozenset[str]:
    """Return the name of every attribute and method that a stored value can have in a page."""
    from datetime import datetime, time, timedelta
    from decimal import Decimal
    from fractions import Fraction

    from ashcore.results import Figure, File, Table
    from ashcore.results.exhibits import Rich

    kinds = (str, bytes, int, float, complex, list, dict, datetime, time, timedelta, Decimal)
    samples = (*kinds, Fraction, Table(["a"], []), Figure, File, Rich)
    own = {"svg", "name", "data", "form", "text"}  # These are set on instances of the last three.
    # `min` and `max` are almost always those of pandas, and a Decimal's are the same in Python.
    return frozenset(own.union(*map(dir, samples)) - _CHANGING_METHODS - {"min", "max"})


def is_beyond_page(code: str, name: str, value: Any) -> bool:
    """Return whether `code` uses a frame or an array `name` in a way that its stored form lacks.

    This is a quick test on the live value, which spares storing a large one for nothing.
    """
    from ashcore.results.frames import is_a, is_frame

    for node in ast.walk(parsed(code)) if hasattr(type(value), "shape") else ():
        if not isinstance(node, ast.Attribute | ast.Subscript) or ast.unparse(node.value) != name:
            continue
        step = node.attr if isinstance(node, ast.Attribute) else getattr(node.slice, "value", None)
        if is_frame(value) and step not in ("rows", "columns", "column", "caption", "formats"):
            return True
        is_label = is_a(value, "pandas", "Series") and isinstance(step, str) and step in value
        if isinstance(node, ast.Attribute) and step not in page_attributes() and not is_label:
            return True
    return False


def page_can_evaluate(code: str, variables: Mapping[str, Any]) -> bool:
    """Try the expression on these decoded variables, as a page would."""
    from ashcore.results.operators import truth_of
    from ashcore.results.withheld import NotFrozen

    rules: dict[str, Any] = {
        "_attribute": _attribute,
        "_item": _item,
        "_slice": slice,
        "_single": _single,
    }
    rules |= {"_compare": _compare}
    known = {"range": range, "dict": dict, "__import__": __import__}  # `strftime` imports `time`.
    rules |= {"_value": _value, "__builtins__": known}
    tree = ast.fix_missing_locations(_AsInPage().visit(parsed(code)))
    try:
        if re.search(r"\b(?:not|and|or|if)\b", code):
            for value in variables.values():
                truth_of(value)
        eval(compile(tree, "<sentence>", "eval"), {**variables, **JINJA_CONSTANTS, **rules})
    except NotFrozen:  # The page has a frozen answer for this, or else says which tag lacks one.
        return True
    except Exception:
        return False
    return True


def _attribute(owner: Any, name: str) -> Any:
    if isinstance(owner, Mapping) and name in owner:
        return owner[name]
    if name.startswith("_") or name in _CHANGING_METHODS:
        raise AttributeError(name)
    # A frame's stored table has an empty caption, and may have a made-up column for its row labels.
    is_made_up = (
        name == "columns" and getattr(owner, "_labels", None) and owner.columns[0] in _UNNAMED
    )
    if getattr(owner, "_is_frame", False) and (
        is_made_up or (name == "caption" and name in owner.columns)
    ):
        raise AttributeError(name)
    return getattr(owner, name)


def _item(owner: Any, key: Any) -> Any:
    from ashcore.results.decode import as_text

    if isinstance(owner, Mapping):
        key = tuple(key) if isinstance(key, list) else key
        return owner[key if key in owner else as_text(key)]
    return _attribute(owner, key) if isinstance(key, str) else owner[key]


def _value(found: Any) -> Any:
    if callable(found):  # In a page, a method that is not called is an error.
        raise TypeError(found)
    return found


def _single(operand: Any) -> Any:
    """Refuse a stored list or mapping, as it may have been an array, with other operators."""
    if isinstance(operand, list | dict):
        raise TypeError(operand)
    return operand


def _kind(value: Any) -> type:
    kind = list if isinstance(value, tuple) else type(value)
    return Number if isinstance(value, Number) else kind


def _compare(left: Any, *steps: Any) -> bool:
    from ashcore.results.operators import compare_stored

    for first, name, second in zip((left, *steps[1::2]), steps[::2], steps[1::2], strict=False):
        if name in ("in", "notin"):
            others: Any = second if isinstance(second, list | dict) else ()
        elif name in ("eq", "ne"):
            others = [second]
        else:
            others = [_single(each) for each in (first, second)]
        # Storing makes labels text and arrays lists, so only values of one kind compare as before.
        kinds = {_kind(each) for each in others if each is not None}
        if kinds and first is not None and _kind(first) not in kinds:
            raise TypeError(first)
    return compare_stored(left, *steps)


class _AsInPage(ast.NodeTransformer):
    def visit_Attribute(self, node: ast.Attribute) -> ast.expr:
        return call_of("_value", self._looked_up(node))

    def visit_Call(self, node: ast.Call) -> ast.expr:
        function, node.func = node.func, ast.Constant(None)
        self.generic_visit(node)
        node.func = self._looked_up(function) if isinstance(function, ast.Attribute) else function
        return node

    def _looked_up(self, node: ast.Attribute) -> ast.expr:
        return call_of("_attribute", self.visit(node.value), ast.Constant(node.attr))

    def visit_Subscript(self, node: ast.Subscript) -> ast.expr:
        return call_of("_item", self.visit(node.value), self.visit(node.slice))

    def visit_Slice(self, node: ast.Slice) -> ast.expr:
        ends = (each or ast.Constant(None) for each in (node.lower, node.upper, node.step))
        return call_of("_slice", *map(self.visit, ends))

    def visit_BinOp(self, node: ast.BinOp) -> ast.expr:
        self.generic_visit(node)
        if isinstance(node.op, ast.Add | ast.Mult):
            node.left, node.right = call_of("_single", node.left), call_of("_single", node.right)
        return node

    def visit_Compare(self, node: ast.Compare) -> ast.expr:
        names = [
            ast.Constant(type(each).__name__.lower().replace("te", "teq")) for each in node.ops
        ]
        steps = zip(names, map(self.visit, node.comparators), strict=True)
        return call_of(
            "_compare", self.visit(node.left), *(part for step in steps for part in step)
        )
