"""Visits every reachable state of a story, processing whole NumPy arrays of states at a time."""

from collections import defaultdict
from collections.abc import Iterator
from heapq import heappop, heappush

import numpy as np

from ashcore.story.solver.limits import Budget, LimitReached
from ashcore.story.solver.machine import Machine
from ashcore.story.solver.state_sets import Array, StateSet, chunks, distinct

Region = dict[int, Array]  # A region maps each node's number to a sorted array of its states.

_ARRAY_OVERHEAD = 256
_BACKLOG = 2**22  # Duplicates are removed once this many states wait at one node.
_SMALL_BATCH = 16  # For a batch of fewer states than this, plain Python is faster than NumPy.
_SMALL_BATCHES_IN_A_ROW = 64
_STATES_SEARCHED_AHEAD = 8192


class StateSearch:
    def __init__(self, machine: Machine, budget: Budget) -> None:
        self.machine = machine
        self.budget = budget
        self.offered: set[str] = set()  # This holds the label of each choice ever offered.
        self._entered = {0}
        self._seen: dict[int, StateSet] = {}
        self._waiting: dict[int, list[Array]] = defaultdict(list)
        self._backlog: dict[int, int] = defaultdict(int)
        self._waiting[0].append(np.array([machine.start], machine.dtype))

    def regions(self) -> Iterator[Region]:
        """Yield the reachable states of each strongly connected component, in topological order."""
        for component in self.machine.components:
            self._search_component(component)
            if self._seen:
                yield self._finished_region()

    def unfinished(self) -> Region:
        """After a limit, return the states visited but not yielded, plus one per queued ending."""
        region = self._finished_region()
        for node, parts in self._waiting.items():
            if parts and self.machine.ending_at[node] is not None:
                region.setdefault(node, parts[0][:1])
        self._waiting.clear()
        return region

    def reachable(self) -> dict[str, bool | None]:
        """Return whether each ending is reachable, or None if a limit left the answer unknown."""
        met = {self.machine.ending_at[node] for node in self._entered}
        unmet = None if self.budget.stopped_by else False
        return {name: True if name in met else unmet for name in self.machine.endings}

    def _finished_region(self) -> Region:
        to_merge = sum(seen.size for seen in self._seen.values() if len(seen.runs) > 1)
        self.budget.reserve(to_merge * self.machine.dtype.itemsize)
        region = {node: self._seen[node].whole() for node in sorted(self._seen)}
        self._seen = {}
        return region

    def _search_component(self, component: range) -> None:
        """Visit the component's nodes in order, pass after pass, until no new states appear.

        States that a choice sends to an earlier node wait for the next pass. Visiting that node at
        once would split its states into exponentially many small batches.
        """
        queue = [(0, node) for node in component if node in self._waiting]
        queued = {node for _, node in queue}
        small_batches = 0
        while queue:
            sweep, node = heappop(queue)
            queued.remove(node)
            fresh = self._visit(node)
            woken = {move.target for move in self.machine.moves[node]}
            small_batches = small_batches + 1 if len(fresh) < _SMALL_BATCH and sweep else 0
            if small_batches >= _SMALL_BATCHES_IN_A_ROW and len(fresh):
                woken |= self._search_ahead(node, fresh, component)
                small_batches = 0
            for target in woken - queued:
                if target in component and target in self._waiting:
                    queued.add(target)
                    heappush(queue, (sweep + (target <= node), target))

    def _visit(self, node: int) -> Array:
        """Apply every move to the unseen states that wait at `node`, and return those states."""
        fresh = self._take_waiting(node)
        seen = self._seen.get(node) or StateSet()
        fresh = seen.without(fresh)
        self.budget.reserve(min(seen.size, 8 * len(fresh)) * self.machine.dtype.itemsize)
        admitted = self.budget.admit(len(fresh))
        if admitted:
            seen.add(fresh[:admitted])
            self._seen[node] = seen
        for part in chunks(admitted):
            states = fresh[part]
            for move in self.machine.moves[node]:
                offering = states[move.offered_in(states)]
                if len(offering):
                    self.offered.add(move.label)
                    self._send(move.target, move.apply(offering))
        if admitted < len(fresh):
            self._waiting[node].append(fresh[admitted:])
            raise LimitReached("max_states")
        return fresh

    def _send(self, node: int, states: Array) -> None:
        self._entered.add(node)
        self._waiting[node].append(states)
        self.budget.reserve(len(states) * self.machine.state_bytes + _ARRAY_OVERHEAD)
        self._backlog[node] += len(states)
        if self._backlog[node] > _BACKLOG:
            states = self._take_waiting(node)
            self._waiting[node].append(states)
            # Start below zero, so the queue must grow fourfold before it is sorted again.
            self._backlog[node] = -3 * len(states)

    def _take_waiting(self, node: int) -> Array:
        count = sum(map(len, self._waiting[node]))
        self.budget.reserve(count * (3 * self.machine.dtype.itemsize + 1))
        self._backlog.pop(node, None)
        return distinct(self._waiting.pop(node))

    def _search_ahead(self, first: int, states: Array, component: range) -> set[int]:
        """Queue states many moves ahead of `states`, and return the nodes that received any.

        A loop such as a counter yields one new state per pass. Following it in plain Python gives
        NumPy a large batch to work on.
        """
        trail = [(first, state) for state in states.tolist()]
        met = set(trail)
        found: dict[int, list[int]] = defaultdict(list)
        for node, state in trail:
            for move in self.machine.moves[node]:
                if move.target in component and move.is_offered(state):
                    step = (move.target, move.apply(state))
                    if step not in met:
                        met.add(step)
                        trail.append(step)
                        found[move.target].append(step[1])
            if len(trail) > _STATES_SEARCHED_AHEAD:
                break
        for node, arrivals in found.items():
            self._send(node, np.array(arrivals, self.machine.dtype))
        return set(found)
