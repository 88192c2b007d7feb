"""What a game must provide to be analysed, and the seeded generator that the games share."""

from ashcore.games.generator import Generator
from ashcore.games.protocol import Game, Invariant, Outcome, Parameter

__all__ = ["Game", "Generator", "Invariant", "Outcome", "Parameter"]
