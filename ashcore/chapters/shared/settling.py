"""Measures how many turns a feedback loop takes to settle near its equilibrium."""

from typing import NamedTuple

from ashcore.analysis.dynamics import settling_turn
from ashcore.games.feedback import Loop


class SettlingTest(NamedTuple):
    """Runs a loop from `start` for `horizon` turns. Within `tolerance` per mille is settled."""

    start: int
    tolerance: int
    horizon: int

    def turns_to_settle(self, loop: Loop) -> int | None:
        if loop.balance is None:
            return None
        values = loop.run(self.start, self.horizon)
        return settling_turn(values, loop.balance, self.tolerance, memory=loop.delay + 1)
