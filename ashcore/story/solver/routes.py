"""Finds shortest paths through a story's states, and the states that can reach no ending."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.sparse.csgraph import breadth_first_order

from ashcore.story.solver.limits import Budget
from ashcore.story.solver.machine import Machine, Move
from ashcore.story.solver.search import Region
from ashcore.story.solver.state_graph import StateGraph, can_reach
from ashcore.story.solver.state_sets import Array, chunks


class PathStep(NamedTuple):
    node: int
    state: int
    move: Move


class Routes(StateGraph):
    """A graph of the given `states`, with the shortest paths through it from the story's start."""

    def __init__(self, machine: Machine, states: Region, budget: Budget) -> None:
        super().__init__(machine, dict(sorted(states.items())), budget)
        self.budget = budget
        budget.reserve(24 * self.size)
        # Node 0 may hold several states, so look up the index of the start state.
        self.start = int(states[0].searchsorted(np.array([machine.start], machine.dtype))[0])
        self._nearest_first, self._parents = self.shortest_paths()

    def shortest_paths(self) -> tuple[Array, Array]:
        """Return the states from nearest to farthest, and each one's parent on a shortest path."""
        found: tuple[Array, Array] = breadth_first_order(self.links, self.start)
        return found

    def endings(self, *names: str) -> Array:
        """Return a mask of the states at the named endings, or at every ending if none is named."""
        mask = np.zeros(self.size, bool)
        for node, span in self.span.items():
            ending = self.machine.ending_at[node]
            mask[span] = ending is not None and (not names or ending in names)
        return mask

    def dead_ends(self) -> Array:
        offers = [self.machine.offers(*pair) == 0 for pair in self.region.items()]
        mask: Array = np.concatenate(offers) & ~self.endings()
        return mask

    def soft_locks(self) -> Array:
        """Return a mask of the states that can reach no ending. The search must be complete."""
        return ~can_reach(self.links, self.endings(), self.budget)

    def nearest(self, goals: Array) -> int | None:
        reached = goals[self._nearest_first]
        return int(self._nearest_first[reached.argmax()]) if reached.any() else None

    def steps_to(self, index: int) -> list[PathStep]:
        """Return the steps on a shortest path from the start to the state numbered `index`."""
        steps = []
        while (parent := self._parents[index]) >= 0:
            (node, state), reached = self.state(parent), self.state(index)
            offered = (move for move in self.machine.moves[node] if move.is_offered(state))
            move = next(m for m in offered if (m.target, m.apply(state)) == reached)
            steps.append(PathStep(node, state, move))
            index = parent
        return steps[::-1]

    def path_to(self, goals: Array) -> list[str] | None:
        """Return the choice labels on a shortest path to a state in the mask `goals`, or None."""
        state = self.nearest(goals)
        return None if state is None else [step.move.label for step in self.steps_to(state)]

    def count(self, mask: Array, region: Region, project: Callable[[int, Array], Array]) -> int:
        """Count the states of another machine's `region` that `project` maps into `mask`."""
        count = 0
        for node, states in region.items():
            marked = mask[self.span[node]]
            if marked.any():
                for part in chunks(len(states)):
                    projected = project(node, states[part])
                    count += int(marked[self.region[node].searchsorted(projected)].sum())
        return count
