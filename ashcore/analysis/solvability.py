"""Finds the positions of a game from which the player can no longer win, or no longer finish."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Generic

from ashcore.analysis.search import Search
from ashcore.games.protocol import Game, S

__all__ = ["DeadEnds", "dead_ends"]


@dataclass(frozen=True)
class DeadEnds(Generic[S]):
    """The unfinished states that cannot lead to a win, in the order that the search found them.

    From a `doomed` state, no actions lead to a win. From a `stuck` state, no actions lead to a win
    or a loss: there is no legal action, or play loops for ever. Every stuck state is also doomed.
    """

    doomed: tuple[S, ...]
    stuck: tuple[S, ...]


def dead_ends(game: Game[S], search: Search[S]) -> DeadEnds[S] | None:
    """Return the states that cannot lead to a win, or None if the search was incomplete."""
    if not search.complete:
        return None
    leads_to: dict[S, list[S]] = defaultdict(list)
    for state in search.states:
        for action in game.actions(state):
            leads_to[game.step(state, action)].append(state)
    outcomes = {state: game.outcome(state) for state in search.states}
    ongoing = [state for state, outcome in outcomes.items() if outcome == "ongoing"]
    can_win = _ancestors((s for s, outcome in outcomes.items() if outcome == "won"), leads_to)
    can_lose = _ancestors((s for s, outcome in outcomes.items() if outcome == "lost"), leads_to)
    doomed = tuple(state for state in ongoing if state not in can_win)
    return DeadEnds(doomed, tuple(state for state in doomed if state not in can_lose))


def _ancestors(states: Iterable[S], leads_to: Mapping[S, list[S]]) -> set[S]:
    waiting = list(states)
    found = set(waiting)
    while waiting:
        for earlier in leads_to.get(waiting.pop(), ()):
            if earlier not in found:
                found.add(earlier)
                waiting.append(earlier)
    return found
