"""Measures whether more energy or a larger hand gives the player more card combinations."""

from collections.abc import Mapping
from functools import partial
from itertools import pairwise
from typing import Any

from ashcore import Figure, Table, warn
from ashcore.analysis.emergence import measure_emergence
from ashcore.chapters.shared.play_rules import load_rules
from ashcore.charts import heatmap
from ashcore.games.ashdeck import load_game
from ashcore.games.ashdeck.programs import offered

# A grid maps energy, then hand size, to the number of card combinations reached.
Grid = Mapping[int, Mapping[int, int]]


def analyse(
    spec: str, rules: str, seeds: list[int], energies: list[int], hand_sizes: list[int]
) -> dict[str, Any]:
    game, rule_count = load_game(spec), len(load_rules(rules))
    baseline = game.params["energyMax"], game.params["handSize"]
    grid: dict[int, dict[int, int]] = {}
    rows, complete = [], True
    for energy in sorted({*energies, baseline[0]}):
        for hand in sorted({*hand_sizes, baseline[1]}):
            tuned = game.with_params({"energyMax": energy, "handSize": hand})
            found = measure_emergence(tuned, seeds, partial(offered, tuned), rule_count)
            grid.setdefault(energy, {})[hand] = reached = len(found.reachable)
            states = sum(reach.states for reach in found.per_seed)
            rows.append([energy, hand, reached, found.score, states])
            complete &= found.complete
            print(f"energyMax {energy}, handSize {hand}: {reached} programs in {states} states")
    if not complete:
        warn("search-cut", "A limit cut some searches short, so their counts are lower bounds.")
    return review(grid, *baseline) | {
        "complete": complete,
        "seeds": len(seeds),
        "states_by_hand": [row[-1] for row in rows if row[0] == baseline[0]],
        "table": Table(
            ["Energy", "Hand", "Reached", "Score (‰)", "States"],
            rows,
            "Emergence in each cell, with the states searched over all its seeds",
            formats={"States": ","},
        ),
        "chart": Figure(
            heatmap(
                grid,
                row_label="energyMax",
                column_label="handSize",
                value_label="Programs",
            ),
            "Reachable turn programs for each energy and hand size",
        ),
    }


def review(grid: Grid, energy: int, hand: int) -> dict[str, Any]:
    """Summarise the grid, and warn if a setting has no effect or beats this `energy` and `hand`."""
    falls = [
        f"At handSize {size}, raising energyMax from {low} to {high} loses programs."
        for low, high in pairwise(grid)
        for size in grid[low]
        if grid[high][size] < grid[low][size]
    ]
    for message in falls:
        warn("emergence-falls", message)

    here = grid[energy][hand]
    cells = [(e, h) for e in grid for h in grid[e]]
    best_energy, best_hand = max(cells, key=lambda cell: grid[cell[0]][cell[1]])
    best = grid[best_energy][best_hand]
    if best > here:
        warn(
            "baseline-not-best",
            f"energyMax {best_energy} with handSize {best_hand} reaches {best} programs; "
            f"the baseline reaches {here}.",
        )

    idle = [e for e, row in grid.items() if len(row) > 1 and len(set(row.values())) == 1]
    for level in idle:
        warn("idle-knob", f"At energyMax {level}, no handSize in the grid changes anything.")
    return {
        "falls": len(falls),
        "idle_at_energy": idle,
        "baseline": {"energy": energy, "hand": hand, "reached": here},
        "best": {"energy": best_energy, "hand": best_hand, "reached": best},
        "gain_from_energy": max(row[hand] for row in grid.values()) - here,
        "gain_from_hand": max(grid[energy].values()) - here,
    }
