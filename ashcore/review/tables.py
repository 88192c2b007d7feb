"""Compares two tables, whether they come from results or from the HTML of pages."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from ashcore.review.pairing import Pair, is_reordered, label_width, pair_names, pair_rows
from ashcore.review.wording import Line, Part, kept, listed

Position = tuple[int, int]  # A cell's position is the index of its row and of its column.


class Grid(NamedTuple):
    """A table as text. `rows` are used to match rows up, and `shown` gives a cell for a report."""

    headings: Sequence[str]
    rows: Sequence[Sequence[str]]
    shown: Callable[[int, int], str]

    def describe(self, row: int, columns: Iterable[int]) -> str:
        return ", ".join(f"{self.headings[at]} {self.shown(row, at)}".strip() for at in columns)


class TableDiff:
    """Matches columns by their headings and rows by their labels, and never by position alone.

    `is_same` compares an old cell with a new one. The `ignored` columns of the new table play no
    part in matching rows, and at least `least_labels` of the first columns are taken as labels.
    """

    def __init__(
        self,
        old: Grid,
        new: Grid,
        is_same: Callable[[Position, Position], bool],
        ignored: Collection[int] = (),
        least_labels: int = 1,
    ) -> None:
        self._old, self._new = old, new
        self._columns = pair_names(old.headings, new.headings)
        self._shared = {b: a for a, b in self._columns if a is not None and b is not None}
        steady = [b for b in self._shared if b not in ignored]
        was = [[row[self._shared[b]] for b in steady] for row in old.rows]
        now = [[row[b] for b in steady] for row in new.rows]
        width = label_width(was, now, min(least_labels, len(steady) - 1))
        self.label_columns = steady[:width]
        is_in_place = len(was) == len(now) and all(
            is_same((row, self._shared[b]), (row, b))
            for row in range(len(now))
            for b in self.label_columns or steady
        )
        in_place: list[Pair] = [(row, row) for row in range(len(now))]
        self.rows = in_place if is_in_place else pair_rows(was, now, width)

    def cells(self, rows: Pair) -> list[tuple[Position, Position]]:
        """Return the old and new position of each cell that both versions of a row have."""
        old, new = rows
        if old is None or new is None:
            return []
        return [((old, a), (new, b)) for b, a in self._shared.items()]

    def row_name(self, row: int) -> str:
        return self._new.describe(row, self.label_columns) or f"Row {row + 1}"

    def whole_row(self, rows: Pair) -> Part:
        """Describe a row that only one of the tables has."""
        sides = zip((self._old, self._new), rows, strict=True)
        return Part(*("" if r is None else t.describe(r, range(len(t.headings))) for t, r in sides))

    def column_changes(self) -> Iterator[Line]:
        """Describe each column that was renamed, and list the values of one that came or went."""
        old, new = self._old, self._new
        for a, b in self._columns:
            if a is None or b is None:
                yield [kept("Column "), Part(_whole_column(old, a), _whole_column(new, b))]
            elif old.headings[a] != new.headings[b]:
                yield [kept("Column "), Part(old.headings[a], new.headings[b])]
        if is_reordered(self._columns):
            yield [kept("The columns are in another order.")]

    def order_changes(self) -> list[Line]:
        return [[kept("The rows are in another order.")]] if is_reordered(self.rows) else []


def _whole_column(table: Grid, column: int | None) -> str:
    if column is None:
        return ""
    values = listed([table.shown(row, column) or "–" for row in range(len(table.rows))], 12)
    return f"{table.headings[column]}{values and ': '}{values}"
