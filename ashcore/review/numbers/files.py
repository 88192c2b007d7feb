"""Finds a typed number in its author's file, and edits the file without changing any other byte."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import takewhile
from pathlib import Path

from ashcore.errors import InputError
from ashcore.files.text import encoding_of, read_bytes
from ashcore.files.writing import write_whole
from ashcore.review.numbers.finding import JudgedNumber

_PLACE = re.compile(r"(?P<file>.*?)(?:: cell (?P<cell>\d+), line |:)(?P<line>\d+)")
_JSON_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*"|[\[\]{}:,]')
_JSON_CHARACTER = re.compile(r"\\ud[89ab]\w\w\\ud[c-f]\w\w|\\u\w{4}|\\.|.", re.IGNORECASE)
_LINES_SEARCHED = 12  # A reader may give the first line of a caption or a table for all of it.

Span = tuple[int, int]


def file_of(finding: JudgedNumber) -> str:
    return found["file"] if (found := _PLACE.fullmatch(finding.place)) else finding.page


class AuthorsFile:
    def __init__(self, path: Path, name: str) -> None:
        self._path, self._name = path.resolve(), name
        self._original = self._written = read_bytes(path, name)
        self._encoding = encoding_of(self._original, name)
        self._text = self._original.decode(self._encoding)
        self._is_notebook = name.lower().endswith(".ipynb")
        self._sources = [*_cell_sources(self._text)] if self._is_notebook else []
        self._taken: set[int] = set()  # The numbers that were found so far end here.

    def span_of(self, finding: JudgedNumber) -> Span | None:
        """Return where a number is, unless that is in doubt. Ask for all of a file's, in order."""
        place, typed = _PLACE.fullmatch(finding.place), finding.typed
        if not place or not self._can_hold(finding.tag):
            return None
        text, offsets = self._text, range(len(self._text) + 1)
        if place["cell"]:
            text, offsets = self._decoded(self._sources[int(place["cell"]) - 1])  # type: ignore[assignment]
        starts = [0, *(each.end() for each in re.finditer(r"\r\n?|\n", text)), len(text)]
        first = min(int(place["line"]), len(starts)) - 1
        pattern = re.compile(rf"(?<!\d)(?<!\d[.,]){re.escape(typed.text)}(?![.,]?\d)")
        end = starts[min(first + _LINES_SEARCHED, len(starts) - 1)]
        before, after = typed.before[::-1], typed.after
        scores = {
            (offsets[m.start()], offsets[m.end() - 1] + 1): (
                _shared(before, text[max(m.start() - 60, 0) : m.start()][::-1])
                + _shared(after, text[m.end() : m.end() + 60])
            )
            for m in pattern.finditer(text, starts[first], end)
        }
        best = max(scores.values(), default=0)
        if not best and len(scores) > 1 and (before + after).strip():
            return None
        free = (span for span in scores if scores[span] == best and span[1] not in self._taken)
        if span := next(free, None):
            self._taken.add(span[1])
        return span

    def write(self, edits: Iterable[tuple[Span, str]]) -> None:
        """Write the file as it first was, with these edits."""
        parts, at = [], 0
        for (start, end), new in sorted(edits):
            parts += [self._text[at:start], self._escaped(new)]
            at = end
        data = (
            "".join([*parts, self._text[at:]]).encode(self._encoding) if parts else self._original
        )
        if data != self._written:
            if self._path.read_bytes() != self._written:
                raise InputError(f"{self._name} was changed meanwhile, so it is left as it is")
            write_whole(self._path, data, self._name)
            self._written = data

    def _can_hold(self, tag: str) -> bool:
        is_exact = self._text.encode(self._encoding) == self._original
        return is_exact and tag.encode(self._encoding, "replace").decode(self._encoding) == tag

    def _escaped(self, text: str) -> str:
        return (
            json.dumps(text, ensure_ascii=self._text.isascii())[1:-1] if self._is_notebook else text
        )

    def _decoded(self, strings: list[Span]) -> tuple[str, list[int]]:
        """Return the text of some JSON strings, and where each character is in the file."""
        found = [m for a, b in strings for m in _JSON_CHARACTER.finditer(self._text, a + 1, b - 1)]
        texts = (json.loads(f'"{each[0]}"') if len(each[0]) > 1 else each[0] for each in found)
        return "".join(texts), [each.start() for each in found]


def _shared(one: str, other: str) -> int:
    """Return how many characters two texts start with alike, apart from spaces."""
    pairs = zip("".join(one[:60].split()), "".join(other.split()), strict=False)
    return sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], pairs))


def _cell_sources(notebook: str) -> Iterator[list[Span]]:
    """Yield the spans of the JSON strings that make up each cell's source."""
    keys: list[str] = []  # This has the latest key of each open object, and "[" for a list.
    strings: list[Span] = []
    tokens = [*_JSON_TOKEN.finditer(notebook)]
    for token, following in zip(tokens, [*tokens[1:], None], strict=True):
        if token[0] in "[{":
            keys.append(token[0])
        elif token[0] in "]}":
            keys.pop()
            if keys == ['"cells"', "["]:
                yield strings
                strings = []
        elif following and following[0] == ":":
            keys[-1] = token[0]
        elif token[0][0] == '"' and keys[:3] == ['"cells"', "[", '"source"']:
            strings.append(token.span())
