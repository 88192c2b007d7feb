"""Represents a choice's condition as comparisons joined by AND and OR; NOT is rewritten away."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from ashcore.story.operators import OPERATORS

_OPPOSITE = {"<": ">=", "<=": ">", "==": "!=", "!=": "==", ">=": "<", ">": "<="}


@dataclass(frozen=True)
class Comparison:
    """The test `name op number`, such as `trust >= 40`, or `name op other` if `other` is set."""

    name: str
    op: str
    number: int
    other: str = ""

    @property
    def names(self) -> tuple[str, ...]:
        return (self.name, self.other) if self.other else (self.name,)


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
        return replace(condition, op=_OPPOSITE[condition.op])
    parts = tuple(map(negation, condition.parts))
    return AnyOf(parts) if isinstance(condition, AllOf) else AllOf(parts)


def comparisons(condition: Condition) -> Iterator[Comparison]:
    if isinstance(condition, Comparison):
        yield condition
    else:
        for part in condition.parts:
            yield from comparisons(part)


def rewritten(condition: Condition, rewrite: Callable[[Comparison], Condition]) -> Condition:
    """Return `condition` with each comparison replaced by `rewrite(comparison)`."""
    if isinstance(condition, Comparison):
        return rewrite(condition)
    return type(condition)(tuple(rewritten(part, rewrite) for part in condition.parts))


def holds(condition: Condition, values: dict[str, int]) -> bool:
    if isinstance(condition, Comparison):
        right = values[condition.other] if condition.other else condition.number
        return bool(OPERATORS[condition.op](values[condition.name], right))
    combine = all if isinstance(condition, AllOf) else any
    return combine(holds(part, values) for part in condition.parts)
