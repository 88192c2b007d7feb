"""Finds the routes through an ink story that need the fewest choices from the player."""

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from ashcore.story.ink.language.values import as_text
from ashcore.story.ink.machine import InkMachine
from ashcore.story.solver.routes import PathStep, Routes
from ashcore.story.solver.state_graph import can_reach
from ashcore.story.solver.state_sets import Array

# A step that is not a player's choice has this tiny length, because SciPy reads 0 as no link.
_NO_CHOICE = 2.0**-24


class InkRoutes(Routes):
    machine: InkMachine

    def shortest_paths(self) -> tuple[Array, Array]:
        links = self.links
        # `choosing` marks the states in which the player is offered a choice.
        self.choosing = np.zeros(self.size, bool)
        for node, states in self.region.items():
            for move in self.machine.moves[node]:
                if self.machine.edge(move).words is not None:
                    self.choosing[self.span[node]][move.offered_in(states)] = True
        self.budget.reserve(16 * links.nnz + 64 * self.size)
        lengths = np.repeat(np.where(self.choosing, 1, _NO_CHOICE), np.diff(links.indptr))
        weighted = csr_array((lengths, links.indices, links.indptr), links.shape)
        self.distances, parents = dijkstra(weighted, indices=self.start, return_predecessors=True)
        nearest_first = self.distances.argsort(kind="stable")
        return nearest_first[: np.isfinite(self.distances).sum()], parents

    def endless(self) -> Array:
        """Return a mask of the states from which play never reaches a choice or an ending."""
        return ~can_reach(self.links, self.choosing | self.endings(), self.budget)

    def describe_path(self, steps: list[PathStep]) -> tuple[list[int], list[str], list[str]]:
        """Return the index and text of each choice in `steps`, and each random draw's result."""
        indexes, words, draws = [], [], []
        for node, state, move in steps:
            edge = self.machine.edge(move)
            if edge.words is not None:
                offered = [m.label for m in self.machine.moves[node] if m.is_offered(state)]
                indexes.append(offered.index(move.label))
                words.append(edge.words)
            elif edge.drawn is not None:
                place = self.machine.graph.places[self.machine.points[node]]
                draws.append(f"{as_text(self.machine.value(edge.drawn, node, state))} at {place}")
        return indexes, words, draws
