"""Takes out of a Plotly figure the details of each row that no label or tooltip shows.

For example, `px.scatter(..., hover_name="name")` stores every name in the figure, and the names
stay there when the author later replaces the tooltip or turns it off.
"""

import base64
import json
import re
from typing import Any

import numpy as np

Trace = dict[str, Any]

# These types of Plotly trace draw their `text` on the chart by default.
_DRAW_THEIR_TEXT = {
    *("bar", "funnel", "funnelarea", "histogram", "waterfall"),
    *("icicle", "pie", "sunburst", "treemap"),
}


def column_of(array: Any) -> list[Any]:
    """Return a Plotly data array as a list, decoding it if it is a base64 NumPy array."""
    if isinstance(array, dict) and "bdata" in array:
        values = np.frombuffer(base64.b64decode(array["bdata"]), array["dtype"])
        shape = [int(n) for n in str(array.get("shape", -1)).split(",")]
        return [*values.reshape(shape).tolist()]
    return array if isinstance(array, list) else []


def axes_of(layout: dict[str, Any]) -> dict[str, dict[str, Any]]:
    """Return each axis's settings, by the name that a trace uses for it, such as "x2"."""
    keys = (key for key in layout if re.fullmatch(r"[xy]axis\d*", key))
    return {key.replace("axis", ""): layout[key] for key in keys}


def menus_of(layout: dict[str, Any]) -> str:
    """Return the menus and sliders as JSON, to search for the settings that a reader can change."""
    return json.dumps([layout.get("updatemenus"), layout.get("sliders")])


def can_show_tooltips(figure: dict[str, Any]) -> bool:
    layout = figure.get("layout", {})
    can_be_on = layout.get("hovermode") is not False or '"hovermode"' in menus_of(layout)
    return can_be_on and not figure.get("config", {}).get("staticPlot")


def drop_unshown_details(figure: dict[str, Any]) -> bool:
    """Remove the text and custom data that nothing displays. Return whether `figure` changed."""
    before, layout, first_traces = json.dumps(figure), figure.get("layout", {}), figure.get("data")
    menus, has_tooltips = menus_of(layout), can_show_tooltips(figure)
    aliases: dict[str, str] = {}
    for frame in (figure, *figure.get("frames", [])):
        for at, trace in enumerate(frame.get("data", [])):
            # A trace inherits unset options from the theme and, in an animation, from the trace at
            # the same position in the first frame.
            first = first_traces[at] if first_traces and at < len(first_traces) else {}
            kind = trace.get("type", first.get("type", "scatter"))
            theme = layout.get("template", {}).get("data", {}).get(kind) or [{}]
            settings = theme[0] | first | trace | {"type": kind}
            may_be_turned_on = "visible" in menus or figure.get("frames")
            if settings.get("visible") is False and not may_be_turned_on:
                frame["data"][at] = {"type": kind, "visible": False}
            else:
                _keep_only(trace, _templates(settings, has_tooltips, menus), aliases)
    return json.dumps(figure) != before


def _templates(trace: Trace, has_tooltips: bool, menus: str) -> str:
    """Return the trace's label and tooltip templates joined, to search for `%{text}` and so on."""
    if trace["type"].startswith("scatter"):
        modes = [trace.get("mode", ""), *re.findall(r'"mode": ([^:]*)', menus)]
        draws_text = any("text" in each for each in modes)
    else:
        draws_text = trace["type"] in _DRAW_THEIR_TEXT and trace.get("textposition") != "none"
    label = trace.get("texttemplate") or ("%{text}" if draws_text else "")
    has_text_flag = re.search("all|text", str(trace.get("hoverinfo", "all")))
    usual_tip = "%{hovertext}" if trace.get("hovertext") else "%{text}"
    tip = trace.get("hovertemplate") or (usual_tip if has_text_flag else "")
    of_menus = menus + usual_tip * ('"hoverinfo"' in menus)
    return f"{label} {tip if has_tooltips else ''} {of_menus}"


def _keep_only(trace: Trace, templates: str, aliases: dict[str, str]) -> None:
    for name in ("text", "hovertext", "customdata"):
        if name in trace and f"%{{{name}" not in templates:
            del trace[name]
    if column_of(trace.get("meta")) and "%{meta" not in templates + str(trace.get("name")):
        del trace["meta"]
    fields = set(re.findall(r"%\{customdata(?:\[(\d+)\])?", templates))
    rows = column_of(trace.get("customdata"))
    if rows and "" not in fields and all(isinstance(row, list) for row in rows):
        kept = [[each if str(at) in fields else "" for at, each in enumerate(r)] for r in rows]
        trace |= {"customdata": kept} if kept != rows else {}
    # An animation follows each point by its id, so ids are replaced by numbers and not removed.
    if "ids" in trace and not re.search(r"%\{id\b", templates):
        ids = map(str, column_of(trace["ids"]))
        trace["ids"] = [aliases.setdefault(each, f"#{len(aliases)}") for each in ids]
        if "parents" in trace:
            trace["parents"] = [aliases.get(str(p), p) for p in column_of(trace["parents"])]
        if "level" in trace:
            trace["level"] = aliases.get(str(trace["level"]), trace["level"])
