"""The analysis behind docs/index.md. Its arguments are in config/analyses/dice.yml."""

from collections import Counter
from itertools import product

from ashcore import Figure, Table, charts, check


def analyse(count: int, faces: int) -> dict[str, object]:
    ways = Counter(map(sum, product(range(1, faces + 1), repeat=count)))
    throws = ways.total()
    check(throws == faces**count, "every throw is counted once")
    likeliest = max(ways, key=lambda total: ways[total])
    return {
        "count": count,
        "faces": faces,
        "throws": throws,
        "likeliest": likeliest,
        "chance": ways[likeliest] / throws,
        "lowest_chance": ways[count] / throws,
        "chart": Figure(
            charts.bars(ways, title="Ways to throw each total"),
            caption="How the totals are spread",
        ),
        "table": Table(
            columns=["Total", "Ways", "Chance"],
            rows=[[total, n, n / throws] for total, n in ways.items()],
            caption="The chance of each total",
            formats={"Chance": ".1%"},
        ),
    }
