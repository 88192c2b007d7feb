"""Takes out of a Matplotlib SVG whatever lies beyond the limits of its axes.

After `plt.ylim(0, 170)`, a taller bar is only covered up: its true height is still in the SVG.
"""

import re
import xml.etree.ElementTree as ET
from functools import lru_cache

from ashcore.results.svg import SVG_NAMESPACE, svg_text

_Point = tuple[float, float]
_Box = tuple[float, float, float, float]  # left, top, right and bottom

_NUMBER = re.compile(r"-?[\d.]+(?:e[-+]?\d+)?")
_STROKE_WIDTH = re.compile(r"stroke-width: *([\d.]+)")
_ROUNDING = 0.001


def is_from_matplotlib(svg: str) -> bool:
    return '<g id="axes_1"' in svg


@lru_cache(maxsize=64)
def without_cropped_parts(svg: str) -> str:
    """Return an SVG that looks the same. It is the same text if nothing was cropped."""
    root = ET.fromstring(svg.replace(f' xmlns="{SVG_NAMESPACE}"', ""))
    by_id = {each.get("id"): each for each in root.iter()}
    is_changed = False

    def crop_children(parent: ET.Element, outer: _Box | None) -> None:
        nonlocal is_changed
        for child in [*parent]:
            clip = by_id.get(child.get("clip-path", "")[len("url(#") : -1])
            box = outer if clip is None else _box_of(clip)
            if child.tag == "defs" or "transform" in child.attrib:
                continue
            if box and child.tag == "use":
                marker = by_id.get(child.get("href", "")[1:], child)
                radius = max(map(abs, map(float, _NUMBER.findall(marker.get("d", "0")))))
                centre = float(child.get("x", 0)), float(child.get("y", 0))
                if not _is_inside(centre, _widened(box, child, radius)):
                    parent.remove(child)
                    is_changed = True
            elif box and child.tag == "path":
                path, is_filled = child.get("d", ""), "fill: none" not in child.get("style", "")
                child.set("d", _cropped_path(path, _widened(box, child, 0), is_filled))
                is_changed |= child.get("d") != path
            crop_children(child, box)

    crop_children(root, None)
    return svg_text(root) if is_changed else svg


def _box_of(clip: ET.Element) -> _Box | None:
    """Return None for axes that are no rectangle, as polar ones are not."""
    if (rectangle := clip.find("rect")) is None:
        return None
    x, y, width, height = (float(rectangle.get(each, 0)) for each in ("x", "y", "width", "height"))
    return x, y, x + width, y + height


def _widened(box: _Box, shape: ET.Element, radius: float) -> _Box:
    """Leave room for the shape's outline, so that the cut is never seen."""
    stroke = _STROKE_WIDTH.search(shape.get("style", ""))
    margin = radius + (float(stroke[1]) if stroke else 1) + 1
    return box[0] - margin, box[1] - margin, box[2] + margin, box[3] + margin


def _is_inside(point: _Point, box: _Box) -> bool:
    return all(box[at] - _ROUNDING <= point[at] <= box[at + 2] + _ROUNDING for at in (0, 1))


def _cropped_path(path: str, box: _Box, is_filled: bool) -> str:
    kept = []
    for part in re.findall(r"M[^M]*", path):
        numbers = [*map(float, _NUMBER.findall(part))]
        points = [*zip(numbers[::2], numbers[1::2], strict=True)]
        if all(_is_inside(point, box) for point in points):
            kept.append(part)
        elif (points := _cropped(points, box, is_filled or "z" in part)) and re.search(
            "[CQ]", part
        ):
            kept.append(part)  # a curve that can partly be seen stays whole
        elif points:
            corners = " L ".join(f"{x:.3f} {y:.3f}" for x, y in points)
            kept.append(f"M {corners} {'z ' * ('z' in part)}")
    return "".join(kept) or ("M 0 0" if path else "")


def _cropped(points: list[_Point], box: _Box, is_closed: bool) -> list[_Point]:
    """Cut a line or a polygon at each side of the box in turn (Sutherland and Hodgman's method)."""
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
