"""Provides three automatic players: a scripted player, a random player and a perfect player."""

import random
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from ashcore.analysis.search import DEFAULT_LIMITS, Limits, find_win
from ashcore.games.protocol import Game
from ashcore.games.script import play

__all__ = ["Attempt", "Player", "best_player", "fixed_player", "random_player"]


class Attempt(NamedTuple):
    """The result of playing one seed. `won` is None if a limit stopped the player first.

    `state` is the last position, or None if the player searched, found no win and made no move.
    """

    won: bool | None
    state: Any = None


Player = Callable[[Game[Any], int], Attempt]
"""A player is any function of a game and a seed that returns the same `Attempt` each time."""


def fixed_player(actions: Iterable[str]) -> Player:
    """Return a player that always plays `actions`. If the script runs out, the game is not won."""
    script = tuple(actions)

    def attempt(game: Game[Any], seed: int) -> Attempt:
        run = play(game, seed, script)
        return Attempt(run.outcome == "won", run.state)

    return attempt


def random_player(max_steps: int = 10_000) -> Player:
    """Return a player that picks legal actions at random, and gives up after `max_steps`."""

    def attempt(game: Game[Any], seed: int) -> Attempt:
        # The player has its own generator: the game's would repeat the numbers of the shuffle.
        chance = random.Random(f"player {seed}")
        state = game.start(seed)
        for _ in range(max_steps):
            actions = game.actions(state)
            if not actions:
                break
            # `random()` is the only method whose results Python keeps the same across versions.
            state = game.step(state, actions[int(chance.random() * len(actions))])
        return Attempt(None if game.actions(state) else game.outcome(state) == "won", state)

    return attempt


def best_player(limits: Limits = DEFAULT_LIMITS) -> Player:
    """Return a player that searches the game, hidden cards included, and wins whenever it can.

    The last position is that of the first win found, which need not be the best win.
    """

    def attempt(game: Game[Any], seed: int) -> Attempt:
        search = find_win(game, seed, limits)
        if search.witness is None:
            return Attempt(False if search.complete else None)
        return Attempt(True, play(game, seed, search.witness).state)

    return attempt
