"""Provides an SVG canvas that is filled from the top down, and grows to hold what is drawn."""

import math
from collections.abc import Callable, Iterable, Sequence
from xml.etree.ElementTree import Element, SubElement

from ashcore.charts import text
from ashcore.charts.drawing.styles import INK, Style
from ashcore.charts.text import FONT_SIZE, LINE_HEIGHT
from ashcore.charts.wording import Chart, words

# On a 375 px phone, a chart of this width shrinks to about 70%, and its text stays above 10 px.
WIDTH = 480
MARGIN = 4
_SWATCH = 30
_LISTED = 24
_LETTERING = {"font-family": text.FONT_FAMILY, "font-size": str(FONT_SIZE), "fill": INK}

Attribute = str | float | None
Paint = dict[str, Attribute]
Swatch = Callable[[float, float], object]
"""A swatch draws a legend's sample, 24 px wide, given the x of its left end and its middle y."""


class Canvas:
    """An SVG under construction. `y` is the top of the space that is still free."""

    def __init__(self, kind: str, title: str, description: str, width: float = WIDTH) -> None:
        self.width = math.ceil(width)
        self.y: float = MARGIN
        self._kind = kind
        self.root = Chart("svg", xmlns="http://www.w3.org/2000/svg", role="img")
        title = text.clean(title or "")
        SubElement(self.root, "title").text = title or kind
        self._description = SubElement(self.root, "desc")
        self._description.text = text.clean(description or "")
        if title:
            lines = text.wrap(title, (self.width - 2 * MARGIN) / text.BOLD_WIDTH)
            self.block(lines, MARGIN, self.y + len(lines) * LINE_HEIGHT / 2, font_weight="bold")
            self.y += len(lines) * LINE_HEIGHT + 8

    def add(self, tag: str, **attributes: Attribute) -> Element:
        """Append an SVG element. A `_` in an attribute name becomes `-`."""
        element = SubElement(self.root, tag)
        for name, value in attributes.items():
            if value is not None:
                written = value if isinstance(value, str) else coords(float(value))
                element.set(name.replace("_", "-"), written)
        return element

    def rect(self, x: float, y: float, width: float, height: float, **more: Attribute) -> Element:
        return self.add("rect", x=x, y=y, width=width, height=height, **more)

    def rule(self, x1: float, y1: float, x2: float, y2: float, **more: Attribute) -> None:
        self.add("line", x1=x1, y1=y1, x2=x2, y2=y2, stroke=INK, **more)

    def stroke(self, path: str, colour: str, width: float, **more: Attribute) -> Element:
        return self.add("path", d=path, fill="none", stroke=colour, stroke_width=width, **more)

    def label(self, line: str, x: float, y: float, anchor: str = "start", **more: str) -> None:
        """Draw one line of text, centred vertically on `y`."""
        baseline = y + FONT_SIZE * 0.35
        self.add("text", x=x, y=baseline, text_anchor=anchor, **more).text = line

    def block(
        self, lines: Sequence[str], x: float, y: float, anchor: str = "start", **more: str
    ) -> None:
        """Draw several lines of text, centred vertically on `y`."""
        for index, line in enumerate(lines):
            self.label(line, x, y + (index - (len(lines) - 1) / 2) * LINE_HEIGHT, anchor, **more)

    def caption(self, label: str, centre: float | None = None) -> None:
        """Draw an axis title on its own row: at the left, or centred near x = `centre`."""
        for line in text.wrap(text.clean(label or ""), self.width - 2 * MARGIN, 2):
            half, y = text.width(line) / 2, self.y + LINE_HEIGHT / 2
            if centre is None:
                self.label(line, MARGIN, y, font_style="italic")
            else:
                x = min(max(centre, MARGIN + half), self.width - MARGIN - half)
                self.label(line, x, y, "middle", font_style="italic")
            self.y += LINE_HEIGHT + 2

    def legend(self, entries: Iterable[tuple[str, Swatch]]) -> None:
        x: float = MARGIN
        for name, swatch in entries:
            lines = text.wrap(name, self.width - 2 * MARGIN - _SWATCH, 2) or [""]
            needed = _SWATCH + max(map(text.width, lines))
            if x > MARGIN and (x + needed > self.width - MARGIN or len(lines) > 1):
                x, self.y = MARGIN, self.y + LINE_HEIGHT + 3
            swatch(x, self.y + LINE_HEIGHT / 2)
            self.block(lines, x + _SWATCH, self.y + len(lines) * LINE_HEIGHT / 2)
            self.y += (len(lines) - 1) * LINE_HEIGHT
            x += needed + 14 if len(lines) == 1 else self.width
        if x > MARGIN:
            self.y += LINE_HEIGHT + 8

    def fill(self, look: Style) -> str:
        """Return the SVG `fill` for a bar in this style, adding a hatch pattern if it needs one."""
        if not look.hatch:
            return look.colour
        name = f"hatch-{len(self.root.findall('pattern'))}"
        tile = self.add("pattern", id=name, width=6, height=6, patternUnits="userSpaceOnUse")
        SubElement(tile, "rect", width="6", height="6", fill=look.colour, opacity="0.3")
        SubElement(tile, "path", {"stroke-width": "2"}, d=look.hatch, stroke=look.colour)
        return f"url(#{name})"

    def finish(self, *summary: str) -> Element:
        """Return the finished SVG. `summary` is its description, unless the author gave one."""
        if not self._description.text:
            sentences = [self._kind, *filter(None, summary)]
            self._description.text = words(". ").join(sentences) + words(".")
        height = math.ceil(self.y + MARGIN)
        self.root.set("viewBox", f"0 0 {self.width} {height}")
        self.root.attrib |= {"width": str(self.width), "height": str(height), **_LETTERING}
        return self.root

    def finish_empty(self) -> Element:
        self.label(words("No data"), self.width / 2, self.y + 24, "middle", font_style="italic")
        self.y += 48
        return self.finish(words("No data"))


def annotate(element: Element, tooltip: str = "", **data: object) -> None:
    """Give an element a tooltip, and a `data-` attribute for each item of `data` but None."""
    element.attrib |= {f"data-{name}": str(item) for name, item in data.items() if item is not None}
    if tooltip:
        SubElement(element, "title").text = tooltip


def coords(*values: float) -> str:
    return " ".join(
        f"{round(value, 2) + 0:g}" if abs(value) < 1e4 else f"{value:.1f}" for value in values
    )


def mark_text(series: str, place: str, value: object) -> str:
    """Return the tooltip for one bar, point or cell, such as "Sales, May: 12"."""
    return f"{series}{series and words(', ')}{place}{words(': ')}{value}"


def named_place(axis_label: str, place: str) -> str:
    """Return a number on an axis with the axis' name, such as "Turn = 7"."""
    return f"{text.clean(axis_label)} = {place}" if axis_label else place


def listing(parts: Sequence[str]) -> str:
    """Join the first 24 of `parts` with semicolons, adding "and N more" for the rest."""
    more = [words("and {n} more", n=len(parts) - _LISTED)] if len(parts) > _LISTED else []
    return words("; ").join([*parts[:_LISTED], *more])
