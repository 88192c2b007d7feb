"""Finds which feedback loops settle in theory, and which settle within the fight's turn limit."""

from collections import Counter
from dataclasses import replace
from typing import Any

from ashcore import Figure, Table, check, warn
from ashcore.chapters.shared.settling import SettlingTest
from ashcore.charts import heatmap, verdict_grid
from ashcore.games.ashdeck import load_game
from ashcore.games.feedback import Loop

_TONES = {"in time": "good", "too late": "warning", "restless": "neutral", "unstable": "bad"}
Plane = dict[Loop, int | None]


def analyse(
    spec: str,
    gains: list[int],
    delays: list[int],
    candidates: list[tuple[int, int]],
    nudge: int,
    income: int,
    start: int,
    tolerance: int,
    horizon: int,
) -> dict[str, Any]:
    limit, trial = load_game(spec).params["turnLimit"], SettlingTest(start, tolerance, horizon)
    results = {}
    for name, corrects in (("replacing", False), ("correcting", True)):
        loops = [Loop(gain, income, delay, corrects) for delay in delays for gain in gains]
        plane = {loop: trial.turns_to_settle(loop) for loop in loops}
        results[name] = _summary(name, plane, limit)
        check(
            not results[name]["against_rule"],
            f"every {name} loop that settles is one that the rule calls stable",
        )
        print(f"{name}: {', '.join(f'{n} {v}' for v, n in results[name]['counts'].items())}")

    rows = []
    for gain, delay in candidates:
        loop = Loop(gain, income, delay)
        nudged = [replace(loop, gain=gain * (100 + by) // 100) for by in (-nudge, 0, nudge)]
        low, same, high = (verdict(one, trial.turns_to_settle(one), limit) for one in nudged)
        rows.append([gain, delay, low, same, high])
        for other, found in ((nudged[0], low), (nudged[2], high)):
            if found != same:
                change = f"'{same}' at G = {gain} becomes '{found}' at G = {other.gain}"
                warn("gain-margin", f"With a delay of {delay}, {change}.")
    return {
        **trial._asdict(),
        **results,
        "limit": limit,
        "nudge": nudge,
        "candidates": len(rows),
        "fragile": sum(len(set(row[2:])) > 1 for row in rows),
        "safe": [{"gain": row[0], "delay": row[1]} for row in rows if {*row[2:]} == {"in time"}],
        "table": Table(
            ["Gain", "Delay", f"Gain −{nudge}%", "As set", f"Gain +{nudge}%"],
            rows,
            "The verdict on some replacing loops, as their gain is nudged each way",
        ),
    }


def verdict(loop: Loop, turns_to_settle: int | None, turn_limit: int) -> str:
    if turns_to_settle is None:
        return "restless" if loop.stable else "unstable"
    return "in time" if turns_to_settle <= turn_limit else "too late"


def _summary(name: str, plane: Plane, limit: int) -> dict[str, Any]:
    verdicts = {loop: verdict(loop, turns, limit) for loop, turns in plane.items()}
    counts = Counter(verdicts.values())
    axes = {"row_label": "Delay", "column_label": "Gain G (‰)"}
    return {
        "stable": sum(loop.stable for loop in plane),
        "against_rule": sum(not loop.stable for loop in plane if plane[loop] is not None),
        "counts": {word: counts[word] for word in _TONES},
        "in_time_by_delay": [[*row.values()].count("in time") for row in _grid(verdicts).values()],
        "slowest": max((turns for turns in plane.values() if turns is not None), default=None),
        "upset_by_delay": sum(replace(loop, delay=0).stable > loop.stable for loop in plane),
        "turns": Figure(
            heatmap(
                _grid(plane),
                missing="did not settle",
                **axes,
            ),
            f"Turns to settle for each gain and delay of the {name} loop",
        ),
        "verdicts": Figure(
            verdict_grid(
                _grid(verdicts),
                tones=_TONES,
                **axes,
            ),
            f"The verdict on each gain and delay of the {name} loop",
        ),
    }


def _grid(cells: dict[Loop, Any]) -> dict[int, dict[int, Any]]:
    grid: dict[int, dict[int, Any]] = {}
    for loop, value in cells.items():
        grid.setdefault(loop.delay, {})[loop.gain] = value
    return grid
