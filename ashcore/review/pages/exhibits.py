"""Describes what changed between two versions of a table or a picture."""

from collections.abc import Iterator, Sequence

from ashcore.results import File
from ashcore.review.change import Change, TableSpot
from ashcore.review.pages.blocks import Block
from ashcore.review.pages.page import Page
from ashcore.review.pages.prose import reworded, unseen_changes
from ashcore.review.pairing import label_width, pair_rows, pair_up
from ashcore.review.tables import Grid, TableDiff
from ashcore.review.wording import Line, Part, clipped, kept, likeness, marked

_NO_CELL = Block("text")
_LONG_CELL = 24


def table_changes(old: Page, was: Block, new: Page, now: Block) -> Iterator[Change]:
    """Yield one change for the table, with a line for each row or column that differs."""
    (before, old_cells), (after, cells) = _as_grid(was), _as_grid(now)
    diff = TableDiff(before, after, lambda a, b: before.shown(*a) == after.shown(*b))
    change = Change("table", [*diff.column_changes()])
    for rows in diff.rows:
        line: Line = []
        if None in rows:
            line = [diff.whole_row(rows)]
            change.cells.add(TableSpot(-1 if rows[1] is None else rows[1], "*"))
        for (old_row, old_at), (row, at) in diff.cells(rows):
            both = old, old_cells[old_row][old_at], new, cells[row][at]
            yield from unseen_changes(*both)
            if (texts := Part(both[1].text, both[3].text)).old != texts.new:
                found, heading = reworded(*both), after.headings[at]
                lead = ", " if line else f"{diff.row_name(row)}: "
                is_long = max(map(len, texts)) > _LONG_CELL
                line += [kept(f"{lead}{heading} "), *(found.lines[0] if is_long else [texts])]
                change.keys += found.keys
                change.parts += found.parts
                change.place = change.place or found.place
                change.cells.add(TableSpot(row, heading))
        change.lines += [line] if line else []
    change.lines += diff.order_changes()
    if change.lines:
        yield change


def _as_grid(table: Block) -> tuple[Grid, list[list[Block]]]:
    """Return a table's text, and its cells without the header. Short rows are padded."""
    width = max(map(len, table.rows), default=0)
    header, *rows = [[*row, *[_NO_CELL] * (width - len(row))] for row in table.rows] or [[]]
    texts = [[cell.text for cell in row] for row in rows]
    return Grid([cell.text for cell in header], texts, lambda row, at: texts[row][at]), rows


def picture_change(was: Block, now: Block) -> Change:
    lines = label_changes(was.labels, now.labels)
    if was.text != now.text and _is_address(was) and _is_address(now):
        lines.append([kept("Its file is "), Part(was.text, now.text)])
    is_drawn = was.source and now.source
    pictures = tuple(File("picture.svg", each.source) for each in (was, now)) if is_drawn else ()
    return Change("figure", lines or [[kept("It is drawn differently.")]], pictures=pictures)


def _is_address(picture: Block) -> bool:
    return "." in picture.text and not picture.text.startswith("data:")


def label_changes(old: Sequence[str], new: Sequence[str]) -> list[Line]:
    """Describe how a chart's tooltips changed or, if they did not, how its drawn text changed."""
    for kind in ("title ", "text "):
        was = [text.removeprefix(kind) for text in old if text.startswith(kind)]
        now = [text.removeprefix(kind) for text in new if text.startswith(kind)]
        if was != now:
            lines = _mark_lines(was, now) if kind == "title " else _text_lines(was, now)
            return list(lines) or [[kept("Its marks are in another order.")]]
    return []


def _mark_lines(old: list[str], new: list[str]) -> Iterator[Line]:
    was, now = ([text.rpartition(": ")[::2] for text in side] for side in (old, new))
    for a, b in pair_rows(was, now, label_width(was, now)):
        if a is None or b is None:
            yield [Part("" if a is None else old[a], "" if b is None else new[b])]
        elif old[a] != new[b]:
            yield marked(old[a], new[b])


def _text_lines(old: list[str], new: list[str]) -> Iterator[Line]:
    pairs = pair_up(old, new, lambda a, b: likeness(old[a], new[b]))
    parts = (Part("" if a is None else old[a], "" if b is None else new[b]) for a, b in pairs)
    yield from ([kept("Label "), *marked(*part)] for part in parts if part.old != part.new)


def describe(block: Block) -> str:
    """Describe in a few words a block that was added or removed."""
    if block.kind == "table":
        header = block.text.strip().partition("\n")[0]
        return block.title.strip() or f"a table: {clipped(header)}"
    if block.kind == "picture":
        label = block.text if _is_address(block) else "".join(block.labels[:1]).partition(" ")[2]
        return block.title.strip() or f"a picture{label and ': '}{clipped(label)}"
    if block.kind == "script":
        return f"a script or style: {clipped(block.text)}"
    return "an explorable passage" if block.kind == "passage" else block.text
