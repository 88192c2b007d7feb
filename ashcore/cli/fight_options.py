"""Defines and reads the arguments that the `ashcore fight` commands share."""

import re
from collections.abc import Callable, Iterable
from functools import wraps
from typing import Any

import click

from ashcore.cli.common import json_option
from ashcore.errors import InputError
from ashcore.files.documents import fold
from ashcore.games.ashdeck import Ashdeck, load_game
from ashcore.games.generator import SEEDS
from ashcore.games.protocol import parameter

DEFAULT_SEED_COUNT = 16
MAX_SEED_COUNT = 100_000

_SETTING = re.compile(r"([^=]+)=\s*([-+]?[0-9]{1,30})\s*")
_SET_HELP = "Change a parameter for this run. May be repeated."
_SEED = click.IntRange(SEEDS[0], SEEDS[-1])

Command = Callable[..., None]
Decorator = Callable[[Command], Command]

seeds_option = click.option(
    "--seeds",
    "count",
    type=click.IntRange(1, MAX_SEED_COUNT),
    metavar="COUNT",
    help=f"Play this many seeds, counting up from --seed or 1. [default: {DEFAULT_SEED_COUNT}, "
    "or 1 with --seed]",
)


def number_option(flag: str, least: int, help: str, default: int | None = None) -> Decorator:
    kind = click.IntRange(least)
    return click.option(flag, type=kind, default=default, show_default=True, metavar="N", help=help)


def game_options(seed_help: str) -> Decorator:
    """Return a decorator that adds SPEC, --seed, --set and --json. SPEC and --set give `game`."""

    def decorate(command: Command) -> Command:
        @click.argument("spec")
        @click.option("--seed", type=_SEED, metavar="N", help=seed_help)
        @click.option("--set", "settings", multiple=True, metavar="NAME=VALUE", help=_SET_HELP)
        @json_option
        @wraps(command)
        def with_game(spec: str, settings: Iterable[str], **arguments: Any) -> None:
            command(game=_tuned_game(spec, settings), **arguments)

        return with_game

    return decorate


def _tuned_game(spec: str, settings: Iterable[str]) -> Ashdeck:
    game = load_game(spec)
    for setting in settings:
        try:
            match = _SETTING.fullmatch(setting)
            if match is None:
                raise InputError("write NAME=VALUE with a whole number, such as enemyHp=60")
            game = game.with_params({parameter_name(game, match[1]): int(match[2])})
        except InputError as error:
            raise InputError(f"--set {setting}: {error}") from None
    return game


def parameter_name(game: Ashdeck, typed: str) -> str:
    """Return the game's spelling of the parameter `typed`, ignoring case, or raise InputError."""
    name = next((name for name in game.params if fold(name) == fold(typed)), typed)
    parameter(game, name)
    return name


def seed_range(seed: int | None, count: int | None) -> range:
    first = seed or SEEDS[0]
    seeds = range(first, first + (count or (1 if seed else DEFAULT_SEED_COUNT)))
    if seeds[-1] not in SEEDS:
        raise InputError(f"--seeds {count} from --seed {seed} passes the last seed, {SEEDS[-1]}")
    return seeds


def describe_seeds(seeds: range) -> str:
    return f"seed {seeds[0]}" if len(seeds) == 1 else f"seeds {seeds[0]} to {seeds[-1]}"
