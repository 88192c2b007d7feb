"""Defines what a game must provide to be analysed, and a seeded random number generator."""

from ashcore.games.generator import Generator
from ashcore.games.protocol import Game, Invariant, Outcome, Parameter

__all__ = ["Game", "Generator", "Invariant", "Outcome", "Parameter"]
