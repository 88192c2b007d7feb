import math
from typing import Any

import click

from ashcore.analysis.players import best_player, fixed_player, random_player
from ashcore.analysis.search import DEFAULT_LIMITS, Limits
from ashcore.analysis.sweeps import Point
from ashcore.analysis.transitions import Crossing, find_transitions
from ashcore.cli import fight_options as options
from ashcore.cli.common import EXIT_FINDING, print_json, print_table
from ashcore.cli.fight_options import game_options, number_option
from ashcore.errors import InputError
from ashcore.games.ashdeck import FIXED_STRATEGY, Ashdeck, parse_actions
from ashcore.games.protocol import require_valid

DEFAULT_STEPS = 20
MAX_STEPS = 10_000

_STEP_DEFAULT = f"the least that takes at most {DEFAULT_STEPS} steps"
_STATES_HELP = "The most states that the best player searches for one seed."


@click.command()
@game_options("Play this seed, or start from it with --seeds.")
@click.argument("param")
@options.seeds_option
@click.option(
    "--from", "low", type=int, metavar="N", help="The first value. [default: its range's]"
)
@click.option("--to", "high", type=int, metavar="N", help="The last value. [default: its range's]")
@number_option("--step", 1, f"The gap between values. [default: {_STEP_DEFAULT}]")
@click.option(
    "--player",
    type=click.Choice(["fixed", "random", "best"]),
    default="fixed",
    show_default=True,
    help="A script, an even pick among legal actions, or a search for any win.",
)
@click.option(
    "--actions", metavar="SCRIPT", help="The fixed player's script, in place of the usual."
)
@number_option("--max-states", 1, _STATES_HELP, DEFAULT_LIMITS.states)
def sweep(
    game: Ashdeck,
    param: str,
    seed: int | None,
    as_json: bool,
    count: int | None,
    low: int | None,
    high: int | None,
    step: int | None,
    player: str,
    actions: str | None,
    max_states: int,
) -> None:
    """Turn the parameter PARAM, count wins, and find where half the seeds stop winning.

    Around each such crossing it also plays the values between the steps. Exits 1 if a limit left
    any fight undecided.
    """
    name, seeds = options.parameter_name(game, param), options.seed_range(seed, count)
    if actions is not None and player != "fixed":
        raise InputError(f"--actions is a script for the fixed player, not the {player} one")
    fixed = fixed_player(FIXED_STRATEGY if actions is None else parse_actions(actions))
    best = best_player(Limits(states=max_states))
    players = {"fixed": fixed, "random": random_player(), "best": best}
    found = find_transitions(game, name, _scan(game, name, low, high, step), seeds, players[player])
    points = [_point(point, with_hp=player != "best") for point in found.points]
    if as_json:
        played = {"param": name, "player": player, "seeds": list(seeds), "points": points}
        crossings = [each._asdict() | {"width": each.width} for each in found.crossings]
        doubts = {"exhaustive": found.exhaustive, "undecided": found.undecided}
        print_json({**played, "crossings": crossings, **doubts})
    else:
        click.echo(f"{player} play on {options.describe_seeds(seeds)}\n")
        hp_column = [] if player == "best" else ["HP left"]
        print_table([name, "wins", "rate", "95% interval", *hp_column], map(_row, points))
        click.echo()
        for line in [*map(_describe, found.crossings)] or ["The win rate never crossed one half."]:
            click.echo(line)
        if not found.exhaustive:
            click.echo("Some values were skipped, and a narrow dip could hide there; try --step 1.")
        if found.undecided:
            click.echo(f"A limit left {found.undecided} fights undecided; they count as not won.")
    if found.undecided:
        raise SystemExit(EXIT_FINDING)


def _scan(
    game: Ashdeck, name: str, low: int | None, high: int | None, step: int | None
) -> list[int]:
    span = game.parameters[name].span
    low, high = span[0] if low is None else low, span[-1] if high is None else high
    require_valid(game, name, low)
    require_valid(game, name, high)
    if low > high:
        problem = f"{name} from {low} to {high} has no values"
        usual = f"its range is {span[0]} to {span[-1]}"
        raise InputError(f"{problem} ({usual}); set both --from and --to, the lower first")
    values = range(low, high, step or max(1, math.ceil((high - low) / DEFAULT_STEPS)))
    if len(values) > MAX_STEPS:
        raise InputError(f"{len(values):,} steps are more than {MAX_STEPS:,}; raise --step")
    return [*values, high]


def _point(point: Point, with_hp: bool) -> dict[str, Any]:
    return {
        "value": point.value,
        "wins": point.wins.hits,
        "fights": point.wins.trials,
        "undecided": point.undecided,
        "rate": point.wins.value,
        "interval": point.wins.interval,
        "hp_left": point.mean(lambda state: max(0, state.player_hp)) if with_hp else None,
    }


def _row(point: dict[str, Any]) -> list[object]:
    undecided = f" ({point['undecided']} undecided)" if point["undecided"] else ""
    return [
        point["value"],
        f"{point['wins']}/{point['fights']}{undecided}",
        f"{point['rate']:.1%}",
        "{:.1%} to {:.1%}".format(*point["interval"]),
        *([] if point["hp_left"] is None else [f"{point['hp_left']:.1f}"]),
    ]


def _describe(crossing: Crossing) -> str:
    where = f"Most seeds win at {crossing.winning}, and half or fewer at {crossing.losing}."
    if crossing.width is None:
        return f"{where} The rate does not reach both 90% and 10% nearby, so it has no width."
    edges = f"90% or more at {crossing.easy}, 10% or less at {crossing.hard}"
    return f"{where} Width {crossing.width}: {edges}."
