"""Three ways to play a game: by a script, by chance, and as well as it can be played."""

import random
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from ashcore.analysis.search import DEFAULT_LIMITS, Limits, find_win
from ashcore.games.protocol import Game
from ashcore.games.script import play

__all__ = ["Attempt", "Player", "best_player", "fixed_player", "random_player"]


class Attempt(NamedTuple):
    """How one seed went. `won` is None if a limit left it undecided.

    `state` is the last position, or None if the player found no line worth playing.
    """

    won: bool | None
    state: Any = None


Player = Callable[[Game[Any], int], Attempt]
"""Any function of a game and a seed that gives the same `Attempt` each time."""


def fixed_player(actions: Iterable[str]) -> Player:
    """Plays the same script whatever happens. A script that runs out has not won."""
    script = tuple(actions)

    def attempt(game: Game[Any], seed: int) -> Attempt:
        run = play(game, seed, script)
        return Attempt(run.outcome == "won", run.state)

    return attempt


def random_player(max_steps: int = 10_000) -> Player:
    """Picks evenly among the legal actions. A game still going after `max_steps` is undecided."""

    def attempt(game: Game[Any], seed: int) -> Attempt:
        # Not the game's generator: from the same seed, its choices would echo the shuffle.
        chance = random.Random(f"player {seed}")
        state = game.start(seed)
        for _ in range(max_steps):
            actions = game.actions(state)
            if not actions:
                break
            # Of Python's draws, only random() is promised to stay the same across versions.
            state = game.step(state, actions[int(chance.random() * len(actions))])
        return Attempt(None if game.actions(state) else game.outcome(state) == "won", state)

    return attempt


def best_player(limits: Limits = DEFAULT_LIMITS) -> Player:
    """Wins whenever a win exists. It sees hidden cards, so it bounds what a person could do.

    Its last position is that of some win, not of the most comfortable one.
    """

    def attempt(game: Game[Any], seed: int) -> Attempt:
        search = find_win(game, seed, limits)
        if search.witness is None:
            return Attempt(False if search.complete else None)
        return Attempt(True, play(game, seed, search.witness).state)

    return attempt
