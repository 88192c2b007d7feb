"""Conditions on a story's state. There is no `not`: negation is pushed down to the comparisons."""

import operator
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

OPERATORS: dict[str, Callable[[Any, Any], Any]] = {
    "<": operator.lt,
    "<=": operator.le,
    "==": operator.eq,
    "!=": operator.ne,
    ">=": operator.ge,
    ">": operator.gt,
}
_OPPOSITE = {"<": ">=", "<=": ">", "==": "!=", "!=": "==", ">=": "<", ">": "<="}


@dataclass(frozen=True)
class Comparison:
    name: str
    op: str
    number: int


@dataclass(frozen=True)
class AllOf:
    parts: tuple["Condition", ...]


@dataclass(frozen=True)
class AnyOf:
    parts: tuple["Condition", ...]


Condition = Comparison | AllOf | AnyOf

ALWAYS = AllOf(())
NEVER = AnyOf(())


def negation(condition: Condition) -> Condition:
    if isinstance(condition, Comparison):
        return Comparison(condition.name, _OPPOSITE[condition.op], condition.number)
    parts = tuple(map(negation, condition.parts))
    return AnyOf(parts) if isinstance(condition, AllOf) else AllOf(parts)


def comparisons(condition: Condition) -> Iterator[Comparison]:
    if isinstance(condition, Comparison):
        yield condition
    else:
        for part in condition.parts:
            yield from comparisons(part)


def rewritten(condition: Condition, rewrite: Callable[[Comparison], Condition]) -> Condition:
    """The condition with each comparison replaced by what `rewrite` makes of it."""
    if isinstance(condition, Comparison):
        return rewrite(condition)
    return type(condition)(tuple(rewritten(part, rewrite) for part in condition.parts))


def holds(condition: Condition, values: dict[str, int]) -> bool:
    if isinstance(condition, Comparison):
        return bool(OPERATORS[condition.op](values[condition.name], condition.number))
    combine = all if isinstance(condition, AllOf) else any
    return combine(holds(part, values) for part in condition.parts)
