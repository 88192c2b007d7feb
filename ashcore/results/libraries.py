"""Converts values from NumPy, pandas, Polars and Matplotlib, without importing those libraries."""

import sys
from typing import Any

from ashcore.errors import InputError
from ashcore.results.exhibits import Figure, Table
from ashcore.results.frames import cells_of, is_a, is_frame, names_of
from ashcore.results.plots import matplotlib_figure


class LabelledSeries(dict[Any, Any]):
    """Marks a pandas series whose labels are not text, such as years, or that a sentence computed.

    A page refuses to loop over one, as it would get the labels where Python gives the values.
    """


def from_library(value: Any) -> Any:
    """Return a library's value as a plain value, Table or Figure, and others unchanged."""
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
        has_text_labels = all(isinstance(label, str) for label in value.index)
        return dict(pairs) if has_text_labels else LabelledSeries(pairs)
    is_array = is_a(value, "pandas.api.extensions", "ExtensionArray")
    if is_array or is_a(value, "pandas", "Index", "Categorical") or is_a(value, "polars", "Series"):
        return cells_of(value)
    if is_a(value, "pandas", "Interval", "Period"):
        return str(value)
    if (pandas := sys.modules.get("pandas")) and (value is pandas.NA or value is pandas.NaT):
        return None
    if matplotlib_figure(value) or is_a(value, "xml.etree.ElementTree", "Element", "ElementTree"):
        return Figure(value)
    return value


def _numpy_scalar(value: Any) -> Any:
    kind = value.dtype.kind
    if kind == "f":
        return float(str(value))  # `.item()` would turn a float32 0.1 into 0.10000000149.
    # `.item()` gives an integer for time units that `datetime` cannot hold, such as nanoseconds.
    if kind in "Mm" and isinstance(value.item(), int):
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
    # Convert a `numpy.matrix`, because each of its rows is again two-dimensional.
    array = numpy.asarray(array) if isinstance(array, numpy.matrix) else array
    return list(array) if array.ndim else array[()]
