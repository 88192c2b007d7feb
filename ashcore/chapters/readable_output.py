"""Reads a bar chart's SVG back, to check that the bars match the simulated numbers."""

import xml.etree.ElementTree as ET
from statistics import median
from typing import Any

from ashcore import Figure, Table, check
from ashcore.charts import bars
from ashcore.games.ashdeck import FIXED_STRATEGY, load_game
from ashcore.games.script import play

Rows = dict[str, dict[str, int]]


def analyse(spec: str, seeds: list[int]) -> dict[str, Any]:
    game = load_game(spec)
    rows: Rows = {}
    outcomes = {}
    for seed in seeds:
        run, name = play(game, seed, FIXED_STRATEGY), f"Seed {seed}"
        by_turn = {str(state.turn): state.enemy_hp for state in run.states}  # a turn's last stays
        rows[name] = {"start": run.states[0].enemy_hp, **by_turn}
        outcomes[name] = run.outcome

    chart = Figure(
        bars(rows, panels=True, category_label="End of turn"),
        "The enemy's HP under the fixed strategy, a row for each seed",
    )
    found = {how: faults(svg, rows) for how, svg in _versions(chart.svg).items()}
    honest, *spoiled = found.values()
    check(not honest, "every bar has the value and the height of the HP that it stands for")
    check(all(spoiled), "reading back catches each spoiled copy of the chart")
    lengths = [len(row) - 1 for row in rows.values()]
    return {
        "fights": len(rows),
        "wins": sum(outcome == "won" for outcome in outcomes.values()),
        "shortest": min(lengths),
        "longest": max(lengths),
        "overkill": max(-min(row.values()) for row in rows.values()),
        "bars": sum(map(len, rows.values())),
        "faults": len(honest),
        "spoiled": len(spoiled),
        "caught": sum(map(bool, spoiled)),
        "caught_by_height": [
            how for how, each in found.items() if each and all("height" in fault for fault in each)
        ],
        "chart": chart,
        "log": Table(
            ["Fight", "Turn by turn", "Won"],
            [
                [name, " ".join(map(str, row.values())), "yes" if outcomes[name] == "won" else "no"]
                for name, row in rows.items()
            ],
            "The enemy's HP at the start and after each turn",
        ),
        "table": Table(
            ["Chart", "Faults", "First fault"],
            [[how, len(each), each[0] if each else "none"] for how, each in found.items()],
            "What reading back finds in the chart, and in spoiled copies of it",
        ),
    }


def faults(svg: str, rows: Rows) -> list[str]:
    """Every way in which the bars in `svg` differ from `rows`."""
    values, heights = _read_bars(svg)
    scale = median(heights[bar] / abs(hp) for bar, hp in values.items() if hp)
    due = {f"{seed}, {t}": hp for seed in rows for t, hp in rows[seed].items()}
    found = [f"{bar}: extra bar" for bar in values if bar not in due]
    for bar, hp in due.items():
        if bar not in values:
            found.append(f"{bar}: no bar")
        elif values[bar] != hp:
            found.append(f"{bar}: says {values[bar]}, not {hp}")
        elif abs(heights[bar] - scale * abs(hp)) > 0.5:  # pixels
            found.append(f"{bar}: wrong height")
    return found


def _read_bars(svg: str) -> tuple[dict[str, int], dict[str, float]]:
    values, heights = {}, {}
    for bar in ET.fromstring(svg).iterfind("*[@data-value]"):
        name = f"{bar.attrib['data-series']}, {bar.attrib['data-category']}"
        values[name], heights[name] = int(bar.attrib["data-value"]), float(bar.attrib["height"])
    return values, heights


def _versions(svg: str) -> dict[str, str]:
    """Return the chart's SVG, and three copies whose first bar is deliberately wrong."""
    versions = {"As drawn": svg}
    for how in ("A wrong value", "A stretched bar", "A missing bar"):
        root = ET.fromstring(svg)
        bar = root.findall("*[@data-value]")[0]
        if how == "A wrong value":
            bar.set("data-value", str(int(bar.attrib["data-value"]) + 1))
        elif how == "A stretched bar":
            bar.set("height", str(float(bar.attrib["height"]) + 5))
        else:
            root.remove(bar)
        versions[how] = ET.tostring(root, encoding="unicode")
    return versions
