"""Converts the text in a CSV column to numbers or booleans, when all its cells allow that."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from ashcore.errors import InputError

Number = int | float

_MISSING = ("", "na", "n/a", "#n/a", "null", "none")
_NOT_FINITE = ("nan", "inf", "-inf")
_BOOLEANS = {"true": True, "false": False}


def _pattern(point: str, group: str) -> re.Pattern[str]:
    """Return a pattern for numbers with these marks. It rejects `007`, which is probably a code."""
    whole = rf"0|[1-9][0-9]{{0,999}}|[1-9][0-9]{{0,2}}(?:[{group}'\xa0\u202f][0-9]{{3}})+"
    return re.compile(rf"[-+]?(?:(?:{whole})(?:[{point}][0-9]*)?|[{point}][0-9]+)(?:e[-+]?[0-9]+)?")


_PATTERNS = {".": _pattern(".", ","), ",": _pattern(",", ".")}


def number_readings(cell: str) -> dict[str, Number]:
    """Return a cell's number for each decimal mark that fits: `1,234` is 1234 or 1.234."""
    text = cell.lower().replace("−", "-")
    found: dict[str, Number] = {}
    for mark, pattern in _PATTERNS.items():
        if text in _NOT_FINITE:
            found[mark] = float(text)
        elif pattern.fullmatch(text):
            plain = re.sub(rf"[^-+0-9e{mark}]", "", text).replace(",", ".")
            number = float(plain) if "." in plain or "e" in plain else int(plain)
            # Text such as `1e999` is probably a code, and not infinity.
            if isinstance(number, int) or math.isfinite(number):
                found[mark] = number
    return found


@dataclass
class ColumnParser:
    """Parses CSV columns. An ambiguous `1,234` is decided by its column, or else by the file."""

    _name: str
    _text: str
    _is_comma_separated: bool
    _decimal: str | None
    _rows: list[list[str]]

    def parse(self, column: list[tuple[int, str]]) -> list[Any]:
        as_text = [text or None for _, text in column]
        line_of = {text: line for line, text in reversed(column) if text.lower() not in _MISSING}
        if line_of and all(text.lower() in _BOOLEANS for text in line_of):
            return [_BOOLEANS.get(text.lower()) for _, text in column]
        if not line_of or not all(map(self._allowed_readings, line_of)):
            return as_text
        marks = self._marks_in(line_of)
        numbers = {text: self._number(text, marks) for text in line_of}
        if unsure := [(line_of[text], text) for text, number in numbers.items() if number is None]:
            if self._is_comma_separated:
                return as_text
            line, text = min(unsure)
            one, other = (re.sub("[.,]", new, text) for new in ("", "."))
            cause = f"'{text}' could be {one} or {other}; give this output's 'decimal' mark"
            raise InputError(f"{self._name}:{line}: {cause}")
        # Quoted values that would become equal numbers, like versions "3.1" and "3.10", stay text.
        would_merge = len(set(numbers.values())) < len(numbers)
        if would_merge and self._quoted.issuperset(numbers):
            return as_text
        return [numbers.get(text) for _, text in column]

    def _allowed_readings(self, text: str) -> dict[str, Number]:
        only = self._decimal or ("." if self._is_comma_separated and "," not in text else "")
        found = number_readings(text)
        if self._is_comma_separated and not only and "." not in found:
            # In a comma-separated file, a quoted "1,2" is more likely a list than a number.
            return {}
        return {mark: number for mark, number in found.items() if only in ("", mark)}

    def _marks_in(self, cells: Iterable[str]) -> set[str]:
        """Return the decimal marks used by the cells that can be read in only one way."""
        return {next(iter(found)) for cell in cells if len(found := number_readings(cell)) == 1}

    @cached_property
    def _marks_in_file(self) -> set[str]:
        return self._marks_in({cell for row in self._rows for cell in row if cell.count(".") < 2})

    @cached_property
    def _quoted(self) -> set[str]:
        return set(re.findall(r'"([-+.,\deE]+)"', self._text))

    def _number(self, text: str, marks_in_column: set[str]) -> Number | None:
        found = self._allowed_readings(text)
        if len(found) == 1 or not re.search("[.,]", text):
            return next(iter(found.values()))
        marks = marks_in_column or self._marks_in_file
        # Decimal commas in other columns do not prove that the point in `1.234` groups thousands.
        if "." in text and not marks_in_column and "," in marks:
            return None
        return found[next(iter(marks))] if len(marks) == 1 else None
