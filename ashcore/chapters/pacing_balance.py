"""Compares the gold that an expedition pays with its frustration, over several difficulties."""

from itertools import pairwise
from typing import Any

from ashcore import Figure, Table, check, warn
from ashcore.analysis.pacing import crossing, per_mille
from ashcore.chapters.shared.frustration_score import frustrations
from ashcore.charts import heatmap
from ashcore.games.ashdeck import load_game
from ashcore.games.ashdeck.expedition import DIFFICULTY_STEP, FIGHTS, Expedition, expedition

_MEASURES = {
    "cards": "Cards played",
    "gold": "Gold",
    "frustration": "Frustration",
    "gold_rate": "Gold per card (‰)",
    "frustration_rate": "Frustration per card (‰)",
    "net_rate": "Difference per card (‰)",
    "exchange": "Gold per point (‰)",
}
Grid = dict[int, dict[int, int | None]]


def analyse(
    spec: str,
    per_loss: int,
    per_rejection: int,
    budget: int,
    budgets: list[int],
    steps: list[int],
    far: int,
) -> dict[str, Any]:
    game = load_game(spec)
    run = expedition(game)
    points = frustrations(run, per_loss, per_rejection)
    crossed = crossing(points, budget)
    paid_end = max((i + 1 for i, fight in enumerate(run.fights) if fight.reward), default=0)
    paid, dry, to_budget, whole = spans = [
        ledger(run, points, span)
        for span in (
            slice(paid_end),
            slice(paid_end, None),
            slice(None if crossed is None else crossed + 1),
            slice(None),
        )
    ]
    check(paid["gold"] == whole["gold"] == run.gold, "the ledger holds all the expedition's gold")

    grid: Grid = {}
    points_by_step = [
        frustrations(expedition(game, step=step), per_loss, per_rejection) for step in steps
    ]
    for step, costs in zip(steps, points_by_step, strict=True):
        grid[step] = {each: crossing(costs, each) for each in budgets}
        print(
            f"step {step}, crossed at:",
            *("never" if at is None else at for at in grid[step].values()),
        )
        if never := [each for each, at in grid[step].items() if at is None]:
            warn(
                "never-crossed", f"At step {step}, a budget from {min(never)} up is never crossed."
            )
    budget_jumps = _jumps(grid, far, "At step {}, a budget of {} in place of {}")
    by_budget = {each: {step: grid[step][each] for step in steps} for each in budgets}
    step_jumps = _jumps(by_budget, far, "With a budget of {}, step {} in place of {}")
    for message in budget_jumps + step_jumps:
        warn("far-move", message)

    return {
        "paid": paid,
        "dry": dry,
        "to_budget": to_budget,
        "whole": whole,
        "mixed": {
            "gold_rate": per_mille(run.gold, dry["cards"]),
            "net_rate": per_mille(run.gold - to_budget["frustration"], whole["cards"]),
        },
        "budget": budget,
        "crossed": crossed,
        "step": DIFFICULTY_STEP,
        "far": far,
        "by_step": [at for row in points_by_step if (at := crossing(row, budget)) is not None],
        "today": [crossing(points, each) for each in budgets],
        "budgets": budgets,
        "never": sum(at is None for row in grid.values() for at in row.values()),
        "jumps": len(budget_jumps + step_jumps),
        "table": Table(
            ["Measure", "While paid", "Dry", "Up to the budget", "Whole run"],
            [[label, *(span[key] for span in spans)] for key, label in _MEASURES.items()],
            "The same measures over four spans of one expedition",
        ),
        "chart": Figure(
            heatmap(
                grid,
                row_label="Step",
                column_label="Frustration budget",
                missing="never",
            ),
            "The crossing for each budget, and each step in enemy HP from one fight to the next",
        ),
    }


def ledger(run: Expedition, points: list[int], span: slice) -> dict[str, Any]:
    """Totals and rates, all taken from the same fights."""
    cards = sum(fight.cards_played for fight in run.fights[span])
    gold = sum(fight.reward for fight in run.fights[span])
    frustration = sum(points[span])
    return {
        "cards": cards,
        "gold": gold,
        "frustration": frustration,
        "gold_rate": per_mille(gold, cards),
        "frustration_rate": per_mille(frustration, cards),
        "net_rate": per_mille(gold - frustration, cards),
        "exchange": per_mille(gold, frustration),
    }


def _jumps(grid: Grid, far: int, change: str) -> list[str]:
    """Return a warning for each pair of adjacent cells in a row that differ by `far` or more."""
    messages = []
    for fixed, row in grid.items():
        for old, new in pairwise(row):
            # A budget that is never crossed counts as crossed just after the last fight.
            before, after = (FIGHTS if at is None else at for at in (row[old], row[new]))
            if abs(after - before) >= far:
                ends = ("never" if at == FIGHTS else f"fight {at}" for at in (before, after))
                move = f"moves the crossing from {' to '.join(ends)}"
                messages.append(f"{change.format(fixed, new, old)} {move}.")
    return messages
