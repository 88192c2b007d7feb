"""Stores sets of packed states as sorted NumPy arrays."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

_CHUNK = 2**16  # Arrays of this many states fit in the processor's cache.


def chunks(length: int) -> Iterator[slice]:
    return (slice(start, min(start + _CHUNK, length)) for start in range(0, length, _CHUNK))


def merged(parts: list[Array]) -> Array:
    """Return all the states of `parts` in one sorted array, and empty `parts` to free memory."""
    states = np.concatenate(parts)
    parts.clear()
    # Python integers compare slowly, so they get the stable sort, which exploits sorted runs.
    states.sort(kind="stable" if states.dtype == object else None)
    return states


def distinct(parts: list[Array]) -> Array:
    """Return the states of `parts` sorted and without duplicates, and empty `parts`."""
    states = merged(parts)
    first = np.ones(len(states), bool)
    np.not_equal(states[1:], states[:-1], out=first[1:])
    return np.concatenate([states[part].compress(first[part]) for part in chunks(len(states))])


def locate(known: Array, states: Array) -> tuple[Array, Array]:
    """Return each state's index in the sorted array `known`, and whether it is really there."""
    index = known.searchsorted(states)
    return index, known.take(index, mode="clip") == states


class StateSet:
    """A set of states kept as a few sorted arrays, so that adding a small batch is cheap."""

    def __init__(self) -> None:
        self.runs: list[Array] = []
        self.size = 0

    def without(self, states: Array) -> Array:
        for run in self.runs:
            if len(states):
                pieces = (states[part] for part in chunks(len(states)))
                states = np.concatenate([piece[~locate(run, piece)[1]] for piece in pieces])
        return states

    def add(self, fresh: Array) -> None:
        self.size += len(fresh)
        self.runs.append(fresh)
        while len(self.runs) > 1 and 4 * len(self.runs[-1]) > len(self.runs[-2]):
            self.runs[-2:] = [merged(self.runs[-2:])]

    def whole(self) -> Array:
        if len(self.runs) > 1:
            self.runs = [merged(self.runs[:])]
        return self.runs[0]
