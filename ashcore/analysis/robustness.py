"""Finds the steps of a parameter sweep at which the win rate changes steeply."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from itertools import pairwise
from typing import NamedTuple

from ashcore.analysis.sweeps import Point

__all__ = ["Step", "steps"]

SCALES = (50, 75, 100, 150, 200)


class Step(NamedTuple):
    """The change in win rate, from −1 to 1, between neighbours in a sweep."""

    low: int
    high: int
    change: Fraction

    def steep(self, threshold: int, scale: int = 100) -> bool:
        """Whether its size passes `scale` percent of `threshold` per mille."""
        return abs(self.change) > Fraction(threshold, 1000) * Fraction(scale, 100)

    def depends_on(self, threshold: int, scales: Iterable[int] = SCALES) -> bool:
        """Whether the verdict differs between any two of the scaled thresholds."""
        return len({self.steep(threshold, scale) for scale in scales}) > 1


def steps(curve: Sequence[Point]) -> list[Step]:
    """Return the change in win rate at each step of a sweep. An undecided seed is a ValueError."""
    for point in curve:
        if point.undecided:
            raise ValueError(f"at {point.value} a limit left {point.undecided} seeds undecided")
    return [
        Step(before.value, after.value, Fraction(*after.wins) - Fraction(*before.wins))
        for before, after in pairwise(curve)
    ]
