"""Reads a CSV file as a table, working out its separator and which row is the header."""

import csv
import io
import itertools
import re
from collections import Counter

from ashcore.errors import InputError
from ashcore.files.csv_cells import ColumnParser, number_readings
from ashcore.files.text import MAX_TEXT_BYTES, FilePath, read_text
from ashcore.results import Table

_SEPARATORS = [",", ";", "\t", "|"]
_DECLARED_SEPARATOR = re.compile(r'"?sep=(.)"?\s*', re.IGNORECASE)
_SAMPLE_CHARACTERS, _SAMPLE_ROWS = 100_000, 30
_MOST_TITLES = 3  # Text lower down than this, above a column of numbers, is an ordinary cell.
_YEARS = range(1000, 3000)
_NAME_THE_HEADER = "if the header is on another line, give that as 'header_row'"

Row = tuple[int, list[str]]  # A row is its line number and its cells.


def read_table(
    path: FilePath,
    name: str,
    *,
    encoding: str | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    header_row: int | None = None,
) -> Table:
    """Return a CSV file as a Table. A column whose cells are all numbers holds numbers."""
    text = read_text(path, name, encoding=encoding)
    first, _, rest = text.partition("\n")
    if declared := _DECLARED_SEPARATOR.fullmatch(first):
        text, separator = f"\n{rest}", separator or declared[1]
    if header_row:
        text = "\n" * (header_row - 1) + "".join(text.split("\n", header_row - 1)[header_row - 1 :])
    is_guessed = not separator
    separator = separator or _guess_separator(text)
    rows = _rows(text, separator, name)
    if not rows:
        raise InputError(f"{name}: the file is empty{' from header_row on' * bool(header_row)}")
    start = 0 if header_row else _header_index(rows, text, name)
    if is_guessed and _is_one_column(rows[start:]):
        separator = ","
        rows = _rows(text, separator, name)
        start = 0 if header_row else _header_index(rows, text, name)
    above, ((header_line, header), *body) = rows[:start], rows[start:]
    width = len(header)
    if above and header[0].startswith("#"):
        line, cells = above[-1]
        if len(cells) == width > 1 and ", " not in text.split("\n", line)[line - 1]:
            raise _two_headers(name, line, header_line)
    if _has_comment_mark(above, header, body):
        header[0] = header[0].removeprefix("# ")
    for line, cells in body:
        if len(cells) < width or any(cells[width:]):
            cause = f"{len(cells)} cells, but the header on line {header_line} has {width}"
            raise InputError(f"{name}:{line}: {cause}; {_NAME_THE_HEADER}, or give the 'separator'")
    used = [at for at in range(width) if header[at] or any(cells[at] for _, cells in body)]
    _check_header([header[at] for at in used], f"{name}:{header_line}", bool(header_row))
    parser = ColumnParser(name, text, separator == ",", decimal, [row for _, row in body])
    columns = [parser.parse([(line, cells[at]) for line, cells in body]) for at in used]
    return Table([header[at] for at in used], zip(*columns, strict=True))


def _two_headers(name: str, line: int, other: int) -> InputError:
    cause = f"this line or line {other} could be the header; give the right one as 'header_row'"
    return InputError(f"{name}:{line}: {cause}")


def _check_header(header: list[str], place: str, is_given: bool) -> None:
    for column, count in Counter(filter(None, header)).items():
        if count > 1:
            raise InputError(f"{place}: the column '{column}' is repeated")
    if not all(header[1:]):  # The first column may be unnamed, as pandas writes its index.
        raise InputError(f"{place}: the first row must name every column; {_NAME_THE_HEADER}")
    numbers = [number_readings(column).get(".") for column in header]
    are_labels = header == [*map(str, range(len(header)))] or all(n in _YEARS for n in numbers)
    if None not in numbers and not (are_labels or is_given):
        raise InputError(f"{place}: the first row holds numbers; it must name the columns")


def _guess_separator(text: str) -> str:
    from clevercsv import Detector  # CleverCSV takes 0.15 s to import.

    sample = "\n".join(text[:_SAMPLE_CHARACTERS].lstrip("\n").split("\n")[:_SAMPLE_ROWS])
    dialect = Detector().detect(sample.replace("\0", ""), delimiters=_SEPARATORS)
    return (dialect and dialect.delimiter) or ","


def _is_one_column(table: list[Row]) -> bool:
    """Return whether the file has one column, whose text sometimes contains the separator.

    The answer is False if two adjacent rows both split, as they may be a table under a title.
    """
    (_, header), *body = table
    if len(header) > 1:
        return False
    are_split = [any(cells[1:]) for _, cells in body]
    has_table = any(map(all, itertools.pairwise(are_split)))
    return any(are_split) and not all(are_split) and not has_table


def _count_comments(rows: list[Row]) -> int:
    """Return how many of the first rows are comments, which start with `#`.

    A row such as `#12,crash` is no comment: it is as wide as the table, with no space after `#`.
    """
    width = len(rows[-1][1])
    do_all_start_so = all(cells[0].startswith("#") for _, cells in rows)
    for count, (_, cells) in enumerate(rows[:-1]):
        is_tight = width > 1 and not cells[0].startswith(("# ", "##"))
        if not cells[0].startswith("#") or (len(cells) == width and (is_tight or do_all_start_so)):
            return count
    return len(rows) - 1


def _header_index(rows: list[Row], text: str, name: str) -> int:
    """Return the header's index, skipping comments and any rows that are clearly titles."""
    top, lines = rows[:_SAMPLE_ROWS], text[:_SAMPLE_CHARACTERS].split("\n")
    comments = _count_comments(top)
    for at in range(max(comments - 1, 0), len(top) - 1):
        if _is_header_of_numbers(top[at][1], [cells for _, cells in top[at + 1 :]]):
            if at <= comments or _are_titles(top[comments:at], top[at], lines):
                return at
            if at - comments <= _MOST_TITLES and len(top) - at > 2:
                raise _two_headers(name, top[comments][0], top[at][0])
            return comments
    titles = len([*itertools.takewhile(lambda row: not any(row[1][1:]), top[:-1])])
    if 0 < titles < len(top) - 1 and top[titles][0] > top[titles - 1][0] + 1:
        return titles
    is_last_a_header = comments and len(top[comments - 1][1]) == len(top[comments][1]) > 1
    has_no_header_below = comments and all(map(number_readings, top[comments][1]))
    return comments - bool(is_last_a_header or has_no_header_below)


def _are_titles(above: list[Row], header: Row, lines: list[str]) -> bool:
    """Return whether the rows `above` a likely header are titles, and not part of the table."""
    line, names = header
    has_numbers = any(number_readings(cell) for _, cells in above for cell in cells[1:])
    if has_numbers and len(above[-1][1]) == len(names):
        return False
    return (
        (len(names) > 1 and not any(any(cells[1:]) for _, cells in above))
        or line > above[-1][0] + 1  # A blank line separates the titles from the header.
        or (all(cells[0].startswith("#") for _, cells in above) and not names[0].startswith("#"))
        # A title has a space after its comma, where the header has none.
        or (", " not in lines[line - 1] and all(", " in lines[n - 1] for n, _ in above))
    )


def _has_comment_mark(above: list[Row], header: list[str], body: list[Row]) -> bool:
    """Return whether the header starts with the `# ` that NumPy's `savetxt` puts before it.

    In `# of rooms`, or in `# rooms` over whole numbers, the `#` means "number" and must stay.
    """
    if not header[0].startswith("# ") or header[0].lower().startswith("# of "):
        return False
    follows_comment = bool(above) and above[-1][1][0].startswith("#")
    numbers = [number_readings(cells[0]).get(".") for _, cells in body[:_SAMPLE_ROWS]]
    return None not in numbers and (follows_comment or float in map(type, numbers))


def _is_header_of_numbers(header: list[str], below: list[list[str]]) -> bool:
    """Return whether `header` holds only names, and some column below it holds only numbers."""
    numbers = [number_readings(cell) for cell in header]
    are_names = all(not found or found.get(".") in _YEARS for found in numbers)
    is_padded_title = len(header) > 1 and not any(header[1:])
    if not are_names or any(len(cells) != len(header) for cells in below) or is_padded_title:
        return False
    columns = ([cells[at] for cells in below if cells[at]] for at, n in enumerate(numbers) if not n)
    unnamed = [at for at, name in enumerate(header) if at and not name]
    is_full = not any(cells[at] for at in unnamed for cells in below)
    return is_full and any(column and all(map(number_readings, column)) for column in columns)


def _rows(text: str, separator: str, name: str) -> list[Row]:
    # Add a last line as a sentinel: an unclosed quote would swallow it, which reveals the mistake.
    reader = csv.reader(io.StringIO(f"{text}\nend"), delimiter=separator, skipinitialspace=True)
    csv.field_size_limit(MAX_TEXT_BYTES)
    try:
        rows = [(reader.line_num, [cell.strip() for cell in cells]) for cells in reader]
    except csv.Error as error:
        raise InputError(f"{name}:{reader.line_num}: not valid CSV: {error}") from None
    if rows.pop()[1] != ["end"]:
        line = rows[-1][0] + 1 if rows else 1
        raise InputError(f"{name}:{line}: not valid CSV: a quote is not closed")
    return [(line, cells) for line, cells in rows if any(cells)]
