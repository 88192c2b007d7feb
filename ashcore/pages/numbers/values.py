"""Lists the numbers in a page's variables and in the analyses' results, with a name for each."""

import math
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Mapping
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from itertools import pairwise
from typing import Any, NamedTuple

from ashcore.engine.cells.results import CellResults
from ashcore.results import Table
from ashcore.results.withheld import known_part

_MOST_NEAR = 40  # Of the items of large lists and tables, a number is compared with this many.
_COMMON_WORDS = (
    "the and for with that this from are was were has have had not its our can will which print "
    "value array data result table item column row out get all one num get about than then"
)
_SYNONYMS = {
    "avg": "mean",
    "average": "mean",
    "std": "sd",
    "deviation": "sd",
    "corr": "correlation",
}
_SYNONYMS |= {"prob": "probability", "chance": "probability", "sum": "total", "maximum": "max"}


class Value(NamedTuple):
    """A computed number. `key` says which one it is, so that another run's can be found."""

    number: float
    key: tuple[Any, ...]
    expression: str  # A tag can show it with this. It is empty for a value that is only printed.
    words: frozenset[str]
    task: str
    cell: int = 0  # This cell made it, counted from 1. It is 0 for an analysis's result.
    among: int = 1  # This many numbers are as likely to be meant, such as all those of its list.
    variable: str = ""
    until: float = math.inf  # From this cell on, the variable has another value.
    is_constant: bool = False  # The variable has no other value, so a tag may stand above it.
    set_again: float = math.inf  # This later cell sets the variable to the same value.
    is_left_over: bool = False  # A loop's last turn left it in its variable.
    is_an_argument: bool = False  # A cell printed it as a label, or from its own code.
    is_whole: bool = False  # This is True for an integer.
    crowd: int = 1  # Its analysis returned this many numbers.
    row: tuple[Any, ...] = ()  # In a printed row that a number labels, this is a second key.
    printed: str = ""  # These are its digits, if it was read from a cell's output.

    @property
    def is_count(self) -> bool:
        return self.expression.startswith("len(")

    @property
    def is_of_a_pair(self) -> bool:
        return self.among == 2 and not self.is_count


class ValueIndex:
    """Finds the values whose size is in a range, in a time that hardly grows with their count."""

    def __init__(self, values: Iterable[Value]) -> None:
        self.by_key: dict[tuple[Any, ...], list[Value]] = {}
        ordered = sorted(values, key=_size)
        for each in ordered:
            self.by_key.setdefault(each.key, []).append(each)
        self.by_row = {(each.cell, *each.row): each for each in ordered if each.row}
        self._sorted = [[v for v in ordered if (v.among > _MOST_NEAR) == many] for many in (0, 1)]

    def between(self, low: float, high: float) -> Iterator[Value]:
        for values, most in zip(self._sorted, (20 * _MOST_NEAR, _MOST_NEAR), strict=True):
            start = bisect_left(values, low, key=_size)
            yield from values[start : min(bisect_right(values, high, key=_size), start + most)]


def _size(value: Value) -> float:
    return abs(value.number)


@lru_cache(maxsize=4096)
def words_in(text: str) -> frozenset[str]:
    """Return the telling words of a sentence or a name such as `meanPay_2`, without endings."""
    words = (each.lower() for each in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", text))
    stems = (re.sub(r"(?<=...)(?<!s)s$", "", each) for each in words if len(each) > 1)
    pairs = re.findall(r"(?=([\u4e00-\u9fff]{2}))", text)  # Chinese has no spaces between words.
    known = (_SYNONYMS.get(each, each)[:6] for each in stems if each not in _COMMON_WORDS.split())
    return frozenset([*(each for each in known if len(each) > 2 or each == "sd"), *pairs])


def of_variables(cells: CellResults, task: str) -> Iterator[Value]:
    for name, snapshots in cells.history.items():
        ends = [*(each["cell"] for each in snapshots[1:]), math.inf]
        for snapshot, until in zip(snapshots, ends, strict=True) if name.isidentifier() else ():
            value = snapshot.get("value", cells.variables.get(name) if until == math.inf else None)
            made = Value(
                0, (), "", frozenset(), task, snapshot["cell"], 1, name, until, not snapshots[1:]
            )
            yield from _inside(value, name, made)
            if isinstance(value, Table):
                yield from _inside(len(value.rows), f"len({name})", made._replace(among=2))


def of_result(values: Mapping[str, Any], name: str, task: str) -> Iterator[Value]:
    """Yield the numbers that an analysis returned. A page calls it `name`."""
    found = [*_inside(dict(values), name, Value(0, (), "", frozenset(), task))]
    crowd = sum(each.among == 1 for each in found) or 1
    return (each._replace(crowd=crowd) for each in found)


def as_number(value: object) -> float | None:
    if type(value) not in (int, float, Fraction, Decimal):
        return None
    try:
        number = float(value)  # type: ignore[arg-type]
    except (OverflowError, ValueError):
        return None
    return number if math.isfinite(number) else None


def _inside(value: Any, expression: str, like: Value) -> Iterator[Value]:
    """Yield each number in a value. `like` has what they all have in common."""
    value = known_part(value)
    if (number := as_number(value)) is not None:
        named = expression.rstrip("[]0123456789")  # A list's items all have the same words.
        words = words_in(named if like.variable else named.partition(".")[2])
        yield like._replace(
            number=number,
            key=(expression,),
            expression=expression,
            words=words,
            is_whole=type(value) is int,
        )
    elif isinstance(value, Table):
        yield from _of_table(value, expression, like)
    elif isinstance(value, list | dict) and not _is_grid(value):
        is_record = isinstance(value, dict) and not like.variable and len(value) < _MOST_NEAR
        like = like if is_record else like._replace(among=like.among * len(value))
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            is_field = isinstance(key, str) and key.isidentifier() and not like.variable
            if type(key) in (str, int):
                yield from _inside(
                    item, expression + (f".{key}" if is_field else f"[{key!r}]"), like
                )


def _is_grid(items: list[Any] | dict[Any, Any]) -> bool:
    """Return whether a list counts in equal steps, so that any number in its range is in it."""
    numbers = [as_number(each) for each in items[:8]] if isinstance(items, list) else []
    steps = {round(b - a, 9) for a, b in pairwise(numbers) if a is not None and b is not None}
    return len(items) >= 8 and None not in numbers and len(steps) == 1


def _of_table(table: Table, expression: str, like: Value) -> Iterator[Value]:
    like = like._replace(among=like.among * len(table.rows) * max(len(table.columns) - 1, 1))
    labels = [row[0] for row in table.rows]
    has_labels = all(type(each) in (str, int) for each in labels) and len({*labels}) == len(labels)
    for at, row in enumerate(table.rows):
        row_words = words_in(" ".join(cell for cell in row if isinstance(cell, str)))
        for place, (column, cell) in enumerate(zip(table.columns, row, strict=True)):
            if (number := as_number(cell)) is None or table.columns.count(column) > 1:
                continue
            # A row is found by its label, since another row may come to stand in its place.
            if not (has_labels and place):
                named = f"{expression}.column({column!r})[{at}]"
            elif not like.variable:
                named = f"({expression}.rows | selectattr(0, 'eq', {row[0]!r}) | first)[{place}]"
            elif table._labels == 1:
                named = f"{expression}.loc[{row[0]!r}, {column!r}]"
            else:
                pairs = f"zip({expression}[{table.columns[0]!r}], {expression}[{column!r}])"
                named = f"dict({pairs})[{row[0]!r}]"
            is_by_place = not (has_labels and place) and len(table.rows) > 1
            yield like._replace(
                number=number,
                key=(expression, labels[at] if has_labels and place else at, column),
                expression="" if is_by_place or table._labels > 1 else named,
                words=words_in(column) | row_words,
                is_whole=type(cell) is int,
            )
