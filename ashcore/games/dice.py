"""Provides three kinds of dice. Each is an endless iterator of faces, numbered from 1."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate, chain, count

from ashcore.games.generator import Generator


def uniform(generator: Generator, faces: int) -> Iterator[int]:
    """Return endless rolls of a fair die with this many faces."""
    _require_faces(faces)
    return (generator.below(faces) + 1 for _ in count())


def weighted(generator: Generator, weights: Sequence[int]) -> Iterator[int]:
    """Return endless rolls of a loaded die, each face as likely as its whole-number weight."""
    if min(weights, default=0) < 0 or not any(weights):
        raise ValueError(f"weights should be 0 or more, and not all 0, unlike {list(weights)}")
    bounds = list(accumulate(weights))
    return (bisect_right(bounds, generator.below(bounds[-1])) + 1 for _ in count())


def shuffle_bag(generator: Generator, faces: int) -> Iterator[int]:
    """One of each face in a bag, drawn until it is empty and then refilled."""
    _require_faces(faces)
    bags = (generator.shuffled(range(1, faces + 1)) for _ in count())
    return chain.from_iterable(bags)


def _require_faces(faces: int) -> None:
    if faces < 1:
        raise ValueError(f"a die should have at least one face, not {faces}")
