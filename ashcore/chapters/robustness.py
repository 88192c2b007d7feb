"""Finds where a small change in a parameter causes a large change in the win rate."""

from itertools import pairwise
from typing import Any

from ashcore import Figure, Table, warn
from ashcore.analysis.players import fixed_player
from ashcore.analysis.robustness import SCALES, Step, steps
from ashcore.analysis.sweeps import Point, sweep
from ashcore.chapters.shared.curves import Scan, first_seeds, values_of
from ashcore.charts import verdict_grid
from ashcore.games.ashdeck import FIXED_STRATEGY, load_game
from ashcore.rates import Rate


def analyse(spec: str, scans: dict[str, Scan], threshold: int, seeds: int) -> dict[str, Any]:
    game, player = load_game(spec), fixed_player(FIXED_STRATEGY)
    curves, suspects = {}, {}
    rows: list[list[Any]] = []
    for name, scan in scans.items():
        curve = sweep(game, name, values_of(scan), first_seeds(seeds), player)
        every = steps(curve)
        for step, (before, after) in zip(every, pairwise(curve), strict=True):
            label = f"{name} {_ends(step)}"
            if step.steep(threshold):
                change = f"wins go from {before.wins.hits} to {after.wins.hits} of {seeds}"
                warn("steep-step", f"From {label}, {change}.")
            if step.steep(threshold, min(SCALES)):
                suspects[label] = step
                low, high = _turned(before, after).interval
                rows.append([label, before.wins.hits, after.wins.hits, low, high])
        curves[name] = _summary(every, game.params[name], threshold)
        print(f"{name}: {len(every)} steps, steep: {', '.join(curves[name]['steep']) or 'none'}")
    grid = {
        label: {
            f"{scale}%": "steep" if step.steep(threshold, scale) else "gentle" for scale in SCALES
        }
        for label, step in suspects.items()
    }
    return {
        "seeds": seeds,
        "threshold": threshold,
        "scales": SCALES,
        "curves": curves,
        "too_close": sum(low <= threshold / 1000 < high for *_, low, high in rows),
        "table": Table(
            ["Change", "Wins before", "Wins after", "95% low", "95% high"],
            rows,
            f"Wins out of {seeds}, and an interval for the share of deals that the step turns",
            formats={"95% low": ".0%", "95% high": ".0%"},
        ),
        "chart": Figure(
            verdict_grid(
                grid,
                column_label="Share of the chosen threshold",
                tones={"steep": "bad", "gentle": "good"},
            ),
            "Each step that any of the thresholds calls steep, judged under all of them",
        ),
    }


def _ends(step: Step) -> str:
    return f"{step.low} to {step.high}"


def _turned(before: Point, after: Point) -> Rate:
    """Return the share of seeds that are won at one of the two points but not at the other."""
    pairs = zip(before.attempts, after.attempts, strict=True)
    return Rate(sum(one.won != other.won for one, other in pairs), len(before.attempts))


def _summary(every: list[Step], value: int, threshold: int) -> dict[str, Any]:
    distances = [
        max(step.low - value, value - step.high, 0)
        for step in every
        if step.steep(threshold, min(SCALES))
    ]
    moving = [index for index, step in enumerate(every) if step.change]
    falling = every[moving[0] : moving[-1] + 1] if moving else []
    return {
        "value": value,
        "steps": len(every),
        "steep": [_ends(step) for step in every if step.steep(threshold)],
        "always": [_ends(step) for step in every if step.steep(threshold, max(SCALES))],
        "dependent": [_ends(step) for step in every if step.depends_on(threshold)],
        "flat": sum(step.change == 0 for step in falling),
        "falling": len(falling),
        "margin": min(distances, default=None),
    }
