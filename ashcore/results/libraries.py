"""Values from NumPy, pandas, Polars and Matplotlib as plain ones, without importing any of them."""

import sys
from typing import Any

from ashcore.results.exhibits import Figure, Table


def is_a(value: object, module: str, *class_names: str) -> bool:
    """A value can only be of a library's class if the library is loaded already."""
    loaded = sys.modules.get(module)
    return any(isinstance(value, getattr(loaded, name, ())) for name in class_names)


def from_library(value: Any) -> Any:
    """A plainer form of the value, or the value itself if no library here owns it."""
    if is_a(value, "numpy", "generic"):
        return _numpy_scalar(value)
    if is_a(value, "numpy", "ndarray"):
        return _numpy_array(value)
    if is_a(value, "pandas", "DataFrame"):
        return _pandas_table(value)
    if is_a(value, "pandas", "Series"):
        is_list = value.index.name is None and list(value.index) == list(range(len(value)))
        if is_list or not value.index.is_unique:
            return list(value.array)
        return dict(zip(value.index, value.array, strict=True))
    if is_a(value, "pandas", "Index", "Categorical"):
        return list(value)
    if is_a(value, "pandas.api.extensions", "ExtensionArray"):
        return list(value)
    if is_a(value, "pandas", "Interval", "Period"):
        return str(value)
    if (pandas := sys.modules.get("pandas")) and (value is pandas.NA or value is pandas.NaT):
        return None
    if is_a(value, "polars", "DataFrame"):
        return Table(value.columns, value.rows())
    if is_a(value, "polars", "Series"):
        return value.to_list()
    if is_a(value, "matplotlib.axes", "Axes"):
        return Figure(value.figure)
    if is_a(value, "matplotlib.figure", "Figure"):
        return Figure(value)
    if is_a(value, "xml.etree.ElementTree", "Element", "ElementTree"):
        return Figure(value)
    return value


def _numpy_scalar(value: Any) -> Any:
    kind = value.dtype.kind
    if kind == "f":
        return float(str(value))  # `.item()` would turn a float32 0.1 into 0.10000000149
    if kind in "Mm" and isinstance(value.item(), int):  # units finer than Python's own
        return value.astype(f"{kind}8[us]").item()
    return value.item()


def _numpy_array(array: Any) -> Any:
    if array.dtype.kind in "biu" or array.dtype == "float64" or hasattr(array, "mask"):
        return array.tolist()
    return list(array) if array.ndim else array[()]


def _has_labels(frame: Any) -> bool:
    """Row numbers in any order are not data; other unnamed integers may be, such as years."""
    index = frame.index
    is_numbering = index.dtype.kind == "i" and sorted(index) == list(range(len(index)))
    return any(name is not None for name in index.names) or not is_numbering


def _pandas_table(frame: Any) -> Table:
    if _has_labels(frame):
        frame = frame.reset_index(allow_duplicates=True)
    names = [
        " / ".join(filter(None, map(str, name))) if isinstance(name, tuple) else name
        for name in frame.columns
    ]
    columns = [frame.iloc[:, at].array for at in range(len(names))]
    return Table(names, zip(*columns, strict=True))
