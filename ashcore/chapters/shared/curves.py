"""Provides ranges of values and a win-rate chart for the chapters that sweep a parameter."""

from collections.abc import Iterable, Mapping, Sequence
from xml.etree.ElementTree import Element

from ashcore.analysis.sweeps import Point
from ashcore.charts import lines
from ashcore.errors import InputError

# A scan is (first value, last value, step), as written in an analysis file.
Scan = tuple[int, int, int]


def values_of(scan: Scan) -> list[int]:
    first, last, step = scan
    if first >= last or step < 1:
        raise InputError(f"{list(scan)} should be [FIRST, LAST, STEP], rising")
    return [*range(first, last, step), last]


def first_seeds(count: int) -> range:
    return range(1, count + 1)


def win_rate_chart(
    curves: Mapping[str, Sequence[Point]], parameter: str, marks: Iterable[tuple[str, int]] = ()
) -> Element:
    """Return a line chart of each curve's win rate, with its 95% interval as a band."""
    return lines(
        {name: {p.value: p.wins.value for p in curve} for name, curve in curves.items()},
        intervals={
            name: {p.value: p.wins.interval for p in curve} for name, curve in curves.items()
        },
        title=f"Win rate against {parameter}",
        x_label=parameter,
        y_label="Win rate",
        value_format=".0%",
        y_range=(0, 1),
        x_marks=dict(marks),
    )
