"""Shows whether a feedback loop grows ever faster, grows steadily or settles, for each gain."""

from typing import Any

from ashcore import Figure, Table, check
from ashcore.analysis.dynamics import trend
from ashcore.charts import lines
from ashcore.games.feedback import Loop

_LONG_RUN = 200


def analyse(
    snowball: int, steady: int, damped: int, creeping: int, income: int, start: int, turns: int
) -> dict[str, Any]:
    gains = {"snowball": snowball, "steady": steady, "damped": damped}
    runs = {gain: Loop(gain, income).run(start, turns) for gain in gains.values()}
    for gain, values in runs.items():
        print(f"G = {gain}: {' '.join(map(str, values[:5]))} … {values[-1]}, {trend(values)}")
        check(trend(values) == _by_gain(gain), f"the run at G = {gain} does what its gain predicts")

    resting = Loop(damped, income)
    points = resting.fixed_points()
    high_start = 2 * max(points, default=start)
    creeper = Loop(creeping, income)
    return {
        "income": income,
        "start": start,
        "turns": turns,
        **{name: _summary(gain, runs[gain]) for name, gain in gains.items()},
        "balance": None if resting.balance is None else round(resting.balance),
        "fixed_points": points,
        "high_start": high_start,
        "from_below": resting.run(start, _LONG_RUN)[-1],
        "from_above": resting.run(high_start, _LONG_RUN)[-1],
        "long_run": _LONG_RUN,
        "creeping": {
            "gain": creeping,
            "short": trend(creeper.run(start, turns)),
            "long": trend(creeper.run(start, _LONG_RUN)),
            "by_gain": _by_gain(creeping),
        },
        "table": Table(
            ["Gain", "First step", "Last step", "Final value", "Class"],
            [[g, x[1] - x[0], x[-1] - x[-2], x[-1], trend(x)] for g, x in runs.items()],
            f"Three loops over {turns} turns, each from {start}",
        ),
        "chart": Figure(
            lines(
                {f"G = {gain}": values for gain, values in runs.items()},
                x_label="Turn",
                y_label="Gold",
            ),
            "The stock of gold, turn by turn",
        ),
        "ratio_chart": _ratio_chart(range(damped, snowball + 1, 25), income, start, turns),
    }


def _by_gain(gain: int) -> str:
    return "diverging" if gain > 1000 else "linear" if gain == 1000 else "converging"


def _ratio(values: list[int], turn: int) -> int:
    return 1000 * values[turn] // values[turn - 1]


def _summary(gain: int, values: list[int]) -> dict[str, Any]:
    return {
        "gain": gain,
        "trend": trend(values),
        "first": values[1],
        "final": values[-1],
        "first_ratio": _ratio(values, 1),
        "last_ratio": _ratio(values, len(values) - 1),
    }


def _ratio_chart(gains: range, income: int, start: int, turns: int) -> Figure:
    runs = {gain: Loop(gain, income).run(start, turns) for gain in gains}
    ratios = {
        f"turn {turn}": {gain: _ratio(values, turn) for gain, values in runs.items()}
        for turn in (1, turns)
    }
    return Figure(
        lines(
            {**ratios, "the gain itself": {gain: gain for gain in gains}},
            x_label="Gain G (‰)",
            y_label="x′ / x (‰)",
        ),
        "The ratio of one turn's gold to the turn before's, on the first turn and on the last",
    )
