"""Runs the correcting feedback loop at the gain and delay that the reader picks on the page."""

from typing import Any

from ashcore import Figure
from ashcore.analysis.dynamics import reversals
from ashcore.chapters.shared.settling import SettlingTest
from ashcore.charts import lines
from ashcore.games.feedback import Loop


def analyse(
    gain: int, delay: int, balance: int, tolerance: int, horizon: int, turns_drawn: int
) -> dict[str, Any]:
    """The income follows from the gain, so that every loop aims at the same balance."""
    loop = Loop(gain, balance * (1000 - gain) // 1000, delay, corrects=True)
    values, settles = (
        loop.run(0, horizon),
        SettlingTest(0, tolerance, horizon).turns_to_settle(loop),
    )
    return {
        "balance": balance,
        "peak": max(values),
        "settles": settles,
        "reversals": reversals(values if settles is None else values[: settles + 1]),
        "chart": Figure(
            lines(
                values[: turns_drawn + 1],
                x_label="Turn",
                y_label="Gold",
                y_marks={"balance": balance},
                y_range=(0, 2 * balance),
            ),
            "The correcting loop at the gain and delay that you chose",
        ),
    }
