"""Draws heat maps and verdict grids, which share a layout of rows, columns and cells."""

import math
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element

from ashcore.charts import text
from ashcore.charts.data import is_missing, items, number
from ashcore.charts.drawing import styles
from ashcore.charts.drawing.canvas import MARGIN, Canvas, annotate, coords, listing, mark_text
from ashcore.charts.drawing.categories import category_name, draw_categories
from ashcore.charts.drawing.numerals import MISSING, formatter
from ashcore.charts.text import LINE_HEIGHT
from ashcore.charts.wording import with_recipe, words
from ashcore.errors import suggest

_WIDEST_CELL = 130
# Cells are translucent, so that the page's text colour is readable on light and dark pages.
_FAINTEST, _STRONGEST = 0.08, 0.62
_TONES = {
    "good": (styles.BLUE, styles.CIRCLE),
    "warning": (styles.OCHRE, styles.TRIANGLE),
    "bad": (styles.ORANGE, styles.CROSS),
    "neutral": (styles.GREY, styles.SQUARE),
}


class GridCell(NamedTuple):
    row: str
    column: str
    value: Any
    x: float
    y: float
    width: float
    height: float

    def draw(self, canvas: Canvas, shown: str, colour: str, opacity: float) -> str:
        """Draw the cell, and return its tooltip, which gives the cell's value as `shown`."""
        gap = min(self.width / 12, self.height / 12, 2)
        width, height = self.width - gap, self.height - gap
        left, top = self.x - width / 2, self.y - height / 2
        shape = canvas.rect(left, top, width, height, fill=colour, fill_opacity=opacity)
        tooltip = mark_text(self.row, self.column, shown)
        annotate(shape, text.clean(tooltip), row=self.row, column=self.column, value=self.value)
        if self.value is None:
            half = min(self.width / 4, 4)
            canvas.rule(self.x - half, self.y, self.x + half, self.y)
        return tooltip


@with_recipe
def heatmap(
    data: Mapping[Any, Mapping[Any, Any]],
    *,
    title: str = "",
    description: str = "",
    row_label: str = "",
    column_label: str = "",
    value_label: str = "",
    value_format: str = "",
    missing: str = "no value",
) -> Element:
    """Draw a heat map of `{row: {column: value}}`, with a stronger colour for a larger value.

    Cells show their numbers when all fit. `value_format` is a Python format spec, such as `".0%"`.
    A missing value is drawn as a dash, which the legend explains with `missing`.
    """
    show = formatter(value_format)
    missing = words("no value") if missing == "no value" else missing
    grid = _read_grid(data, number)
    values = [value for row in grid.values() for value in row.values() if value is not None]
    canvas = Canvas(words("Heat map"), title, description)
    if not any(grid.values()):
        return canvas.finish_empty()
    low, high = min(values, default=0), max(values, default=0)

    def strength(value: float) -> float:
        share = (value - low) / (high - low) if high > low else 0.5
        return _FAINTEST + share * (_STRONGEST - _FAINTEST)

    def swatch(value: float | None, x: float, y: float) -> None:
        if value is None:
            canvas.rule(x + 8, y, x + 16, y)
        else:
            canvas.rect(x, y - 8, 24, 16, fill=styles.BLUE, opacity=strength(value))

    widest = max((text.width(show(value)) for value in values), default=0)
    cells, tooltips = list(_lay_out(canvas, grid, row_label, column_label)), []
    for cell in cells:
        if cell.value is None:
            tooltips.append(cell.draw(canvas, missing, styles.BLUE, 0))
            continue
        tooltips.append(cell.draw(canvas, show(cell.value), styles.BLUE, strength(cell.value)))
        if widest <= cell.width - 2 and cell.height >= LINE_HEIGHT:
            canvas.label(show(cell.value), cell.x, cell.y, "middle")
    canvas.caption(value_label)
    ranked = sorted(set(values))
    samples = [ranked[(len(ranked) - 1) * part // 3] for part in range(4) if ranked]
    shown = {show(value): value for value in samples}
    key = [(label, partial(swatch, value)) for label, value in shown.items()]
    if len(values) < len(cells):
        key.append((text.clean(missing), partial(swatch, None)))
    canvas.legend(key)
    return canvas.finish(value_label, listing(tooltips))


@with_recipe
def verdict_grid(
    data: Mapping[Any, Mapping[Any, Any]],
    *,
    title: str = "",
    description: str = "",
    row_label: str = "",
    column_label: str = "",
    tones: Mapping[Any, str] | None = None,
) -> Element:
    """Draw a grid of `{row: {column: verdict}}`, with a colour and a shape for each verdict.

    `tones` maps verdicts to `"good"`, `"warning"`, `"bad"` or `"neutral"`, and orders the legend.
    Cells show their words when all fit; otherwise a legend names the shapes.
    """
    grid = _read_grid(data, lambda value, _: None if is_missing(value) else text.clean(value))
    found = dict.fromkeys(v for row in grid.values() for v in row.values() if v is not None)
    looks = _looks(list(found), tones)
    canvas = Canvas(words("Grid of verdicts"), title, description)
    if not any(grid.values()):
        return canvas.finish_empty()

    def symbol(verdict: str, x: float, y: float, scale: float = 1.3) -> None:
        move = f"translate({coords(x, y)}) scale({coords(scale)})"
        canvas.add("path", d="M0 0" + looks[verdict][1], transform=move, pointer_events="none")

    def swatch(verdict: str, x: float, y: float) -> None:
        canvas.rect(x, y - 9, 24, 18, fill=looks[verdict][0], opacity=0.45)
        symbol(verdict, x + 12, y)

    widest = max(map(text.width, found), default=0)
    cells, tooltips = list(_lay_out(canvas, grid, row_label, column_label)), []
    worded = all(widest + 26 <= cell.width and cell.height >= LINE_HEIGHT for cell in cells)
    for cell in cells:
        if cell.value is None:
            tooltips.append(cell.draw(canvas, MISSING, styles.INK, 0))
            continue
        tooltips.append(cell.draw(canvas, cell.value, looks[cell.value][0], 0.45))
        if worded:
            start = cell.x - (widest + 18) / 2
            symbol(cell.value, start + 6, cell.y)
            canvas.label(cell.value, start + 18, cell.y)
        else:
            symbol(cell.value, cell.x, cell.y, min(cell.width / 12, cell.height / 12, 1.3))
    if not worded:
        canvas.legend((verdict, partial(swatch, verdict)) for verdict in looks if verdict in found)
    return canvas.finish(listing(tooltips))


def _looks(verdicts: list[str], tones: Mapping[Any, str] | None) -> dict[str, tuple[str, str]]:
    """Return a (colour, shape) for each verdict, giving different verdicts different shapes."""
    toned = {text.clean(v): tone for v, tone in items(tones or {}, "tones", "{'won': 'good'}")}
    for tone in toned.values():
        if tone not in _TONES:
            raise ValueError(f"tones: '{tone}' is not a tone{suggest(tone, _TONES)}")
    colours = [_TONES[tone][0] for tone in toned.values()]
    shapes = [_TONES[tone][1] for tone in toned.values()]
    looks: dict[str, tuple[str, str]] = {}
    for verdict in dict.fromkeys([*toned, *verdicts]):
        spare = min(styles.COLOURS, key=colours.count), min(styles.SHAPES, key=shapes.count)
        colour, shape = _TONES[toned[verdict]] if verdict in toned else spare
        if any(shape == taken for _, taken in looks.values()):
            shape = spare[1]
        looks[verdict] = colour, shape
        colours.append(colour)
        shapes.append(shape)
    return looks


def _read_grid(data: Any, read: Callable[[Any, str], Any]) -> dict[str, dict[str, Any]]:
    # A data frame's `items()` gives columns, and rows are needed here.
    if hasattr(data, "iterrows"):
        data = data.to_dict("index")
    grid: dict[str, dict[str, Any]] = {}
    for row, cells in items(data, "the data", "{row: {column: value}}"):
        entries = items(cells, f"the row '{row}'", "{column: value}")
        named = {
            category_name(column): read(value, f"the value for '{row}', '{column}'")
            for column, value in entries
        }
        if len(named) < len(entries) or grid.setdefault(category_name(row), named) is not named:
            raise ValueError(f"the row '{row}', or one of its columns, appears twice")
    return grid


def _lay_out(
    canvas: Canvas, grid: dict[str, dict[str, Any]], row_label: str, column_label: str
) -> Iterator[GridCell]:
    """Draw the row and column headings, and yield each cell with its position and size."""
    columns = list(dict.fromkeys(column for row in grid.values() for column in row))
    names = [text.wrap(row, canvas.width * 0.36) for row in grid]
    corner = text.wrap(text.clean(row_label), canvas.width * 0.22)
    left = MARGIN + max(map(text.width, [*corner, *(x for name in names for x in name), ""])) + 8
    width = min((canvas.width - MARGIN - left) / len(columns), _WIDEST_CELL)
    # Many numbered rows are drawn thin, with only some labelled. Named rows all get labels.
    numbered = all(row.lstrip("-").replace(".", "").isdecimal() for row in grid)
    height = max(600 / len(grid), 4) if numbered and len(grid) > 20 else 30
    stride = math.ceil(LINE_HEIGHT / height)

    top = canvas.y
    canvas.caption(column_label, left + width * len(columns) / 2)
    # Move down so that the row title in the corner does not overlap a wide column title.
    clear = text.width(text.clean(column_label)) <= width * len(columns)
    canvas.y = max(canvas.y, (top if clear else canvas.y) + (len(corner) - 1) * LINE_HEIGHT)
    draw_categories(canvas, columns, left, width, above=True)
    middle = canvas.y - 3 - len(corner) * LINE_HEIGHT / 2
    canvas.block(corner, left - 8, middle, "end", font_style="italic")
    canvas.y += 6 if stride > 1 else 0
    for index, ((row, values), name) in enumerate(zip(grid.items(), names, strict=True)):
        tall = height + max(len(name) - 1, 0) * LINE_HEIGHT
        if index % stride == 0:
            canvas.block(name, left - 8, canvas.y + tall / 2, "end")
        for slot, column in enumerate(columns):
            x = left + (slot + 0.5) * width
            yield GridCell(row, column, values.get(column), x, canvas.y + tall / 2, width, tall)
        canvas.y += tall
    canvas.y += 10
