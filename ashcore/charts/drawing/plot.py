"""Draws a chart's plot area: its grid, tick labels and reference lines."""

from collections.abc import Mapping
from functools import partial
from itertools import cycle, pairwise

from ashcore.charts.data import Number
from ashcore.charts.drawing.axes import Axis
from ashcore.charts.drawing.canvas import MARGIN, Canvas, Paint, annotate, coords
from ashcore.charts.drawing.styles import INK
from ashcore.charts.text import BOLD_WIDTH, LINE_HEIGHT, shorten, width

HEIGHT = 230
HEADROOM = 12  # This much space above a plot leaves room for the top tick's label.
STRIP_HEIGHT = 80  # Each plot is this tall when every series has a plot of its own.
_GRID, _BASELINE = 0.14, 0.6
_MARK_DASHES = ("5 3", "1.5 3", "10 3 2 3", "14 4", "2 8", "10 3 2 3 2 3")
_Span = tuple[float, float]


class Plot:
    """The rectangle of a canvas in which data is drawn. `place` sets its top and bottom."""

    def __init__(self, canvas: Canvas, left: float, right: float, inset: float = 0) -> None:
        self.canvas = canvas
        self.left, self.right = left, right
        self.top = self.bottom = canvas.y
        self._inset = inset
        self._dashes = cycle(_MARK_DASHES)
        self._key: dict[str, str] = {}
        self._labels: list[tuple[_Span, _Span]] = []

    @classmethod
    def beside(cls, canvas: Canvas, y_axis: Axis, inset: float = 0) -> "Plot":
        """Return a plot that fills the canvas's width to the right of the y axis's labels."""
        return cls(canvas, MARGIN + y_axis.label_width + 6, canvas.width - MARGIN, inset)

    @property
    def length(self) -> float:
        return self.right - self.left - 2 * self._inset

    def place(self, height: float, headroom: float = HEADROOM) -> None:
        self.top = self.canvas.y + headroom
        self.bottom = self.canvas.y = self.top + height

    def x(self, axis: Axis, value: Number) -> float:
        return self.left + self._inset + axis.fraction(value) * self.length

    def y(self, axis: Axis, value: Number) -> float:
        return self.bottom - axis.fraction(value) * (self.bottom - self.top)

    def name(self, series: str) -> None:
        """Draw the series' name as a heading above its plot, when several plots are stacked."""
        if series:
            self.canvas.y += 4 if self.bottom == self.top else LINE_HEIGHT
            name = shorten(series, (self.right - self.left) / BOLD_WIDTH)
            self.canvas.label(name, self.left, self.canvas.y + LINE_HEIGHT / 2, font_weight="bold")
            self.canvas.y += LINE_HEIGHT

    def label(self, line: str, x: float, y: float, anchor: str = "start") -> None:
        """Draw text inside the plot. Reference lines drawn later leave a gap for the text."""
        self.canvas.label(line, x, y, anchor)
        left = x - (width(line) / 2 if anchor == "middle" else 0)
        self._labels.append(((left - 2, left + width(line) + 2), (y - 8, y + 8)))

    def draw_y_axis(self, axis: Axis) -> None:
        for tick, label in axis.ticks:
            y = self.y(axis, tick)
            self.canvas.rule(self.left, y, self.right, y, opacity=_GRID if tick else _BASELINE)
            self.canvas.label(label, self.left - 6, y, "end")

    def draw_x_axis(self, axis: Axis, *, grid: bool = False) -> None:
        labels = []
        for tick, label in axis.ticks:
            x = self.x(axis, tick)
            opacity = _GRID if grid and tick else _BASELINE
            top = self.top if grid else self.bottom
            self.canvas.rule(x, top, x, self.bottom + 5, opacity=opacity)
            labels.append((self._centred(label, x), label))
        for x, label in labels if _apart(labels, 2) else labels[::2]:
            self.canvas.label(label, x, self.bottom + 9 + LINE_HEIGHT / 2, "middle")
        self.canvas.y = self.bottom + 11 + LINE_HEIGHT

    def name_x_marks(self, axis: Axis, marks: Mapping[str, Number]) -> dict[str, str]:
        """Label the vertical reference lines, and return each line's dash pattern by its name."""
        labels = sorted((self._centred(name, self.x(axis, at)), name) for name, at in marks.items())
        if any(width(name) > self.length for name in marks) or not _apart(labels, 8):
            return {name: self._legend_dash(name) for name in marks}
        for x, name in labels:
            self.canvas.label(name, x, self.canvas.y + LINE_HEIGHT / 2, "middle")
        self.canvas.y += LINE_HEIGHT if marks else 0
        return dict.fromkeys(marks, next(self._dashes)) if marks else {}

    def draw_x_marks(self, axis: Axis, marks: Mapping[str, Number], dashes: dict[str, str]) -> None:
        for name, at in marks.items():
            x = self.x(axis, at)
            gaps = [down for (left, right), down in self._labels if left < x < right]
            spans = _around(gaps, self.top - 7, self.bottom)
            self._reference([f"M{coords(x, a)}V{coords(b)}" for a, b in spans], dashes[name], at)

    def draw_y_marks(self, axis: Axis, marks: Mapping[str, Number]) -> None:
        for name, at in marks.items():
            y = self.y(axis, at)
            gaps = [across for across, (top, bottom) in self._labels if top < y < bottom]
            path = [f"M{coords(a, y)}H{coords(b)}" for a, b in _around(gaps, self.left, self.right)]
            self._reference(path, self._legend_dash(name), at)

    def close(self, x_label: str) -> None:
        """Draw the x axis's title, and a legend for the reference lines that have no label yet."""

        def swatch(dash: str, x: float, y: float) -> None:
            self._reference([f"M{coords(x, y)}h24"], dash)

        self.canvas.caption(x_label, (self.left + self.right) / 2)
        self.canvas.y += 4 if self._key else 0
        self.canvas.legend((name, partial(swatch, dash)) for name, dash in self._key.items())

    def _reference(self, path: list[str], dash: str, at: Number | None = None) -> None:
        paint: Paint = {"stroke_dasharray": dash, "stroke_width": 1.4, "opacity": 0.8}
        annotate(self.canvas.add("path", d="".join(path), stroke=INK, **paint), mark=at)

    def _legend_dash(self, name: str) -> str:
        if name not in self._key:
            self._key[name] = next(self._dashes)
        return self._key[name]

    def _centred(self, label: str, x: float) -> float:
        half = width(label) / 2
        return min(max(x, half + 1), self.canvas.width - half - 1)


def _around(gaps: list[_Span], start: float, end: float) -> list[_Span]:
    """Return the parts of the range from `start` to `end` that lie outside all the `gaps`."""
    edges = [start, *(edge for gap in sorted(gaps) for edge in gap), end]
    return [(a, b) for a, b in zip(edges[::2], edges[1::2], strict=True) if a < b]


def _apart(labels: list[tuple[float, str]], gap: float) -> bool:
    return all(x2 - x1 >= (width(a) + width(b)) / 2 + gap for (x1, a), (x2, b) in pairwise(labels))
