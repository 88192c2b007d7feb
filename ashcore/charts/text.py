"""Estimates the width of text without a font file, and wraps or shortens labels to fit."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache

FONT_FAMILY = "Helvetica, Arial, 'Liberation Sans', Roboto, sans-serif"
FONT_SIZE = 15
LINE_HEIGHT = 18
BOLD_WIDTH = 1.12

# These are Arial's character widths in ems, rounded up. The other fonts above are similar.
_GROUPS = {
    0.23: "'ijl’‘",
    0.28: " !,./:;I[\\]ft|",
    0.34: "()-`r{}·“”",
    0.40: '"*°',
    0.50: "^Jcksvxyz",
    0.56: "#$0123456789?L_abdeghnopqu–",
    0.62: "+<=>~FTZ−×±≤≥",
    0.67: "&ABEKPSVXY",
    0.73: "CDHNRUw",
    0.78: "GOQ",
    0.89: "%Mm",
    1.02: "@W…‰—",
}
_EMS = {char: ems for ems, chars in _GROUPS.items() for char in chars}
_SLACK = 1.04
_NOT_IN_XML = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
_WORD = re.compile(r"[^ _/-]*[ _/-]+|[^ _/-]+")


def clean(label: object) -> str:
    """Return `label` as a single line, without the control characters that XML forbids."""
    return " ".join(_NOT_IN_XML.sub(" ", str(label)).split())


def width(text: str) -> float:
    return sum(map(_ems, text)) * FONT_SIZE * _SLACK


def shorten(text: str, room: float) -> str:
    """Return `text`, cut off with an ellipsis if it is wider than `room` pixels."""
    if width(text) <= room:
        return text
    return _head(text, room - width("…")).rstrip() + "…"


def wrap(text: str, room: float, most: int = 3) -> list[str]:
    """Wrap `text` into at most `most` lines of `room` pixels, shortening the last if needed."""
    lines: list[str] = []
    while text and len(lines) < most - 1:
        line = ""
        for piece in _pieces(text):
            if width((line + piece).rstrip()) > room:
                break
            line += piece
        line = line or _head(text, room) or text[0]
        lines.append(line.rstrip())
        text = text[len(line) :].lstrip()
    return [*lines, shorten(text, room)] if text else lines


def fits(text: str, room: float, most: int = 1) -> bool:
    """Return whether `text` fits in `most` lines of `room` pixels without splitting a word."""
    whole_words = all(width(piece.rstrip()) <= room for piece in _pieces(text))
    return whole_words and len(wrap(text, room, most + 1)) <= most


def _head(text: str, room: float) -> str:
    for count, char in enumerate(text):
        room -= width(char)
        if room < 0:
            return text[:count]
    return text


def _pieces(text: str) -> Iterator[str]:
    """Yield the pieces between which a line may break: words, and single CJK characters."""
    for word in _WORD.findall(text):
        start = 0
        for index, char in enumerate(word):
            if index and not char.isascii() and char.isalpha() and _columns(char) == 2:
                yield word[start:index]
                start = index
        yield word[start:]


@cache
def _ems(char: str) -> float:
    if char in _EMS:
        return _EMS[char]
    columns = _columns(char)
    if columns == 0:
        return 0.3 if char == "\ufe0f" else 0.0  # U+FE0F widens a symbol into an emoji.
    if unicodedata.category(char) == "So":
        return 1.3 if columns == 2 else 1.0
    base = unicodedata.normalize("NFD", char)[0]
    if columns == 1 and base in _EMS:
        return max(_EMS[base], 0.3)
    return 0.75 if columns == 1 and char.islower() else 1.0


def _columns(char: str) -> int:
    from wcwidth import wcwidth  # The import is here because it is slow and rarely needed.

    return int(wcwidth(char))
