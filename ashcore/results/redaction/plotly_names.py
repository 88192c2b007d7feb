"""Replaces the names in a Plotly figure that no axis, legend, label or tooltip shows.

For example, a bar chart of clients whose tick labels and tooltips are turned off still holds each
client's name, since the name decides where the bar stands. A number does that job just as well.
"""

import re
from collections.abc import Collection, Iterator
from typing import Any

from ashcore.results.redaction.plotly_details import (
    Trace,
    axes_of,
    can_show_tooltips,
    column_of,
    menus_of,
)

_DATE_OR_NUMBER = re.compile(r"\d{4}-\d\d.*|[-+]?[\d.,]*(?:[eE][-+]?\d+)?")
_GROUP_NAMES = ("legendgroup", "offsetgroup")  # These fields group traces, and are never shown.
# In these fields of a trace or layout, a name only decides where something is placed.
_POSITIONS = {
    *("x", "x0", "x1", "y", "y0", "y1", "labels", "categoryarray", "tickvals", "hiddenlabels"),
    *("name", *_GROUP_NAMES),
}


def replace_unshown_names(figure: dict[str, Any]) -> bool:
    """Replace each name that is never displayed with "item N". Return whether `figure` changed."""
    layout = figure.get("layout", {})
    if re.search("hover|legend|axis|textinfo", menus_of(layout)):
        return False  # A menu may let the reader turn the names on.
    traces = [each for part in (figure, *figure.get("frames", [])) for each in part.get("data", [])]
    has_tooltips = can_show_tooltips(figure)
    shown: dict[str, bool] = {}
    for trace in traces:
        if not has_tooltips:
            trace.pop("hovertemplate", None)  # Plotly Express writes the trace's name there.
        for name, is_shown in _names_in(trace, traces, layout, has_tooltips):
            shown[name] = shown.get(name, False) or is_shown
    shown = dict.fromkeys(_categories_beyond_the_data(layout, shown), False) | shown
    hidden = sorted(n for n, seen in shown.items() if not (seen or _DATE_OR_NUMBER.fullmatch(n)))
    # The replacements sort as the names did, so that an alphabetical axis keeps its order.
    numbers = {name: f"item {at:0{len(str(len(hidden)))}}" for at, name in enumerate(hidden)}
    if numbers:
        figure |= _replaced(figure, numbers, False)
    return bool(numbers)


def _categories_beyond_the_data(layout: dict[str, Any], in_data: Collection[str]) -> Iterator[str]:
    """Yield the empty categories at both ends of each axis's list, which Plotly does not draw."""
    for axis in (each for each in axes_of(layout).values() if "range" not in each):
        names = [each for each in axis.get("categoryarray", ()) if isinstance(each, str)]
        used = [at for at, name in enumerate(names) if name in in_data]
        yield from names[: used[0]] + names[used[-1] + 1 :] if used else names


def _names_in(
    trace: Trace, traces: list[Trace], layout: dict[str, Any], has_tooltips: bool
) -> Iterator[tuple[str, bool]]:
    """Yield each name that the trace holds, and whether a reader can see it."""
    template, label = str(trace.get("hovertemplate") or ""), str(trace.get("texttemplate") or "")
    flags = str(trace.get("hoverinfo", "all")) if has_tooltips and not template else ""
    in_legend = layout.get("showlegend") is not False and trace.get("showlegend") is not False
    is_pie = trace.get("type") in ("pie", "funnelarea")

    def is_written(field: str) -> bool:
        is_flagged = flags == "all" or field in flags.split("+")
        return is_flagged or bool(re.search(rf"%\{{({field}|label)\b", template + label))

    # With a hover mode such as "x unified", the tooltip has a heading and lists the traces.
    is_along_axis = bool(flags or template) and layout.get("hovermode") not in (None, "closest")
    is_along_axis &= flags not in ("skip", "none")
    for letter in "xy":
        axes, names = _linked_axes(trace, letter, layout), _names(trace, letter)
        in_tooltip = is_written(letter) or is_along_axis
        on_axis = [name for each in traces for name in _names(each, letter)] if names else []
        shown = _shown_categories(axes[0], on_axis, in_tooltip)
        shown = shown.union(*(_shown_categories(each, on_axis, False) for each in axes[1:]))
        yield from ((each, each in shown) for each in names)
    has_labels = not is_pie or in_legend or is_written("label")
    has_labels |= "label" in trace.get("textinfo", "")
    yield from ((each, has_labels) for each in _names(trace, "labels"))
    name = str(trace.get("name", ""))
    in_tooltip = bool(template) and (name in template or "<extra></extra>" not in template)
    is_category = trace.get("type") in ("box", "violin") and not {"x", "y"} <= trace.keys()
    is_shown = in_legend or in_tooltip or is_along_axis or is_category or is_written("name")
    is_shown |= "ata.name" in template + label  # This finds `%{data.name}` and `%{fullData.name}`.
    yield name, is_shown
    yield from ((str(trace[field]), False) for field in _GROUP_NAMES if field in trace)


def _names(trace: Trace, field: str) -> list[str]:
    values = trace.get(field)
    return [each for each in values if isinstance(each, str)] if isinstance(values, list) else []


def _linked_axes(trace: Trace, letter: str, layout: dict[str, Any]) -> list[dict[str, Any]]:
    """Return the trace's axis, then those that share its categories in a grid of charts."""
    axes, own = axes_of(layout), trace.get(f"{letter}axis", letter)
    settings = axes.get(own, {})
    group = settings.get("matches", own)
    return [settings, *(each for name, each in axes.items() if each.get("matches", name) == group)]


def _shown_categories(axis: dict[str, Any], names: list[str], in_tooltip: bool) -> set[str]:
    """Return the category names that a reader can see in an axis's tick labels or in tooltips."""
    order = [*dict.fromkeys([*column_of(axis.get("categoryarray")), *names])]
    if axis.get("categoryorder", "").startswith("category "):
        order = sorted(order, key=str, reverse=axis["categoryorder"].endswith("descending"))
    is_listed = axis.get("tickmode", "array") == "array" and "tickvals" in axis
    places = column_of(axis["tickvals"]) if is_listed else order
    by_position: dict[Any, str] = dict(enumerate(order))
    ticks = [by_position.get(place, place) for place in places]
    renamed = ticks[: len(column_of(axis.get("ticktext")))] if is_listed else []
    has_labels = False not in (axis.get("visible"), axis.get("showticklabels"))
    written = order if in_tooltip else ticks if has_labels else []
    return {*written} - {*renamed, *axis.get("labelalias", ())}


def _replaced(value: Any, numbers: dict[str, str], is_position: bool) -> Any:
    if isinstance(value, dict):
        if aliases := value.get("labelalias"):
            value = value | {"labelalias": {numbers.get(k, k): v for k, v in aliases.items()}}
        return {key: _replaced(each, numbers, key in _POSITIONS) for key, each in value.items()}
    if isinstance(value, list):
        return [_replaced(each, numbers, is_position) for each in value]
    return numbers.get(value, value) if is_position and isinstance(value, str) else value
