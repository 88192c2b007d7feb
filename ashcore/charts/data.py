"""Converts the data given to a chart into plain labels and numbers."""

import numbers
import operator
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from ashcore.charts.text import clean
from ashcore.errors import suggest

Number = int | float
Interval = tuple[Number, Number]
Marks = dict[str, Number]
_LARGEST = 1e300  # This is below the largest float, so that an axis can be rounded up past it.


class DataPoint(NamedTuple):
    key: Any
    value: Number | None
    interval: Interval | None = None

    @property
    def reading(self) -> dict[str, Number | None]:
        """The point's `value`, `low` and `high`, which become `data-` attributes in the SVG."""
        low, high = self.interval or (None, None)
        return {"value": self.value, "low": low, "high": high}


def is_missing(value: object) -> bool:
    """Return whether `value` is None, NaN or pandas' NA."""
    not_a_number = isinstance(value, numbers.Number) and value != value
    return value is None or not_a_number or type(value).__name__ == "NAType"


def number(value: Any, place: str) -> Number | None:
    """Return `value` as an int or float, or None if it is missing. Errors call it `place`."""
    if is_missing(value):
        return None
    try:
        if isinstance(value, str | bytes):
            raise TypeError
        plain = operator.index(value) if hasattr(type(value), "__index__") else float(value)
    except (TypeError, ValueError):
        raise ValueError(f"{place} is {value!r:.60}, not a number") from None
    if not abs(plain) <= _LARGEST:
        raise ValueError(f"{place} is too large to draw; give None to leave it out")
    return plain


def required_number(value: Any, place: str) -> Number:
    plain = number(value, place)
    if plain is None:
        raise ValueError(f"{place} is {value!r}, not a number")
    return plain


def interval(value: Any, place: str) -> Interval:
    ends = list(value) if is_collection(value) else []
    if len(ends) != 2:
        raise ValueError(f"{place} is {value!r:.60}, not a (low, high) pair")
    low, high = (required_number(end, f"an end of {place}") for end in ends)
    if low > high:
        raise ValueError(f"{place} runs backwards, from {low} to {high}")
    return low, high


def is_collection(value: object) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes)


def items(mapping: Any, place: str, example: str) -> list[tuple[Any, Any]]:
    """Return the items of a mapping or a pandas series. An error names `place` and `example`."""
    if not hasattr(mapping, "items"):
        kind = type(mapping).__name__
        raise ValueError(f"{place} must be a mapping, such as {example}, not {kind}")
    return list(mapping.items())


def named_series(data: Any) -> dict[str, Any]:
    """Return `data` as {name: series}. A single unnamed series gets the name ""."""
    entries = list(data.items()) if hasattr(data, "items") else []
    if not any(is_collection(value) for _, value in entries):
        return {"": data}
    series = {clean(name): value for name, value in entries}
    if len(series) < len(entries):
        raise ValueError("two series have the same name")
    return series


def read_series(data: Any, intervals: Any = None) -> dict[str, list[DataPoint]]:
    """Return each series as a list of points. Bare values get the keys 0, 1, 2…"""
    series = {name: _points(name, values) for name, values in named_series(data).items()}
    if intervals is None:
        return series
    by_series = {"": intervals} if "" in series else intervals
    for name, spans in items(by_series, "intervals", "{series: {key: (low, high)}}"):
        if clean(name) not in series:
            raise ValueError(f"intervals: there is no series '{name}'{suggest(name, series)}")
        series[clean(name)] = _with_intervals(series[clean(name)], spans)
    return series


def read_sample(name: str, values: Any) -> list[Number]:
    where = f"the sample '{name}'" if name else "the data"
    if not is_collection(values) or (isinstance(values, Mapping) and values):
        raise ValueError(f"{where} must be a list of numbers; for counts already made, use bars")
    read = (number(value, f"a value in {where}") for value in values)
    return [value for value in read if value is not None]


def read_marks(marks: Mapping[str, float] | None, place: str) -> Marks:
    entries = items({} if marks is None else marks, place, "{'budget': 100}")
    return {clean(name): required_number(at, f"{place}[{name!r}]") for name, at in entries}


def extent(series: Mapping[str, list[DataPoint]]) -> list[Number]:
    """Return every value and interval end in `series`, all of which the axis must cover."""
    points = [point for points in series.values() for point in points]
    values = [point.value for point in points if point.value is not None]
    return values + [end for point in points for end in point.interval or ()]


def _points(name: str, values: Any) -> list[DataPoint]:
    where = f"the series '{name}'" if name else "the data"
    if not is_collection(values):
        raise ValueError(f"{where} is {values!r:.60}, not a mapping or a list of numbers")
    entries = values.items() if hasattr(values, "items") else values
    points = []
    for index, entry in enumerate(entries):
        pair = tuple(entry) if is_collection(entry) else (index, entry)
        if len(pair) != 2:
            raise ValueError(f"{where} holds {entry!r:.60}, not a number or a (key, value) pair")
        points.append(DataPoint(pair[0], number(pair[1], f"the value for '{pair[0]}' in {where}")))
    return points


def _with_intervals(points: list[DataPoint], spans: Any) -> list[DataPoint]:
    by_key = dict(items(spans, "intervals", "{key: (low, high)}"))
    keys = dict.fromkeys(point.key for point in points)
    for key, span in by_key.items():
        if key not in keys:
            raise ValueError(f"intervals: the data has no '{key}'{suggest(key, keys)}")
        by_key[key] = None if span is None else interval(span, f"the interval for '{key}'")
    return [point._replace(interval=by_key.get(point.key)) for point in points]
