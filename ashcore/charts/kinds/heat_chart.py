from collections.abc import Mapping
from functools import partial
from typing import Any
from xml.etree.ElementTree import Element

from ashcore.charts import text
from ashcore.charts.data import number
from ashcore.charts.drawing import styles
from ashcore.charts.drawing.canvas import Canvas, coords, listing, mark_text
from ashcore.charts.drawing.numerals import formatter
from ashcore.charts.kinds.grids import draw_cell, lay_out, read_grid
from ashcore.charts.recipe import with_recipe
from ashcore.charts.text import LINE_HEIGHT
from ashcore.charts.wording import words

# Cells are translucent, so that the page's text colour is readable on light and dark pages.
_FAINTEST, _STRONGEST = 0.08, 0.62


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
    grid = read_grid(data, number)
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
            paint = {"fill": styles.BLUE, "opacity": coords(strength(value))}
            canvas.add("rect", "", x=x, y=y - 8, width=24, height=16, **paint)

    widest = max((text.width(show(value)) for value in values), default=0)
    cells, tooltips = list(lay_out(canvas, grid, row_label, column_label)), []
    for cell in cells:
        known = cell.value is not None
        tooltips.append(mark_text(cell.row, cell.column, show(cell.value) if known else missing))
        draw_cell(canvas, cell, tooltips[-1], styles.BLUE, strength(cell.value) if known else 0)
        if known and widest <= cell.width - 2 and cell.height >= LINE_HEIGHT:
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
