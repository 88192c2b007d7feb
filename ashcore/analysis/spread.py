"""Measures the evenness, streaks and variance of a sequence of random draws."""

from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from fractions import Fraction
from itertools import groupby, pairwise
from math import comb

__all__ = ["dispersion", "exact_totals", "longest_absence", "longest_run", "repeats", "unevenness"]


def repeats(draws: Sequence[Hashable]) -> int:
    """Return how many draws are equal to the previous draw."""
    return sum(one == other for one, other in pairwise(draws))


def longest_run(draws: Sequence[Hashable]) -> int:
    """Return the length of the longest run of equal draws."""
    return max((len(list(run)) for _, run in groupby(draws)), default=0)


def longest_absence(draws: Sequence[Hashable], face: Hashable) -> int:
    """Return the length of the longest run of draws in which `face` does not come up."""
    runs = groupby(draws, lambda draw: draw == face)
    return max((len(list(run)) for present, run in runs if not present), default=0)


def unevenness(draws: Sequence[int], weights: Mapping[int, int]) -> int:
    """Chi-squared per mille, rounded down: how far the counts are from the shares in `weights`.

    It ignores order. Raises ValueError if there are no draws, or one has no weight.
    """
    counts, whole = Counter(draws), sum(weights.values())
    if not draws or not all(weights.get(face) for face in counts):
        raise ValueError("unevenness needs draws, and a weight above 0 for every face drawn")
    due = {face: Fraction(len(draws) * weight, whole) for face, weight in weights.items() if weight}
    return 1000 * sum((counts[face] - share) ** 2 / share for face, share in due.items()) // 1


def dispersion(values: Sequence[int]) -> int | None:
    """Variance over mean, per mille, both about the floored mean. None if that is not above 0."""
    mean = sum(values) // len(values) if values else 0
    if mean <= 0:
        return None
    return 1000 * sum((value - mean) ** 2 for value in values) // (len(values) * mean)


def exact_totals(pool: Sequence[int], draws: int, *, replace: bool) -> dict[int, Fraction]:
    """Return the exact probability of each total when `draws` values are drawn from `pool`.

    With `replace`, each value is put back after its draw. The running time grows with the number of
    possible totals, so the values should be small.
    """
    if not pool or draws < 0 or (draws > len(pool) and not replace):
        raise ValueError(f"cannot draw {draws} values from a pool of {len(pool)}")
    # `ways` counts the ways to reach each (number of values drawn, total so far).
    ways = Counter({(0, 0): 1})
    for value, copies in Counter(pool).items():
        for (drawn, total), count in list(ways.items()):
            for more in range(1, min(draws - drawn, draws if replace else copies) + 1):
                choices = copies**more * comb(drawn + more, more) if replace else comb(copies, more)
                ways[drawn + more, total + more * value] += count * choices
    hands = {total: count for (drawn, total), count in sorted(ways.items()) if drawn == draws}
    everything = sum(hands.values())
    return {total: Fraction(count, everything) for total, count in hands.items()}
