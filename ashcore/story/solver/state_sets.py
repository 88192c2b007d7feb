"""Sets of packed states, as sorted arrays."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

_CHUNK = 2**16  # small enough that each step's arrays stay in the processor's cache


def chunks(length: int) -> Iterator[slice]:
    return (slice(start, min(start + _CHUNK, length)) for start in range(0, length, _CHUNK))


def merged(parts: list[Array]) -> Array:
    """All the parts' states, sorted. The list is emptied, so that its memory can be reused."""
    states = np.concatenate(parts)
    parts.clear()
    # Python integers compare slowly, and the stable sort makes use of runs that are in order.
    states.sort(kind="stable" if states.dtype == object else None)
    return states


def distinct(parts: list[Array]) -> Array:
    """As `merged`, without repeats."""
    states = merged(parts)
    first = np.ones(len(states), bool)
    np.not_equal(states[1:], states[:-1], out=first[1:])
    return np.concatenate([states[part].compress(first[part]) for part in chunks(len(states))])


def locate(known: Array, states: Array) -> tuple[Array, Array]:
    """Each state's index in the sorted, non-empty `known`, and whether it really is there."""
    index = known.searchsorted(states)
    return index, known.take(index, mode="clip") == states


class StateSet:
    """A set that grows by batches. Runs of like size merge, so small batches stay cheap."""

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
