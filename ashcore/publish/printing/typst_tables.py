"""Fits a table to the page: by wrapping, then by smaller type, then by dividing its columns."""

import re
from collections.abc import Callable, Iterator

from wcwidth import wcswidth

from ashcore.document.grid import PlacedCell, full_rows, placed_cells
from ashcore.document.nodes import Node
from ashcore.publish.printing.typst_source import array, flag

LONGEST_WORD = 22  # A longer word may be broken across lines.

_TYPE_SIZES = (9.0, 8.0, 7.0)
_EMS_PER_CHARACTER = 0.54
_AVERAGE_SHARE = 0.87  # A whole line is about this fraction of its estimated width.
_PADDING_EMS = 1.1
_ROWS_KEPT_TOGETHER, _CHARACTERS_KEPT_TOGETHER = 14, 900
_CJK = re.compile(r"[\u2e80-\u9fff\uff00-\uffef]")


def _is_short(table: Node) -> bool:
    """Return whether the table is short enough to move to the next page as a whole."""
    return (
        sum(len(rows.children) for rows in table.children) <= _ROWS_KEPT_TOGETHER
        and len(table.plain_text()) <= _CHARACTERS_KEPT_TOGETHER
        and not table.find("image")
    )


def table_source(table: Node, room: float, write: Callable[[Node], str]) -> str:
    """Return a table as Typst that fits in `room` points. `write` gives a cell's markup."""
    cells = [*placed_cells(table)]
    count = max(each.column + each.across for each in cells)
    least, most = [1.0 + _PADDING_EMS] * count, [1.0 + _PADDING_EMS] * count
    for each in cells:
        narrowest, widest = _ems(each.cell)
        for at in range(each.column, each.column + each.across):
            least[at] = max(least[at], narrowest / each.across + _PADDING_EMS)
            most[at] = max(most[at], widest / each.across + _PADDING_EMS)
    size = next((each for each in _TYPE_SIZES if sum(least) * each <= room), _TYPE_SIZES[-1])
    heads = sum(len(rows.children) for rows in table.children if rows.variant == "head")
    parts, written = [], set()
    for columns in _column_groups(least, room / size, full_rows(table)[heads:]):
        shown: tuple[list[str], list[str]] = ([], [])
        for each in cells:
            if own := [at for at, c in enumerate(columns) if 0 <= c - each.column < each.across]:
                body = write(each.cell if each not in written else _without_ids(each.cell))
                written.add(each)
                shown[each.row >= heads].append(_cell(each, own, body))
        widths = _widths([least[c] for c in columns], [most[c] for c in columns], room / size)
        sections = f"{heads}, {array(shown[0])}, {array(shown[1])}"
        parts.append(f"#grid-of({size}pt, {widths}, {sections}, {flag(_is_short(table))})")
    return "".join(parts)


def _ems(cell: Node) -> tuple[float, float]:
    """Estimate a cell's width in ems: first with a break after every word, then with no break."""
    text = " ".join(cell.plain_text().split())
    has_code = any(each.variant == "code" for each in cell.find("style"))
    is_wide = has_code or cell.kind == "header_cell" or text.isupper()
    scale = _EMS_PER_CHARACTER * (1.08 if is_wide else 1)
    spaced = _CJK.sub(r" \g<0>\g<0> ", re.sub("[MW]", "nn", text))  # M and W are wide letters.
    words = [min(abs(wcswidth(each)), LONGEST_WORD) for each in spaced.split()]
    whole = [len(each.text) * 1.5 for each in cell.find("formula")]
    whole += [LONGEST_WORD / 2 for _ in cell.find("image")]
    narrowest = max([*words, *whole], default=0)
    return narrowest * scale, max(narrowest, abs(wcswidth(text)) * _AVERAGE_SHARE) * scale


def _column_groups(least: list[float], room: float, body: list[list[Node]]) -> Iterator[list[int]]:
    """Split a wide table's columns into groups that fit. Each group repeats the rows' labels."""

    def tell_rows_apart(count: int) -> bool:
        are_words = all(cell.variant != "right" for row in body for cell in row[1:count])
        return are_words and len({(*map(Node.plain_text, r[:count]),) for r in body}) == len(body)

    narrow = (count for count in range(1, len(least)) if sum(least[:count]) < room / 2)
    labels = next(filter(tell_rows_apart, narrow), 1)
    group = [*range(labels)]
    for at in range(labels, len(least)):
        if len(group) > labels and sum(least[c] for c in (*group, at)) > room:
            yield group
            group = [*range(labels)]
        group.append(at)
    yield group


def _widths(least: list[float], most: list[float], room: float) -> str:
    """Return the column widths. Narrow columns get spare room first, so that they do not wrap."""
    if sum(most) <= room:
        return str(len(most))
    widths, spare = list(least), max(room - sum(least), 0)
    by_need = sorted(range(len(most)), key=lambda at: most[at] - least[at])
    for done, at in enumerate(by_need):
        given = min(most[at] - least[at], spare / (len(by_need) - done))
        widths[at], spare = widths[at] + given, spare - given
    return array([f"{width:.2f}fr" for width in widths])


def _cell(placed: PlacedCell, columns: list[int], body: str) -> str:
    side = placed.cell.variant or "left"
    body = f"strong[{body}]" if placed.cell.kind == "header_cell" else f"[{body}]"
    return (
        f"table.cell(x: {columns[0]}, y: {placed.row}, colspan: {len(columns)}, "
        f"rowspan: {placed.down}, align: {side}, {body})"
    )


def _without_ids(cell: Node) -> Node:
    for each in cell.walk():
        each.id = ""
    return cell
