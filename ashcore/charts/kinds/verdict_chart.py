from collections.abc import Mapping
from functools import partial
from typing import Any
from xml.etree.ElementTree import Element

from ashcore.charts import text
from ashcore.charts.data import is_missing, items
from ashcore.charts.drawing import styles
from ashcore.charts.drawing.canvas import Canvas, coords, listing, mark_text
from ashcore.charts.drawing.numerals import MISSING
from ashcore.charts.drawing.styles import INK
from ashcore.charts.kinds.grids import draw_cell, lay_out, read_grid
from ashcore.charts.recipe import with_recipe
from ashcore.charts.text import LINE_HEIGHT
from ashcore.charts.wording import words
from ashcore.errors import suggest

_TONES = {
    "good": (styles.BLUE, styles.CIRCLE),
    "warning": (styles.OCHRE, styles.TRIANGLE),
    "bad": (styles.ORANGE, styles.CROSS),
    "neutral": (styles.GREY, styles.SQUARE),
}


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
    grid = read_grid(data, _verdict)
    found = dict.fromkeys(v for row in grid.values() for v in row.values() if v is not None)
    looks = _looks(list(found), tones)
    canvas = Canvas(words("Grid of verdicts"), title, description)
    if not any(grid.values()):
        return canvas.finish_empty()

    def symbol(verdict: str, x: float, y: float, scale: float = 1.3) -> None:
        move = f"translate({coords(x, y)}) scale({coords(scale)})"
        canvas.add("path", d="M0 0" + looks[verdict][1], transform=move, pointer_events="none")

    def swatch(verdict: str, x: float, y: float) -> None:
        canvas.add("rect", x=x, y=y - 9, width=24, height=18, fill=looks[verdict][0], opacity=0.45)
        symbol(verdict, x + 12, y)

    widest = max(map(text.width, found), default=0)
    cells, tooltips = list(lay_out(canvas, grid, row_label, column_label)), []
    worded = all(widest + 26 <= cell.width and cell.height >= LINE_HEIGHT for cell in cells)
    for cell in cells:
        tooltips.append(
            mark_text(cell.row, cell.column, MISSING if cell.value is None else cell.value)
        )
        if cell.value is None:
            draw_cell(canvas, cell, tooltips[-1], INK, 0)
            continue
        draw_cell(canvas, cell, tooltips[-1], looks[cell.value][0], 0.45)
        if worded:
            start = cell.x - (widest + 18) / 2
            symbol(cell.value, start + 6, cell.y)
            canvas.label(cell.value, start + 18, cell.y)
        else:
            symbol(cell.value, cell.x, cell.y, min(cell.width / 12, cell.height / 12, 1.3))
    if not worded:
        canvas.legend((verdict, partial(swatch, verdict)) for verdict in looks if verdict in found)
    return canvas.finish(listing(tooltips))


def _verdict(value: object, _place: str) -> str | None:
    return None if is_missing(value) else text.clean(value)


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
