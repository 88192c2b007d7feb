"""Propagates probability through a story's states, for a player who picks choices at random."""

import sys
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from ashcore.story.solver.limits import Budget
from ashcore.story.solver.machine import Machine
from ashcore.story.solver.results import Chance, Odds
from ashcore.story.solver.search import Region, StateSearch
from ashcore.story.solver.state_sets import Array, chunks


class Flow:
    """Sums the probability of each ending and each choice, as `search` yields its regions."""

    def __init__(self, machine: Machine, budget: Budget) -> None:
        self.machine = machine
        self.budget = budget
        self.search = StateSearch(machine, budget)
        self.endings = dict.fromkeys(machine.endings, 0.0)
        # This is each choice's probability, for choices that leave a strongly connected component.
        self.taken: dict[str, float] = defaultdict(float)
        self._arriving: dict[int, list[tuple[Array, Array]]] = defaultdict(list)
        self._send(0, np.array([machine.start], machine.dtype), np.ones(1))

    def odds(self, visited: Region | None = None) -> Odds:
        """Run the search and return each ending's odds. `visited` collects the states, if given."""
        with self.budget.stopping():
            for region in self.search.regions():
                if visited is not None:
                    visited |= region
                self.pass_through(region)
        self._arriving.clear()  # After a limit, this frees memory for finding paths.
        stopped_by = self.budget.stopped_by
        chances = {
            name: Chance(met, None if stopped_by else probability(self.endings[name], met))
            for name, met in self.search.reachable().items()
        }
        never_ends = max(0.0, round(1 - sum(self.endings.values()), 10))
        return Odds(not stopped_by, stopped_by, chances, None if stopped_by else never_ends)

    def odds_and_states(self) -> tuple[Odds, Region]:
        """Run the search, and return each ending's odds and all the states that were visited."""
        states: Region = {}
        odds = self.odds(states)
        with self.budget.stopping():
            states = self.search.unfinished() | states
        return odds, states

    def pass_through(self, region: Region) -> None:
        if all(self.machine.ending_at[node] is not None for node in region):
            return
        stage = self.enter(region)
        for node, states, shares in stage.by_node(stage.shares(stage.offers)):
            exits = [move for move in self.machine.moves[node] if move.target not in region]
            for part in chunks(len(states)):
                for move in exits:
                    chosen = move.offered_in(states[part])
                    mass = shares[part][chosen].astype(float, copy=False)
                    mass = mass if move.weight == 1 else mass * move.weight
                    if len(mass):
                        self.taken[move.label] += float(mass.sum())
                        self._send(move.target, move.apply(states[part][chosen]), mass)

    def enter(self, region: Region) -> "RegionFlow":
        self.budget.reserve(36 * sum(map(len, region.values())))
        inflows = []
        for node, states in region.items():
            inflows.append(np.zeros(len(states)))
            for arrivals, mass in self._arriving.pop(node, ()):
                np.add.at(inflows[-1], states.searchsorted(arrivals), mass)
        return RegionFlow(self.machine, region, np.concatenate(inflows), self.budget)

    def _send(self, node: int, states: Array, mass: Array) -> None:
        ending = self.machine.ending_at[node]
        if ending is None:
            self.budget.reserve(len(states) * (self.machine.state_bytes + 8))
            self._arriving[node].append((states, mass))
        else:
            self.endings[ending] += float(mass.sum())


class RegionFlow:
    """The states of one strongly connected component, and the probability that enters each."""

    def __init__(self, machine: Machine, region: Region, inflow: Array, budget: Budget) -> None:
        self.offers = np.concatenate([machine.offers(*pair) for pair in region.items()])
        self._region = region
        self._inflow = inflow
        self._budget = budget
        self._links = None
        if any(move.target in region for node in region for move in machine.moves[node]):
            from ashcore.story.solver.state_graph import StateGraph  # SciPy is slow to import

            self._links = StateGraph(machine, region, budget).links

    def shares(self, offers: Array) -> Array:
        """Return each state's expected visits divided by the total weight of its choices."""
        if self._links is None:
            return self._inflow / np.maximum(offers, 1)
        from ashcore.story.solver.loops import loop_shares

        return loop_shares(self._links, offers, self._inflow, self._budget)

    def by_node(self, values: Array) -> Iterator[tuple[int, Array, Array]]:
        """Yield each node, its states, and the slice of `values` that belongs to those states."""
        start = 0
        for node, states in self._region.items():
            yield node, states, values[start : start + len(states)]
            start += len(states)


def probability(mass: float, possible: bool | None) -> float:
    """Return `mass` rounded to 12 digits. A possible event never gets 0, however rare it is."""
    return min(max(float(f"{mass:.12g}"), sys.float_info.min), 1.0) if possible else 0.0
