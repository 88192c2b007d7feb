"""Searches an ink story once, and reads endings, errors and routes from the result."""

from __future__ import annotations

from collections import defaultdict
from functools import cached_property, partial
from typing import TYPE_CHECKING

from ashcore.story.ink.bounds import check_bounds, run_with_retries
from ashcore.story.ink.language.script import InkStory
from ashcore.story.ink.machine import InkMachine
from ashcore.story.ink.results import Crash, Way
from ashcore.story.solver.flow import Flow, probability
from ashcore.story.solver.limits import Budget, Limits
from ashcore.story.solver.results import Chance

if TYPE_CHECKING:
    from ashcore.story.ink.routes import InkRoutes
    from ashcore.story.solver.routes import PathStep


def solve(story: InkStory, limits: Limits | None, *, with_text: bool) -> Solution:
    """Search the story. If `with_text` is false, skip conditions that affect only printed text."""
    solution = run_with_retries(story, partial(Solution, story, limits), with_text=with_text)
    if solution.odds.complete and solution.machine.graph.loops_without_choices():
        solution.refuse_endless_loop()
    return solution


class Solution:
    def __init__(self, story: InkStory, limits: Limits | None, machine: InkMachine) -> None:
        self.story, self.machine, self.budget = story, machine, Budget(limits)
        flow = Flow(machine, self.budget)
        self.odds, self.states = flow.odds_and_states()
        self._taken = [machine.edges[int(label)] for label in flow.search.offered]
        met = [name for name, chance in self.odds.endings.items() if chance.reachable]
        check_bounds(machine, met)
        self._met: dict[tuple[str, str], list[str]] = defaultdict(list)
        for name in met:
            self._met[machine.outcome(name)[:2]].append(name)

    @cached_property
    def routes(self) -> InkRoutes | None:
        from ashcore.story.ink.routes import InkRoutes  # SciPy is slow to import

        with self.budget.stopping():
            return InkRoutes(self.machine, self.states, self.budget) if 0 in self.states else None
        return None

    def ending_places(self) -> list[str]:
        """Return the place of every `END`, and of each `DONE` at which the search saw play stop."""
        return self.story.ending_places(place for kind, place in self._met if kind == "ending")

    def chance(self, kind: str, place: str) -> Chance:
        names = self._met.get((kind, place), [])
        if not self.odds.complete:
            return Chance(bool(names) or None, None)
        total = sum(self.odds.endings[name].probability or 0 for name in names)
        return Chance(bool(names), probability(total, bool(names)))

    def way_to(self, kind: str, place: str) -> Way:
        names, steps = self._met.get((kind, place)), None
        if names and self.routes:
            goal = self.routes.nearest(self.routes.endings(*names))
            steps = None if goal is None else self.routes.steps_to(goal)
        return self.way(self.chance(kind, place), steps)

    def way(self, chance: Chance, steps: list[PathStep] | None) -> Way:
        if steps is None or self.routes is None:
            return Way(chance.reachable, chance.probability, None, None, None, None)
        witness, words, draws = self.routes.describe_path(steps)
        shortest = len(witness) if self.odds.complete else None
        return Way(chance.reachable, chance.probability, shortest, witness, words, draws)

    def errors(self) -> dict[str, Crash]:
        errors = {}
        for place in self.story.in_order(place for kind, place in self._met if kind == "error"):
            message = self.machine.outcome(self._met["error", place][0]).message
            errors[place] = Crash(**vars(self.way_to("error", place)), message=message)
        return errors

    def places_seen(self) -> tuple[set[str], set[str]]:
        """Return the places whose text is ever printed, and the places ever offered as a choice."""
        printed = {place for edge in self._taken for place in edge.shown}
        return printed, {place for edge in self._taken for place in edge.offered}

    def refuse_endless_loop(self) -> None:
        with self.budget.stopping():
            if self.routes and (state := self.routes.nearest(self.routes.endless())) is not None:
                words = self.routes.describe_path(self.routes.steps_to(state))[1]
                links = self.routes.links
                # Follow the links for as many steps as there are nodes, to get inside the loop.
                for _ in self.machine.nodes:
                    state = links.indices[links.indptr[state]]
                point = self.machine.points[self.routes.state(state)[0]]
                cause = "an endless loop: play circles here and never comes to a choice or an end"
                cause += f", after the choices {' > '.join(words)}" if words else ""
                raise self.story.refusal(self.machine.graph.places[point], cause)
