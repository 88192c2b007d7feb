"""Jinja's own filters, made to refuse what they would turn into a wrong number."""

import functools
from collections.abc import Callable, Mapping
from typing import Any

from ashcore.results import Table

Filter = Callable[..., Any]


def stricter(filters: Mapping[str, Filter]) -> dict[str, Filter]:
    return {
        **{name: _without_zero_default(name, filters[name]) for name in ("int", "float")},
        **{name: _not_of_keys(name, filters[name]) for name in ("sum", "min", "max")},
        **dict.fromkeys(("length", "count"), _length),
    }


def _without_zero_default(name: str, convert: Filter) -> Filter:
    def strict(value: Any, default: Any = None, **options: Any) -> Any:
        number = convert(value, default, **options)
        if number is None:
            raise ValueError(f"the filter '{name}' cannot make a number of {value!r}")
        return number

    return strict


def _not_of_keys(name: str, reduce: Filter) -> Filter:
    @functools.wraps(reduce)  # keeps the mark that makes Jinja pass its environment
    def strict(environment: Any, values: Any, *arguments: Any, **options: Any) -> Any:
        if isinstance(values, Mapping):
            raise ValueError(f"'{name}' of a mapping would use its keys; add .values() or .keys()")
        return reduce(environment, values, *arguments, **options)

    return strict


def _length(value: Any) -> int:
    """A table's length is its number of rows, those left out of a long frame included."""
    if isinstance(value, Table):
        return value._gap[1] if value._gap else len(value.rows)
    return len(value)
