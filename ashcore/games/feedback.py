"""Models a feedback loop: a quantity whose next value depends on its own earlier value."""

import math
from dataclasses import dataclass
from fractions import Fraction

__all__ = ["Loop"]


@dataclass(frozen=True)
class Loop:
    """A feedback loop `x' = trunc(gain · x / 1000) + income`, where x is `delay` turns old.

    By default, x' replaces the current value. With `corrects`, the change x' − x is added to the
    current value instead. With no delay, the two behave the same.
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
        """Return the value at turn 0 and after each turn. Turns before 0 count as `start`."""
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
        """Return every whole number that the loop leaves unchanged from one turn to the next.

        Raises ValueError for a gain of 1000 with no income, which leaves them all unchanged.
        """
        if self.balance is None:
            if self.income == 0:
                raise ValueError("with a gain of 1000 and no income, every value is a fixed point")
            return []
        # Rounding moves a result by less than 1, so fixed points are within `reach` of `balance`.
        reach = Fraction(1000, abs(1000 - self.gain))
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
