"""Runs a feedback loop at the gain that the reader picks on the page."""

from typing import Any

from ashcore import Figure
from ashcore.analysis.dynamics import trend
from ashcore.charts import lines
from ashcore.games.feedback import Loop


def analyse(gain: int, highest_gain: int, income: int, start: int, turns: int) -> dict[str, Any]:
    values = Loop(gain, income).run(start, turns)
    top = Loop(highest_gain, income).run(start, turns)[-1]
    return {
        "first_step": values[1] - values[0],
        "last_step": values[-1] - values[-2],
        "final": values[-1],
        "trend": trend(values),
        "chart": Figure(
            lines(values, x_label="Turn", y_label="Gold", y_range=(0, top)),
            "The stock of gold at the gain that you chose",
        ),
    }
