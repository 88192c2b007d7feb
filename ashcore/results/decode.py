"""Turns a result's JSON back into Python values, and walks and prints those values."""

import base64
import datetime
import hashlib
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from typing import Any

from ashcore.errors import InputError
from ashcore.results.encode import RECIPE, TABLE_EXTRAS, TYPE, encode_number
from ashcore.results.exhibits import Figure, File, Rich, Table
from ashcore.results.libraries import LabelledSeries
from ashcore.results.times import FineDuration, FineMoment

Exhibit = Table | Figure | File | Rich
Key = tuple[str, ...]


@dataclass(frozen=True)
class Unshowable:
    """Stands for a returned object that a result cannot hold. Any use of it is an error."""

    _cause: str

    def error(self) -> InputError:
        return InputError(self._cause)

    def _refuse(self, *_: object) -> Any:
        raise self.error()

    __str__ = __bool__ = __len__ = __iter__ = __getitem__ = _refuse

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(name) if name.startswith(("_", "jinja")) else self.error()


_SCALAR_READERS: dict[str, Callable[[str], Any]] = {
    "unshowable": Unshowable,
    "float": float,
    "integer": lambda text: int(text, 16),
    "fraction": lambda text: Fraction(*(int(part, 16) for part in text.split("/"))),
    "decimal": Decimal,
    "date": datetime.date.fromisoformat,
    "datetime": FineMoment.read,
    "complex": complex,
    "nanoseconds": FineDuration.read,
    "time": datetime.time.fromisoformat,
    "microseconds": lambda text: datetime.timedelta(microseconds=int(text)),
}


def decode_values(values: Mapping[str, Any]) -> dict[str, Any]:
    return {key: _decode(value) for key, value in values.items()}


def _decode(data: Any) -> Any:
    if isinstance(data, list):
        return [_decode(item) for item in data]
    if not isinstance(data, dict):
        return data
    match data.get(TYPE):
        case None:
            return decode_values(data)
        case "mapping":
            mapping = {_hashable(_decode(key)): _decode(value) for key, value in data["items"]}
            return LabelledSeries(mapping) if data.get("series") else mapping
        case "table":
            rows = _decode(data["rows"])
            table = Table(data["columns"], rows, data["caption"], formats=data["formats"])
            for key in TABLE_EXTRAS.keys() & data.keys():
                setattr(table, TABLE_EXTRAS[key], data[key])
            return table
        case "figure":
            figure = Figure.__new__(Figure)  # Skip `__init__`, as the SVG is already normalised.
            figure.svg, figure.caption = str(data["svg"]), str(data["caption"])
            figure._recipe = data.get(RECIPE)
            return figure
        case "file":
            return File(data["name"], base64.b64decode(data["base64"]), data["caption"])
        case "rich":
            return Rich(data["form"], data["body"], data["caption"])
        case kind:
            return _SCALAR_READERS[kind](data["text"])


def _hashable(key: Any) -> Any:
    return tuple(map(_hashable, key)) if isinstance(key, list) else key


def children(value: Any) -> list[tuple[str, Any]]:
    """Return the items of a mapping or list as (key, value) pairs, with each key as text."""
    if isinstance(value, dict):
        return [(as_text(key), child) for key, child in value.items()]
    if isinstance(value, list):
        return [(str(index), child) for index, child in enumerate(value)]
    return []


def map_leaves(value: Any, convert: Callable[[Any, Key], Any], key: Key = ()) -> Any:
    """Return a copy of nested mappings and lists with `convert(leaf, key)` for each leaf."""
    if not isinstance(value, dict | list):
        return convert(value, key)
    parts = {step: map_leaves(child, convert, (*key, step)) for step, child in children(value)}
    return parts if isinstance(value, dict) else list(parts.values())


def exhibits(value: Any, key: Key = ()) -> Iterator[tuple[Key, Exhibit]]:
    if isinstance(value, Exhibit):
        yield key, value
    for step, child in children(value):
        yield from exhibits(child, (*key, step))


def as_text(value: Any) -> str:
    """Return a value as unrounded text, as pages and CSV files write it."""
    if isinstance(value, list | tuple):
        texts = (f"({as_text(v)})" if isinstance(v, list | tuple) else as_text(v) for v in value)
        return ", ".join(texts)
    if isinstance(value, Unshowable):
        return "(an object for ashcore.load)"
    if isinstance(value, Fraction):
        return f"{as_text(value.numerator)}/{as_text(value.denominator)}".removesuffix("/1")
    if type(value) is int:
        return str(Decimal(value))  # `str(int)` refuses very long integers.
    if isinstance(value, float) and value != value:
        return "NaN"
    return str(value).strip("()") if isinstance(value, complex) else str(value)


def as_plain_json(value: Any) -> Any:
    """Return a value as ordinary JSON for other programs. Dates and the like become text."""
    if isinstance(value, dict):
        return {step: as_plain_json(child) for step, child in children(value)}
    if isinstance(value, list):
        return [as_plain_json(item) for item in value]
    if isinstance(value, Table):
        rows = as_plain_json(value.rows)
        return {"caption": value.caption, "columns": value.columns, "rows": rows}
    if isinstance(value, Figure):
        return {"caption": value.caption, "svg": value.svg}
    if isinstance(value, Rich):
        return {"caption": value.caption, value.form: value.text}
    if isinstance(value, File):
        digest = hashlib.sha256(value.data).hexdigest()
        return {"caption": value.caption, "name": value.name, "sha256": digest}
    if isinstance(value, int | float):
        return as_text(value) if isinstance(encode_number(value), dict) else value
    return None if value is None else as_text(value)
