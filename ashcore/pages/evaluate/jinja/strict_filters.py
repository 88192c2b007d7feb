"""Wraps Jinja's built-in filters so that they raise an error instead of giving a wrong number."""

import functools
from collections.abc import Callable, Mapping
from typing import Any

from ashcore.results import Table
from ashcore.results.libraries import LabelledSeries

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


def to_loop_over(value: Any) -> Any:
    if isinstance(value, LabelledSeries):
        raise ValueError(
            "this would go through a series' labels, and not its values. "
            "Add .values(), .keys() or .items(); after a call or a slice, add .tolist()"
        )
    return value


def _not_of_labels(loop: Filter) -> Filter:
    @functools.wraps(loop)
    def strict(*arguments: Any, **options: Any) -> Any:
        return loop(*map(to_loop_over, arguments), **options)

    return strict


def _not_of_mappings(function: Filter) -> Filter:
    def strict(*arguments: Any, **options: Any) -> Any:
        if any(isinstance(each, Mapping) for each in arguments):
            name = function.__name__
            raise ValueError(f"{name}() of a mapping would use its keys; add .values() or .keys()")
        return function(*arguments, **options)

    return strict


# A page with cells has these for the values that its worker cannot see, such as a loop's variable.
PYTHON_FUNCTIONS: dict[str, Filter] = {
    "len": _length,
    **{each.__name__: each for each in (abs, round, int, float, str, format)},
    **{
        f.__name__: _not_of_mappings(f)
        for f in (min, max, sum, any, all, sorted, list, zip, enumerate)
    },
}
