"""Wraps Jinja's built-in filters so that they raise an error instead of giving a wrong number."""

import functools
from collections.abc import Callable, Mapping
from numbers import Number
from typing import Any

from ashcore.results import Table
from ashcore.results.libraries import NumberedSeries

Filter = Callable[..., Any]

_THAT_LOOP = (
    *("first", "last", "sort", "reverse", "list", "unique", "join", "batch", "slice", "map"),
    *("select", "reject", "selectattr", "rejectattr", "groupby"),
)


def stricter(filters: Mapping[str, Filter]) -> dict[str, Filter]:
    return {
        **{name: _without_zero_default(name, filters[name]) for name in ("int", "float")},
        **{name: _not_of_keys(name, filters[name]) for name in ("sum", "min", "max")},
        **dict.fromkeys(("length", "count"), _length),
        **{name: _not_of_labels(filters[name]) for name in _THAT_LOOP},
        "_to_loop_over": to_loop_over,
    }


def _without_zero_default(name: str, convert: Filter) -> Filter:
    def strict(value: Any, default: Any = None, **options: Any) -> Any:
        number = convert(value, default, **options)
        if number is None:
            raise ValueError(f"the filter '{name}' cannot make a number of {value!r}")
        return number

    return strict


def _not_of_keys(name: str, reduce: Filter) -> Filter:
    @functools.wraps(reduce)  # This copies the flag that makes Jinja pass `environment`.
    def strict(environment: Any, values: Any, *arguments: Any, **options: Any) -> Any:
        if isinstance(values, Mapping):
            raise ValueError(f"'{name}' of a mapping would use its keys; add .values() or .keys()")
        return reduce(environment, values, *arguments, **options)

    return strict


def _length(value: Any) -> int:
    """Return a value's length. For a truncated data frame, count all its original rows."""
    if isinstance(value, Table):
        return value._gap[1] if value._gap else len(value.rows)
    return len(value)


def refuse_array_arithmetic(operator: str, left: Any, right: Any) -> None:
    """Refuse `*` and `+` on lists of numbers, which would repeat or join them, unlike NumPy."""
    sizes = [
        len(each) if isinstance(each, list) and all(isinstance(n, Number) for n in each) else 0
        for each in (left, right)
    ]
    if max(sizes) > 1 and (operator == "*" or sizes[0] == sizes[1]):
        raise ValueError(
            f"a page sees an array as a list, and '{operator}' would not work on each number; "
            "compute this in the code"
        )


def to_loop_over(value: Any) -> Any:
    if isinstance(value, NumberedSeries):
        raise ValueError(
            "this would go through a series' labels, and not its values. "
            "Add .values(), .keys() or .items()"
        )
    return value


def _not_of_labels(loop: Filter) -> Filter:
    @functools.wraps(loop)
    def strict(*arguments: Any, **options: Any) -> Any:
        return loop(*map(to_loop_over, arguments), **options)

    return strict
