"""Gives operators a safe meaning on stored values, among which arrays and tuples are lists."""

import operator
from collections.abc import Callable
from numbers import Number
from typing import Any

_COMPARISONS: dict[str, Callable[[Any, Any], Any]] = {
    "eq": operator.eq,
    "ne": operator.ne,
    "lt": operator.lt,
    "gt": operator.gt,
    "lteq": operator.le,
    "gteq": operator.ge,
    "in": lambda item, items: item in items,
    "notin": lambda item, items: item not in items,
}


def refuse_array_arithmetic(sign: str, left: Any, right: Any) -> None:
    """Refuse `*` and `+` on lists of numbers, which would repeat or join them, unlike NumPy."""
    sizes = [
        len(each) if isinstance(each, list) and all(isinstance(n, Number) for n in each) else 0
        for each in (left, right)
    ]
    if max(sizes) > 1 and (sign == "*" or sizes[0] == sizes[1]):
        raise ValueError(
            f"a page sees an array as a list, and '{sign}' would not work on each number; "
            "compute this in the code"
        )


def compare_stored(left: Any, *steps: Any) -> bool:
    """Compare stored values. `steps` has an operator's name and an operand, once or more.

    A stored tuple is a list, so tuples count as lists. An array cannot be compared with a number.
    """
    for name, right in zip(steps[::2], steps[1::2], strict=True):
        pairs = (left, right), (right, left)
        is_array = (isinstance(a, list | dict) and isinstance(b, Number) for a, b in pairs)
        if name in ("eq", "ne") and any(is_array):
            raise ValueError("this compares many values with one number; test each in the code")
        is_lookup = name in ("in", "notin") and not isinstance(right, list | tuple)
        operands = (left, right) if is_lookup else (_as_stored(left), _as_stored(right))
        if not _COMPARISONS[name](*operands):
            return False
        left = right
    return True


def _as_stored(value: Any) -> Any:
    return [*map(_as_stored, value)] if isinstance(value, list | tuple) else value


def truth_of(value: Any) -> bool:
    """Return `bool(value)`, but refuse many tests at once, which would always count as true."""
    items = [*value.values()] if isinstance(value, dict) else value
    if isinstance(items, list) and items and all(isinstance(each, bool) for each in items):
        raise TypeError("it needs one test that can be false, and got many; use any() or all()")
    return bool(value)
