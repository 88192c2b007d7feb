"""A CSV file as a table, however a script or a spreadsheet wrote it."""

import csv
import io
import math
import os
import re
from collections import Counter
from typing import Any

from ashcore.errors import InputError
from ashcore.files.text import MAX_TEXT_BYTES, read_text
from ashcore.results import Table

_DELIMITERS = ",;\t|"
_DECLARED_DELIMITER = re.compile(r'"?sep=(.)"?\s*', re.IGNORECASE)
# No leading zeros: `007` is a code, and as a number it would lose them.
_INTEGER = re.compile(r"[-+]?(0|[1-9][0-9]{0,999})")
_FLOAT = re.compile(r"[-+]?((0|[1-9][0-9]*)(\.[0-9]*)?|\.[0-9]+)(e[-+]?[0-9]+)?", re.IGNORECASE)
_NOT_FINITE = ("nan", "inf", "-inf")
_MISSING = ("", "na", "n/a", "#n/a", "null", "none")
_BOOLEANS = {"true": True, "false": False}
_YEARS = range(1000, 3000)
_DECIMAL_COMMA = re.compile(r"-?[0-9]+,[0-9]+")
_MAYBE_GROUPED = re.compile(r"-?[1-9][0-9]{0,2}[.,][0-9]{3}")

Row = tuple[int, list[str]]  # with its line


def read_table(path: str | os.PathLike[str], name: str) -> Table:
    """The first row names the columns. A column whose cells are all numbers holds numbers."""
    rows, delimiter = _split(read_text(path, name), name)
    if not rows:
        raise InputError(f"{name}: the file is empty")
    (header_line, header), *body = rows
    header[0] = header[0].removeprefix("# ")  # as NumPy writes it
    width = len(header)
    for line, cells in body:
        if len(cells) < width or any(cells[width:]):
            raise InputError(
                f"{name}:{line}: {len(cells)} cells, but the header on line {header_line} has "
                f"{width}; the first row must name every column"
            )
    _check_header(header, f"{name}:{header_line}")
    used = [at for at in range(width) if header[at] or any(cells[at] for _, cells in body)]
    if not all(header[at] for at in used[1:]):  # pandas leaves the first unnamed
        raise InputError(f"{name}:{header_line}: the first row must name every column")
    cells = [cell for _, row in body for cell in row]
    has_decimal_commas = delimiter != "," and any(map(_DECIMAL_COMMA.fullmatch, cells))
    columns = [
        _typed([(line, cells[at]) for line, cells in body], name, has_decimal_commas) for at in used
    ]
    return Table([header[at] for at in used], zip(*columns, strict=True))


def _check_header(header: list[str], place: str) -> None:
    for column, count in Counter(filter(None, header)).items():
        if count > 1:
            raise InputError(f"{place}: the column '{column}' is repeated")
    numbers = [_number(column) for column in header]
    are_labels = header == [*map(str, range(len(header)))] or all(n in _YEARS for n in numbers)
    if None not in numbers and not are_labels:
        raise InputError(f"{place}: the first row holds numbers; it must name the columns")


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
    # An unclosed quote takes in all that follows it, so it shows by swallowing this last line.
    reader = csv.reader(io.StringIO(f"{text}\nend"), delimiter=delimiter, skipinitialspace=True)
    csv.field_size_limit(MAX_TEXT_BYTES)
    try:
        rows = [(reader.line_num, [cell.strip() for cell in cells]) for cells in reader]
    except csv.Error as error:
        raise InputError(f"{name}:{reader.line_num}: not valid CSV: {error}") from None
    if rows.pop()[1] != ["end"]:
        line = rows[-1][0] + 1 if rows else 1
        raise InputError(f"{name}:{line}: not valid CSV: a quote is not closed")
    return [(line, cells) for line, cells in rows if any(cells)]


def _typed(column: list[tuple[int, str]], name: str, has_decimal_commas: bool) -> list[Any]:
    as_text = [text or None for _, text in column]
    texts = [
        "" if text.lower() in _MISSING else text.lower().replace("−", "-") for _, text in column
    ]
    if not any(texts):
        return as_text
    if all(text in _BOOLEANS for text in texts if text):
        return [_BOOLEANS.get(text) for text in texts]
    if has_decimal_commas:
        texts = [text.replace(",", ".") for text in texts]
    numbers = [_number(text) for text in texts]
    if any(text and number is None for text, number in zip(texts, numbers, strict=True)):
        return as_text
    marked = [(line, text) for line, text in column if re.search("[.,]", text)]
    if has_decimal_commas and marked and all(_MAYBE_GROUPED.fullmatch(text) for _, text in marked):
        line, text = marked[0]
        raise InputError(
            f"{name}:{line}: '{text}' could be {re.sub('[.,]', '', text)} or "
            f"{text.replace(',', '.')}; write numbers with a decimal point and no grouping"
        )
    return numbers


def _number(text: str) -> int | float | None:
    if _INTEGER.fullmatch(text):
        return int(text)
    is_float = _FLOAT.fullmatch(text) and math.isfinite(float(text))  # `1e999` is a code
    return float(text) if is_float or text in _NOT_FINITE else None
