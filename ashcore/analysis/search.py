"""Searches the states that a game can reach from one seed, visiting each state once."""

import math
import time
from collections import deque
from dataclasses import dataclass
from typing import Generic, Literal, NamedTuple

from ashcore.games.protocol import Game, S

__all__ = ["Limits", "Search", "explore", "find_win"]

Verdict = Literal["winnable", "unwinnable", "unknown"]
Cut = Literal["steps", "states", "time", "win"]


class Limits(NamedTuple):
    """The most actions from the start, states and seconds that a search may use. None is no limit.

    A time limit makes the result depend on the machine; the other two do not.
    """

    steps: int | None = None
    states: int | None = 1_000_000
    seconds: float | None = None


DEFAULT_LIMITS = Limits()


@dataclass(frozen=True)
class Search(Generic[S]):
    """The states that a search of a game found, and a winning sequence of actions if it found any.

    `states` maps each state, in the order found, to the state and action that first led to it.
    `witness` is the actions of a win, or None. `cut_by` says why the search stopped early: the
    `steps`, `states` or `time` limit, or `win` for `find_win`. It is None for a complete search.
    """

    states: dict[S, tuple[S, str] | None]
    witness: tuple[str, ...] | None
    cut_by: Cut | None

    @property
    def complete(self) -> bool:
        """Whether every reachable state was seen."""
        return self.cut_by is None

    @property
    def verdict(self) -> Verdict:
        """`winnable`, `unwinnable` (after a complete search) or `unknown`."""
        if self.witness is not None:
            return "winnable"
        return "unwinnable" if self.complete else "unknown"

    def path(self, state: S) -> tuple[str, ...]:
        """Return the actions that lead from the start to `state`, which the search found."""
        return _path(self.states, state)


def explore(game: Game[S], seed: int, limits: Limits = DEFAULT_LIMITS) -> Search[S]:
    """Visit every reachable state breadth first, so that each path found is a shortest path."""
    return _search(game, seed, limits, dive=False)


def find_win(game: Game[S], seed: int, limits: Limits = DEFAULT_LIMITS) -> Search[S]:
    """Search depth first and stop at the first win, which may not be the shortest win.

    This is usually far quicker than `explore`. Under a `steps` limit it may answer `unknown` where
    `explore` would decide.
    """
    return _search(game, seed, limits, dive=True)


def _search(game: Game[S], seed: int, limits: Limits, dive: bool) -> Search[S]:
    max_steps = math.inf if limits.steps is None else limits.steps
    max_states = math.inf if limits.states is None else limits.states
    deadline = None if limits.seconds is None else time.monotonic() + limits.seconds
    start = game.start(seed)
    seen: dict[S, tuple[S, str] | None] = {start: None}
    witness: tuple[str, ...] | None = () if game.outcome(start) == "won" else None
    frontier = deque([(start, 0)])
    take = frontier.pop if dive else frontier.popleft
    cut_by: Cut | None = None
    while frontier:
        if deadline is not None and time.monotonic() >= deadline:
            return Search(seen, witness, "time")
        state, depth = take()
        actions = game.actions(state)
        # Depth-first search pushes the actions in reverse, so that the first is popped first.
        for action in reversed(actions) if dive else actions:
            after = game.step(state, action)
            origin = (state, action)
            # `setdefault` tests and inserts the state while hashing it only once.
            if seen.setdefault(after, origin) is not origin:
                continue
            if depth >= max_steps:
                del seen[after]
                cut_by = "steps"
                break
            if len(seen) > max_states:
                del seen[after]
                return Search(seen, witness, "states")
            outcome = game.outcome(after)
            if outcome == "ongoing":
                frontier.append((after, depth + 1))
            elif outcome == "won" and witness is None:
                witness = _path(seen, after)
                if dive:
                    return Search(seen, witness, "win")
    return Search(seen, witness, cut_by)


def _path(seen: dict[S, tuple[S, str] | None], state: S) -> tuple[str, ...]:
    actions = []
    while (origin := seen[state]) is not None:
        state, action = origin
        actions.append(action)
    return tuple(reversed(actions))
