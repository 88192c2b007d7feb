"""Finds the parameter value at which half the seeds stop winning, and how sharp the change is."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any

from ashcore import Figure, Table, check
from ashcore.analysis.players import best_player, fixed_player, random_player
from ashcore.analysis.sweeps import Point, sweep
from ashcore.analysis.transitions import Transitions, find_transitions
from ashcore.chapters.shared.curves import Scan, first_seeds, values_of, win_rate_chart
from ashcore.chapters.shared.deck_damage import deck_damage
from ashcore.games.ashdeck import FIXED_STRATEGY, Ashdeck, load_game

PLAYERS = {"best": best_player(), "fixed": fixed_player(FIXED_STRATEGY), "random": random_player()}


def analyse(
    spec: str, enemy_hp: Scan, enemy_attack: Scan, hand_size: Scan, noisy_attack: int, seeds: int
) -> dict[str, Any]:
    game, deals, fixed = load_game(spec), first_seeds(seeds), PLAYERS["fixed"]
    cliff = find_transitions(game, "enemyHp", values_of(enemy_hp), deals, fixed)
    attacks = values_of(enemy_attack)
    slopes = {
        name: find_transitions(game, "enemyAttack", attacks, deals, player)
        for name, player in PLAYERS.items()
    }
    searches = {("enemyHp", "fixed"): cliff} | {("enemyAttack", n): s for n, s in slopes.items()}

    curves = {name: _filled_in(game, name, found, deals) for name, found in slopes.items()}
    check(_best_is_best(curves), "best play wins every fight that fixed or random play wins")
    easy = [point.value for point in cliff.points if point.wins.hits == seeds] or [1]
    unbracketed = find_transitions(game, "enemyHp", [easy[0], easy[-1]], deals, fixed)
    harsh = game.with_params({"enemyAttack": noisy_attack})
    noisy = find_transitions(harsh, "handSize", values_of(hand_size), deals, PLAYERS["random"])
    attack = game.params["enemyAttack"]
    [careless] = sweep(game, "enemyAttack", [attack], deals, PLAYERS["random"])
    return {
        "seeds": seeds,
        "attack": attack,
        "deck_damage": deck_damage(game),
        "undecided": sum(point.undecided for curve in curves.values() for point in curve),
        "cliff": _summary(cliff),
        "slopes": {name: _summary(found) for name, found in slopes.items()},
        "missed": sum(_crossings(curves[n]) - len(found.crossings) for n, found in slopes.items()),
        "careless": {"wins": careless.wins.hits, "interval": careless.wins.interval},
        "at_fixed_crossing": _wins_at_fixed_crossing(slopes["fixed"], curves),
        "unbracketed": {"low": easy[0], "high": easy[-1], "crossings": len(unbracketed.crossings)},
        "noisy": {
            "attack": noisy_attack,
            "at": [min(c.winning, c.losing) for c in noisy.crossings],
        },
        "table": Table(
            ["Curve", "90% or more", "Over half", "10% or less", "Width"],
            [
                [f"{parameter}, {player} play", c.easy, c.winning, c.hard, c.width]
                for (parameter, player), found in searches.items()
                for c in found.crossings
            ],
            "The values nearest each crossing at which these shares of the seeds win",
        ),
        "searches": Table(
            ["Curve", "Crosses half", "Values played"],
            [
                [f"{parameter}, {player} play", _where(found), len(found.points)]
                for (parameter, player), found in searches.items()
            ],
            "Where each search found the win rate to cross one half",
        ),
        "rates": _rates(curves, attacks, seeds),
        "cliff_chart": Figure(
            win_rate_chart({"fixed strategy": cliff.points}, "enemyHp"),
            "The fixed strategy's win rate at each enemyHp that the method played",
        ),
        "chart": Figure(
            win_rate_chart(curves, "enemyAttack", [("as specified", attack)]),
            "Win rates under best, fixed and random play, each inside its 95% interval",
        ),
    }


def _where(found: Transitions) -> str:
    return ", ".join(f"{each.winning} to {each.losing}" for each in found.crossings) or "never"


def _filled_in(game: Ashdeck, player: str, found: Transitions, seeds: range) -> list[Point]:
    """Return the points of `found`, after also playing every value that the search skipped."""
    played = {point.value for point in found.points}
    skipped = set(range(min(played), max(played))) - played
    rest = sweep(game, "enemyAttack", skipped, seeds, PLAYERS[player])
    return sorted([*found.points, *rest], key=lambda point: point.value)


def _crossings(curve: Sequence[Point]) -> int:
    return sum(one != other for one, other in pairwise(p.wins.value > 0.5 for p in curve))


def _best_is_best(curves: Mapping[str, Sequence[Point]]) -> bool:
    return not any(
        attempt.won and ideal.won is False
        for curve in curves.values()
        for point, best in zip(curve, curves["best"], strict=True)
        for attempt, ideal in zip(point.attempts, best.attempts, strict=True)
    )


def _summary(found: Transitions) -> dict[str, Any]:
    """Return the number of crossings, and the first crossing's fields (None if there is none)."""
    first = found.crossings[0] if found.crossings else None
    fields = {name: getattr(first, name, None) for name in ("winning", "losing", "width")}
    return fields | {"crossings": len(found.crossings)}


def _wins_at_fixed_crossing(
    fixed: Transitions, curves: Mapping[str, Sequence[Point]]
) -> dict[str, int]:
    losing = {crossing.losing for crossing in fixed.crossings[:1]}
    return {name: p.wins.hits for name, curve in curves.items() for p in curve if p.value in losing}


def _rates(curves: Mapping[str, Sequence[Point]], attacks: Sequence[int], seeds: int) -> Table:
    rows = [
        [point.value, name, point.wins.hits, *point.wins.interval]
        for name, curve in curves.items()
        for point in curve
        if point.value in attacks
    ]
    return Table(
        ["Attack", "Play", "Wins", "95% low", "95% high"],
        sorted(rows),
        f"Each player's wins out of {seeds}, with the interval of that rate",
        formats={"95% low": ".0%", "95% high": ".0%"},
    )
