from collections.abc import Callable, Mapping
from functools import partial
from typing import Any
from xml.etree.ElementTree import Element

from ashcore.charts import text
from ashcore.charts.data import DataPoint, Marks, Number, extent, interval, read_marks, read_series
from ashcore.charts.drawing.axes import Axis, across, linear_axis
from ashcore.charts.drawing.canvas import MARGIN, Canvas, annotate, coords, listing, mark_text
from ashcore.charts.drawing.categories import category_name, draw_categories, is_name
from ashcore.charts.drawing.numerals import MISSING, Formatter, formatter
from ashcore.charts.drawing.plot import HEADROOM, HEIGHT, STRIP_HEIGHT, Plot
from ashcore.charts.drawing.styles import INK, style
from ashcore.charts.text import LINE_HEIGHT
from ashcore.charts.wording import with_recipe, words

_THICKEST = 56
_ABSENT = DataPoint(None, None)
Scale = Callable[[Number], float]  # A scale converts a value to a pixel position.
AxisFor = Callable[[float], Axis]  # This gives the value axis that suits a length in pixels.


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
        self, category: str, middle: float, thickness: float, scale: Scale, flat: bool
    ) -> None:
        """Draw one bar, centred on `middle`."""
        _, value, span = point = self.points.get(category, _ABSENT)
        if value is None:
            return
        start, end = sorted((scale(0), scale(value)))
        along, across = (start, end - start), (middle - thickness / 2, thickness)
        (x, width), (y, height) = (along, across) if flat else (across, along)
        outline = min(thickness / 8, 1)
        bar = self._canvas.rect(x, y, width, height, **self._paint, stroke_width=outline)
        tooltip = self.tooltip(category)
        annotate(bar, tooltip, series=self.name or None, category=category, **point.reading)
        if span:
            low, high, cap = scale(span[0]), scale(span[1]), min(thickness / 4, 5)
            strokes = [(low, middle, high, middle)]
            strokes += [(tip, middle - cap, tip, middle + cap) for tip in (low, high)]
            path = [coords(a, b, c, d) if flat else coords(b, a, d, c) for a, b, c, d in strokes]
            self._canvas.add("path", d="M" + "M".join(path), stroke=INK, stroke_width=1.4)

    def swatch(self, x: float, y: float) -> None:
        self._canvas.rect(x + 1, y - 6, 23, 12, **self._paint)


@with_recipe
def bars(
    data: Any,
    *,
    title: str = "",
    description: str = "",
    category_label: str = "",
    value_label: str = "",
    value_format: str = "",
    intervals: Mapping[Any, Any] | None = None,
    marks: Mapping[str, float] | None = None,
    horizontal: bool | None = None,
    panels: bool = False,
    value_range: tuple[float, float] | None = None,
) -> Element:
    """Draw a bar chart of `{category: value}`, or of several series: `{name: {category: value}}`.

    Categories keep their order. The bars lie flat when their labels need the room, unless
    `horizontal` says otherwise. With `panels` each series gets a row of upright bars to itself, all
    on one scale. `intervals` has the shape of `data`, with `(low, high)` for each value. `marks`
    are named reference lines. `value_format` is a Python format spec, such as `".0%"`. The axis
    covers `value_range` and is widened if the data go beyond it.
    """
    if panels and horizontal:
        raise ValueError("panels are rows of upright bars, so they cannot be horizontal")
    show, percent = formatter(value_format), value_format.endswith("%")
    points, levels = read_series(data, intervals), read_marks(marks, "marks")
    canvas = Canvas(words("Bar chart"), title, description)
    if not extent(points):
        return canvas.finish_empty()

    series = [
        BarSeries(canvas, name, values, 0 if panels else index, show)
        for index, (name, values) in enumerate(points.items())
    ]
    categories = list(dict.fromkeys(category for one in series for category in one.points))
    values = [0, *extent(points), *levels.values()]
    values += () if value_range is None else interval(value_range, "value_range")
    y_axis = linear_axis(values, 3 if panels else 6, percent=percent, tight=panels)
    plot = Plot.beside(canvas, y_axis)
    if horizontal is None:
        slot = plot.length / len(categories)
        numbered = not any(is_name(p.key) for one in points.values() for p in one)
        readable = numbered or all(text.fits(name, slot - 6, 2) for name in categories)
        horizontal = not (panels or readable)

    if not panels:
        canvas.legend((one.name, one.swatch) for one in series if one.name)
    if horizontal:
        canvas.caption(category_label)
        axis_for = partial(across, values, percent=percent, tight=True)
        _flat(canvas, axis_for, series, categories, levels).close(value_label)
    else:
        canvas.caption(value_label)
        for group in [[one] for one in series] if panels else [series]:
            plot.name(group[0].name if panels else "")
            _upright(plot, y_axis, group, categories, STRIP_HEIGHT if panels else HEIGHT)
            plot.draw_y_marks(y_axis, levels)
        canvas.y += 9
        draw_categories(canvas, categories, plot.left, plot.length / len(categories))
        plot.close(category_label)
    tooltips = [one.tooltip(category) for one in series for category in one.points]
    return canvas.finish(value_label, listing(tooltips))


def _upright(
    plot: Plot, axis: Axis, series: list[BarSeries], categories: list[str], height: float
) -> None:
    slot = plot.length / len(categories)
    pitch = min(slot * 0.8 / len(series), _THICKEST)
    room = slot if len(series) == 1 else pitch
    labelled = all(text.width(one.label(name)) <= room for one in series for name in categories)
    highest = max(axis.fraction(one.reach(name)) for one in series for name in categories)
    plot.place(height, max((highest - 1) * height + LINE_HEIGHT + 2 if labelled else 0, HEADROOM))
    plot.draw_y_axis(axis)
    for column, category in enumerate(categories):
        for index, one in enumerate(series):
            x = plot.left + (column + 0.5) * slot + (index - (len(series) - 1) / 2) * pitch
            one.draw(category, x, pitch * 0.9, partial(plot.y, axis), flat=False)
            if labelled and category in one.points:
                y = plot.y(axis, one.reach(category)) - LINE_HEIGHT / 2 - 1
                plot.label(one.label(category), x, y, "middle")


def _flat(
    canvas: Canvas, axis_for: AxisFor, series: list[BarSeries], categories: list[str], marks: Marks
) -> Plot:
    names = [text.wrap(category, canvas.width * 0.4) for category in categories]
    left = MARGIN + max((text.width(line) for name in names for line in name), default=0) + 8
    widest = max(text.width(one.label(name)) for one in series for name in categories)
    labelled = widest <= canvas.width / 4
    plot = Plot(canvas, left, canvas.width - MARGIN - (widest + 5 if labelled else 0))
    axis = axis_for(plot.length)
    pitch = LINE_HEIGHT + 1
    heights = [max(len(name) * LINE_HEIGHT, len(series) * pitch) + 9 for name in names]
    dashes = plot.name_x_marks(axis, marks)
    plot.place(sum(heights), 8 if marks else 0)
    plot.draw_x_axis(axis, grid=True)
    top = plot.top
    for category, name, height in zip(categories, names, heights, strict=True):
        canvas.block(name, left - 8, top + height / 2, "end")
        for index, one in enumerate(series):
            y = top + height / 2 + (index - (len(series) - 1) / 2) * pitch
            one.draw(category, y, pitch - 2, partial(plot.x, axis), flat=True)
            if labelled and category in one.points:
                plot.label(one.label(category), plot.x(axis, one.reach(category)) + 5, y)
        top += height
    plot.draw_x_marks(axis, marks, dashes)
    return plot
