"""Provides a sampled rate, such as 12 wins out of 16, with its confidence interval."""

import math
from typing import NamedTuple

__all__ = ["Rate"]

_Z_95 = 1.959963984540054


class Rate(NamedTuple):
    """A count of `hits` out of `trials`, such as wins out of games. `trials` is at least 1."""

    hits: int
    trials: int

    @property
    def value(self) -> float:
        """The share of trials that hit, from 0 to 1."""
        return self.hits / self.trials

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's 95% score interval. It assumes that the trials are independent."""
        spread = _Z_95 * math.sqrt(self.hits * (1 - self.value) + _Z_95**2 / 4)
        centre, scale = self.hits + _Z_95**2 / 2, self.trials + _Z_95**2
        # The ends are exact, so that rounding never puts "never" or "always" outside.
        low = (centre - spread) / scale if self.hits else 0.0
        high = (centre + spread) / scale if self.hits < self.trials else 1.0
        return low, high

    def __str__(self) -> str:
        return f"{self.hits}/{self.trials}"
