"""Draws from the source of randomness that the reader picks on the page, and charts the faces."""

from collections import Counter
from itertools import islice
from typing import Any

from ashcore import Figure
from ashcore.analysis.spread import longest_absence, longest_run
from ashcore.charts import bars
from ashcore.games import Generator
from ashcore.games.ashdeck import load_game
from ashcore.games.dice import shuffle_bag, uniform, weighted


def analyse(spec: str, weights: list[int], source: str, draws: int) -> dict[str, Any]:
    generator, sides = Generator(load_game(spec).seed), len(weights)
    sources = {
        "uniform": uniform(generator, sides),
        "weighted": weighted(generator, weights),
        "bag": shuffle_bag(generator, sides),
    }
    rolls, faces = list(islice(sources[source], draws)), range(1, sides + 1)
    counts = Counter(rolls)
    return {
        "sides": sides,
        "run": longest_run(rolls),
        "absence": max(longest_absence(rolls, face) for face in faces),
        "chart": Figure(
            bars(
                {face: counts[face] / draws for face in faces},
                category_label="Face",
                value_label="Share of draws",
                value_format=".0%",
                value_range=(0, 0.6),
                marks={"even": 1 / sides},
            ),
            "Each face's share, from the source that you chose",
        ),
    }
