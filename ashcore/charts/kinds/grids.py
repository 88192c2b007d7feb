"""Lays out the rows, columns and cells of heat maps and verdict grids."""

import math
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from ashcore.charts import text
from ashcore.charts.data import items
from ashcore.charts.drawing.canvas import MARGIN, Canvas
from ashcore.charts.drawing.categories import category_name, draw_categories
from ashcore.charts.text import LINE_HEIGHT

_WIDEST_CELL = 130


class GridCell(NamedTuple):
    row: str
    column: str
    value: Any
    x: float
    y: float
    width: float
    height: float


def read_grid(data: Any, read: Callable[[Any, str], Any]) -> dict[str, dict[str, Any]]:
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


def lay_out(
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


def draw_cell(canvas: Canvas, cell: GridCell, tip: str, colour: str, opacity: float) -> None:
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
