"""Evaluates ink's operators and built-in functions, with the same results as inkjs."""

import math
import operator
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from ashcore.story.ink.language.values import DivertTarget, InkList, as_text, ink_list
from ashcore.story.operators import OPERATORS

_LARGEST_NUMBER = 2**53
_LONGEST_STRING = 10_000

Table = dict[str, Callable[..., Any]]


@dataclass(frozen=True)
class Fault:
    """The result of an ink operation that causes a runtime error, such as division by zero."""

    message: str


class TooLarge(Exception):
    """Raised when a number or a string in the story grows too large to analyse."""


def _lowest(value: Any) -> Any:
    return min(value.items).number if isinstance(value, InkList) else value


def _highest(value: Any) -> Any:
    return max(value.items).number if isinstance(value, InkList) else value


def _above(a: InkList, b: InkList) -> bool:
    return bool(a) and (not b or _lowest(a) > _highest(b))


def _at_least(a: InkList, b: InkList) -> bool:
    return bool(a) and (not b or (_lowest(a) >= _lowest(b) and _highest(a) >= _highest(b)))


def _contains(a: InkList, b: InkList) -> bool:
    return bool(b) and a.items >= b.items


def _sublist(whole: InkList, low: Any, high: Any) -> InkList:
    low = _lowest(low) if low else 0
    high = math.inf if isinstance(high, InkList) and not high else _highest(high)
    inside = (item for item in whole.items if low <= item.number <= high)
    return ink_list(inside, whole.types if whole else ())


def _cap(value: Any, low: float, high: float, period: int) -> Any:
    if type(value) is not int:
        return value
    return high + (value - high) % period if value > high else max(value, low)


_NUMBERS: Table = {
    **OPERATORS,
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": lambda a, b: a / b if float in (type(a), type(b)) else a // b,
    "%": math.fmod,
    "POW": math.pow,
    "MIN": min,
    "MAX": max,
    "&&": lambda a, b: bool(a and b),
    "||": lambda a, b: bool(a or b),
    "!": operator.not_,
    "_": operator.neg,
    "FLOOR": lambda a: type(a)(math.floor(a)),
    "CEILING": lambda a: type(a)(math.ceil(a)),
    "INT": math.floor,
    "FLOAT": float,
}
_TARGETS: Table = {"==": operator.eq, "!=": operator.ne}
_STRINGS: Table = {**_TARGETS, "+": operator.add, "?": operator.contains}
_STRINGS["!?"] = lambda a, b: b not in a
_LISTS: Table = {
    "+": lambda a, b: ink_list(a.items | b.items, a.types),
    "-": lambda a, b: ink_list(a.items - b.items, a.types),
    "L^": lambda a, b: ink_list(a.items & b.items),
    "?": _contains,
    "!?": lambda a, b: not _contains(a, b),
    "==": lambda a, b: a.items == b.items,
    "!=": lambda a, b: a.items != b.items,
    ">": _above,
    "<": lambda a, b: _above(b, a),
    ">=": _at_least,
    "<=": lambda a, b: _at_least(b, a),
    "!": lambda a: int(not a),
    "LIST_ALL": lambda a: ink_list(a.everything()),
    "LIST_INVERT": lambda a: ink_list(a.everything() - a.items),
    "LIST_MIN": lambda a: ink_list(sorted(a.items)[:1]),
    "LIST_MAX": lambda a: ink_list(sorted(a.items)[-1:]),
    "LIST_COUNT": lambda a: len(a.items),
    "LIST_VALUE": lambda a: _highest(a) if a else 0,
}
# The interpreter uses these operations internally. An ink author cannot write them.
_INTERNAL: Table = {
    "truth": bool,
    "not": operator.not_,
    "and": lambda *parts: all(parts),
    "join": lambda a, b: a + as_text(b),
    "trim": lambda text: re.sub(r"\s*\n$", "", text),
    "next turn": lambda turns: turns + (turns >= 0),
    "is target": lambda value, path: value == DivertTarget(path),
    "is whole": lambda value: type(value) is int,
    "item numbered": lambda kind, number: ink_list(kind.numbered(number)),
    "keep types": lambda old, new: (
        ink_list((), old.types) if type(old) is type(new) is InkList and not new else new
    ),
    "shuffled": lambda used, bit, everything: (used | bit) % everything,
    "bit clear": lambda used, bit: not used & bit,
    "range": _sublist,
    "cap": _cap,
}

_UNARY = {"!", "_", "FLOOR", "CEILING", "INT", "FLOAT", *(k for k in _LISTS if "LIST" in k)}
ARITY = {name: 1 if name in _UNARY else 2 for name in _NUMBERS | _LISTS} | {"range": 3}
BOOLEAN = {*OPERATORS, "&&", "||", "?", "!?", "truth", "not", "and", "fails", "is target"}


def apply(name: str, *values: Any) -> Any:
    """Return the result of the ink operation `name`, or a Fault if ink would raise an error."""
    if name == "fails":
        return isinstance(values[0], Fault)
    try:
        result = _INTERNAL[name](*values) if name in _INTERNAL else _native(name, values)
    except (ZeroDivisionError, ValueError):
        return Fault(f"'{name}' has no result here, as when dividing by zero")
    except (KeyError, TypeError, AttributeError):
        return Fault(f"'{name}' cannot be used on values of these kinds")
    except OverflowError:
        raise TooLarge from None
    if type(result) in (int, float) and abs(result) > _LARGEST_NUMBER:
        raise TooLarge
    if isinstance(result, str) and len(result) > _LONGEST_STRING:
        raise TooLarge
    return result


def _native(name: str, values: tuple[Any, ...]) -> Any:
    kinds = set(map(type, values))
    if kinds <= {int, bool, float}:
        result = _NUMBERS[name](*(int(v) if type(v) is bool else v for v in values))
        whole = len(values) == 2 and type(result) is float and result.is_integer()
        return int(result) if whole else result
    if None in values:
        return Fault(f"'{name}' was given the result of a function that returns nothing")
    if InkList in kinds:
        if name in ("&&", "||"):
            return _NUMBERS[name](*values)
        if name in ("+", "-") and type(values[1]) is int:
            step = values[1] if name == "+" else -values[1]
            return ink_list(n for i in values[0].items for n in i.type.numbered(i.number + step))
        if kinds == {InkList}:
            return _LISTS[name](*values)
    elif kinds == {DivertTarget}:
        return _TARGETS[name](*values)
    elif kinds <= {str, int, bool, float}:
        return _STRINGS[name](*map(as_text, values))
    raise TypeError
