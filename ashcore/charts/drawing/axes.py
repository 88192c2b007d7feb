"""Chooses the range of a chart's axis, and round numbers for its ticks."""

import math
from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import count, pairwise
from typing import NamedTuple

from ashcore.charts.data import Number
from ashcore.charts.drawing.numerals import labelled_ticks
from ashcore.charts.text import width

_LABEL_GAP = 14


class Axis(NamedTuple):
    low: float
    high: float
    ticks: list[tuple[float, str]]
    log: bool = False

    def fraction(self, value: Number) -> float:
        """Return how far along the axis `value` lies, from 0 to 1."""
        if self.log:
            low = math.log10(self.low)
            return (math.log10(value) - low) / (math.log10(self.high) - low)
        return (value - self.low) / (self.high - self.low)

    @property
    def label_width(self) -> float:
        return max((width(label) for _, label in self.ticks), default=0)


def linear_axis(
    values: Sequence[Number], steps: int = 6, *, percent: bool = False, tight: bool = False
) -> Axis:
    """Return an axis of about `steps` steps, widened to round numbers unless `tight` is set."""
    low, high = _span(values)
    whole = not percent and all(value == round(value) for value in (*values, low, high))
    step = next(round_steps(max((high - low) / steps, 1 if whole else 0)))
    first, last = Decimal(f"{low:.14g}") / step, Decimal(f"{high:.14g}") / step
    if tight:
        ticks = [index * step for index in range(math.ceil(first), math.floor(last) + 1)]
    else:
        # If the data dips less than half a step below zero, do not add a tick below zero.
        dips = -0.5 < first < 0 < last
        start = 0 if dips else math.floor(first)
        ticks = [index * step for index in range(start, math.ceil(last) + 1)]
        low, high = low if dips else float(ticks[0]), float(ticks[-1])
    return Axis(low, high, labelled_ticks(ticks, percent))


def across(
    values: Sequence[Number], length: float, *, percent: bool = False, tight: bool = False
) -> Axis:
    """Return a horizontal axis with as many ticks as have room for their labels in `length`."""
    for steps in range(10 if tight else 6, 0, -1):
        axis = linear_axis(values, steps, percent=percent, tight=tight)
        places = [axis.fraction(tick) * length for tick, _ in axis.ticks]
        if all(b - a >= axis.label_width + _LABEL_GAP for a, b in pairwise(places)):
            return axis
    return axis._replace(ticks=axis.ticks[:1])


def log_axis(values: Sequence[Number], *, percent: bool = False) -> Axis:
    if min(values) <= 0:
        raise ValueError(f"a log scale cannot show {min(values)}; give None to leave it out")
    first, last = math.floor(math.log10(min(values))), math.ceil(math.log10(max(values)))
    last = max(last, first + 1)
    stride = math.ceil((last - first) / 7)
    ticks = [Decimal(1).scaleb(power) for power in range(first, last + 1, stride)]
    low = max(10.0**first, math.ulp(0))
    shown = [(at, label) for at, label in labelled_ticks(ticks, percent) if at >= low]
    return Axis(low, 10.0**last, shown, log=True)


def round_steps(least: float) -> Iterator[Decimal]:
    """Yield round numbers (1, 2, 5, 10, 20…), starting with the first that is at least `least`."""
    for power in count(math.floor(math.log10(least))):
        for digit in (1, 2, 5):
            step = Decimal(digit).scaleb(power)
            if float(step) >= least * (1 - 1e-9):
                yield step


def _span(values: Sequence[Number]) -> tuple[float, float]:
    low, high = float(min(values, default=0)), float(max(values, default=0))
    size = max(abs(low), abs(high))
    if size < 1e-300:
        return 0, 1
    if high - low <= size * 1e-12:  # The values are equal, apart from rounding error.
        margin = 1 if 1 <= size < 10_000 else size / 10
        return low - margin, high + margin
    return low, high
