"""Works out the row and column of each cell in a table whose cells may span several."""

from collections.abc import Iterator
from typing import NamedTuple

from ashcore.document.nodes import Node

_WIDEST_SPAN = 1000  # Browsers have the same limit.


class PlacedCell(NamedTuple):
    cell: Node
    row: int
    column: int
    across: int
    down: int


def placed_cells(table: Node) -> Iterator[PlacedCell]:
    taken: set[tuple[int, int]] = set()
    first = 0
    for rows in (group.parts("row") for group in table.parts("rows")):
        for number, row in enumerate(rows, first):
            column = 0
            for cell in row.parts("cell", "header_cell"):
                while (number, column) in taken:
                    column += 1
                across = min(int(cell.size[0]), _WIDEST_SPAN)
                down = min(int(cell.size[1]), first + len(rows) - number)
                taken |= {(number + y, column + x) for y in range(down) for x in range(across)}
                yield PlacedCell(cell, number, column, across, down)
        first += len(rows)


def full_rows(table: Node) -> list[list[Node]]:
    """Return the rows that have cells. A spanning cell is repeated in each place that it covers."""
    rows: dict[int, dict[int, Node]] = {}
    for cell, row, column, across, down in placed_cells(table):
        for y in range(row, row + down):
            rows.setdefault(y, {}).update(dict.fromkeys(range(column, column + across), cell))
    return [[cells[x] for x in sorted(cells)] for cells in rows.values()]
