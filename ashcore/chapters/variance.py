"""Compares the variance of opening hands dealt from a deck with hands drawn with replacement."""

from fractions import Fraction
from typing import Any

from ashcore import Figure, Table, check
from ashcore.analysis.spread import dispersion, exact_totals
from ashcore.charts import histogram
from ashcore.games import Generator
from ashcore.games.ashdeck import Ashdeck, load_game
from ashcore.rates import Rate

_NAMES = {"dealt": "Dealt", "rolled": "Rolled"}


def analyse(spec: str, seeds: int, swing: int) -> dict[str, Any]:
    game = load_game(spec)
    pool = [game.cards[card].damage for card in game.deck]
    size = min(game.params["handSize"], len(pool))
    mean = Fraction(size * sum(pool), len(pool))
    dud, burst = mean * (100 - swing) / 100, mean * (100 + swing) / 100
    hands = [opening_damage(game, seed) for seed in range(1, seeds + 1)]
    samples = dict(zip(_NAMES, map(list, zip(*hands, strict=True)), strict=True))
    found = {
        name: _measure(sample, exact_totals(pool, size, replace=name == "rolled"), dud, burst)
        for name, sample in samples.items()
    }
    for name, each in found.items():
        print(f"{name}: {each['low']} to {each['high']}, dispersion {each['dispersion']}")

    dealt, rolled = _variances(pool, size)
    check(
        dealt * (len(pool) - 1) == rolled * (len(pool) - size),
        "counting every hand gives the variance that the formula for a finite deck predicts",
    )
    return {
        **found,
        "seeds": seeds,
        "swing": swing,
        "deck": len(pool),
        "hand": size,
        "mean": float(mean),
        "kept": float(dealt / rolled) if rolled else None,
        "one_card": [float(variance) for variance in _variances(pool, 1)],
        "table": Table(
            ["Kind of hand", "Mean", "Range", "Dispersion (‰)"],
            [[_NAMES[name], m["mean"], m["range"], m["dispersion"]] for name, m in found.items()],
            f"Damage in the opening hand over {seeds} seeds",
            formats={"Mean": ".1f"},
        ),
        "tails": Table(
            ["Kind of hand", "Seen", "Share", "95% low", "95% high", "Exact"],
            [
                [f"{_NAMES[name]} {kind}s", *each[kind].values()]
                for kind in ("dud", "burst")
                for name, each in found.items()
            ],
            f"Duds and bursts among {seeds} hands, with an interval, beside their exact chance",
            formats=dict.fromkeys(["Share", "95% low", "95% high", "Exact"], ".1%"),
        ),
        "chart": Figure(
            histogram(
                {_NAMES[name]: sample for name, sample in samples.items()},
                x_label="Damage",
                y_label="Hands",
                marks={"dud": float(dud), "burst": float(burst)},
            ),
            f"The same {seeds} seeds, dealt from the deck and rolled card by card",
        ),
    }


def opening_damage(game: Ashdeck, seed: int) -> tuple[int, int]:
    """The damage in the real opening hand, and in one rolled card by card."""
    dealt, generator = game.start(seed).hand, Generator(seed)
    rolled = [game.deck[generator.below(len(game.deck))] for _ in dealt]
    return (
        sum(game.cards[card].damage for card in dealt),
        sum(game.cards[card].damage for card in rolled),
    )


def _measure(
    sample: list[int], chances: dict[int, Fraction], dud: Fraction, burst: Fraction
) -> dict[str, Any]:
    def tail(totals: set[int]) -> dict[str, float]:
        rate = Rate(sum(total in totals for total in sample), len(sample))
        low, high = rate.interval
        exact = float(sum(chances[total] for total in totals))
        return {"seen": rate.hits, "share": rate.value, "low": low, "high": high, "exact": exact}

    return {
        "mean": sum(sample) / len(sample),
        "low": min(sample),
        "high": max(sample),
        "range": max(sample) - min(sample),
        "dispersion": dispersion(sample),
        "dud": tail({total for total in chances if total <= dud}),
        "burst": tail({total for total in chances if total >= burst}),
    }


def _variances(pool: list[int], size: int) -> list[Fraction]:
    """Return the exact variance of a hand's total: drawn without replacement, and then with."""
    mean = Fraction(size * sum(pool), len(pool))
    return [
        Fraction(sum(chance * (total - mean) ** 2 for total, chance in chances.items()))
        for chances in (exact_totals(pool, size, replace=replace) for replace in (False, True))
    ]
