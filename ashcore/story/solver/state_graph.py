"""Stores a story's states as a sparse graph, for finding paths and solving loops."""

from bisect import bisect_right
from itertools import accumulate, pairwise, starmap

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import breadth_first_order

from ashcore.story.solver.limits import Budget, LimitReached
from ashcore.story.solver.machine import Machine
from ashcore.story.solver.search import Region
from ashcore.story.solver.state_sets import Array, chunks, locate

_BYTES_PER_LINK = 12
_MOST_INDICES = 2**31 - 1  # SciPy's graph routines use 32-bit indexes.


class StateGraph:
    """The states of `region` as a graph. `links[i, j]` weighs the choices from state i to j."""

    def __init__(self, machine: Machine, region: Region, budget: Budget) -> None:
        self.machine = machine
        self.region = region
        self._nodes = list(region)
        self._starts = [0, *accumulate(map(len, region.values()))]
        self.size = self._starts[-1]
        self.span = dict(zip(region, starmap(slice, pairwise(self._starts)), strict=True))
        targets, counts = [], [np.zeros(1, np.int32)]
        for node, states in region.items():
            for part in chunks(len(states)):
                budget.reserve((part.stop - part.start) * (len(machine.moves[node]) + 2) * 9)
                table = self._targets(node, states[part])
                targets.append(table[table >= 0])
                counts.append((table >= 0).sum(axis=1, dtype=np.int32))
        total = sum(map(len, targets))
        if total + self.size > _MOST_INDICES:
            raise LimitReached("max_memory")
        budget.reserve(_BYTES_PER_LINK * total + 8 * self.size)
        rows = np.concatenate(counts).cumsum(dtype=np.int32)
        self.links = csr_array((np.ones(total), np.concatenate(targets), rows), (self.size,) * 2)
        for node in region:
            if any(move.weight != 1 for move in machine.moves[node]):
                weights = np.array([move.weight for move in machine.moves[node]])
                self.links.data[self.link_span(node)] = weights[self.moves_of_links(node)]

    def link_span(self, node: int) -> slice:
        return slice(*self.links.indptr[[self.span[node].start, self.span[node].stop]])

    def moves_of_links(self, node: int) -> Array:
        """Return, for each link that leaves `node`, the index of the move that makes the link."""
        moves = enumerate(self.machine.moves[node])
        inside = np.array([index for index, move in moves if move.target in self.region], int)
        return inside[np.nonzero(self._targets(node, self.region[node]) >= 0)[1]]

    def state(self, index: int) -> tuple[int, int]:
        position = bisect_right(self._starts, index) - 1
        node = self._nodes[position]
        return node, int(self.region[node][index - self._starts[position]])

    def _targets(self, node: int, states: Array) -> Array:
        """Return the index of the state that each move (column) leads to from each state, or -1."""
        moves = [move for move in self.machine.moves[node] if move.target in self.region]
        table = np.full((len(states), len(moves)), -1, np.int32)
        for column, move in enumerate(moves):
            chosen = move.offered_in(states)
            index, known = locate(self.region[move.target], move.apply(states[chosen]))
            table[:, column][chosen] = np.where(known, index + self.span[move.target].start, -1)
        return table


def can_reach(links: csr_array, goals: Array, budget: Budget) -> Array:
    """Return a mask of the states that have a path to any state in the mask `goals`."""
    size = len(goals)
    budget.reserve(2 * _BYTES_PER_LINK * links.nnz + 32 * size)
    back = links.tocsc()
    # Add an extra state that links to every goal, so that one backward search covers all goals.
    indices = np.concatenate([back.indices, np.flatnonzero(goals)], dtype=np.int32)
    rows = np.append(back.indptr, len(indices)).astype(np.int32)
    del back
    backwards = csr_array((np.ones(len(indices)), indices, rows), (size + 1,) * 2)
    reached = np.zeros(size + 1, bool)
    reached[breadth_first_order(backwards, size, return_predecessors=False)] = True
    return reached[:size]
