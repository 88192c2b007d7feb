"""Finds the parameter values at which a game's win rate crosses 50%, and how sharply it does."""

from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from itertools import pairwise
from typing import Any, NamedTuple

from ashcore.analysis.players import Player
from ashcore.analysis.sweeps import Point, sweep
from ashcore.errors import InputError
from ashcore.games.protocol import Game

__all__ = ["Crossing", "Transitions", "find_transitions"]

NEARLY_ALL = Fraction(9, 10)
NEARLY_NONE = Fraction(1, 10)


class Crossing(NamedTuple):
    """Two adjacent parameter values: over half the seeds win at `winning`, but not at `losing`.

    `easy` is the nearest value on the winning side where at least 90% win, and `hard` is the
    nearest on the losing side where at most 10% win. Either is None if the scan did not find it.
    """

    winning: int
    losing: int
    easy: int | None
    hard: int | None

    @property
    def width(self) -> int | None:
        """The distance between the values where 90% and 10% of seeds win, or None if not found."""
        return None if self.easy is None or self.hard is None else abs(self.hard - self.easy)


class Transitions(NamedTuple):
    """The places where the win rate crosses 50%, lowest first, and every point that was played."""

    crossings: tuple[Crossing, ...]
    points: tuple[Point, ...]

    @property
    def exhaustive(self) -> bool:
        """Whether every value in the range was played. If not, a crossing may have been missed."""
        return len(self.points) == self.points[-1].value - self.points[0].value + 1

    @property
    def undecided(self) -> int:
        """The number of attempts that a limit stopped. Each is counted as not won."""
        return sum(point.undecided for point in self.points)


def bisect(mostly_won: Callable[[int], bool], low: int, high: int) -> tuple[int, int]:
    """Narrow an interval whose ends differ to two neighbours that differ."""
    if mostly_won(low) == mostly_won(high):
        raise ValueError(f"{low} and {high} bracket no crossing")
    while high - low > 1:
        middle = (low + high) // 2
        if mostly_won(middle) == mostly_won(low):
            low = middle
        else:
            high = middle
    return low, high


def find_transitions(
    game: Game[Any],
    name: str,
    scan: Iterable[int],
    seeds: Sequence[int],
    player: Player,
    reach: int = 100,
) -> Transitions:
    """Return the values of the parameter `name` at which the win rate crosses 50%.

    The values in `scan` are played first, and each crossing between them is found by bisection.
    Then up to `reach` values are played on each side of a crossing, inside the scan's range and
    short of the next crossing. Any new crossing that this uncovers is reported too.
    """
    points = {point.value: point for point in sweep(game, name, sorted(set(scan)), seeds, player)}
    if not points:
        raise InputError(f"no values of {name} to scan")
    bounds = range(min(points), max(points) + 1)

    def share(value: int) -> Fraction:
        if value not in points:
            [points[value]] = sweep(game, name, [value], seeds, player)
        return Fraction(*points[value].wins)

    def mostly_won(value: int) -> bool:
        return share(value) > Fraction(1, 2)

    def edge(start: int, direction: int) -> int | None:
        for value in range(start, start + direction * reach, direction):
            if value not in bounds or mostly_won(value) != mostly_won(start):
                break
            if not NEARLY_NONE < share(value) < NEARLY_ALL:
                return value
        return None

    def crossing(low: int, high: int) -> Crossing:
        low, high = bisect(mostly_won, low, high)
        winning, losing = (low, high) if mostly_won(low) else (high, low)
        outward = winning - losing
        return Crossing(winning, losing, edge(winning, outward), edge(losing, -outward))

    while True:
        played = sorted(points)
        brackets = [(a, b) for a, b in pairwise(played) if mostly_won(a) != mostly_won(b)]
        crossings = tuple(crossing(low, high) for low, high in brackets)
        if len(points) == len(played):
            return Transitions(crossings, tuple(points[value] for value in played))
