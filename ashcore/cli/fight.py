"""Defines the `ashcore fight` command group, with its `play` and `explore` commands."""

import math
from collections.abc import Mapping

import click

from ashcore.analysis import search
from ashcore.cli.common import EXIT_FINDING, print_json
from ashcore.cli.fight_options import game_options, tuned_game
from ashcore.cli.fight_probe import probe
from ashcore.cli.fight_sweep import sweep
from ashcore.games import script
from ashcore.games.ashdeck import parse_actions, programs

_ONE_SEED = "The shuffle, in place of the spec's own seed."
_LIMIT_FLAGS = {"steps": "--max-steps", "states": "--max-states", "time": "--max-seconds"}


@click.group(commands=[sweep, probe])
def fight() -> None:
    """Play, search, sweep and probe the card game that a SPEC file describes."""


@fight.command()
@game_options(_ONE_SEED)
@click.option(
    "--actions",
    default="",
    metavar="SCRIPT",
    help='Such as "p0 p2 e": p<i> plays the card at index i, and e ends the turn.',
)
def play(spec: str, seed: int | None, settings: list[str], as_json: bool, actions: str) -> None:
    """Play a script, and show where the fight stands.

    An action with no such card or too little energy is rejected and counted. Actions after the
    end are ignored. With no script, it shows the opening hand.
    """
    game = tuned_game(spec, settings)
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
@click.option(
    "--max-steps", type=click.IntRange(0), metavar="N", help="Go at most N actions from the start."
)
@click.option(
    "--max-states",
    type=click.IntRange(1),
    default=search.DEFAULT_LIMITS.states,
    show_default=True,
    metavar="N",
    help="Hold at most N states.",
)
@click.option(
    "--max-seconds",
    type=click.FloatRange(0, min_open=True),
    callback=_not_nan,
    metavar="S",
    help="Stop searching after S seconds.",
)
def explore(
    spec: str,
    seed: int | None,
    settings: list[str],
    as_json: bool,
    max_steps: int | None,
    max_states: int,
    max_seconds: float | None,
) -> None:
    """Search every state of a fight: the shortest win, and the turn programs on offer.

    Exits 1 if the limit on states or seconds cut the search short. A search that covers all
    that --max-steps asks for exits 0, and still says that it is not complete.
    """
    game = tuned_game(spec, settings)
    found = search.explore(
        game, seed or game.seed, search.Limits(max_steps, max_states, max_seconds)
    )
    allowed = reached = None
    try:
        allowed, reached = len(programs.closure(game)), len(programs.offered(game, found.states))
    except programs.TooManyPrograms as error:
        click.echo(f"turn programs were not counted: {error}", err=True)
    if as_json:
        print_json(
            {
                "verdict": found.verdict,
                "states": len(found.states),
                "complete": found.complete,
                "cut_by": found.cut_by,
                "shortest_win": None if found.witness is None else len(found.witness),
                "witness": found.witness,
                "programs": reached,
                "closure": allowed,
            }
        )
    else:
        extent = (
            f"not complete: cut by {_LIMIT_FLAGS[found.cut_by]}" if found.cut_by else "complete"
        )
        fields = {"verdict": found.verdict, "states": f"{len(found.states)} ({extent})"}
        if found.witness:
            fields["shortest win"] = f"{' '.join(found.witness)} (length {len(found.witness)})"
        if allowed is not None:
            fields["programs"] = f"{reached} reached, of {allowed} that the rules allow"
        _print_fields(fields)
    if found.cut_by in ("states", "time") or allowed is None:
        raise SystemExit(EXIT_FINDING)


def _print_fields(fields: Mapping[str, object]) -> None:
    width = max(map(len, fields))
    for name, value in fields.items():
        click.echo(f"{name:<{width}}  {value}")
