"""Feedback loops: a quantity whose next value depends on its own, now or some turns ago."""

import math
from dataclasses import dataclass
from fractions import Fraction

__all__ = ["Loop"]


@dataclass(frozen=True)
class Loop:
    """`x' = trunc(gain · x / 1000) + income`, in whole numbers, where x is `delay` turns old.

    By default the result replaces the stock. With `corrects`, the change that the rule asks of
    the old value is added to the present one. With no delay the two are the same loop.
    """

    gain: int
    income: int
    delay: int = 0
    corrects: bool = False

    def __post_init__(self) -> None:
        if self.delay < 0:
            raise ValueError(f"a delay should be 0 turns or more, not {self.delay}")

    def respond(self, x: int) -> int:
        """The rule itself. It rounds toward zero."""
        return math.trunc(Fraction(self.gain * x, 1000)) + self.income

    def run(self, start: int, turns: int) -> list[int]:
        """The value at turn 0 and after each turn. Before turn 0 it was always `start`."""
        values = [start]
        for turn in range(turns):
            seen = values[max(turn - self.delay, 0)]
            drift = values[-1] - seen if self.corrects else 0
            values.append(self.respond(seen) + drift)
        return values

    @property
    def balance(self) -> Fraction | None:
        """The value that would reproduce itself without rounding. A gain of 1000 has none."""
        return None if self.gain == 1000 else Fraction(1000 * self.income, 1000 - self.gain)

    def fixed_points(self) -> list[int]:
        """Every whole number that the rule leaves unchanged.

        Raises ValueError for a gain of 1000 with no income, which leaves them all unchanged.
        """
        if self.balance is None:
            if self.income == 0:
                raise ValueError("with a gain of 1000 and no income, every value is a fixed point")
            return []
        reach = Fraction(1000, abs(1000 - self.gain))  # rounding loses less than 1 a turn
        nearby = range(math.floor(self.balance - reach), math.ceil(self.balance + reach) + 1)
        return [x for x in nearby if self.respond(x) == x]

    @property
    def stable(self) -> bool:
        """Whether, rounding aside, it nears its balance from every start."""
        if not self.corrects:
            return abs(self.gain) < 1000
        # The longer the delay, the weaker a correction has to be.
        limit = 2000 * math.cos(self.delay * math.pi / (2 * self.delay + 1))
        return 0 < 1000 - self.gain < round(limit, 6)
