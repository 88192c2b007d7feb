"""Finds shortest paths through a story's states, and the states that can reach no ending."""

import numpy as np
from scipy.sparse.csgraph import breadth_first_order

from ashcore.story.solver.limits import Budget
from ashcore.story.solver.machine import Machine
from ashcore.story.solver.search import Region
from ashcore.story.solver.state_graph import PathStep, StateGraph, can_reach
from ashcore.story.solver.state_sets import Array


class Routes:
    """Finds shortest paths from the story's start, passing only through the given `states`."""

    def __init__(self, machine: Machine, states: Region, budget: Budget) -> None:
        self.graph = StateGraph(machine, dict(sorted(states.items())), budget)
        self.budget = budget
        budget.reserve(24 * self.graph.size)
        # Node 0 may hold several states, so look up the index of the start state.
        self.start = int(states[0].searchsorted(np.array([machine.start], machine.dtype))[0])
        self._nearest_first, self._parents = self.shortest_paths()

    def shortest_paths(self) -> tuple[Array, Array]:
        """Return the states from nearest to farthest, and each one's parent on a shortest path."""
        found: tuple[Array, Array] = breadth_first_order(self.graph.links, self.start)
        return found

    def endings(self, *names: str) -> Array:
        """Return a mask of the states at the named endings, or at every ending if none is named."""
        mask = np.zeros(self.graph.size, bool)
        for node, span in self.graph.span.items():
            ending = self.graph.machine.ending_at[node]
            mask[span] = ending is not None and (not names or ending in names)
        return mask

    def dead_ends(self) -> Array:
        offers = [self.graph.machine.offers(*pair) == 0 for pair in self.graph.region.items()]
        mask: Array = np.concatenate(offers) & ~self.endings()
        return mask

    def soft_locks(self) -> Array:
        """Return a mask of the states that can reach no ending. The search must be complete."""
        return ~can_reach(self.graph.links, self.endings(), self.budget)

    def nearest(self, goals: Array) -> int | None:
        reached = goals[self._nearest_first]
        return int(self._nearest_first[reached.argmax()]) if reached.any() else None

    def steps_to(self, state: int) -> list[PathStep]:
        return self.graph.path(self._parents, state)

    def path_to(self, goals: Array) -> list[str] | None:
        """Return the choice labels on a shortest path to a state in the mask `goals`, or None."""
        state = self.nearest(goals)
        return None if state is None else [step.move.label for step in self.steps_to(state)]
