"""Defines the solver's input: nodes joined by moves, with each state packed in one integer."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np

from ashcore.story.solver.node_graph import Targets, components
from ashcore.story.solver.state_sets import Array

# A test is a function of packed states, or a plain bool if its result is constant.
Test = bool | Callable[[Any], Any]


class Move(NamedTuple):
    """A step to the node `target`. `test` says if a state allows it; `apply` updates the state."""

    label: str
    target: int
    test: Test
    apply: Callable[[Any], Any]
    weight: int = 1

    def offered_in(self, states: Array) -> Array | slice:
        """Return a mask or slice that selects the `states` in which this move is allowed."""
        if isinstance(self.test, bool):
            return slice(None if self.test else 0)
        chosen: Array = self.test(states)
        return chosen

    def is_offered(self, state: int) -> bool:
        return self.test if isinstance(self.test, bool) else bool(self.test(state))


class Machine:
    """A story in the form that the solver searches, with nodes numbered in topological order.

    `components` holds a range of node numbers for each strongly connected component. A subclass
    calls `set_width`, and sets the `start` state and each node's `moves`.
    """

    def __init__(self, start: str, targets: Targets, endings: Mapping[str, str]) -> None:
        """Number the nodes. `targets` maps a node to its successors, `endings` to its ending."""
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
        # A state of over 64 bits is stored as a Python integer, whose size is estimated here.
        self.state_bytes = self.dtype.itemsize if bits <= 64 else 56 + bits // 7

    def offers(self, node: int, states: Array) -> Array:
        """Return, for each state, the total weight of the choices that it offers at `node`."""
        total = np.zeros(len(states), np.int32)
        for move in self.moves[node]:
            offered = move.test if isinstance(move.test, bool) else move.test(states)
            total += offered if move.weight == 1 else offered * move.weight
        return total
