"""Reads the Markdown between the tags of an HTML block, as Pandoc does and CommonMark does not."""

import re
from collections.abc import Iterator

from markdown_it.common.html_blocks import block_names

from ashcore.pages.formats.dialects.markup import Lines, PageLine, joined
from ashcore.pages.formats.dialects.reader import Reader
from ashcore.pages.model.placeholders import NOTHING

_ATTRIBUTES = r"""(?:"[^"]*"|'[^']*'|[^<>"'])*"""
_BLOCK_TAG = re.compile(rf"(?i)(</?(?:{'|'.join(block_names)})(?![\w-]){_ATTRIBUTES}>)")
_ANY_TAG = re.compile(rf"</?[A-Za-z]{_ATTRIBUTES}>")
_LITERAL = re.compile(r"(?i)<(?:script|style|pre|textarea|svg|math|!--|\?)")
_MARKDOWN = re.compile(r"(?m)[$*`\[\\]|\{\{<|(?<!\w)[_@]\w|^\s*(?:#+|-|\d+\.|:::+) ")
_HOLDS_A_LINE = re.compile(r"(?i)<(?:p|h\d|summary|t[dh]|li|d[dt]|(?:fig)?caption)\b")


def with_markdown_read(reader: Reader, lines: Lines) -> Lines | None:
    """Return an HTML block with its text rewritten, or None if it holds no Markdown."""
    text = joined(lines)
    if _LITERAL.search(text) or not _has_markdown(text):
        return None
    made, tag_above = Lines(), ""
    for is_tag, at, piece in _pieces(lines):
        if is_tag or not _has_markdown(piece):
            made += at.saying(" ".join(piece.split()))
        elif _HOLDS_A_LINE.match(tag_above):
            made += at.inline(reader.inline(" ".join(piece.split()), [at]))
        else:
            # A tag alone on its line, such as `<span>`, would start another block of HTML.
            own = (NOTHING * piece.startswith("<") + piece).split("\n")
            numbered = [
                at._replace(text=t.strip(), number=at.number + n) for n, t in enumerate(own)
            ]
            made += [*at.saying(""), *reader.read(numbered), *at.saying("")]
        tag_above = piece if is_tag else tag_above
    return made


def _has_markdown(html: str) -> bool:
    return bool(_MARKDOWN.search(_ANY_TAG.sub("", html)))


def _pieces(lines: Lines) -> Iterator[tuple[bool, PageLine, str]]:
    """Yield whether each piece is a block's tag, the line on which it starts, and its text."""
    line = 0
    for at, piece in enumerate(_BLOCK_TAG.split("\n".join(each.text for each in lines))):
        if text := piece.strip():
            yield bool(at % 2), lines[line + piece.count("\n", 0, piece.index(text))], text
        line += piece.count("\n")
