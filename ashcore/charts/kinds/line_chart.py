from collections.abc import Callable, Mapping
from dataclasses import dataclass
from itertools import groupby, pairwise
from typing import Any
from xml.etree.ElementTree import Element

from ashcore.charts.data import DataPoint, Number, extent, interval, read_marks, read_series
from ashcore.charts.drawing.axes import Axis, across, linear_axis, log_axis
from ashcore.charts.drawing.canvas import Canvas, annotate, coords, listing, mark_text, named_place
from ashcore.charts.drawing.categories import along_x, draw_categories
from ashcore.charts.drawing.numerals import Formatter, formatter
from ashcore.charts.drawing.plot import HEIGHT, Plot
from ashcore.charts.drawing.styles import style
from ashcore.charts.wording import with_recipe, words

_MARKERS = 25  # A line with more points than this gets markers on only some of them.
_READABLE_POINTS = 1000
Place = Callable[[Number, Number], tuple[float, float]]


@dataclass
class Line:
    """One series of a line chart. `order` is its number among the series, which sets its style."""

    canvas: Canvas
    name: str
    points: list[DataPoint]
    order: int
    steps: bool

    def __post_init__(self) -> None:
        self._look = style(self.order)

    def summary(self, show: Formatter, x_name: Formatter) -> str:
        known = [(point.key, point.value) for point in self.points if point.value is not None]
        if not known:
            return words("{name} has no data", name=self.name)
        (x1, y1), (x2, y2), values = known[0], known[-1], [y for _, y in known]
        return words(
            "{name} goes from {first} at {start} to {last} at {end}, "
            "and stays between {low} and {high}",
            name=self.name or words("The line"),
            first=show(y1),
            start=x_name(x1),
            last=show(y2),
            end=x_name(x2),
            low=show(min(values)),
            high=show(max(values)),
        )

    def draw_band(self, place: Place) -> None:
        paint = {"fill": self._look.colour, "stroke": self._look.colour}
        for _, run in groupby(self.points, lambda point: point.interval is None):
            if spans := [(point.key, point.interval) for point in run if point.interval]:
                lows = self._corners([place(x, low) for x, (low, _) in spans])
                highs = self._corners([place(x, high) for x, (_, high) in spans])
                outline = "M" + "L".join(lows + highs[::-1]) + "z"
                edge = 8 if len(spans) == 1 else 0  # A band of one point needs a stroke to show.
                self.canvas.add("path", d=outline, **paint, stroke_width=edge, opacity=0.2)

    def draw_curve(self, place: Place) -> None:
        for _, run in groupby(self.points, lambda point: point.value is None):
            places = [place(point.key, point.value) for point in run if point.value is not None]
            if len(places) > 1:
                self._stroke("M" + "L".join(self._corners(places)))

    def draw_points(self, place: Place, show: Formatter, x_name: Formatter, x_label: str) -> None:
        stride = 1 if len(self.points) <= _MARKERS else len(self.points) // 10
        for index, point in enumerate(self.points):
            x, y, _ = point
            if y is None:
                continue
            nearby = self.points[max(index - 1, 0) : index + 2]
            alone = sum(other.value is not None for other in nearby) == 1
            # Offset each series' markers, so that overlapping lines do not hide each other's.
            visible = alone or (index - self.order * max(stride // 3, 1)) % stride == 0
            if visible or len(self.points) <= _READABLE_POINTS:
                fill = self._look.colour if visible else "transparent"
                path = f"M{coords(*place(x, y))}{self._look.shape}"
                marker = self.canvas.add("path", d=path, fill=fill)
                tooltip = mark_text(self.name, named_place(x_label, x_name(x)), show(y))
                annotate(marker, tooltip, series=self.name or None, x=x_name(x), **point.reading)

    def swatch(self, x: float, y: float) -> None:
        self._stroke(f"M{coords(x, y)}h25")
        self.canvas.add("path", d=f"M{coords(x + 12, y)}{self._look.shape}", fill=self._look.colour)

    def _corners(self, places: list[tuple[float, float]]) -> list[str]:
        if self.steps:
            turns = [corner for a, b in pairwise(places) for corner in ((b[0], a[1]), b)]
            places = places[:1] + turns
        return [coords(*place) for place in places]

    def _stroke(self, path: str) -> None:
        colour, dash = self._look.colour, self._look.dash
        self.canvas.stroke(path, colour, 2.2, stroke_dasharray=dash, stroke_linejoin="round")


@with_recipe
def lines(
    data: Any,
    *,
    title: str = "",
    description: str = "",
    x_label: str = "",
    y_label: str = "",
    value_format: str = "",
    intervals: Mapping[Any, Any] | None = None,
    x_marks: Mapping[str, float] | None = None,
    y_marks: Mapping[str, float] | None = None,
    y_range: tuple[float, float] | None = None,
    log: bool = False,
    steps: bool = False,
) -> Element:
    """Draw a line chart of `{x: y}`, or of several series given as `{name: {x: y}}`.

    A series may also be a list of `(x, y)` pairs, or of bare values at x = 0, 1, 2…
    Xs that are not numbers, dates included, are spaced evenly in the order given.
    A missing value breaks its line. `intervals` has the shape of `data`, with `(low, high)` for
    each value, and is drawn as a band. `x_marks` and `y_marks` are named reference lines. The
    y axis covers `y_range` and is widened if the data go beyond it. With `log` it is logarithmic.
    With `steps` a value holds until the next x. `value_format` is a Python format spec, such as
    `".0%"`. In a series of over 1,000 points only the visible markers carry `data-value`.
    """
    show, percent = formatter(value_format), value_format.endswith("%")
    series, categories = along_x(read_series(data, intervals))
    upright, level = read_marks(x_marks, "x_marks"), read_marks(y_marks, "y_marks")
    if upright and categories:
        raise ValueError(f"x_marks need numbers along x, not names such as '{categories[0]}'")
    covered = () if y_range is None else interval(y_range, "y_range")
    canvas = Canvas(words("Line chart"), title, description)
    if not extent(series):
        return canvas.finish_empty()

    ys = [*extent(series), *level.values(), *covered]
    y_axis = log_axis(ys, percent=percent) if log else linear_axis(ys, percent=percent)
    plot = Plot.beside(canvas, y_axis, inset=0 if categories else 10)
    xs = [point.key for points in series.values() for point in points]
    if categories:
        x_axis = Axis(-0.5, len(categories) - 0.5, [])
    else:
        x_axis = across([*xs, *upright.values()], plot.length, tight=True)

    def place(x: Number, y: Number) -> tuple[float, float]:
        return plot.x(x_axis, x), plot.y(y_axis, y)

    def x_name(x: Number) -> str:
        return categories[int(x)] if categories else str(x)

    drawn = [Line(canvas, name, series[name], order, steps) for order, name in enumerate(series)]
    canvas.legend((line.name, line.swatch) for line in drawn if line.name)
    canvas.caption(y_label)
    dashes = plot.name_x_marks(x_axis, upright)
    plot.place(HEIGHT)
    plot.draw_y_axis(y_axis)
    if categories:
        canvas.y += 9
        draw_categories(canvas, categories, plot.left, plot.length / len(categories))
    else:
        plot.draw_x_axis(x_axis)
    plot.draw_x_marks(x_axis, upright, dashes)
    plot.draw_y_marks(y_axis, level)
    for line in drawn:
        line.draw_band(place)
    for line in drawn:
        line.draw_curve(place)
        line.draw_points(place, show, x_name, "" if categories else x_label)
    plot.close(x_label)
    axes = words("{y} against {x}", y=y_label, x=x_label) if x_label and y_label else ""
    return canvas.finish(axes, listing([line.summary(show, x_name) for line in drawn]))
