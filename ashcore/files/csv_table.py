"""A CSV file as a table, however a script or a spreadsheet wrote it."""

import csv
import io
import os
import re
from typing import Any

from ashcore.errors import InputError
from ashcore.files.documents import fold
from ashcore.files.text import MAX_TEXT_BYTES, read_text
from ashcore.results import Table

_DELIMITERS = ",;\t|"
_DECLARED_DELIMITER = re.compile(r'"?sep=(.)"?\s*', re.IGNORECASE)
# No leading zeros: `007` is a code, and as a number it would lose them.
_INTEGER = re.compile(r"-?(0|[1-9][0-9]{0,999})")
_FLOAT = re.compile(r"-?(0|[1-9][0-9]{0,299})?(\.[0-9]+)?([eE][-+]?[0-9]{1,2})?")
_NOT_FINITE = ("nan", "inf", "-inf")
_DECIMAL_COMMA = re.compile(r"-?[0-9]+,[0-9]+")
_MAYBE_GROUPED = re.compile(r"-?[1-9][0-9]{0,2},[0-9]{3}")

Row = tuple[int, list[str]]  # with its line


def read_table(path: str | os.PathLike[str], name: str) -> Table:
    """The first row names the columns. A column whose cells are all numbers holds numbers."""
    rows, delimiter = _split(read_text(path, name), name)
    if not rows:
        raise InputError(f"{name}: the file is empty")
    (header_line, header), *body = rows
    width = len(header)
    for line, cells in body:
        if len(cells) < width or any(cells[width:]):
            raise InputError(
                f"{name}:{line}: {len(cells)} cells, but the header on line {header_line} has "
                f"{width}; the first row must name every column"
            )
    folded = [fold(column) for column in header if column]
    for column in header:
        if folded.count(fold(column)) > 1:
            raise InputError(f"{name}:{header_line}: the column '{column}' is repeated")
    used = [at for at in range(width) if header[at] or any(cells[at] for _, cells in body)]
    columns = [
        _typed([(line, cells[at]) for line, cells in body], name, delimiter != ",") for at in used
    ]
    return Table([header[at] for at in used], zip(*columns, strict=True))


def _split(text: str, name: str) -> tuple[list[Row], str]:
    first, _, rest = text.partition("\n")
    if declared := _DECLARED_DELIMITER.fullmatch(first):
        return _rows("\n" + rest, declared[1], name), declared[1]

    def fit(delimiter: str) -> tuple[bool, bool, bool, int]:
        sample = csv.reader(io.StringIO(text[:100_000]), delimiter=delimiter, skipinitialspace=True)
        widths = [len(cells) for cells in sample if any(map(str.strip, cells))][:20] or [0]
        under_a_title = len(widths) > 2 and min(widths[1:]) > 1
        return widths[0] > 1, under_a_title, len(set(widths)) == 1, widths[0]

    delimiter = max(_DELIMITERS, key=fit)
    return _rows(text, delimiter, name), delimiter


def _rows(text: str, delimiter: str, name: str) -> list[Row]:
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    csv.field_size_limit(MAX_TEXT_BYTES)
    try:
        rows = [(reader.line_num, [cell.strip() for cell in cells]) for cells in reader]
    except csv.Error as error:
        raise InputError(f"{name}:{reader.line_num}: not valid CSV: {error}") from None
    # The reader takes all that follows an unclosed quote for one cell.
    if rows and text.count('"') % 2 and any("\n" in cell for cell in rows[-1][1]):
        line = rows[-2][0] + 1 if rows[1:] else 1
        raise InputError(f"{name}:{line}: not valid CSV: a quote is not closed")
    return [(line, cells) for line, cells in rows if any(cells)]


def _typed(column: list[tuple[int, str]], name: str, commas_may_be_decimal: bool) -> list[Any]:
    texts = [text for _, text in column]
    with_comma = [(line, text) for line, text in column if _DECIMAL_COMMA.fullmatch(text)]
    if commas_may_be_decimal and with_comma:
        texts = [text.replace(",", ".") if "." not in text else "?" for text in texts]
    numbers = [_number(text) for text in texts]
    if any(text and number is None for text, number in zip(texts, numbers, strict=True)):
        return [text or None for _, text in column]
    if with_comma and all(_MAYBE_GROUPED.fullmatch(text) for _, text in with_comma):
        line, text = with_comma[0]
        raise InputError(
            f"{name}:{line}: '{text}' could be {text.replace(',', '')} or "
            f"{text.replace(',', '.')}; write numbers with a decimal point and no grouping"
        )
    return numbers


def _number(text: str) -> int | float | None:
    if _INTEGER.fullmatch(text):
        return int(text)
    if _FLOAT.fullmatch(text) or text.lower() in _NOT_FINITE:
        try:
            return float(text)
        except ValueError:
            return None
    return None
