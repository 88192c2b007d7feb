"""Encodes an analysis's values as JSON. A type that JSON lacks becomes an object with `$type`."""

import json
import math
import sys
from collections import deque
from collections.abc import Mapping, MappingView, Set
from enum import Enum
from typing import Any

from ashcore.errors import InputError
from ashcore.results.exhibits import Figure, File, Rich, Table
from ashcore.results.frames import is_a
from ashcore.results.libraries import LabelledSeries, from_library

TYPE = "$type"
RECIPE = "recipe"
MAX_DEPTH = 100
MAX_VALUES = 10_000_000
MAX_ARRAY_VALUES = 1_000_000  # A larger frame or array that is returned is only for `ashcore.load`.
MAX_BYTES = 256 * 2**20
TABLE_EXTRAS = {  # Each optional key of an encoded table stores this attribute of `Table`.
    "labels": "_labels",
    "note": "_note",
    "frame": "_is_frame",
    "gap": "_gap",
    "specs": "_specs",
}

_LONGEST_INTEGER_BITS = 12_000  # Longer integers are stored in hex, as Python will not print them.
_TO_LOAD = "Code can get the object itself from ashcore.load"
_ALLOWED = (
    "numbers, text, dates, lists, mappings, dataclasses, frames, tables, figures, files, "
    "and objects that draw themselves in a notebook"
)


class UnknownType(InputError):
    """One value is of a kind that a result cannot hold."""


def encode_values(returned: object, limit: int = MAX_VALUES) -> dict[str, Any]:
    """Return an analysis's values as JSON data. Raises InputError for an unsupported type."""
    encoder = _Encoder(limit)
    return {key: encoder.value(value, key, 1) for key, value in named_values(returned).items()}


def encode_leniently(values: dict[str, Any]) -> dict[str, Any]:
    """Encode the values, with a note in place of each that a page could not show."""
    encoder = _LenientEncoder(MAX_VALUES)
    encoded = {key: encoder.value(value, key, 1) for key, value in values.items()}
    sizes = {key: len(json.dumps({key: value})) for key, value in encoded.items()}
    while sum(sizes.values()) > MAX_BYTES:
        del sizes[key := max(sizes, key=sizes.__getitem__)]
        cause = f"'{key}' takes the result past the limit of {MAX_BYTES // 2**20} MB"
        encoded[key] = {TYPE: "unshowable", "text": f"{cause}. {_TO_LOAD}"}
    return encoded


def named_values(returned: object) -> dict[str, Any]:
    """Return what an analysis returned as a dict. Raises InputError if it has no named parts."""
    fields = _fields(returned)
    if fields is None:
        kind = "nothing" if returned is None else f"a {type(returned).__name__}"
        raise InputError(f"it returned {kind}; return a mapping or a dataclass")
    by_name = {str(key): value for key, value in fields.items()}
    if len(by_name) < len(fields):
        raise InputError("two of the keys that it returned are the same when written as text")
    return by_name


def without_recipes(encoded: Any, mark: str = "") -> Any:
    """Return encoded values without each chart's recipe, the raw data that it was drawn from.

    A `mark` takes the recipe's place.
    """
    if isinstance(encoded, list):
        return [without_recipes(each, mark) for each in encoded]
    if not isinstance(encoded, dict) or encoded.get(TYPE) == "table":
        return encoded
    if encoded.get(TYPE) == "figure" and RECIPE in encoded:
        return {k: mark if k == RECIPE else v for k, v in encoded.items() if mark or k != RECIPE}
    return {key: without_recipes(each, mark) for key, each in encoded.items()}


def _fields(value: Any) -> Mapping[Any, Any] | None:
    if isinstance(value, Mapping):
        return value
    if hasattr(type(value), "__dataclass_fields__"):
        import dataclasses

        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    if isinstance(value, tuple) and hasattr(value, "_fields"):
        return dict(zip(value._fields, value, strict=True))
    return dict(value) if is_a(value, "pydantic.main", "BaseModel") else None


class _Encoder:
    def __init__(self, limit: int) -> None:
        self.limit = limit
        self.count = 0

    def value(self, value: Any, key: str, depth: int) -> Any:
        self._count(1, key)
        if value is None or type(value) in (str, bool):
            return value
        if type(value) in (int, float):
            return encode_number(value)
        if is_a(value, "ashcore.results.decode", "Unshowable"):
            return {TYPE: "unshowable", "text": value._cause}
        if depth > MAX_DEPTH:
            name = key.split(".")[0]
            raise InputError(f"'{name}' holds itself, or is nested deeper than {MAX_DEPTH} levels")
        size = len(value) if isinstance(value, list | tuple | range) else getattr(value, "size", 0)
        # Refuse a huge array before spending time on converting it.
        if isinstance(size, int) and size > self.limit:
            self._count(size, key)
        plain = from_library(value)
        if plain is not value:
            return self.value(plain, key, depth)
        if isinstance(value, Enum):
            return self.value(value.value, key, depth)
        if isinstance(value, Table | Figure | File):
            return self._exhibit(value, key, depth)
        if isinstance(value, Rich):
            return {TYPE: "rich", "caption": value.caption, "form": value.form, "body": value.text}
        if (fields := _fields(value)) is not None:
            return self._mapping(fields, key, depth)
        if isinstance(value, list | tuple | range | deque | Set | MappingView):
            items = _in_order(value) if isinstance(value, set | frozenset) else value
            return [self.value(item, f"{key}.{at}", depth + 1) for at, item in enumerate(items)]  # type: ignore[arg-type]
        if (scalar := _other_scalar(value)) is not None:
            return scalar
        from ashcore.results.rich import drawn

        if (picture := drawn(value)) is None:
            raise UnknownType(f"'{key}' is a {type(value).__name__}; a result can hold {_ALLOWED}")
        return self.value(picture, key, depth)

    def _count(self, values: int, key: str) -> None:
        self.count += values
        if self.count > self.limit:
            name = key.split(".")[0]
            raise InputError(f"'{name}' takes the result past the limit of {self.limit:,} values")

    def _mapping(self, fields: Mapping[Any, Any], key: str, depth: int) -> Any:
        items = [
            [self._cell(name, f"{key}.{name}"), self.value(value, f"{key}.{name}", depth + 1)]
            for name, value in fields.items()
        ]
        if len({str(name) for name, _ in items}) < len(items):
            raise InputError(f"two keys of '{key}' are the same when written as text")
        extra = {"series": True} if isinstance(fields, LabelledSeries) else {}
        if not extra and all(isinstance(name, str) and name != TYPE for name, _ in items):
            return dict(items)
        return {TYPE: "mapping", "items": items, **extra}

    def _exhibit(self, exhibit: Table | Figure | File, key: str, depth: int) -> dict[str, Any]:
        if isinstance(exhibit, Figure):
            recipe = {RECIPE: exhibit._recipe} if exhibit._recipe else {}
            return {TYPE: "figure", "caption": exhibit.caption, "svg": exhibit.svg, **recipe}
        if isinstance(exhibit, File):
            import base64

            data = base64.b64encode(exhibit.data).decode()
            return {TYPE: "file", "caption": exhibit.caption, "name": exhibit.name, "base64": data}
        rows = []
        for at, row in enumerate(exhibit.rows):
            cells = zip(exhibit.columns, row, strict=True)
            rows.append([self._cell(cell, f"{key}.{at}.{column}", depth) for column, cell in cells])
        head = {"caption": exhibit.caption, "columns": exhibit.columns, "formats": exhibit.formats}
        extras = {name: getattr(exhibit, attribute) for name, attribute in TABLE_EXTRAS.items()}
        return {TYPE: "table", **head, "rows": rows} | {k: v for k, v in extras.items() if v}

    def _cell(self, value: Any, key: str, depth: int = 1) -> Any:
        if type(value) in (str, int, float):  # Most cells are, and a table may have millions.
            self._count(1, key)
            return value if isinstance(value, str) else encode_number(value)
        is_symbolic = is_a(value, "sympy", "Basic")
        encoded = self.value(str(value) if is_symbolic else value, key, depth + 1)
        if not _is_flat(encoded):
            raise InputError(f"'{key}' is a {type(value).__name__}, which cannot be a cell or key")
        return encoded


class _LenientEncoder(_Encoder):
    def value(self, value: Any, key: str, depth: int) -> Any:
        before = self.count
        try:
            if _array_size(value) > MAX_ARRAY_VALUES:
                cause = f"has more than {MAX_ARRAY_VALUES:,} values, which is too many for a page"
                raise UnknownType(f"'{key}' {cause}")
            return super().value(value, key, depth)
        except InputError as error:
            if depth > 1 and not isinstance(error, UnknownType):
                raise  # A limit holds for the whole of a named value.
            self.count = before
            return {TYPE: "unshowable", "text": f"{error}. {_TO_LOAD}"}


def _array_size(value: object) -> int:
    is_array = type(value).__module__.partition(".")[0] in ("numpy", "pandas", "polars", "pyarrow")
    return math.prod(getattr(value, "shape", ())) if is_array else 0


def _is_flat(encoded: Any) -> bool:
    if isinstance(encoded, list):
        return all(map(_is_flat, encoded))
    return not isinstance(encoded, dict) or (
        encoded.get(TYPE, "unshowable") != "unshowable" and "text" in encoded
    )


def _in_order(items: Set[Any]) -> list[Any]:
    # Sort by `repr` first, so that even items that cannot be compared come in a repeatable order.
    by_text = sorted(items, key=repr)
    try:
        return sorted(by_text)
    except TypeError:
        return by_text


def encode_number(number: int | float) -> Any:
    if isinstance(number, float):
        return number if math.isfinite(number) else {TYPE: "float", "text": repr(number)}
    if number.bit_length() > _LONGEST_INTEGER_BITS:
        return {TYPE: "integer", "text": hex(number)}
    return number


def _other_scalar(value: Any) -> Any:
    for base in (int, float):
        if isinstance(value, base):
            return encode_number(base(value))
    if isinstance(value, str):
        return "".join(value)
    if is_a(value, "fractions", "Fraction"):
        return {TYPE: "fraction", "text": f"{value.numerator:#x}/{value.denominator:#x}"}
    if is_a(value, "decimal", "Decimal"):
        return {TYPE: "decimal", "text": str(value)}
    for kind in ("datetime", "date", "time"):
        if is_a(value, "datetime", kind):
            return {TYPE: kind, "text": value.isoformat()}
    if is_a(value, "datetime", "timedelta"):
        whole = value // sys.modules["datetime"].timedelta(microseconds=1)
        if finer := getattr(value, "nanoseconds", 0):
            return {TYPE: "nanoseconds", "text": str(whole * 1000 + finer)}
        return {TYPE: "microseconds", "text": str(whole)}
    return {TYPE: "complex", "text": repr(complex(value))} if isinstance(value, complex) else None
