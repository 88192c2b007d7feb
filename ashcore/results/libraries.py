"""Values from NumPy, pandas, Polars and Matplotlib as plain ones, without importing any of them."""

import sys
from typing import Any

from ashcore.errors import InputError
from ashcore.results.exhibits import Figure, Table
from ashcore.results.frames import cells_of, is_a, is_frame, names_of
from ashcore.results.plots import matplotlib_figure


class NumberedSeries(dict[Any, Any]):
    """A pandas series whose labels are numbers, such as years or old row numbers.

    A loop over it gives the values in Python and the labels in a page, so a page refuses to loop.
    """


def from_library(value: Any) -> Any:
    """A plainer form of the value, or the value itself if no library here owns it."""
    if is_a(value, "numpy", "generic"):
        return _numpy_scalar(value)
    if is_a(value, "numpy", "ndarray"):
        return _numpy_array(value)
    if is_frame(value):
        table = Table(names_of(value), value)
        table._is_frame = True
        return table
    if is_a(value, "pandas", "Series"):
        is_list = value.index.name is None and list(value.index) == list(range(len(value)))
        if is_list or not value.index.is_unique:
            return cells_of(value)
        pairs = zip(value.index, cells_of(value), strict=True)
        return NumberedSeries(pairs) if value.index.dtype.kind in "iuf" else dict(pairs)
    if is_a(value, "pandas", "Index", "Categorical") or is_a(
        value, "pandas.api.extensions", "ExtensionArray"
    ):
        return cells_of(value)
    if is_a(value, "pandas", "Interval", "Period"):
        return str(value)
    if (pandas := sys.modules.get("pandas")) and (value is pandas.NA or value is pandas.NaT):
        return None
    if is_a(value, "polars", "Series"):
        return cells_of(value)
    if matplotlib_figure(value) or is_a(value, "xml.etree.ElementTree", "Element", "ElementTree"):
        return Figure(value)
    return value


def _numpy_scalar(value: Any) -> Any:
    kind = value.dtype.kind
    if kind == "f":
        return float(str(value))  # `.item()` would turn a float32 0.1 into 0.10000000149
    if kind in "Mm" and isinstance(value.item(), int):  # units finer than Python's own
        coarse = value.astype(f"{kind}8[us]")
        if coarse == value or value.dtype.str.endswith(("[Y]", "[M]")):
            return coarse.item()
        from ashcore.results.times import FineDuration, FineMoment

        nanoseconds = value.astype(f"{kind}8[ns]")
        if nanoseconds != value:
            raise InputError(f"{value!r} is finer than a nanosecond; return it as a number")
        return FineMoment.read(str(value)) if kind == "M" else FineDuration.read(nanoseconds.item())
    return value.item()


def _numpy_array(array: Any) -> Any:
    numpy = sys.modules["numpy"]
    if array.dtype.kind in "biu" or array.dtype == "float64":
        return array.tolist()
    if hasattr(array, "mask") and not array.ndim and array.mask:
        return None
    array = numpy.asarray(array) if isinstance(array, numpy.matrix) else array  # its rows are 2-D
    return list(array) if array.ndim else array[()]
