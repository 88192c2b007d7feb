"""Compares how well the win rate and the HP left each detect a change in a parameter."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Any

from ashcore import Figure, Table, check, warn
from ashcore.analysis.players import fixed_player
from ashcore.analysis.sweeps import Point, sweep
from ashcore.chapters.shared.curves import Scan, first_seeds, values_of, win_rate_chart
from ashcore.charts import lines
from ashcore.games.ashdeck import FIXED_STRATEGY, load_game


def hp_left(point: Point) -> float:
    return point.mean(lambda state: max(0, state.player_hp))


def steps_noticed(curve: Sequence[Point]) -> dict[str, int]:
    """For each measure, how many steps of the sweep moved it."""

    def moves(readings: Iterable[float]) -> int:
        return sum(before != after for before, after in pairwise(readings))

    wins = (point.wins.hits for point in curve)
    return {"wins": moves(wins), "hp": moves(map(hp_left, curve))}


def analyse(spec: str, enemy_hp: Scan, seeds: int) -> dict[str, Any]:
    game, player = load_game(spec), fixed_player(FIXED_STRATEGY)
    values = values_of(enemy_hp)
    curve = sweep(game, "enemyHp", values, first_seeds(seeds), player)
    control = sweep(game, "rewardGold", values, first_seeds(seeds), player)
    noticed, steps = steps_noticed(curve), len(curve) - 1
    print(f"enemyHp {values[0]} to {values[-1]} in {steps} steps, {seeds} seeds at each value")
    print(f"win rate moved on {noticed['wins']} steps, HP left on {noticed['hp']}")
    hp = [hp_left(point) for point in curve]
    check(hp == sorted(hp, reverse=True), "a stronger enemy never leaves the player more HP")
    if 2 * noticed["wins"] < steps:
        warn("flat-measure", f"The win rate moves on only {noticed['wins']} of {steps} steps.")

    sure = [point for point in curve if point.wins.hits == seeds]
    return {
        "seeds": seeds,
        "first": values[0],
        "last": values[-1],
        "steps": steps,
        "noticed": noticed,
        "control": steps_noticed(control),
        "sure_wins": [point.value for point in sure],
        "last_outcomes": sorted({attempt.state.outcome for attempt in curve[-1].attempts}),
        "sure_from": sure[0].wins.interval[0] if sure else None,
        "table": Table(
            ["enemyHp", "Wins", "95% low", "95% high", "HP left"],
            [[p.value, p.wins.hits, *p.wins.interval, hp_left(p)] for p in curve],
            f"Wins out of {seeds}, the interval of that rate, and the player's mean HP at the end",
            formats={"95% low": ".0%", "95% high": ".0%", "HP left": ".1f"},
        ),
        "win_chart": Figure(
            win_rate_chart({"fixed strategy": curve}, "enemyHp"),
            "The fixed strategy's win rate, inside its 95% interval",
        ),
        "chart": Figure(
            lines(
                {point.value: hp_left(point) for point in curve},
                x_label="enemyHp",
                y_label="Mean HP left",
                value_format=".1f",
            ),
            "The player's mean HP at the end of the same fights",
        ),
    }
