"""Provides the seeded random number generator that is the games' only source of randomness."""

from collections.abc import Iterable
from typing import TypeVar

from ashcore.errors import InputError

MULTIPLIER = 48271
MODULUS = 2**31 - 1
SEEDS = range(1, MODULUS)

T = TypeVar("T")


class Generator:
    """Lehmer's MINSTD generator. Its products stay below 2^47, exact in any language's doubles.

    A seed is from 1 to 2^31 − 2; any other raises InputError. Not for secrets.
    """

    def __init__(self, seed: int) -> None:
        if not SEEDS[0] <= seed <= SEEDS[-1]:
            raise InputError(f"the seed should be from {SEEDS[0]} to {SEEDS[-1]}, not {seed}")
        self.state = seed

    def below(self, n: int) -> int:
        """The next number from 0 to `n` − 1."""
        self.state = self.state * MULTIPLIER % MODULUS
        return self.state % n

    def shuffled(self, items: Iterable[T]) -> list[T]:
        """The items in a new order: Fisher–Yates, from the last index down."""
        order = list(items)
        for i in range(len(order) - 1, 0, -1):
            j = self.below(i + 1)
            order[i], order[j] = order[j], order[i]
        return order
