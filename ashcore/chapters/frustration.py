"""Finds whether the player's HP or their tolerance for frustration runs out first."""

from itertools import accumulate
from typing import Any

from ashcore import Figure, Table, warn
from ashcore.analysis.pacing import crossing
from ashcore.chapters.shared.frustration_score import frustrations
from ashcore.charts import lines
from ashcore.games.ashdeck import load_game
from ashcore.games.ashdeck.expedition import Expedition, expedition


def analyse(
    spec: str, per_loss: int, per_rejection: int, budget: int, other_weights: list[tuple[int, int]]
) -> dict[str, Any]:
    game = load_game(spec)
    full_hp, punishment = game.params["playerHp"], game.params["punishHp"]
    run = expedition(game)
    points = frustrations(run, per_loss, per_rejection)
    totals = list(accumulate(points))
    race = _race(run, points, budget)
    if race["patience_first"]:
        warn(
            "frustration-first",
            f"The budget is crossed at fight {race['fight']}, with {race['hp']} HP still in hand.",
        )
    harsh = expedition(game.with_params({"punishHp": full_hp}))
    rows = [
        [loss, rejection, *_at_crossing(run, frustrations(run, loss, rejection), budget).values()]
        for loss, rejection in [(per_loss, per_rejection), *other_weights]
    ]
    return {
        **race,
        "per_loss": per_loss,
        "per_rejection": per_rejection,
        "budget": budget,
        "full_hp": full_hp,
        "punishment": punishment,
        "hp_lasts": -(-full_hp // punishment) if punishment else None,
        "budget_lasts": -(-budget // per_loss),
        "harsh": _race(harsh, frustrations(harsh, per_loss, per_rejection), budget),
        "totals": Table(
            ["Fight", "Frustration", "HP left"],
            [[at, total, run.fights[at].hp] for at, total in enumerate(totals)],
            "The running total of frustration after each fight",
        ),
        "table": Table(
            ["Per loss", "Per rejection", "Crossed at fight", "Frustration", "HP left"],
            rows,
            f"Where a budget of {budget} is crossed, with our weights and then with others",
        ),
        "chart": Figure(
            lines(
                {
                    "frustration budget": [max(1 - total / budget, 0) for total in totals],
                    "HP": [fight.hp / full_hp for fight in run.fights],
                },
                value_format=".0%",
                y_range=(0, 1),
                x_label="Fight",
                y_label="Share left",
            ),
            "What is left of the frustration budget and of the expedition's HP after each fight",
        ),
    }


def _at_crossing(run: Expedition, points: list[int], budget: int) -> dict[str, Any]:
    index = crossing(points, budget)
    if index is None:
        return {"fight": None, "total": None, "hp": None}
    return {"fight": index, "total": sum(points[: index + 1]), "hp": run.fights[index].hp}


def _race(run: Expedition, points: list[int], budget: int) -> dict[str, Any]:
    crossed = _at_crossing(run, points, budget)
    lost = [index for index, fight in enumerate(run.fights) if fight.outcome != "won"]
    return {
        **crossed,
        "patience_first": bool(crossed["hp"]),
        "losses": sum(crossed["fight"] is None or index <= crossed["fight"] for index in lost),
        "before_any_loss": sum(points[: lost[0]] if lost else points),
    }
