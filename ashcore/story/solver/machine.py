"""What the search runs on: nodes, and moves that act on one packed state or a whole array."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np

from ashcore.story.solver.node_graph import Targets, components
from ashcore.story.solver.state_sets import Array

Test = bool | Callable[[Any], Any]  # a plain bool where the outcome never varies


class Move(NamedTuple):
    """A choice: where it leads, when it is on offer, and what it does to the bits."""

    label: str
    target: int
    test: Test
    apply: Callable[[Any], Any]
    weight: int = 1

    def offered_in(self, states: Array) -> Array | slice:
        """An index that picks the states in which the choice is on offer."""
        if isinstance(self.test, bool):
            return slice(None if self.test else 0)
        chosen: Array = self.test(states)
        return chosen

    def is_offered(self, state: int) -> bool:
        return self.test if isinstance(self.test, bool) else bool(self.test(state))


class Machine:
    """Nodes are numbered in search order; each of `components` is a range of those numbers.

    A subclass calls `set_width`, and sets the `start` state and each node's `moves`.
    """

    def __init__(self, start: str, targets: Targets, endings: Mapping[str, str]) -> None:
        """`targets` lists where each node's moves lead, and `endings` names each final node."""
        groups = components(start, targets)
        self.nodes = [node for group in groups for node in group]
        self.number = {node: number for number, node in enumerate(self.nodes)}
        self.components = [range(self.number[g[0]], self.number[g[-1]] + 1) for g in groups]
        self.endings = sorted(set(endings.values()))
        self.ending_at = [endings.get(node) for node in self.nodes]
        self.start = 0
        self.moves: list[list[Move]] = []

    def set_width(self, bits: int) -> None:
        self.dtype = np.dtype(np.uint32 if bits <= 32 else np.uint64 if bits <= 64 else object)
        # Past 64 bits, each state is a pointer to a Python integer.
        self.state_bytes = self.dtype.itemsize if bits <= 64 else 56 + bits // 7

    def offers(self, node: int, states: Array) -> Array:
        """The total weight of the choices that each state offers."""
        total = np.zeros(len(states), np.int32)
        for move in self.moves[node]:
            offered = move.test if isinstance(move.test, bool) else move.test(states)
            total += offered if move.weight == 1 else offered * move.weight
        return total
