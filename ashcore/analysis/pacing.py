"""Measures how rewards and frustration are spaced through a run of play."""

from collections.abc import Iterable, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

__all__ = ["Waits", "crossing", "waits"]


class Waits(NamedTuple):
    """The effort spent before each reward (`gaps`), and after the last reward (`tail`)."""

    gaps: tuple[int, ...]
    tail: int

    @property
    def longest(self) -> int:
        """The most effort spent without a reward, counting the stretch after the last reward."""
        return max((*self.gaps, self.tail))

    @property
    def inversions(self) -> int:
        """The number of gaps between rewards that are shorter than the previous gap."""
        return sum(later < earlier for earlier, later in pairwise(self.gaps))


def waits(efforts: Sequence[int], rewards: Sequence[int]) -> Waits:
    """The waits in a run, from each encounter's effort and its reward."""
    gaps, waited = [], 0
    for effort, reward in zip(efforts, rewards, strict=True):
        waited += effort
        if reward > 0:
            gaps.append(waited)
            waited = 0
    return Waits(tuple(gaps), waited)


def crossing(costs: Iterable[int], budget: int) -> int | None:
    """The index at which the running total first reaches `budget`, or None if it never does."""
    totals = enumerate(accumulate(costs))
    return next((index for index, total in totals if total >= budget), None)


def per_mille(amount: int, base: int) -> int | None:
    """`amount` for each thousand of `base`, rounded down. None if `base` is zero."""
    return 1000 * amount // base if base else None
