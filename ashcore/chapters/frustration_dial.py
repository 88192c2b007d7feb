"""Compares HP with frustration, using the frustration weights that the reader picks on the page."""

from itertools import accumulate
from typing import Any

from ashcore import Figure
from ashcore.analysis.pacing import crossing
from ashcore.chapters.shared.frustration_score import frustrations
from ashcore.charts import lines
from ashcore.games.ashdeck import load_game
from ashcore.games.ashdeck.expedition import expedition


def analyse(spec: str, per_loss: int, per_rejection: int, budget: int) -> dict[str, Any]:
    game = load_game(spec)
    run = expedition(game)
    points = frustrations(run, per_loss, per_rejection)
    crossed = crossing(points, budget)
    left = {
        "frustration budget": [max(1 - total / budget, 0) for total in accumulate(points)],
        "HP": [fight.hp / game.params["playerHp"] for fight in run.fights],
    }
    return {
        "fight": crossed,
        "hp": None if crossed is None else run.fights[crossed].hp,
        "chart": Figure(
            lines(left, value_format=".0%", y_range=(0, 1), x_label="Fight", y_label="Share left"),
            "What is left of each, with the weights that you chose",
        ),
    }
