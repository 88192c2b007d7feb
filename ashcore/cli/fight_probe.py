from typing import Any

import click

from ashcore.analysis import probes
from ashcore.cli.common import EXIT_FINDING, print_json, print_table
from ashcore.cli.fight_options import (
    describe_seeds,
    game_options,
    seed_range,
    seeds_option,
    tuned_game,
)
from ashcore.games.ashdeck.layers import LAYERS


@click.command()
@game_options("Play this seed, or start from it with --seeds.")
@seeds_option
@click.option(
    "--max-values",
    type=click.IntRange(2),
    default=probes.MAX_VALUES,
    show_default=True,
    metavar="N",
    help="Try at most N values of each parameter in each layer, nearest first.",
)
def probe(
    spec: str,
    seed: int | None,
    settings: list[str],
    as_json: bool,
    count: int | None,
    max_values: int,
) -> None:
    """Find which parameters the fight and the expedition notice, under the fixed strategy.

    A parameter is active if a move of 1 changes a digest, dormant if only a farther value in its
    range does, and dead if none does. Exits 1 if --max-values left a verdict unknown.
    """
    game, seeds = tuned_game(spec, settings), seed_range(seed, count)
    layers = {
        title: {name: probes.probe(game, name, layer, seeds, max_values) for name in game.params}
        for title, layer in LAYERS.items()
    }
    results = [result for layer in layers.values() for result in layer.values()]
    total = sum(len(result.tried) for result in results)
    if as_json:
        verdicts = {
            title: {name: _fields(result) for name, result in layer.items()}
            for title, layer in layers.items()
        }
        print_json({"seeds": list(seeds), "probes": total, "layers": verdicts})
    else:
        rows = [
            [name, value, *(layer[name] for layer in layers.values())]
            for name, value in game.params.items()
        ]
        print_table(["parameter", "value", *layers], rows)
        click.echo(f"\n{total} probes on {describe_seeds(seeds)}")
    if any(result.verdict == "unknown" for result in results):
        raise SystemExit(EXIT_FINDING)


def _fields(result: probes.Probe) -> dict[str, Any]:
    return {
        "value": result.value,
        "verdict": result.verdict,
        "wakes_at": result.wakes_at,
        "range": [result.span[0], result.span[-1]],
        "probes": len(result.tried),
    }
