"""Where would a small change in a parameter be a large change in the game?"""

from typing import Any

from ashcore import Figure, Table, warn
from ashcore.analysis.players import fixed_player
from ashcore.analysis.robustness import SCALES, Step, steps
from ashcore.analysis.sweeps import sweep
from ashcore.chapters.shared.curves import Scan, first_seeds, values_of
from ashcore.charts import verdict_grid
from ashcore.games.ashdeck import FIXED_STRATEGY, load_game


def analyse(spec: str, scans: dict[str, Scan], threshold: int, seeds: int) -> dict[str, Any]:
    game, player = load_game(spec), fixed_player(FIXED_STRATEGY)
    curves, suspects, rows = {}, {}, []
    for name, scan in scans.items():
        curve = sweep(game, name, values_of(scan), first_seeds(seeds), player)
        wins, every = {point.value: point.wins.hits for point in curve}, steps(curve)
        for step in every:
            label = f"{name} {_ends(step)}"
            if step.steep(threshold):
                change = f"wins go from {wins[step.low]} to {wins[step.high]} of {seeds}"
                warn("steep-step", f"From {label}, {change}.")
            if step.steep(threshold, min(SCALES)):
                suspects[label] = step
                rows.append([label, wins[step.low], wins[step.high], *_verdicts(step, threshold)])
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
        "table": Table(
            ["Step", "Wins before", "Wins after", "Verdict", "Could flip"],
            rows,
            f"Each step that is steep under any of the thresholds, with wins out of {seeds} seeds",
        ),
        "chart": Figure(
            verdict_grid(
                grid,
                title="Verdicts as the threshold moves",
                column_label="Share of the chosen threshold",
                tones={"steep": "bad", "gentle": "good"},
            ),
            "The same steps, judged under each threshold",
        ),
    }


def _ends(step: Step) -> str:
    return f"{step.low} to {step.high}"


def _verdicts(step: Step, threshold: int) -> tuple[str, str]:
    return "steep" if step.steep(threshold) else "gentle", "yes" if step.depends_on(
        threshold
    ) else "no"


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
        "dependent": [_ends(step) for step in every if step.depends_on(threshold)],
        "flat": sum(step.change == 0 for step in falling),
        "falling": len(falling),
        "margin": min(distances, default=None),
    }
