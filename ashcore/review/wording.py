"""Describes a change in a text by marking the words that differ."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import NamedTuple

_WORD = re.compile(
    r"[0-9a-f]{7,}(?!\w|[.,]\d)"  # A hex digest is one word.
    r"|[-−]?\d+(?:[.,/]\d+)*(?:e[-+]?\d+)?[%‰]?|[^\W\d\u2e80-\ud7ff]+|\s+|."
)
_SENTENCE_END = re.compile(r"""(?<=[.!?])["'”’)]?\s+(?![a-z\d\s])|(?<=[。！？])\s*""")
_MOSTLY_KEPT = 0.35
_MOST_WORDS = 3000
_CONTEXT = 90


class Part(NamedTuple):
    """A piece of text in its old and new form. The two are equal where nothing changed."""

    old: str
    new: str


Line = list[Part]


def kept(text: str) -> Part:
    return Part(text, text)


def sides(line: Line) -> Part:
    return Part("".join(part.old for part in line), "".join(part.new for part in line))


def marked(old: str, new: str) -> Line:
    """Split two texts into kept and changed parts. A number always changes as a whole."""
    was, now = _WORD.findall(old), _WORD.findall(new)
    matcher = SequenceMatcher(None, was, now, autojunk=len(now) > _MOST_WORDS)
    line: Line = []
    for _, start, end, first, last in matcher.get_opcodes():
        line.append(Part("".join(was[start:end]), "".join(now[first:last])))
        if len(line) > 2 and line[-2] == kept(" "):
            line[-3:] = [sides(line[-3:])]
    letters = [len(re.sub(r"[\W\d]", "", part.old + part.new)) for part in line]
    same = sum(size for size, part in zip(letters, line, strict=True) if part.old == part.new)
    return line if same >= _MOSTLY_KEPT * sum(letters) else [Part(old, new)]


def likeness(old: str, new: str) -> float:
    """Return the similarity of two texts from 0 to 1, treating all numbers as equal."""
    was, now = (
        ["0" if word[-1].isdigit() else word for word in _WORD.findall(text[:2000]) if word.strip()]
        for text in (old, new)
    )
    return SequenceMatcher(None, was, now, autojunk=False).ratio()


def sentence_ranges(text: str) -> Iterator[tuple[int, int]]:
    start = 0
    for end in (*(found.end() for found in _SENTENCE_END.finditer(text)), len(text)):
        if sentence := text[start:end].rstrip():
            yield start, start + len(sentence)
        start = end


def shortened(line: Line) -> Line:
    """Shorten the long parts of a line with "…", keeping the text nearest to each change."""
    short = []
    for at, (old, new) in enumerate(line):
        if old != new:
            short.append(Part(clipped(old, 4 * _CONTEXT), clipped(new, 4 * _CONTEXT)))
        elif len(old) > 2 * _CONTEXT:
            head = old[:_CONTEXT] if at or len(line) == 1 else ""
            short.append(kept(f"{head}…{old[-_CONTEXT:] if at < len(line) - 1 else ''}"))
        else:
            short.append(kept(old))
    return short


def clipped(text: str, longest: int = 60) -> str:
    return text if len(text) <= longest else f"{text[: longest - 1].rstrip()}…"


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number} {noun if number == 1 else plural or f'{noun}s'}"


def listed(names: list[str], most: int = 6) -> str:
    if len(names) > most:
        names = [*names[: most - 1], f"{len(names) - most + 1} more"]
    return " and ".join(filter(None, (", ".join(names[:-1]), *names[-1:])))
