"""Heat maps and verdict grids: a cell for each row and column."""

import math
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element

from ashcore.charts import styles, text
from ashcore.charts.canvas import MARGIN, Canvas, coords, listing
from ashcore.charts.categories import category_name, draw_categories
from ashcore.charts.data import items, number
from ashcore.charts.numerals import MISSING, formatter
from ashcore.charts.styles import INK
from ashcore.charts.text import LINE_HEIGHT
from ashcore.errors import suggest

_TONES = {
    "good": (styles.BLUE, styles.CIRCLE),
    "warning": (styles.OCHRE, styles.TRIANGLE),
    "bad": (styles.ORANGE, styles.CROSS),
    "neutral": (styles.GREY, styles.SQUARE),
}
# Cells are see-through, so the page's own text colour reads on them in light and in dark.
_FAINTEST, _STRONGEST = 0.08, 0.72
_WIDEST_CELL = 130


class _Cell(NamedTuple):
    row: str
    column: str
    value: Any
    x: float
    y: float
    width: float
    height: float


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
    """A cell for each number of `{row: {column: value}}`, the stronger in colour the larger.

    Cells show their numbers when all fit. `value_format` is a Python format spec, such as `".0%"`.
    A missing value is drawn as a dash, which the legend explains with `missing`.
    """
    show = formatter(value_format)
    grid = _read(data, number)
    values = [value for row in grid.values() for value in row.values() if value is not None]
    canvas = Canvas("Heat map", title, description)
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
            paint = {"fill": styles.BLUE, "opacity": coords(strength(value))}
            canvas.add("rect", "", x=x, y=y - 8, width=24, height=16, **paint)

    widest = max((text.width(show(value)) for value in values), default=0)
    cells, told = list(_lay_out(canvas, grid, row_label, column_label)), []
    for cell in cells:
        known = cell.value is not None
        told.append(f"{cell.row}, {cell.column}: {show(cell.value) if known else missing}")
        _draw(canvas, cell, told[-1], styles.BLUE, strength(cell.value) if known else 0)
        if known and widest <= cell.width - 2 and cell.height >= LINE_HEIGHT:
            canvas.label(show(cell.value), cell.x, cell.y, "middle")
    canvas.caption(value_label)
    ranked = sorted(set(values))
    shown = {
        show(ranked[(len(ranked) - 1) * part // 3]): ranked[(len(ranked) - 1) * part // 3]
        for part in range(4)
        if ranked
    }
    key = [(label, partial(swatch, value)) for label, value in shown.items()]
    if len(values) < len(cells):
        key.append((text.clean(missing), partial(swatch, None)))
    canvas.legend(key)
    return canvas.finish(value_label, listing(told))


def verdict_grid(
    data: Mapping[Any, Mapping[Any, Any]],
    *,
    title: str = "",
    description: str = "",
    row_label: str = "",
    column_label: str = "",
    tones: Mapping[Any, str] | None = None,
) -> Element:
    """A cell for each word of `{row: {column: verdict}}`, with a colour and a shape per verdict.

    `tones` maps verdicts to `"good"`, `"warning"`, `"bad"` or `"neutral"`, and orders the legend.
    Cells show their words when all fit; otherwise a legend names the shapes.
    """
    grid = _read(
        data, lambda value, _: None if value is None or value != value else text.clean(value)
    )
    found = dict.fromkeys(v for row in grid.values() for v in row.values() if v is not None)
    looks = _looks(list(found), tones)
    canvas = Canvas("Grid of verdicts", title, description)
    if not any(grid.values()):
        return canvas.finish_empty()

    def symbol(verdict: str, x: float, y: float, scale: float = 1.3) -> None:
        move = f"translate({coords(x, y)}) scale({coords(scale)})"
        canvas.add("path", d="M0 0" + looks[verdict][1], transform=move, pointer_events="none")

    def swatch(verdict: str, x: float, y: float) -> None:
        canvas.add("rect", x=x, y=y - 9, width=24, height=18, fill=looks[verdict][0], opacity=0.45)
        symbol(verdict, x + 12, y)

    widest = max(map(text.width, found), default=0)
    cells, told = list(_lay_out(canvas, grid, row_label, column_label)), []
    worded = all(widest + 26 <= cell.width and cell.height >= LINE_HEIGHT for cell in cells)
    for cell in cells:
        told.append(f"{cell.row}, {cell.column}: {MISSING if cell.value is None else cell.value}")
        if cell.value is None:
            _draw(canvas, cell, told[-1], INK, 0)
            continue
        _draw(canvas, cell, told[-1], looks[cell.value][0], 0.45)
        if worded:
            start = cell.x - (widest + 18) / 2
            symbol(cell.value, start + 6, cell.y)
            canvas.label(cell.value, start + 18, cell.y)
        else:
            symbol(cell.value, cell.x, cell.y, min(cell.width / 12, cell.height / 12, 1.3))
    if not worded:
        canvas.legend((verdict, partial(swatch, verdict)) for verdict in looks if verdict in found)
    return canvas.finish(listing(told))


def _looks(verdicts: list[str], tones: Mapping[Any, str] | None) -> dict[str, tuple[str, str]]:
    """A colour and a shape for each verdict. No two share a shape while there are shapes left."""
    looks: dict[str, tuple[str, str]] = {}
    toned = {text.clean(v): tone for v, tone in items(tones or {}, "tones", "{'won': 'good'}")}
    for verdict, tone in toned.items():
        if tone not in _TONES:
            raise ValueError(f"tones: '{tone}' is not a tone{suggest(tone, _TONES)}")
        looks[verdict] = _TONES[tone]
    for verdict in dict.fromkeys([*toned, *verdicts]):
        others = [look for name, look in looks.items() if name != verdict]
        colours, shapes = [look[0] for look in others], [look[1] for look in others]
        colour, shape = looks.get(verdict, (min(styles.COLOURS, key=colours.count), ""))
        earlier = (
            [looks[name][1] for name in list(looks)[: list(toned).index(verdict)]]
            if verdict in toned
            else shapes
        )
        if not shape or shape in earlier:
            shape = min(styles.SHAPES, key=shapes.count)
        looks[verdict] = colour, shape
    return looks


def _read(data: Any, read: Callable[[Any, str], Any]) -> dict[str, dict[str, Any]]:
    if hasattr(data, "iterrows"):  # a data frame's items are its columns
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
) -> Iterator[_Cell]:
    """Draw the headings, and yield each cell with its centre."""
    columns = list(dict.fromkeys(column for row in grid.values() for column in row))
    names = [text.wrap(row, canvas.width * 0.36) for row in grid]
    corner = text.wrap(text.clean(row_label), canvas.width * 0.22)
    left = MARGIN + max(map(text.width, [*corner, *(x for name in names for x in name), ""])) + 8
    width = min((canvas.width - MARGIN - left) / len(columns), _WIDEST_CELL)
    # Rows that are only numbers may be thinner than their labels; a row with a name keeps it.
    numbered = all(row.lstrip("-").replace(".", "").isdecimal() for row in grid)
    height = max(600 / len(grid), 4) if numbered and len(grid) > 20 else 30
    stride = math.ceil(LINE_HEIGHT / height)

    top = canvas.y
    canvas.caption(column_label, left + width * len(columns) / 2)
    # The corner's lines must clear a column label that may be as wide as the chart.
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
            yield _Cell(row, column, values.get(column), x, canvas.y + tall / 2, width, tall)
        canvas.y += tall
    canvas.y += 10


def _draw(canvas: Canvas, cell: _Cell, tip: str, colour: str, opacity: float) -> None:
    gap = min(cell.width / 12, cell.height / 12, 2)
    canvas.add(
        "rect",
        text.clean(tip),
        x=cell.x - (cell.width - gap) / 2,
        y=cell.y - (cell.height - gap) / 2,
        width=cell.width - gap,
        height=cell.height - gap,
        fill=colour,
        fill_opacity=opacity,
        data_row=cell.row,
        data_column=cell.column,
        data_value=cell.value,
    )
    if cell.value is None:
        half = min(cell.width / 4, 4)
        canvas.rule(cell.x - half, cell.y, cell.x + half, cell.y)
