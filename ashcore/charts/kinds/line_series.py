"""Draws one series of a line chart: its interval band, its line and its markers."""

from collections.abc import Callable
from itertools import groupby, pairwise

from ashcore.charts.data import DataPoint, Number
from ashcore.charts.drawing.canvas import Canvas, coords, mark_text
from ashcore.charts.drawing.numerals import Formatter
from ashcore.charts.drawing.styles import Style, style

_MARKERS = 25  # A line with more points than this gets markers on only some of them.
_READABLE_POINTS = 1000
Place = Callable[[Number, Number], tuple[float, float]]


def _corners(places: list[tuple[float, float]], steps: bool) -> list[str]:
    if steps:
        turns = [corner for a, b in pairwise(places) for corner in ((b[0], a[1]), b)]
        places = places[:1] + turns
    return [coords(*place) for place in places]


def draw_band(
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


def draw_line(
    canvas: Canvas, look: Style, points: list[DataPoint], place: Place, steps: bool
) -> None:
    for _, run in groupby(points, lambda point: point.value is None):
        places = [place(point.key, point.value) for point in run if point.value is not None]
        if len(places) > 1:
            _stroke(canvas, look, "M" + "L".join(_corners(places, steps)))


def draw_points(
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


def swatch(canvas: Canvas, look: Style, x: float, y: float) -> None:
    _stroke(canvas, look, f"M{coords(x, y)}h25")
    canvas.add("path", d=f"M{coords(x + 12, y)}{look.shape}", fill=look.colour)
