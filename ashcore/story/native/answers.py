"""Everything that can be said of a story at once.

Paths and probabilities come from the reduced machine. The full one is only counted: each of its
states is a dead end or a soft lock exactly when its reduced form is.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from ashcore.story.ink.language.script import InkStory
from ashcore.story.native.machine import StoryMachine
from ashcore.story.native.story import Story
from ashcore.story.solver.flow import Flow
from ashcore.story.solver.limits import Budget, Limits
from ashcore.story.solver.results import Chance, Odds, Searched, odds_of
from ashcore.story.solver.search import Region, Search
from ashcore.story.solver.state_sets import Array, chunks

if TYPE_CHECKING:
    from ashcore.story.solver.routes import Routes


@dataclass(frozen=True)
class Route(Chance):
    """`witness` is a path to the ending, as choice labels; `shortest` is its length if proven."""

    shortest: int | None
    witness: list[str] | None


@dataclass(frozen=True)
class Report(Searched):
    """A dead end is no ending and offers no choice. From a soft lock, no ending can be reached.

    Both are counts of states, each with a shortest path to one. Soft locks include dead ends.
    """

    states: int
    endings: dict[str, Route]
    never_ends: float | None
    dead_ends: int | None
    dead_end_path: list[str] | None
    soft_locks: int | None
    soft_lock_path: list[str] | None
    never_offered: list[str] | None


_UNDECIDED = Route(None, None, None, None)
_UNREACHABLE = Route(False, 0.0, None, None)


def report(story: Story | InkStory, limits: Limits | None = None) -> Report:
    """States, probabilities, shortest witnesses, dead ends, soft locks and unused choices.

    It makes two searches, and `max_states` applies to each. If either is cut, the report keeps
    the paths and probabilities that it has proven, and calls nothing unreachable. An ink story
    takes one search, and gives an `InkReport`.
    """
    if isinstance(story, InkStory):
        from ashcore.story.ink.answers import ink_report

        return ink_report(story, limits)
    merged, whole = StoryMachine(story, reduced=True), StoryMachine(story, reduced=False)
    reduced = Search(merged, Budget(limits))
    odds, states = odds_and_states(reduced)
    routes = _routes(reduced, states)
    witnesses: dict[str, list[str] | None] = {}
    traps: list[Array] = []  # dead ends, then soft locks
    paths: list[list[str] | None] = [None, None]
    with reduced.budget.stopping():
        if routes:
            witnesses = {name: routes.path_to(routes.endings(name)) for name in story.endings}
            dead_ends = routes.dead_ends()
            traps = [dead_ends, routes.soft_locks() if odds.complete else dead_ends]
            paths = [routes.path_to(trap) for trap in traps]

    full = Search(whole, Budget(limits))
    counts = [0, 0]
    with full.budget.stopping():
        for region in full.regions():
            if routes and not reduced.budget.stopped_by:
                for index, trap in enumerate(traps):
                    counts[index] += _count(trap, routes, region, merged, whole)

    stopped_by = reduced.budget.stopped_by or full.budget.stopped_by
    endings = {}
    for name, met in full.reachable().items():
        chance, witness = odds.endings[name], witnesses.get(name)
        shortest = len(witness) if odds.complete and witness is not None else None
        if met or chance.reachable:
            endings[name] = Route(True, chance.probability, shortest, witness)
        else:
            endings[name] = _UNDECIDED if stopped_by else _UNREACHABLE
    unused = sorted({story.label(*pair) for pair in story.choices()} - reduced.offered)
    return Report(
        complete=not stopped_by,
        stopped_by=stopped_by,
        states=full.budget.states,
        endings=endings,
        never_ends=odds.never_ends,
        dead_ends=None if stopped_by else counts[0],
        dead_end_path=paths[0],
        soft_locks=None if stopped_by else counts[1],
        soft_lock_path=paths[1],
        never_offered=None if stopped_by else unused,
    )


def odds_and_states(search: Search) -> tuple[Odds, Region]:
    """The odds, and every state that was visited."""
    flow = Flow(search.machine, search.budget)
    states: Region = {}
    with search.budget.stopping():
        for region in search.regions():
            states |= region
            flow.pass_through(region)
    odds = odds_of(search, flow)
    del flow
    with search.budget.stopping():
        states = search.unfinished() | states
    return odds, states


def _routes(search: Search, states: Region) -> Routes | None:
    """Routes through the states, if there is room for them."""
    from ashcore.story.solver.routes import Routes  # SciPy is slow to import

    with search.budget.stopping():
        return Routes(search.machine, states, search.budget) if 0 in states else None
    return None


def _count(
    mask: Array, routes: Routes, region: Region, machine: StoryMachine, full: StoryMachine
) -> int:
    """How many of the full machine's states in `region` have a reduced form in `mask`."""
    graph, count = routes.graph, 0
    for node, states in region.items():
        marked = mask[graph.span[node]]
        if marked.any():
            for part in chunks(len(states)):
                projected = machine.project(node, states[part], full)
                count += int(marked[graph.region[node].searchsorted(projected)].sum())
    return count
