"""Copies the captions that hold Markdown out of tags and cell options, into the page's text.

The copy follows its tag or cell on the same line, in a `call` block. So its formulas, citations and
tags are found and evaluated like any others, and the site's own Markdown converts it.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from ashcore.engine.cells.options import CAPTION_OPTIONS, Cell
from ashcore.pages.model.placeholders import FORMULA_EDGES
from ashcore.pages.model.tags import CAPTION_END, CAPTION_START, STRING, Tag

_MARKUP = re.compile(rf"[*_`$@\[<&\\{{~^{FORMULA_EDGES[2]}]")
_TYPED = re.compile(rf"(?:\b(?P<name>caption|title)\s*=\s*)?(?P<text>{STRING})(?P<end>\s*[,)%-])?")
_TAKE_WORDS = {"table(", "figure(", "indexed("}
_BLOCKS = re.compile(rf"{re.escape(CAPTION_START)}.*{re.escape(CAPTION_END)}")


class Caption(NamedTuple):
    text: str
    line: int  # The author wrote it on this line.
    start: int = 0  # Its block lies from `start` to `end` of the new text.
    end: int = 0


def with_caption_blocks(
    text: str, tags: Sequence[Tag], cells: dict[Tag, Cell], line_of: Callable[[int], int]
) -> tuple[str, list[Caption]]:
    """Return a page's text with a block for each Markdown caption of `tags`, and the captions."""
    made, at = "", 0
    captions: list[Caption] = []
    for tag in tags:
        written, typed = tag.text, []
        if tag in cells:
            typed = [c for c in _of_cell(tag, cells[tag], line_of) if _MARKUP.search(c.text)]
            # A notebook's cell is a tag of one line, and its variables exist only below that line.
            # So its captions go on the empty line that follows.
            written += "\n" * bool(typed and tag.kind != "cell")
        elif tag.keyword == "box" or (tag.kind == "output" and _TAKE_WORDS & tag.names()):
            written, typed = _of_tag(tag, line_of)
        made, at = made + text[at : tag.start] + written, tag.end + written.endswith("\n")
        for caption in typed:
            markdown = " ".join(caption.text.split())
            block = f"{CAPTION_START}{len(captions)}) %}}{markdown}{CAPTION_END}"
            captions.append(caption._replace(start=len(made), end=len(made) + len(block)))
            made += block
    return made + text[at:], captions


def captions_of(tag: Tag, cell: Cell | None, line_of: Callable[[int], int]) -> list[Caption]:
    """Return the captions that were typed in a cell's options or in a tag, plain ones too."""
    if cell:
        return [*_of_cell(tag, cell, line_of)]
    named = (each for each in _TYPED.finditer(tag.text) if each["name"] and each["end"])
    return [Caption(each["text"][1:-1], line_of(tag.start + each.start())) for each in named]


def without_caption_blocks(text: str) -> str:
    return _BLOCKS.sub("", text)


def _of_cell(tag: Tag, cell: Cell, line_of: Callable[[int], int]) -> Iterator[Caption]:
    for option in CAPTION_OPTIONS:
        given = cell.options.get(option)
        found = re.search(rf"(?i)# ?\| *{option.replace('-', '.')}", tag.text)
        line = line_of(tag.start + found.start() if found else tag.start)
        for text in given if isinstance(given, list) else [given]:
            if isinstance(text, str):
                yield Caption(text, line + (not found))


def _of_tag(tag: Tag, line_of: Callable[[int], int]) -> tuple[str, list[Caption]]:
    """Return a tag's text, in which Jinja now reads `\\beta` as typed, and its typed captions."""
    captions = []

    def protected(found: re.Match[str]) -> str:
        quote, text = found["text"][0], re.sub(r"""\\(["'\\])""", r"\1", found["text"][1:-1])
        if found["name"] and found["end"] and _MARKUP.search(text):
            captions.append(Caption(text, line_of(tag.start + found.start())))
        elif "$" not in text:
            return found[0]
        escaped = re.sub(rf"[{quote}\\]", r"\\\g<0>", text)
        return found[0].replace(found["text"], quote + escaped + quote)

    return _TYPED.sub(protected, tag.text), captions
