"""Shows an ending's odds at the threshold that the reader picks, from the `threshold` analysis."""

from typing import Any

from ashcore import Figure, result
from ashcore.charts import lines


def analyse(trust: int) -> dict[str, Any]:
    swept = result("threshold")
    chance, plays = swept["exact"].get(trust, 0.0), swept["plays"]
    return {
        "probability": chance,
        "one_in": round(1 / chance) if chance else None,
        "missed": (1 - chance) ** plays,
        "chart": Figure(
            lines(
                swept["exact"],
                x_marks={"your gate": trust},
                y_marks={"rare": swept["rare"]},
                value_format=".1%",
                x_label="Trust needed",
                y_label="Probability",
            ),
            "The ending's exact probability, with the gate where you put it",
        ),
    }
