"""Plays a list of actions in any game."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Generic

from ashcore.games.protocol import Game, Outcome, S

__all__ = ["Playthrough", "play"]


@dataclass(frozen=True)
class Playthrough(Generic[S]):
    """A record of one game. `states` has the opening, then the state after each accepted action."""

    states: tuple[S, ...]
    accepted: tuple[str, ...]
    rejected: int
    outcome: Outcome

    @property
    def state(self) -> S:
        return self.states[-1]


def play(game: Game[S], seed: int, actions: Iterable[str]) -> Playthrough[S]:
    """Play `actions` from the start, skipping and counting illegal ones, until the game ends."""
    states, accepted, rejected = [game.start(seed)], [], 0
    for action in actions:
        state = states[-1]
        if game.outcome(state) != "ongoing":
            break
        if action in game.actions(state):
            accepted.append(action)
            states.append(game.step(state, action))
        else:
            rejected += 1
    return Playthrough(tuple(states), tuple(accepted), rejected, game.outcome(states[-1]))
