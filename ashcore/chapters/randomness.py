"""Compares a fair die, a loaded die and a shuffle bag for evenness, streaks and predictability."""

from collections import Counter
from itertools import cycle, islice
from typing import Any

from ashcore import Figure, Table, check
from ashcore.analysis.spread import longest_absence, longest_run, repeats, unevenness
from ashcore.charts import bars
from ashcore.games import Generator
from ashcore.games.ashdeck import load_game
from ashcore.games.dice import shuffle_bag, uniform, weighted
from ashcore.rates import Rate

_MEASURES = {
    "unevenness": "Unevenness",
    "repeats": "Repeats",
    "run": "Longest run",
    "absence": "Longest absence",
}


def analyse(spec: str, draws: int, weights: list[int], other_seeds: int) -> dict[str, Any]:
    seed, sides = load_game(spec).seed, len(weights)
    faces = range(1, sides + 1)
    even = dict.fromkeys(faces, 1)
    sources = {
        "uniform": uniform(Generator(seed), sides),
        "weighted": weighted(Generator(seed), weights),
        "bag": shuffle_bag(Generator(seed), sides),
        "counter": cycle(faces),
    }
    rolled = {name: list(islice(source, draws)) for name, source in sources.items()}
    found = {name: _measure(rolls, even) for name, rolls in rolled.items()}
    check(found["bag"]["run"] <= 2, "the bag never gives a face three times running")
    check(
        found["bag"]["absence"] <= 2 * (sides - 1),
        "no face stays away for longer than the rest of one bag and the start of the next",
    )

    others = [
        unevenness(list(islice(uniform(Generator(other), sides), draws)), even)
        for other in range(1, other_seeds + 1)
    ]
    as_uneven = Rate(sum(score >= found["uniform"]["unevenness"] for score in others), other_seeds)
    guessed = {name: _guessed(rolls, faces) for name, rolls in rolled.items()}
    counts = {name: Counter(rolled[name]) for name in ("uniform", "weighted", "bag")}
    return {
        **found,
        "draws": draws,
        "sides": sides,
        "weights": weights,
        "against_weights": unevenness(rolled["weighted"], dict(zip(faces, weights, strict=True))),
        "others": {
            "seeds": other_seeds,
            "mean": sum(others) // other_seeds,
            "worst": max(others),
            "as_uneven": as_uneven.hits,
            "interval": as_uneven.interval,
        },
        "table": Table(
            ["Measure", *found],
            [[label, *(each[key] for each in found.values())] for key, label in _MEASURES.items()],
            f"Each source over {draws} draws",
            formats=dict.fromkeys(found, ","),
        ),
        "opening": Table(
            ["Source", "First draws"],
            [[name, " ".join(map(str, rolls[:12]))] for name, rolls in rolled.items()],
            "How each source begins",
        ),
        "guessed": {name: rate.interval for name, rate in guessed.items()},
        "guesses": Table(
            ["Source", "Right", "Share", "95% low", "95% high"],
            [[name, rate.hits, rate.value, *rate.interval] for name, rate in guessed.items()],
            f"Right guesses out of {draws}, always naming the face that has come up least",
            formats=dict.fromkeys(["Share", "95% low", "95% high"], ".0%"),
        ),
        "chart": Figure(
            bars(
                {name: {face: count[face] for face in faces} for name, count in counts.items()},
                panels=True,
                category_label="Face",
            ),
            f"The count of each face in {draws} draws from each source",
        ),
    }


def _measure(rolls: list[int], even: dict[int, int]) -> dict[str, Any]:
    return {
        "unevenness": unevenness(rolls, even),
        "repeats": repeats(rolls),
        "run": longest_run(rolls),
        "absence": max(longest_absence(rolls, face) for face in even),
    }


def _guessed(rolls: list[int], faces: range) -> Rate:
    """Return how often the next roll is the face that has come up least so far."""
    seen, right = dict.fromkeys(faces, 0), 0
    for roll in rolls:
        right += roll == min(seen, key=seen.__getitem__)
        seen[roll] += 1
    return Rate(right, len(rolls))
