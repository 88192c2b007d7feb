"""The one definition of settling that the chapters on delay and stability share."""

from typing import NamedTuple

from ashcore.analysis.dynamics import settling_turn
from ashcore.games.feedback import Loop


class Trial(NamedTuple):
    """Where a loop starts, how near its balance it must stay, and how long it is watched."""

    start: int
    tolerance: int
    horizon: int

    def turns_to_settle(self, loop: Loop) -> int | None:
        if loop.balance is None:
            return None
        values = loop.run(self.start, self.horizon)
        return settling_turn(values, loop.balance, self.tolerance, memory=loop.delay + 1)
