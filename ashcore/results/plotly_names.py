"""Replaces the names in a Plotly figure that no axis, legend, label or tooltip shows.

For example, a bar chart of clients whose tick labels and tooltips are turned off still holds each
client's name, since the name decides where the bar stands. A number does that job just as well.
"""

import json
import re
from collections.abc import Collection, Iterator
from typing import Any

_Trace = dict[str, Any]

_DATE_OR_NUMBER = re.compile(r"\d{4}-\d\d.*|[-+]?[\d.,]*(?:[eE][-+]?\d+)?")
_TRACE_NAMES = ("name", "legendgroup", "offsetgroup")
# The fields, of a trace or of the layout, in which a name says where something goes.
_POSITIONS = {
    *("x", "x0", "x1", "y", "y0", "y1", "labels", "categoryarray", "tickvals", "hiddenlabels"),
    *_TRACE_NAMES,
}


def replace_unshown_names(figure: dict[str, Any]) -> bool:
    """Change the figure in place, and return whether any name was replaced."""
    layout = figure.get("layout", {})
    menus = json.dumps([layout.get("updatemenus"), layout.get("sliders")])
    if re.search("hover|legend|axis|textinfo", menus):
        return False  # the reader may be able to turn the names on
    traces = [each for part in (figure, *figure.get("frames", [])) for each in part.get("data", [])]
    has_tooltips = layout.get("hovermode") is not False
    has_tooltips &= not figure.get("config", {}).get("staticPlot")
    shown: dict[str, bool] = {}
    for trace in traces:
        if not has_tooltips:
            trace.pop("hovertemplate", None)  # Plotly Express writes the trace's name into it
        for name, is_shown in _names_in(trace, layout, has_tooltips):
            shown[name] = shown.get(name, False) or is_shown
    shown = dict.fromkeys(_categories_beyond_the_data(layout, shown), False) | shown
    hidden = sorted(n for n, seen in shown.items() if not (seen or _DATE_OR_NUMBER.fullmatch(n)))
    # The numbers sort as the names did, which matters to an axis in alphabetical order.
    numbers = {name: f"item {at:0{len(str(len(hidden)))}}" for at, name in enumerate(hidden)}
    if numbers:
        figure |= _replaced(figure, numbers, False)
    return bool(numbers)


def _categories_beyond_the_data(layout: dict[str, Any], in_data: Collection[str]) -> Iterator[str]:
    """An axis may list more categories than it has data for. It stops at the last that has some."""
    axes = [each for key, each in layout.items() if re.fullmatch(r"[xy]axis\d*", key)]
    for axis in (each for each in axes if "range" not in each):
        names = [each for each in axis.get("categoryarray", ()) if isinstance(each, str)]
        used = [at for at, name in enumerate(names) if name in in_data]
        yield from names[: used[0]] + names[used[-1] + 1 :] if used else names


def _names_in(
    trace: _Trace, layout: dict[str, Any], has_tooltips: bool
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
    seen = {
        letter: is_written(letter) or is_along_axis or _has_tick_labels(trace, letter, layout)
        for letter in "xy"
    }
    seen["labels"] = not is_pie or in_legend or is_written("label")
    seen["labels"] |= "label" in trace.get("textinfo", "")
    for field, is_shown in seen.items():
        values = trace.get(field) if isinstance(trace.get(field), list) else []
        yield from ((each, is_shown) for each in values or () if isinstance(each, str))
    name = str(trace.get("name", ""))
    in_tooltip = bool(template) and (name in template or "<extra></extra>" not in template)
    is_category = trace.get("type") in ("box", "violin") and not {"x", "y"} <= trace.keys()
    is_shown = in_legend or in_tooltip or is_along_axis or is_category or is_written("name")
    is_shown |= "ata.name" in template + label  # as in %{fullData.name}
    yield from ((str(trace[field]), is_shown) for field in _TRACE_NAMES if field in trace)


def _has_tick_labels(trace: _Trace, letter: str, layout: dict[str, Any]) -> bool:
    """In a grid of charts, an axis shares its labels with the axes that it `matches`."""

    def settings(axis: str) -> dict[str, Any]:
        return dict(layout.get(f"{axis[0]}axis{axis[1:]}", {}))

    own = trace.get(f"{letter}axis", letter)
    axes = {own, *(key.replace("axis", "") for key in layout if re.fullmatch(r"[xy]axis\d*", key))}
    group = settings(own).get("matches", own)
    matched = (settings(each) for each in axes if settings(each).get("matches", each) == group)
    return any(False not in (each.get("visible"), each.get("showticklabels")) for each in matched)


def _replaced(value: Any, numbers: dict[str, str], is_position: bool) -> Any:
    if isinstance(value, dict):
        return {key: _replaced(each, numbers, key in _POSITIONS) for key, each in value.items()}
    if isinstance(value, list):
        return [_replaced(each, numbers, is_position) for each in value]
    return numbers.get(value, value) if is_position and isinstance(value, str) else value
