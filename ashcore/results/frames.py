"""Reads pandas, Polars, Arrow and NumPy frames as rows, without importing those libraries."""

import sys
from collections.abc import Iterable
from typing import Any

from ashcore.errors import suggest

# A grid is the column names, the rows, and the number of columns that hold row labels.
Grid = tuple[list[str], Iterable[Iterable[Any]], int]


def is_a(value: object, module: str, *class_names: str) -> bool:
    """Return whether `value` is an instance of a class in `module`, without importing it."""
    loaded = sys.modules.get(module)
    return any(isinstance(value, getattr(loaded, name, ())) for name in class_names)


def is_frame(value: Any) -> bool:
    if is_a(value, "numpy", "ndarray"):
        return bool(value.dtype.names) and value.ndim == 1
    libraries = (("pandas", "DataFrame"), ("polars", "DataFrame"), ("pyarrow", "Table"))
    return any(is_a(value, *library) for library in libraries)


def column_name(name: object) -> str:
    return " / ".join(filter(None, map(str, name))) if isinstance(name, tuple) else str(name)


def cells_of(column: Any) -> list[Any]:
    """Return a column's cells as a list, with None in place of pandas' NaN for missing text."""
    if is_a(column, "polars", "Series"):
        if str(column.dtype) in ("Float32", "Float16"):
            return [text and float(text) for text in column.cast(str).to_list()]
        has_zone = getattr(column.dtype, "time_zone", "")
        if getattr(column.dtype, "time_unit", "") == "ns" and not has_zone:
            return list(column.to_numpy())
        return list(column.to_list())
    if is_a(column, "pyarrow", "ChunkedArray"):
        cells = column.to_pylist()
        narrow = sys.modules["numpy"].float32 if str(column.type) == "float" else None
        return [cell and narrow(cell) for cell in cells] if narrow else list(cells)
    if str(column.dtype) in ("float64", "int64", "bool"):
        return list(column.tolist())
    cells = list(column.array if is_a(column, "pandas", "Series") else column)
    if any(isinstance(cell, str) for cell in cells) or str(column.dtype) in ("str", "category"):
        return [None if isinstance(cell, float) and cell != cell else cell for cell in cells]
    return cells


def names_of(frame: Any) -> list[str]:
    """Return the names of a frame's columns, not counting its index."""
    if hasattr(frame, "dtype"):
        return list(frame.dtype.names)
    names = frame.column_names if is_a(frame, "pyarrow", "Table") else frame.columns
    return [*map(column_name, names)]


def select_columns(wanted: list[str], frame: Any) -> Grid:
    """Return the `wanted` columns and row labels. If a name is new, rename columns in order."""
    names, columns, labels = _columns(frame)
    if wanted == names[labels:]:
        return names, zip(*columns, strict=True), labels
    if set(wanted) <= set(names):
        if repeated := next((name for name in wanted if names.count(name) > 1), None):
            raise ValueError(f"the frame has several columns called '{repeated}'; rename them")
        picked = [at for at in range(labels) if names[at] not in wanted]
        picked += map(names.index, wanted)
        rows = zip(*(columns[at] for at in picked), strict=True)
        are_labels_first = picked[:labels] == [*range(labels)]
        return [names[at] for at in picked], rows, labels if are_labels_first else 0
    renamed = wanted if len(wanted) == len(names) else [*names[:labels], *wanted]
    is_moved = any(new in names and new != old for new, old in zip(renamed, names, strict=False))
    if len(renamed) != len(names) or is_moved:
        unknown = next(name for name in wanted if name not in names)
        raise ValueError(f"the frame has no column '{unknown}'{suggest(unknown, names)}")
    return renamed, zip(*columns, strict=True), labels


def by_name(row: Any, columns: list[str]) -> Any:
    """Return a named tuple or pandas row as a mapping if it has `columns`, or else unchanged."""
    names = row.index if is_a(row, "pandas", "Series") else getattr(row, "_fields", ())
    is_named = len(names) and sorted(map(str, names)) == sorted(set(columns))
    return dict(zip(map(str, names), row, strict=True)) if is_named else row


def _columns(frame: Any) -> tuple[list[str], list[list[Any]], int]:
    """Return a frame's column names, each column's cells, and the number of row-label columns."""
    if not is_a(frame, "pandas", "DataFrame"):
        names = names_of(frame)
        return names, [cells_of(frame[name]) for name in names], 0
    labels = frame.index.nlevels if _has_labels(frame) else 0
    if labels:
        frame = frame.reset_index(allow_duplicates=True)
    names = [column_name(name) for name in frame.columns]
    return names, [cells_of(frame.iloc[:, at]) for at in range(len(names))], labels


def _has_labels(frame: Any) -> bool:
    """Return whether a frame's index holds data, such as years, and is not just row numbers."""
    index = frame.index
    is_numbering = index.dtype.kind == "i" and sorted(index) == list(range(len(index)))
    return any(name is not None for name in index.names) or not is_numbering
