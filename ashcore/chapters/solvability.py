"""Searches a fight to find whether it can be won, and whether the player can get stuck."""

from bisect import bisect_left
from typing import Any

from ashcore import Figure, Table, check
from ashcore.analysis.search import Limits, Search, explore, find_win
from ashcore.analysis.solvability import dead_ends
from ashcore.chapters.shared.broken_kernels import MustSpendEnergy
from ashcore.chapters.shared.deck_damage import deck_damage
from ashcore.charts import lines
from ashcore.games.ashdeck import Ashdeck, State
from ashcore.games.ashdeck.spec import MAX_NUMBER, load_spec
from ashcore.games.script import play

CHART_POINTS = 13


def analyse(spec: str, few_states: int, bug_seeds: int) -> dict[str, Any]:
    described = load_spec(spec)
    game = Ashdeck(described)
    search = explore(game, game.seed)
    witness = search.witness or ()
    won = play(game, game.seed, witness).outcome == "won"
    check(won == (search.verdict == "winnable"), "the witness wins when it is played back")

    damage = deck_damage(game)
    hardest = _hardest_winnable(game, min(damage, MAX_NUMBER - 1))
    own, too_shallow = game.params["enemyHp"], max(0, len(witness) - 1)
    cases = {
        "own": (own, "the default", Limits()),
        "hardest": (max(1, hardest), "the default", Limits()),
        "beyond": (hardest + 1, "the default", Limits()),
        "steps": (own, f"depth {too_shallow}", Limits(steps=too_shallow)),
        "states": (own, f"{few_states} states", Limits(states=few_states)),
        "time": (own, "0 seconds", Limits(seconds=0)),
    }
    rows, verdicts = [], {}
    for key, (enemy_hp, limit, limits) in cases.items():
        found = explore(game.with_params({"enemyHp": enemy_hp}), game.seed, limits)
        cut_at = "nothing" if found.complete else limit
        rows.append([enemy_hp, cut_at, len(found.states), found.verdict, _length(found)])
        verdicts[key] = found.verdict
        extent = "complete" if found.complete else f"cut short by {limit}"
        print(f"enemyHp {enemy_hp}: {found.verdict} ({extent})")
    return {
        "complete": search.complete,
        "shortest_win": _length(search),
        "witness": " ".join(witness),
        "deck_damage": damage,
        "hardest": hardest,
        "verdicts": verdicts,
        **_stranded(game, search),
        "broken": _stuck_seeds(MustSpendEnergy(described), bug_seeds),
        "table": Table(
            ["Enemy HP", "Cut short by", "States", "Verdict", "Fewest actions"],
            rows,
            "One shuffle, searched against different enemies and under different limits",
            formats={"States": ","},
        ),
        "chart": _shortest_wins(game, max(1, hardest)),
    }


def _hardest_winnable(game: Ashdeck, most: int) -> int:
    """Return the highest enemy HP, up to `most`, that the player can beat, found by bisection."""

    def no_win(enemy_hp: int) -> bool:
        return find_win(game.with_params({"enemyHp": enemy_hp}), game.seed).witness is None

    return bisect_left(range(1, most + 1), True, key=no_win)


def _length(search: Search[State]) -> int | None:
    return None if search.witness is None else len(search.witness)


def _stranded(game: Ashdeck, search: Search[State]) -> dict[str, Any]:
    ends = dead_ends(game, search)
    return {
        "ongoing": sum(state.outcome == "ongoing" for state in search.states),
        "doomed": len(ends.doomed) if ends else None,
        "stuck": len(ends.stuck) if ends else None,
        "to_doom": search.path(ends.doomed[0]) if ends and ends.doomed else (),
    }


def _stuck_seeds(game: Ashdeck, seeds: int) -> dict[str, Any]:
    found = [dead_ends(game, explore(game, seed)) for seed in range(1, seeds + 1)]
    return {
        "seeds": seeds,
        "complete": None not in found,
        "stuck_seeds": sum(bool(ends and ends.stuck) for ends in found),
    }


def _shortest_wins(game: Ashdeck, hardest: int) -> Figure:
    spread = {max(1, hardest * i // CHART_POINTS) for i in range(1, CHART_POINTS + 1)}
    values = sorted({*spread, game.params["enemyHp"]})
    lengths = {hp: _length(explore(game.with_params({"enemyHp": hp}), game.seed)) for hp in values}
    return Figure(
        lines(
            lengths,
            x_label="enemyHp",
            y_label="Actions",
            x_marks={"as specified": game.params["enemyHp"], "last win": hardest},
            y_range=(0, 1),  # The axis widens to fit the data; this keeps 0 on it.
        ),
        "The fewest actions that win, up to the strongest enemy that the search can beat",
    )
