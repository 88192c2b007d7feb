"""Replaces the raw rows in a Plotly figure with the totals that the figure draws.

A pie, a histogram or a box plot holds every row of its data, and Plotly aggregates the rows in the
reader's browser. This module aggregates them beforehand by the same rules.
"""

import json
import math
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from ashcore.results.redaction.plotly_details import (
    Trace,
    axes_of,
    can_show_tooltips,
    column_of,
    drop_unshown_details,
)
from ashcore.results.redaction.plotly_names import replace_unshown_names

_FOR_EACH_ROW = ("text", "hovertext", "customdata", "ids")
_DATE = re.compile(r"\d{4}-\d\d")
_TOTALS = {"sum": math.fsum, "avg": np.mean, "min": min, "max": max}
_MEASURES: dict[str, Any] = _TOTALS | {"total": math.fsum, "mean": np.mean, "median": np.median}
_MEASURES["geometric mean"] = lambda values: np.exp(np.log(values).mean())


class _Bins(NamedTuple):
    start: float
    end: float
    size: float
    holds_integers: bool

    def first_and_last(self, value: float) -> tuple[float, ...]:
        """Return a number at each end of the bin that holds `value`, or nothing if no bin does."""
        low = self.start + math.floor((value - self.start) / self.size + 1e-9) * self.size
        if not self.start <= low < self.end - self.size * 1e-6:
            return ()
        if self.holds_integers and self.size >= 1:
            return math.ceil(low), math.ceil(low + self.size) - 1
        return low, low + self.size * 0.999


@lru_cache(maxsize=64)
def without_undrawn_rows(text: str) -> str:
    """Return a figure's JSON without the data it does not draw. Raises ValueError if it cannot."""
    figure = json.loads(text)
    layout, frames = figure.get("layout", {}), figure.get("frames", [])
    is_trimmed = drop_unshown_details(figure)
    _fix_order_of_boxes(figure.get("data", []), layout)
    changed = [_summarise(each.get("data", []), layout) for each in (figure, *frames)]
    if any(changed) and re.search(r'"(x|y|values|labels)": \[[\[{]', json.dumps(layout)):
        raise _refusal("menu that swaps the chart's data")
    is_trimmed |= _replace_unshown_amounts(figure)
    is_trimmed |= replace_unshown_names(figure)
    return json.dumps(figure, separators=(",", ":")) if is_trimmed or any(changed) else text


def _refusal(what: str) -> ValueError:
    return ValueError(
        f"a Plotly {what} would publish every row of its data, and shows only a summary. "
        "Add the rows up first or draw it with Matplotlib; if they are public, write 'publish: all'"
    )


def _summarise(traces: list[Trace], layout: dict[str, Any]) -> bool:
    """Replace each trace's rows with their aggregates, and return whether any trace changed."""
    before = [dict(each) for each in traces]
    sharing_bins: dict[tuple[object, str], list[Trace]] = defaultdict(list)
    for at, trace in enumerate(traces):
        match trace.get("type"):
            case "pie" | "funnelarea" if "labels" in trace:
                _add_up_slices(trace)
            case "parcats" if trace.get("dimensions"):
                _add_up_paths(trace)
            case "box" if "q1" not in trace and trace.get("boxpoints") != "all":
                _find_quartiles(trace, trace.get("name", f"trace {at}"))
            case "violin" if trace.get("points") != "all":
                raise _refusal("violin plot")
            case "histogram2dcontour":
                raise _refusal("density contour")
            case "histogram2d":
                sharing_bins[trace.get("xbingroup") or at, "xy"].append(trace)
            case "histogram":
                direction = "y" if _is_horizontal(trace, "y" in trace and "x" not in trace) else "x"
                axes = trace.get("xaxis", "x"), trace.get("yaxis", "y")
                own = at if layout.get("barmode") == "overlay" else axes
                sharing_bins[trace.get("bingroup") or own, direction].append(trace)
    for (_, directions), group in sharing_bins.items():
        bins = {each: _bins_for(group, each, layout) for each in directions}
        for trace in group:
            _fill_bins(trace, bins)
    return traces != before


def _is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and math.isfinite(value)


def _is_horizontal(trace: Trace, by_default: bool) -> bool:
    return bool(trace.get("orientation", "h" if by_default else "v") == "h")


def _rows_by(keys: Iterable[Any]) -> dict[Any, list[int]]:
    rows = defaultdict(list)
    for at, key in enumerate(keys):
        rows[None if key != key else key].append(at)  # Group all NaNs under None, as NaN != NaN.
    return rows


def _add_up_slices(trace: Trace) -> None:
    labels = column_of(trace["labels"])
    values = column_of(trace.get("values")) or [1] * len(labels)
    slices = _rows_by(labels[: len(values)])
    if len(slices) == len(labels):
        return
    trace["labels"] = [*slices]
    amounts = ([values[at] for at in rows] for rows in slices.values())
    trace["values"] = [math.fsum(filter(_is_number, each)) for each in amounts]
    for holder in (trace, trace.get("marker", {})):
        for name in (*_FOR_EACH_ROW, "pull", "colors"):
            if len(column := column_of(holder.get(name))) == len(labels):
                gathered = [[column[at] for at in rows] for rows in slices.values()]
                is_drawn = name in ("pull", "colors")
                holder[name] = [each[0] if is_drawn else _common_to(each) for each in gathered]


def _replace_unshown_amounts(figure: dict[str, Any]) -> bool:
    """Replace amounts with shares in pies that show only percentages. Return True if any do."""
    layout, is_changed = figure.get("layout", {}), False
    if figure.get("frames") or layout.get("updatemenus") or layout.get("sliders"):
        return False  # A menu or an animation may let the reader see the amounts.
    has_tooltips = can_show_tooltips(figure)
    for own in (each for each in figure.get("data", []) if each.get("type") == "pie"):
        styles = layout.get("template", {}).get("data", {}).get("pie", [])
        pie = {key: value for each in (*styles, own) for key, value in each.items()}
        tooltip = has_tooltips and (pie.get("hovertemplate") or pie.get("hoverinfo", "all"))
        written = str([tooltip, pie.get("texttemplate") or pie.get("textinfo")])
        amounts = column_of(own.get("values"))
        if "scalegroup" in pie or re.search(r"value|'all'|%\{v\b", written):
            continue
        if all(map(_is_number, amounts)) and (total := math.fsum(max(0, n) for n in amounts)):
            own["values"], is_changed = [max(0, each) / total for each in amounts], True
    return is_changed


def _common_to(details: list[Any]) -> Any:
    """Return the value that all rows of a pie slice share, or "" if the rows differ."""
    if all(isinstance(each, list) for each in details):
        return [_common_to([*field]) for field in zip(*details, strict=False)]
    return details[0] if all(each == details[0] for each in details) else ""


def _add_up_paths(trace: Trace) -> None:
    """Merge the rows of a parallel categories chart that run through the same categories."""
    dimensions, line = trace["dimensions"], trace.get("line", {})
    holders = [(each, "values") for each in dimensions]
    holders += [(line, "color")] if column_of(line.get("color")) else []
    paths = _rows_by(zip(*(column_of(holder.get(name)) for holder, name in holders), strict=False))
    row_count = sum(map(len, paths.values()))
    counts = column_of(trace.get("counts")) or [trace.get("counts", 1)] * row_count
    trace["counts"] = [sum(counts[at] for at in rows) for rows in paths.values()]
    for at, (holder, name) in enumerate(holders):
        holder[name] = [path[at] for path in paths]


def _fix_order_of_boxes(traces: list[Trace], layout: dict[str, Any]) -> None:
    """Fix the order of each axis that sorts boxes by value, before the rows are removed."""
    for name, axis in axes_of(layout).items():
        measure, _, direction = axis.get("categoryorder", "").rpartition(" ")
        across, along = ("x", "y") if name[0] == "x" else ("y", "x")
        own = [t for t in traces if t.get(f"{across}axis", across) == name]
        if measure in _MEASURES and any(each.get("type") == "box" for each in own):
            values: dict[Any, list[float]] = defaultdict(list)
            for trace in own:
                numbers = column_of(trace.get(along))
                places = column_of(trace.get(across)) or [trace.get("name")] * len(numbers)
                for place, number in zip(places, numbers, strict=False):
                    values[place] += [number] if _is_number(number) else []
            ranks = {place: _MEASURES[measure](each or [0]) for place, each in values.items()}
            order = sorted(ranks, key=ranks.__getitem__, reverse=direction == "descending")
            axis |= {"categoryorder": "array", "categoryarray": order}


def _find_quartiles(trace: Trace, title: str) -> None:
    """Replace a box plot's rows with quartiles and outliers. A single box is labelled `title`."""
    along, across = "xy" if _is_horizontal(trace, "y" not in trace) else "yx"
    values = column_of(trace.get(along))
    if any(isinstance(each, str | list) for each in values):
        raise _refusal("box plot of dates or text")
    lone_place = trace.get(f"{across}0", title or 0)
    places = column_of(trace.get(across)) or [lone_place] * len(values)
    if places and isinstance(places[0], list):
        raise _refusal("box plot with several levels of labels")
    boxes = {
        place: sorted((at for at in rows if _is_number(values[at])), key=values.__getitem__)
        for place, rows in _rows_by(places[: len(values)]).items()
    }
    boxes = {place: rows for place, rows in boxes.items() if rows and place is not None}
    summaries, outliers = [], []
    for rows in boxes.values():
        summaries.append(box := _box_of([values[at] for at in rows], trace))
        outliers.append([at for at in rows if not box[3] <= values[at] <= box[4]])
    names = ["q1", "median", "q3", "lowerfence", "upperfence", "notchspan", "mean", "sd"]
    shows_mean = trace.get("boxmean") or trace.get("sizemode") == "sd"
    for at, name in enumerate(names if shows_mean else names[:-2]):
        trace[name] = [box[at] for box in summaries]
    for name in (along, *_FOR_EACH_ROW):
        if len(column := column_of(trace.get(name))) == len(values):
            # Use [None] for a box with no outliers, as an empty first list hides all outliers.
            trace[name] = [[column[at] for at in rows] or [None] for rows in outliers]
    trace[across] = [*boxes]
    trace["orientation"] = "h" if along == "x" else "v"
    # Turn notches off if any passes a whisker, as Plotly would label its end "min" or "max".
    notches_fit = all(box[3] <= box[1] - box[5] <= box[1] + box[5] <= box[4] for box in summaries)
    trace["notched"] = trace.get("notched", "notchwidth" in trace) and notches_fit


def _box_of(ordered: Sequence[float], trace: Trace) -> list[float]:
    q1, median, q3 = np.quantile(ordered, [0.25, 0.5, 0.75], method="hazen").tolist()
    method, half = trace.get("quartilemethod", "linear"), len(ordered) // 2
    if method != "linear" and len(ordered) % 2 and half:
        half += method == "inclusive"
        q1, q3 = float(np.median(ordered[:half])), float(np.median(ordered[-half:]))
    reach = math.inf if trace.get("boxpoints") is False else 1.5 * (q3 - q1)
    inside = [each for each in ordered if q1 - reach <= each <= q3 + reach]
    notch = 1.57 * (q3 - q1) / math.sqrt(len(ordered))
    spread = float(np.mean(ordered)), float(np.std(ordered))
    return [q1, median, q3, min(q1, *inside), max(q3, *inside), notch, *spread]


def _bins_for(group: list[Trace], direction: str, layout: dict[str, Any]) -> _Bins | None:
    """Return the bins that Plotly would choose, or None if each value is a category."""
    column = [value for trace in group for value in column_of(trace.get(direction))]
    axis_name = group[0].get(f"{direction}axis", direction).replace(direction, f"{direction}axis")
    axis_type = layout.get(axis_name, {}).get("type")
    words = [each for each in column if isinstance(each, str | list)]
    if words and axis_type != "category" and (_DATE.match(str(words[0])) or axis_type):
        raise _refusal(f"histogram of dates (Plotly reads {words[0]!r} as one)")
    data = np.array([*filter(_is_number, column)], float)
    if words or axis_type == "category" or not data.size:
        return None
    settings = (trace.get(f"{direction}bins") for trace in group)
    given: dict[str, float] = next(filter(None, settings), {})
    count = max(trace.get(f"nbins{direction}", 0) for trace in group)
    size = float(given.get("size") or _bin_size(data, count, group[0]["type"] == "histogram2d"))
    holds_integers = bool((data % 1 == 0).all())
    start = _first_edge(data, size, holds_integers)
    end = start + (1 + math.floor((data.max() - start) / size)) * size
    edges = given.get("start", float(start)), given.get("end", float(end))
    return _Bins(*edges, size, holds_integers)


def _bin_size(data: np.ndarray, most_bins: int, is_2d: bool) -> float:
    if most_bins:
        rough = np.ptp(data) / most_bins
    else:
        gap = np.diff(np.unique(data)).min() if np.ptp(data) else 1
        power = 10 ** math.floor(math.log10(gap))
        narrowest = power * max(step for step in (0.9, 1.9, 4.9, 9.9) if step <= gap / power)
        rough = max(narrowest, 2 * data.std() / data.size ** (0.25 if is_2d else 0.4))
    unit: float = 10.0 ** math.floor(math.log10(rough)) if rough else 0.5
    return next((step for step in (2, 5) if step > rough / unit), 10) * unit


def _first_edge(data: np.ndarray, size: float, holds_integers: bool) -> float:
    """Return the first bin's left edge as Plotly picks it, shifted to keep values off edges."""
    lowest = float(data.min())
    edge: float = (math.ceil((lowest - np.ptp(data) / 10_000) / size) - 1) * size
    if holds_integers and size < 1:
        return lowest - size / 2
    if holds_integers:
        return edge - 0.5 + (size if edge - 0.5 + size < lowest else 0)

    def share_on_edges(values: np.ndarray) -> float:
        return float(np.mean((1 + (values - edge) * 100 / size) % 100 < 2))

    is_crowded = share_on_edges(data) > 0.3 or share_on_edges(np.array([lowest, data.max()]))
    if is_crowded and share_on_edges(data + size / 2) < 0.1:
        return edge + (size / 2 if edge + size / 2 < lowest else -size / 2)
    return edge


def _ends_of(values: list[Any], bins: _Bins | None) -> list[tuple[Any, ...]]:
    """Return the two ends of each value's bin. Without `bins`, each value is a bin of its own."""
    if bins is None:
        return [(value, value) for value in values]
    return [bins.first_and_last(value) if _is_number(value) else () for value in values]


def _fill_bins(trace: Trace, bins: dict[str, _Bins | None]) -> None:
    """Replace a histogram's rows with two points per bin that draw the same bar."""
    measure = "z" if len(bins) == 2 else "y" if "x" in bins else "x"
    function = trace.get("histfunc", "count") if measure in trace else "count"
    ends = [_ends_of(column_of(trace.get(direction)), each) for direction, each in bins.items()]
    cells = _rows_by(zip(*ends, strict=False))
    ranks = [{each: at for at, each in enumerate(dict.fromkeys(column))} for column in ends]

    def place_of(cell: tuple[Any, ...]) -> tuple[list[int], list[Any]]:
        """Sort bins by value, and categories by first appearance, as Plotly draws them."""
        sides = [*zip(cell, bins.values(), ranks, strict=True)]
        return [rank[end] for end, b, rank in sides if not b], [end for end, b, _ in sides if b]

    values = [1] * len(ends[0]) if function == "count" else column_of(trace[measure])
    function = "sum" if function == "count" else function
    points = []
    for cell, rows in sorted(cells.items(), key=lambda item: place_of(item[0])):
        numbers = [values[at] for at in rows if at < len(values) and _is_number(values[at])]
        if all(cell):
            total = float(_TOTALS[function](numbers)) if numbers else None  # type: ignore[operator]
            points.append([*(each[0] for each in cell), total])
            points.append([*(each[1] for each in cell), 0 if function == "sum" else total])
    for at, name in enumerate([*bins, measure]):
        trace[name] = [point[at] for point in points]
    for direction, each in bins.items():
        if each:
            trace[f"{direction}bins"] = {"start": each.start, "end": each.end, "size": each.size}
    for name in _FOR_EACH_ROW:
        if column_of(trace.get(name)):
            del trace[name]
    trace["histfunc"] = function
    trace |= {} if measure == "z" else {"orientation": "v" if measure == "y" else "h"}
