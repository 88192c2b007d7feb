"""Lays out categories in a row of equal slots, as under bars or over a grid's columns."""

import math
import numbers

from ashcore.charts import text
from ashcore.charts.data import DataPoint, required_number
from ashcore.charts.drawing.axes import round_steps
from ashcore.charts.drawing.canvas import Canvas
from ashcore.charts.text import LINE_HEIGHT

_TURNED_ROOM = 130


def category_name(key: object) -> str:
    """Return `key` as a label, hiding float noise: 0.1 + 0.2 becomes "0.3"."""
    return f"{key:.12g}" if isinstance(key, float) else text.clean(key)


def is_name(key: object) -> bool:
    return key is not None and not isinstance(key, numbers.Number)


def along_x(series: dict[str, list[DataPoint]]) -> tuple[dict[str, list[DataPoint]], list[str]]:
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


def draw_categories(
    canvas: Canvas, names: list[str], left: float, slot: float, *, above: bool = False
) -> None:
    """Draw a label for each slot. If they do not fit, skip some numbers or rotate the words."""
    centres = [left + (index + 0.5) * slot for index in range(len(names))]
    widest = max(map(text.width, names))
    if all(text.fits(name, slot - 4, 3) for name in names):
        blocks = [text.wrap(name, slot - 4) for name in names]
        height = max(map(len, blocks)) * LINE_HEIGHT
        for x, block in zip(centres, blocks, strict=True):
            half = len(block) * LINE_HEIGHT / 2
            canvas.block(block, x, canvas.y + (height - half if above else half), "middle")
        canvas.y += height + 3
    elif widest < _TURNED_ROOM and all(map(_is_number, names)):
        stride = int(next(round_steps(max((widest + 8) / slot, 1))))
        first = next((i for i, name in enumerate(names[:stride]) if float(name) % stride == 0), 0)
        for x, name in list(zip(centres, names, strict=True))[first::stride]:
            if text.width(name) / 2 <= min(x, canvas.width - x):
                canvas.label(name, x, canvas.y + LINE_HEIGHT / 2, "middle")
        canvas.y += LINE_HEIGHT + 3
    else:
        height_turned = min(widest, _TURNED_ROOM)
        y = canvas.y + (height_turned if above else 0)
        for x, name in list(zip(centres, names, strict=True))[:: math.ceil(LINE_HEIGHT / slot)]:
            if x + LINE_HEIGHT / 2 <= canvas.width:
                turn = f"rotate(-90 {x:.2f} {y:.2f})"
                anchor = "start" if above else "end"
                canvas.label(text.shorten(name, _TURNED_ROOM), x, y, anchor, transform=turn)
        canvas.y += height_turned + 6


def _is_number(name: str) -> bool:
    try:
        return math.isfinite(float(name))
    except ValueError:
        return False
