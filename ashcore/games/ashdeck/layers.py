"""Plays one fight or expedition and returns a digest, to show whether a parameter affects play."""

from ashcore.games.ashdeck.actions import FIXED_STRATEGY
from ashcore.games.ashdeck.expedition import expedition
from ashcore.games.ashdeck.kernel import Ashdeck
from ashcore.games.script import play


def fight_digest(game: Ashdeck, seed: int) -> str:
    return game.digest(play(game, seed, FIXED_STRATEGY).state)


def expedition_digest(game: Ashdeck, seed: int) -> str:
    return expedition(game, seed).digest


LAYERS = {"fight": fight_digest, "expedition": expedition_digest}
