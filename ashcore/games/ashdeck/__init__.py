"""Ashdeck, the book's card game: one player, one enemy, and a deck that is shuffled once."""

import os

from ashcore.games.ashdeck.actions import FIXED_STRATEGY, parse_actions
from ashcore.games.ashdeck.kernel import Ashdeck
from ashcore.games.ashdeck.spec import load_spec
from ashcore.games.ashdeck.state import State

__all__ = ["FIXED_STRATEGY", "Ashdeck", "State", "load_game", "parse_actions"]


def load_game(path: str | os.PathLike[str]) -> Ashdeck:
    """Load the game from a JSON or YAML spec. An InputError gives the file, field and cause."""
    return Ashdeck(load_spec(path))
