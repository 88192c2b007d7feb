"""Takes out of a Matplotlib or Altair SVG whatever a reader cannot see in it.

After `plt.ylim(0, 170)`, a taller bar is only covered up: its true height is still in the SVG.
Altair also writes each row's values into the description of its mark.
"""

import re
import xml.etree.ElementTree as ET
from functools import lru_cache

from ashcore.results.svg import SVG_NAMESPACE, svg_text

_ById = dict[str | None, ET.Element]
_Point = tuple[float, float]
_Box = tuple[float, float, float, float]  # A box is its left, top, right and bottom edges.

_NUMBER = re.compile(r"-?[\d.]+(?:e[-+]?\d+)?")
_STROKE_WIDTH = re.compile(r"stroke-width: *([\d.]+)")
_TRANSLATION = re.compile(r"translate\(([^ ,]+),([^ ,]+)\)( rotate.*)?")
# This matches the SVG path of a rectangle as Altair writes it for a bar.
_RECTANGLE = re.compile(r"M([^,]+),([^h]+)h([^v]+)v([^h]+)h[^Z]+Z")
_ROUNDING = 0.001


def is_from_plotting_library(svg: str) -> bool:
    return '<g id="axes_1"' in svg or '<g class="mark-group role-frame' in svg


@lru_cache(maxsize=64)
def without_cropped_parts(svg: str) -> str:
    """Return an SVG that looks the same, without the shapes that lie outside its axes."""
    root = ET.fromstring(svg.replace(f' xmlns="{SVG_NAMESPACE}"', ""))
    before = ET.tostring(root)
    _crop_children(root, None, {each.get("id"): each for each in root.iter()})
    return svg if ET.tostring(root) == before else svg_text(root)


def _crop_children(parent: ET.Element, outer: _Box | None, by_id: _ById) -> None:
    for child in parent.findall("*"):
        if child.get("role") == "graphics-symbol":
            child.attrib.pop("aria-label", None)
        clip = by_id.get(child.get("clip-path", "")[len("url(#") : -1])
        moved = _TRANSLATION.fullmatch(child.get("transform", "translate(0,0)"))
        if child.tag == "defs" or not moved:
            continue
        x, y = float(moved[1]), float(moved[2])
        box = outer and (outer[0] - x, outer[1] - y, outer[2] - x, outer[3] - y)
        box = box if clip is None else _box_of(clip)
        if child.get("opacity") == "0" or (box and _is_outside(child, box, by_id)):
            parent.remove(child)
        elif box and child.tag == "line":
            ends = f"M0,0L{child.attrib.pop('x2')},{child.attrib.pop('y2')}"
            corners = _cropped(_points(ends), _widened(box, child, 0), is_closed=False)
            child.tag = "path"
            child.set("d", _path([(a + x, b + y) for a, b in corners or [(-x, -y)]], False))
            child.attrib.pop("transform", None)
        elif box and child.tag == "path" and "transform" not in child.attrib:
            is_filled = "fill: none" not in child.get("style", "")
            is_filled &= "role" not in child.attrib or "fill" in child.attrib
            child.set("d", _cropped_path(child.get("d", ""), _widened(box, child, 0), is_filled))
        _crop_children(child, box, by_id)


def _is_outside(shape: ET.Element, box: _Box, by_id: _ById) -> bool:
    """Return whether `shape` is a marker or a label that lies wholly outside `box`."""
    if shape.tag == "text":
        size = float(_NUMBER.findall(shape.get("font-size", "12"))[0])
        radius = size * len("".join(shape.itertext()))
    elif shape.tag == "use" or (shape.tag == "path" and "transform" in shape.attrib):
        marker = by_id.get(shape.get("href", "")[1:], shape)
        radius = max(map(abs, map(float, _NUMBER.findall(marker.get("d") or "0"))))
    else:
        return False
    centre = float(shape.get("x", 0)), float(shape.get("y", 0))
    return not _is_inside(centre, _widened(box, shape, radius))


def _box_of(clip: ET.Element) -> _Box | None:
    """Return the rectangle of a clip path, or None if it has another shape, as in polar axes."""
    if (rectangle := clip.find("rect")) is None:
        return None
    x, y, width, height = (float(rectangle.get(each, 0)) for each in ("x", "y", "width", "height"))
    return x, y, x + width, y + height


def _widened(box: _Box, shape: ET.Element, radius: float) -> _Box:
    """Return `box` enlarged by `radius` and the shape's stroke, so that a cut is never visible."""
    style = f"{shape.get('style')} stroke-width: {shape.get('stroke-width', 1)}"
    stroke = _STROKE_WIDTH.search(style)
    margin = radius + float(stroke[1] if stroke else 1) + 1
    return box[0] - margin, box[1] - margin, box[2] + margin, box[3] + margin


def _is_inside(point: _Point, box: _Box) -> bool:
    return all(box[at] - _ROUNDING <= point[at] <= box[at + 2] + _ROUNDING for at in (0, 1))


def _cropped_path(path: str, box: _Box, is_filled: bool) -> str:
    kept = []
    for part in re.findall(r"M[^M]*", path):
        points, is_closed = _points(part), "z" in part.lower()
        if "A" in part or all(_is_inside(point, box) for point in points):
            kept.append(part)
        elif points := _cropped(points, box, is_filled or is_closed):
            is_curve = re.search("[CQ]", part)  # A curve that is partly visible is kept whole.
            kept.append(part if is_curve else _path(points, is_closed))
    return "".join(kept) or ("M 0 0" if path else "")


def _points(path: str) -> list[_Point]:
    numbers = [*map(float, _NUMBER.findall(path))]
    if _RECTANGLE.fullmatch(path):
        x, y, width, height, _ = numbers
        return [(x, y), (x + width, y), (x + width, y + height), (x, y + height)]
    return [*zip(numbers[::2], numbers[1::2], strict=False)]


def _path(points: list[_Point], is_closed: bool) -> str:
    corners = " L ".join(f"{x:.3f} {y:.3f}" for x, y in points)
    return f"M {corners} {'z ' * is_closed}"


def _cropped(points: list[_Point], box: _Box, is_closed: bool) -> list[_Point]:
    """Return a line or polygon clipped to `box`, by the Sutherland-Hodgman algorithm."""
    for side, limit in enumerate(box):
        axis, sign = side % 2, 1 if side < 2 else -1
        kept = []
        previous = points[-1:] if is_closed else points[:1]
        for start, end in zip([*previous, *points], points, strict=False):
            before, after = sign * (start[axis] - limit), sign * (end[axis] - limit)
            if (before < 0) != (after < 0):
                share = before / (before - after)
                x, y = (a + share * (b - a) for a, b in zip(start, end, strict=True))
                kept.append((x, y))
            kept += [end] if after >= 0 else []
        points = kept
    return points
