"""Classifies how a series of values behaves over time: its trend, reversals and settling."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import pairwise
from typing import Literal

__all__ = ["reversals", "settling_turn", "trend"]

Trend = Literal["diverging", "linear", "converging"]


def trend(values: Sequence[int]) -> Trend:
    """Classify a series by comparing its last step's size with its first step's size.

    `values` are three or more turns of a feedback loop that has no delay. A series that diverges
    slowly may be classified as "linear".
    """
    if len(values) < 3:
        raise ValueError(f"a trend needs at least three values, not {len(values)}")
    first, last = abs(values[1] - values[0]), abs(values[-1] - values[-2])
    if last > first:
        return "diverging"
    return "linear" if last == first > 0 else "converging"


def reversals(values: Sequence[int]) -> int:
    """How often the direction of travel changes. A pause is not a change."""
    rises = [new > old for old, new in pairwise(values) if new != old]
    return sum(one != other for one, other in pairwise(rises))


def settling_turn(
    values: Sequence[int], target: Fraction | int, tolerance: int, memory: int = 1
) -> int | None:
    """The first turn from which the value stays for ever within `tolerance` per mille of `target`.

    Each value must follow from the `memory` values before it. Then a stretch of that length that
    comes round twice will come round for ever. None means that these values give no such proof.
    """
    reach = abs(Fraction(target * tolerance, 1000))
    start = len(values)
    while start and abs(values[start - 1] - Fraction(target)) <= reach:
        start -= 1
    stretches = [
        tuple(values[end - memory : end]) for end in range(start + memory, len(values) + 1)
    ]
    return start if len(set(stretches)) < len(stretches) else None
