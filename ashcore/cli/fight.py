"""Defines the `ashcore fight` command group, with its `play`, `explore` and `probe` commands."""

import math
from collections.abc import Iterable, Mapping
from typing import Any

import click

from ashcore.analysis import probes, search
from ashcore.cli import fight_options as options
from ashcore.cli.common import EXIT_FINDING, print_json, print_table
from ashcore.cli.fight_options import game_options, number_option
from ashcore.cli.fight_sweep import sweep
from ashcore.games import script
from ashcore.games.ashdeck import Ashdeck, parse_actions, programs
from ashcore.games.ashdeck.layers import LAYERS

_ONE_SEED = "The shuffle, in place of the spec's own seed."
_SCRIPT_HELP = 'Such as "p0 p2 e": p<i> plays the card at index i, and e ends the turn.'
_VALUES_HELP = "Try at most N values of each parameter in each layer, nearest first."
_LIMIT_FLAGS = {"steps": "--max-steps", "states": "--max-states", "time": "--max-seconds"}


@click.group(commands=[sweep])
def fight() -> None:
    """Play, search, sweep and probe the card game that a SPEC file describes."""


@fight.command()
@game_options(_ONE_SEED)
@click.option("--actions", default="", metavar="SCRIPT", help=_SCRIPT_HELP)
def play(game: Ashdeck, seed: int | None, as_json: bool, actions: str) -> None:
    """Play a script, and show where the fight stands.

    An action with no such card or too little energy is rejected and counted. Actions after the
    end are ignored. With no script, it shows the opening hand.
    """
    run = script.play(game, seed or game.seed, parse_actions(actions))
    report = {
        "outcome": run.outcome,
        "turn": run.state.turn,
        "playerHp": run.state.player_hp,
        "enemyHp": run.state.enemy_hp,
        "energy": run.state.energy,
        "block": run.state.block,
        "hand": run.state.hand,
        "rejected": run.rejected,
        "digest": game.digest(run.state),
    }
    if as_json:
        print_json(report)
    else:
        hand = ", ".join(f"p{index} {card}" for index, card in enumerate(run.state.hand))
        _print_fields(report | {"hand": hand or "empty"})


def _not_nan(context: click.Context, option: click.Parameter, value: float | None) -> float | None:
    if value is not None and math.isnan(value):
        raise click.BadParameter("should be a number")
    return value


@fight.command()
@game_options(_ONE_SEED)
@number_option("--max-steps", 0, "Go at most N actions from the start.")
@number_option("--max-states", 1, "Hold at most N states.", search.DEFAULT_LIMITS.states)
@click.option(
    "--max-seconds",
    type=click.FloatRange(0, min_open=True),
    callback=_not_nan,
    metavar="S",
    help="Stop searching after S seconds.",
)
def explore(game: Ashdeck, seed: int | None, as_json: bool, **bounds: Any) -> None:
    """Search every state of a fight: the shortest win, and the turn programs on offer.

    Exits 1 if the limit on states or seconds cut the search short. A search that covers all
    that --max-steps asks for exits 0, and still says that it is not complete.
    """
    limits = search.Limits(bounds["max_steps"], bounds["max_states"], bounds["max_seconds"])
    found = search.explore(game, seed or game.seed, limits)
    allowed = reached = None
    try:
        allowed, reached = len(programs.closure(game)), len(programs.offered(game, found.states))
    except programs.TooManyPrograms as error:
        click.echo(f"turn programs were not counted: {error}", err=True)
    if as_json:
        report = {
            "verdict": found.verdict,
            "states": len(found.states),
            "complete": found.complete,
            "cut_by": found.cut_by,
            "shortest_win": None if found.witness is None else len(found.witness),
            "witness": found.witness,
        }
        print_json(report | {"programs": reached, "closure": allowed})
    else:
        cut_by = found.cut_by and _LIMIT_FLAGS[found.cut_by]
        extent = f"not complete: cut by {cut_by}" if cut_by else "complete"
        fields = {"verdict": found.verdict, "states": f"{len(found.states)} ({extent})"}
        if found.witness:
            fields["shortest win"] = f"{' '.join(found.witness)} (length {len(found.witness)})"
        if allowed is not None:
            fields["programs"] = f"{reached} reached, of {allowed} that the rules allow"
        _print_fields(fields)
    if found.cut_by in ("states", "time") or allowed is None:
        raise SystemExit(EXIT_FINDING)


@fight.command()
@game_options("Play this seed, or start from it with --seeds.")
@options.seeds_option
@number_option("--max-values", 2, _VALUES_HELP, probes.MAX_VALUES)
def probe(
    game: Ashdeck, seed: int | None, as_json: bool, count: int | None, max_values: int
) -> None:
    """Find which parameters the fight and the expedition notice, under the fixed strategy.

    A parameter is active if a move of 1 changes a digest, dormant if only a farther value in its
    range does, and dead if none does. Exits 1 if --max-values left a verdict unknown.
    """
    seeds = options.seed_range(seed, count)
    layers = {
        title: {name: probes.probe(game, name, layer, seeds, max_values) for name in game.params}
        for title, layer in LAYERS.items()
    }
    results = [result for layer in layers.values() for result in layer.values()]
    total = sum(len(result.tried) for result in results)
    if as_json:
        verdicts = {title: _probe_fields(layer.values()) for title, layer in layers.items()}
        print_json({"seeds": list(seeds), "probes": total, "layers": verdicts})
    else:
        rows = [
            [name, value, *(layer[name] for layer in layers.values())]
            for name, value in game.params.items()
        ]
        print_table(["parameter", "value", *layers], rows)
        click.echo(f"\n{total} probes on {options.describe_seeds(seeds)}")
    if any(result.verdict == "unknown" for result in results):
        raise SystemExit(EXIT_FINDING)


def _probe_fields(results: Iterable[probes.Probe]) -> dict[str, object]:
    fields: dict[str, object] = {}
    for name, value, span, verdict, wakes_at, tried in results:
        played = {"range": [span[0], span[-1]], "probes": len(tried)}
        fields[name] = {"value": value, "verdict": verdict, "wakes_at": wakes_at, **played}
    return fields


def _print_fields(fields: Mapping[str, object]) -> None:
    width = max(map(len, fields))
    for name, value in fields.items():
        click.echo(f"{name:<{width}}  {value}")
