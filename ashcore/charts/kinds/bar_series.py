"""Draws the bars of one series in a bar chart, either vertically or horizontally."""

from collections.abc import Callable

from ashcore.charts.data import DataPoint, Number
from ashcore.charts.drawing.canvas import Canvas, coords, mark_text
from ashcore.charts.drawing.categories import category_name
from ashcore.charts.drawing.numerals import MISSING, Formatter
from ashcore.charts.drawing.styles import INK, style

_ABSENT = DataPoint(None, None)


class BarSeries:
    def __init__(
        self, canvas: Canvas, name: str, points: list[DataPoint], index: int, show: Formatter
    ) -> None:
        self.name = name
        self.points: dict[str, DataPoint] = {}
        for point in points:
            if self.points.setdefault(category_name(point.key), point) is not point:
                raise ValueError(f"the category '{point.key}' appears twice in one series")
        self._canvas, self._show = canvas, show
        self._paint = {"fill": canvas.fill(style(index)), "stroke": style(index).colour}

    def label(self, category: str) -> str:
        value = self.points.get(category, _ABSENT).value
        return MISSING if value is None else self._show(value)

    def tooltip(self, category: str) -> str:
        return mark_text(self.name, category, self.label(category))

    def reach(self, category: str) -> Number:
        """Return the highest value that the category's bar or its error bar reaches."""
        _, value, span = self.points.get(category, _ABSENT)
        return max(0, value or 0, *(span or ()))

    def draw(
        self,
        category: str,
        middle: float,
        thickness: float,
        place: Callable[[Number], float],
        *,
        flat: bool,
    ) -> None:
        """Draw one bar, centred on `middle`. `place` converts a value to a pixel position."""
        _, value, span = self.points.get(category, _ABSENT)
        if value is None:
            return
        start, end = sorted((place(0), place(value)))
        along, across = (start, end - start), (middle - thickness / 2, thickness)
        (x, width), (y, height) = (along, across) if flat else (across, along)
        self._canvas.add(
            "rect",
            self.tooltip(category),
            x=x,
            y=y,
            width=width,
            height=height,
            **self._paint,
            stroke_width=min(thickness / 8, 1),
            data_series=self.name or None,
            data_category=category,
            data_value=value,
            data_low=span and span[0],
            data_high=span and span[1],
        )
        if span:
            low, high, cap = place(span[0]), place(span[1]), min(thickness / 4, 5)
            strokes = [(low, middle, high, middle)]
            strokes += [(tip, middle - cap, tip, middle + cap) for tip in (low, high)]
            path = [coords(a, b, c, d) if flat else coords(b, a, d, c) for a, b, c, d in strokes]
            self._canvas.add("path", d="M" + "M".join(path), stroke=INK, stroke_width=1.4)

    def swatch(self, x: float, y: float) -> None:
        self._canvas.add("rect", "", x=x + 1, y=y - 6, width=23, height=12, **self._paint)
