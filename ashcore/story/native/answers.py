"""Answers the story commands for a native story, by running the solver on the story's machine."""

from collections import deque
from functools import partial

from ashcore.story.native.machine import StoryMachine
from ashcore.story.native.story import Story, require_own_format
from ashcore.story.solver import results
from ashcore.story.solver.flow import Flow, probability
from ashcore.story.solver.limits import Budget, Limits
from ashcore.story.solver.results import Difference, EndingRoute, Exploration, Odds, Report, Sample
from ashcore.story.solver.sampling import play, tally
from ashcore.story.solver.search import StateSearch
from ashcore.story.solver.state_sets import Array

_UNDECIDED = EndingRoute(None, None, None, None)
_UNREACHABLE = EndingRoute(False, 0.0, None, None)


def explore(story: Story, limits: Limits | None = None) -> Exploration:
    """Visit every reachable state, and return the number of states and the reachable endings."""
    require_own_format(story, "explore")
    budget = Budget(limits)
    search = StateSearch(StoryMachine(story, reduced=False), budget)
    with budget.stopping():
        deque(search.regions(), maxlen=0)
    reached = {name: results.Reachability(met) for name, met in search.reachable().items()}
    return Exploration(not budget.stopped_by, budget.stopped_by, budget.states, reached)


def endings(story: Story, limits: Limits | None) -> Odds:
    return Flow(StoryMachine(story, reduced=True), Budget(limits)).odds()


def choice_odds(story: Story, limits: Limits | None = None) -> dict[str, float] | None:
    """Return the probability that a random player takes each choice, or None if a limit is reached.

    A choice is left out if `goto`s lead from it back to its own node; use `gate` for such a choice.
    """
    require_own_format(story, "choice_odds")
    machine = StoryMachine(story, reduced=True)
    flow = Flow(machine, Budget(limits))
    if not flow.odds().complete:
        return None
    return {
        move.label: probability(flow.taken[move.label], move.label in flow.search.offered)
        for component in machine.components
        for node in component
        for move in machine.moves[node]
        if move.target not in component
    }


def diff(old: Story, new: Story, limits: Limits | None) -> Difference:
    return results.difference(endings(old, limits), endings(new, limits))


def sample(story: Story, plays: int, seed: int, max_steps: int) -> Sample:
    stopped = play(StoryMachine(story, reduced=True), plays, seed, max_steps)
    tallies = {name: tally(stopped[name], plays) for name in story.endings}
    return Sample(plays, seed, tallies, stopped[None], plays - stopped.total())


def report(story: Story, limits: Limits | None) -> Report:
    """Return the story's report, using two searches.

    Paths and odds come from the reduced machine, which merges states that play the same. The full
    machine is searched only to count states, dead ends and soft locks.
    """
    merged, whole = StoryMachine(story, reduced=True), StoryMachine(story, reduced=False)
    reduced = Flow(merged, Budget(limits))
    odds, states = reduced.odds_and_states()
    from ashcore.story.solver.routes import Routes  # SciPy is slow to import

    routes = None
    witnesses: dict[str, list[str] | None] = {}
    traps: list[Array] = []
    paths: list[list[str] | None] = [None, None]
    with reduced.budget.stopping():
        if 0 in states:
            routes = Routes(merged, states, reduced.budget)
            witnesses = {name: routes.path_to(routes.endings(name)) for name in story.endings}
            dead_ends = routes.dead_ends()
            traps = [dead_ends, routes.soft_locks() if odds.complete else dead_ends]
            paths = [routes.path_to(trap) for trap in traps]

    full = StateSearch(whole, Budget(limits))
    counts = [0, 0]
    with full.budget.stopping():
        for region in full.regions():
            if routes and not reduced.budget.stopped_by:
                for index, trap in enumerate(traps):
                    counts[index] += routes.count(trap, region, partial(merged.project, full=whole))

    stopped_by = reduced.budget.stopped_by or full.budget.stopped_by
    endings = {}
    for name, met in full.reachable().items():
        chance, witness = odds.endings[name], witnesses.get(name)
        shortest = len(witness) if odds.complete and witness is not None else None
        if met or chance.reachable:
            endings[name] = EndingRoute(True, chance.probability, shortest, witness)
        else:
            endings[name] = _UNDECIDED if stopped_by else _UNREACHABLE
    unused = sorted({story.label(*pair) for pair in story.choices()} - reduced.search.offered)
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
