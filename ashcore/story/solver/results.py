"""Which endings can be reached, and how likely each one is."""

from collections import deque
from dataclasses import dataclass

from ashcore.story.ink.language.script import InkStory
from ashcore.story.native.machine import StoryMachine
from ashcore.story.native.story import Story, require_own_format
from ashcore.story.solver.flow import Flow, probability
from ashcore.story.solver.limits import Budget, Limits
from ashcore.story.solver.search import Search


@dataclass(frozen=True)
class Searched:
    """What every search says of itself.

    `stopped_by` is None if it is `complete`, and otherwise `max_states`, `max_memory` or
    `precision`. Whatever an incomplete search could not decide is None.
    """

    complete: bool
    stopped_by: str | None


@dataclass(frozen=True)
class Reach:
    reachable: bool | None


@dataclass(frozen=True)
class Chance(Reach):
    probability: float | None


@dataclass(frozen=True)
class Exploration(Searched):
    """`states` counts the reachable states, or those visited before a stop."""

    states: int
    endings: dict[str, Reach]


@dataclass(frozen=True)
class Odds(Searched):
    """Each ending's chance, and the chance of reaching none."""

    endings: dict[str, Chance]
    never_ends: float | None


def explore(story: Story, limits: Limits | None = None) -> Exploration:
    """Visit and count every reachable state, and say which endings are among them."""
    require_own_format(story, "explore")
    budget = Budget(limits)
    search = Search(StoryMachine(story, reduced=False), budget)
    with budget.stopping():
        deque(search.regions(), maxlen=0)
    reached = {name: Reach(reachable) for name, reachable in search.reachable().items()}
    return Exploration(not budget.stopped_by, budget.stopped_by, budget.states, reached)


def endings(story: Story | InkStory, limits: Limits | None = None) -> Odds:
    """Each ending's probability, to 1e-9, for a player who picks evenly among what is on offer.

    States that no later condition tells apart are merged, so this often succeeds on stories far
    too large for `explore`. An ink story gives `InkOdds`.
    """
    if isinstance(story, InkStory):
        from ashcore.story.ink.answers import ink_endings

        return ink_endings(story, limits)
    return odds_of(*_run_flow(story, limits))


def choice_odds(story: Story, limits: Limits | None = None) -> dict[str, float] | None:
    """The probability that the same player takes each choice; None if a limit stops the search.

    A choice is left out if `goto`s lead from it back to its own node. `gate` handles those.
    """
    require_own_format(story, "choice_odds")
    search, flow = _run_flow(story, limits)
    if search.budget.stopped_by:
        return None
    return {
        move.label: probability(flow.taken[move.label], move.label in search.offered)
        for component in search.machine.components
        for node in component
        for move in search.machine.moves[node]
        if move.target not in component
    }


def odds_of(search: Search, flow: Flow) -> Odds:
    stopped_by = search.budget.stopped_by
    chances = {
        name: Chance(reachable, None if stopped_by else probability(flow.endings[name], reachable))
        for name, reachable in search.reachable().items()
    }
    never_ends = max(0.0, round(1 - sum(flow.endings.values()), 10))
    return Odds(not stopped_by, stopped_by, chances, None if stopped_by else never_ends)


def _run_flow(story: Story, limits: Limits | None) -> tuple[Search, Flow]:
    machine, budget = StoryMachine(story, reduced=True), Budget(limits)
    search, flow = Search(machine, budget), Flow(machine, budget)
    with budget.stopping():
        for region in search.regions():
            flow.pass_through(region)
    return search, flow
