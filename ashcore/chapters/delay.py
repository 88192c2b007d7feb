"""Measures how a feedback loop behaves when it reacts to a value that is several turns old."""

from typing import Any

from ashcore import Figure, Table, check
from ashcore.analysis.dynamics import reversals
from ashcore.chapters.shared.settling import SettlingTest
from ashcore.charts import lines
from ashcore.games.feedback import Loop


def analyse(
    gain: int,
    strong_gain: int,
    income: int,
    delays: list[int],
    start: int,
    tolerance: int,
    horizon: int,
    turns_drawn: int,
) -> dict[str, Any]:
    trial = SettlingTest(start, tolerance, horizon)
    families = {
        "replacing": [Loop(gain, income, delay) for delay in delays],
        "correcting": [Loop(strong_gain, income, delay, corrects=True) for delay in delays],
    }
    results: dict[str, Any] = {}
    for name, loops in families.items():
        rows = [_measure(loop, trial) for loop in loops]
        results[name] = {
            "gain": loops[0].gain,
            "balance": round(loops[0].balance or 0),
            "first": rows[0],
            "last": rows[-1],
            "rows": rows,
            "table": Table(
                ["Delay", "Reversals", "Turns to settle", "Peak", "Shape"],
                [row.values() for row in rows],
                f"The {name} loop at G = {loops[0].gain}, for each delay",
            ),
            "chart": _chart(name, loops, start, turns_drawn),
        }

    prompt = Loop(gain, income).run(start, horizon)
    for loop in families["replacing"]:
        stretched = [start] + [value for value in prompt[1:] for _ in range(loop.delay + 1)]
        check(
            loop.run(start, horizon) == stretched[: horizon + 1],
            f"with d = {loop.delay}, the replacing loop takes the same values, more slowly",
        )
    opening = Table(
        ["Loop", "Delay", "Turn by turn"],
        [
            [name, loop.delay, " ".join(map(str, loop.run(start, 14)))]
            for name, loops in families.items()
            for loop in loops
        ],
        "The opening turns of each loop",
    )
    return {**trial._asdict(), "income": income, **results, "opening": opening}


def shape(values: list[int]) -> str:
    turned = reversals(values)
    if turned:
        return "oscillation" if turned > 1 else "overshoot"
    # Rounding makes any slow loop pause near its end, so test only for a pause at turn 2.
    return "staircase" if len(values) > 2 and values[1] == values[2] else "smooth"


def _measure(loop: Loop, trial: SettlingTest) -> dict[str, Any]:
    values, settles = loop.run(trial.start, trial.horizon), trial.turns_to_settle(loop)
    approach = values if settles is None else values[: settles + 1]
    return {
        "delay": loop.delay,
        "reversals": reversals(approach),
        "settles": settles,
        "peak": max(values),
        "shape": shape(approach),
    }


def _chart(name: str, loops: list[Loop], start: int, turns: int) -> Figure:
    balance = loops[0].balance
    return Figure(
        lines(
            {f"d = {loop.delay}": loop.run(start, turns) for loop in loops},
            x_label="Turn",
            y_label="Gold",
            y_marks={} if balance is None else {"balance": float(balance)},
        ),
        f"The first {turns} turns of the {name} loop, for each delay",
    )
