"""Turns a data frame into a table as a notebook shows it: labelled, rounded and cut short."""

import math
import sys
from contextlib import suppress
from typing import Any

from ashcore.errors import InputError
from ashcore.results.encode import encode_values
from ashcore.results.exhibits import Table
from ashcore.results.frames import cells_of, column_name, is_a
from ashcore.results.rich import without_addresses

_MOST_ROWS, _ROWS_AT_EACH_END = 60, 5
_COLUMNS_IN_JUPYTER, _COLUMNS_IN_POLARS = 20, 75
_DIGITS = 6


def shown_frame(frame: Any) -> Table | None:
    """Return a data frame as a Table, or None if it is no frame."""
    is_pandas = is_a(frame, "pandas", "DataFrame")
    if not (is_pandas or is_a(frame, "polars", "DataFrame")):
        return None
    option: Any = sys.modules["pandas"].get_option if is_pandas else {}.get
    # Outside Jupyter, pandas' default is 0, which stands for the width of the terminal.
    most_columns = option("display.max_columns") if is_pandas else _COLUMNS_IN_POLARS
    most_columns = _COLUMNS_IN_JUPYTER if most_columns == 0 else most_columns or sys.maxsize
    width, at_left = frame.shape[1], 0
    if width > most_columns:
        at_left = max(most_columns // 2, 1)
        kept = [*range(at_left), *range(width - most_columns // 2, width)]
        frame = frame.iloc[:, kept] if is_pandas else frame[:, kept]
    most_rows = option("display.max_rows") if is_pandas else _MOST_ROWS
    is_long = len(frame) > (most_rows or math.inf)
    at_each_end = min(_ROWS_AT_EACH_END, (most_rows or 0) // 2)
    parts = [frame.head(max(at_each_end, 1)), frame.tail(at_each_end)] if is_long else [frame]
    labels = [name or "" for name in frame.index.names] if is_pandas else []
    if is_pandas and (across := column_name(tuple(filter(None, frame.columns.names)))):
        # The corner cell names both axes, as in "year \ region".
        labels[-1] = f"{labels[-1]} \\ {across}".strip()
    names = [*map(column_name, labels), *map(column_name, frame.columns)]
    first, *rest = ([*zip(*_columns(part, len(labels)), strict=True)] for part in parts)
    kept_rows = [*first, *([["…"] * len(names), *rest[0]] if rest else [])]
    rows = [
        [_as_cell(cell, option, at < len(labels)) for at, cell in enumerate(r)] for r in kept_rows
    ]
    for row in [names, *rows] if at_left else ():
        row.insert(len(labels) + at_left, "…")
    table = Table(names, rows)
    table._labels, table._is_frame = len(labels), True
    table._gap = [len(first), len(frame)] if is_long else None
    table._note = f"{len(frame):,} rows × {width} columns" if is_long or at_left else ""
    digits = option("display.precision") if is_pandas else _DIGITS
    specs = [_format([row[at] for row in table.rows], digits) for at in range(len(names))]
    if len(set(names)) < len(names):
        table._specs = specs
    else:
        table.formats = {name: spec for name, spec in zip(names, specs, strict=True) if spec}
    return table


def _columns(frame: Any, labels: int) -> list[list[Any]]:
    if not labels:
        return [cells_of(column) for column in frame.get_columns()]
    levels = [frame.index.get_level_values(level) for level in range(labels)]
    columns = [*levels, *(frame.iloc[:, at] for at in range(frame.shape[1]))]
    return [_without_midnights(cells_of(column)) for column in columns]


def _without_midnights(cells: list[Any]) -> list[Any]:
    cells = [None if cell is sys.modules["pandas"].NaT else cell for cell in cells]
    known = [cell for cell in cells if cell is not None]
    are_days = all(is_a(cell, "pandas", "Timestamp") and cell == cell.normalize() for cell in known)
    return [cell and cell.date() for cell in cells] if are_days else cells


def _as_cell(value: Any, option: Any, is_label: bool) -> Any:
    """Return a value as a cell. `option` gives pandas' options, such as the widest text."""
    is_float = isinstance(value, float) or is_a(value, "numpy", "floating")
    if is_float and value == value and (written := option("display.float_format")):
        return written(value)
    if not isinstance(value, str | list | tuple | set | dict):
        with suppress(InputError):
            encode_values({"cell": Table(["cell"], [[value]])})
            return value
    text = value if isinstance(value, str) else without_addresses(str(value))
    widest = (not is_label and option("display.max_colwidth")) or sys.maxsize
    return f"{text[: widest - 4]}..." if 4 < widest <= len(text) else text


def _format(cells: list[Any], digits: int) -> str:
    """Return a format spec with the fewest decimals that a column needs, never rounding to zero."""
    floats = [float(str(c)) for c in cells if isinstance(c, float) or is_a(c, "numpy", "floating")]
    sizes = [abs(number) for number in floats if math.isfinite(number)]
    if not sizes:
        return ""
    if max(sizes) >= 1e15 or any(0 < size < 10**-digits for size in sizes):
        return f".{digits}g"
    needed = max(len(f"{size:.{digits}f}".rstrip("0").partition(".")[2]) for size in sizes)
    return f".{max(needed, 1) if digits else 0}f"
