from collections.abc import Callable, Mapping
from functools import partial
from itertools import groupby, pairwise
from typing import Any
from xml.etree.ElementTree import Element

from ashcore.charts.data import (
    DataPoint,
    Number,
    extent,
    interval,
    read_marks,
    read_series,
    required_number,
)
from ashcore.charts.drawing.axes import Axis, across, linear_axis, log_axis
from ashcore.charts.drawing.canvas import Canvas, coords, listing, mark_text
from ashcore.charts.drawing.categories import category_name, draw_categories, is_name
from ashcore.charts.drawing.numerals import Formatter, formatter
from ashcore.charts.drawing.plot import HEIGHT, Plot
from ashcore.charts.drawing.styles import Style, style
from ashcore.charts.recipe import with_recipe
from ashcore.charts.wording import words

_MARKERS = 25  # A line with more points than this gets markers on only some of them.
_READABLE_POINTS = 1000
Place = Callable[[Number, Number], tuple[float, float]]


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
    series, categories = _along_x(read_series(data, intervals))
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

    named = [(name, index) for index, name in enumerate(series) if name]
    canvas.legend((name, partial(_swatch, canvas, style(index))) for name, index in named)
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

    def place(x: Number, y: Number) -> tuple[float, float]:
        return plot.x(x_axis, x), plot.y(y_axis, y)

    def x_name(x: Number) -> str:
        return categories[int(x)] if categories else str(x)

    for index, points in enumerate(series.values()):
        _draw_band(canvas, style(index), points, place, steps)
    for index, (name, points) in enumerate(series.items()):
        _draw_line(canvas, style(index), points, place, steps)
        _draw_points(canvas, index, name, points, place, show, x_name)
    plot.close(x_label)
    axes = words("{y} against {x}", y=y_label, x=x_label) if x_label and y_label else ""
    return canvas.finish(
        axes, listing([_summary(*entry, show, x_name) for entry in series.items()])
    )


def _along_x(series: dict[str, list[DataPoint]]) -> tuple[dict[str, list[DataPoint]], list[str]]:
    """Return each series sorted by x, and the x labels if the xs are names and not numbers."""
    keys = [point.key for points in series.values() for point in points]
    names = dict.fromkeys(map(category_name, keys)) if any(map(is_name, keys)) else {}
    slots = {name: slot for slot, name in enumerate(names)}

    def placed(point: DataPoint) -> DataPoint:
        x = slots[category_name(point.key)] if slots else required_number(point.key, "an x")
        return point._replace(key=x)

    ordered = {
        name: sorted(map(placed, points), key=lambda point: point.key)
        for name, points in series.items()
    }
    return ordered, list(names)


def _summary(name: str, points: list[DataPoint], show: Formatter, x_name: Formatter) -> str:
    known = [(point.key, point.value) for point in points if point.value is not None]
    if not known:
        return words("{name} has no data", name=name)
    (x1, y1), (x2, y2), values = known[0], known[-1], [y for _, y in known]
    return words(
        "{name} goes from {first} at {start} to {last} at {end}, "
        "and stays between {low} and {high}",
        name=name or words("The line"),
        first=show(y1),
        start=x_name(x1),
        last=show(y2),
        end=x_name(x2),
        low=show(min(values)),
        high=show(max(values)),
    )


def _corners(places: list[tuple[float, float]], steps: bool) -> list[str]:
    if steps:
        turns = [corner for a, b in pairwise(places) for corner in ((b[0], a[1]), b)]
        places = places[:1] + turns
    return [coords(*place) for place in places]


def _draw_band(
    canvas: Canvas, look: Style, points: list[DataPoint], place: Place, steps: bool
) -> None:
    for _, run in groupby(points, lambda point: point.interval is None):
        spans = [(point.key, point.interval) for point in run if point.interval]
        if spans:
            lows = _corners([place(x, low) for x, (low, _) in spans], steps)
            highs = _corners([place(x, high) for x, (_, high) in spans], steps)
            canvas.add(
                "path",
                d="M" + "L".join(lows + highs[::-1]) + "z",
                fill=look.colour,
                stroke=look.colour,
                # A band of one point needs a stroke to show.
                stroke_width=8 if len(spans) == 1 else 0,
                opacity=0.2,
            )


def _draw_line(
    canvas: Canvas, look: Style, points: list[DataPoint], place: Place, steps: bool
) -> None:
    for _, run in groupby(points, lambda point: point.value is None):
        places = [place(point.key, point.value) for point in run if point.value is not None]
        if len(places) > 1:
            _stroke(canvas, look, "M" + "L".join(_corners(places, steps)))


def _draw_points(
    canvas: Canvas,
    order: int,
    name: str,
    points: list[DataPoint],
    place: Place,
    show: Formatter,
    x_name: Formatter,
) -> None:
    look = style(order)
    stride = 1 if len(points) <= _MARKERS else len(points) // 10
    for index, (x, y, span) in enumerate(points):
        if y is None:
            continue
        nearby = points[max(index - 1, 0) : index + 2]
        alone = sum(point.value is not None for point in nearby) == 1
        # Each series puts its markers on different points, so that identical lines all show.
        visible = alone or (index - order * max(stride // 3, 1)) % stride == 0
        if visible or len(points) <= _READABLE_POINTS:
            canvas.add(
                "path",
                mark_text(name, x_name(x), show(y)),
                d=f"M{coords(*place(x, y))}{look.shape}",
                fill=look.colour if visible else "transparent",
                data_series=name or None,
                data_x=x_name(x),
                data_value=y,
                data_low=span and span[0],
                data_high=span and span[1],
            )


def _stroke(canvas: Canvas, look: Style, path: str) -> None:
    canvas.add(
        "path",
        d=path,
        fill="none",
        stroke=look.colour,
        stroke_width=2.2,
        stroke_dasharray=look.dash,
        stroke_linejoin="round",
    )


def _swatch(canvas: Canvas, look: Style, x: float, y: float) -> None:
    _stroke(canvas, look, f"M{coords(x, y)}h25")
    canvas.add("path", d=f"M{coords(x + 12, y)}{look.shape}", fill=look.colour)
