"""Finds all text in a page that looks like a tag or a cell. `probe` decides which are in code."""

import re
from collections.abc import Collection, Iterator, Sequence
from typing import Literal, NamedTuple

CELL = "_ashcore_cell"  # This internal template function shows a cell.
BOX, BOX_END = "_ashcore_box", "_ashcore_endbox"  # These show the two edges of a box.
CAPTION = "_ashcore_caption"
# The readers of Quarto and MyST use these to place a label, to refer to one, and to show a value.
TARGET, POINTER, GLUED = "_ashcore_target", "_ashcore_pointer", "_ashcore_glued"
OUTPUTS = "_ashcore_outputs"  # This shows the outputs of the page's cell that has a label.
INNER_FUNCTIONS = (CELL, OUTPUTS, BOX, BOX_END, CAPTION, TARGET, POINTER, GLUED)
# `parse/captions.py` puts this after a tag or a cell, around a copy of its Markdown caption.
CAPTION_START, CAPTION_END = f"{{% call {CAPTION}(", "{% endcall %}"
FUNCTIONS = (
    *("ref", "output", "source", "given", "embed", "checks", "warnings"),
    *("table", "figure", "pick", "runs", "math", "bibliography", "indexed", "book_index"),
)
PRINTING = "printing"  # This variable is true while the PDF or the EPUB is made.
OWN_BLOCKS = ("claim", "explore", "box")
_BLOCKS = (*OWN_BLOCKS, "for", "if", "macro", "call", "with", "filter", "block", "set", "raw")

# This matches the text after a cell's fence, such as `{python}` or `{python, echo=FALSE}`.
CELL_INFO = r"\{[ \t]*(?i:python)(?P<attributes>[ \t,][^\n]*)?\}"
FENCE_MARGIN = r"^(?:[ \t>]|[-*+] |\d+[.)] )*"
_CELL_OPENER = rf"{FENCE_MARGIN}(?P<fence>`{{3,}}|~{{3,}})[ \t]*{CELL_INFO}[ \t]*$"
_INLINE_START = "`{python}"  # Quarto's inline code, such as `{python} x`, starts like this.
_INLINE = rf"(?P<inline>(?<![`\\]){re.escape(_INLINE_START)}[ \t]+[^`\s][^`\n]*`(?!`))"
# In `x^{{{ live(n) }}}`, the first brace is LaTeX's.
_OPENER = re.compile(rf"\{{(?:%|\{{(?!\{{+\s*live\())|{_CELL_OPENER}|{_INLINE}", re.MULTILINE)
STRING = r""""(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'"""
# These never occur inside a tag, so reaching one means that the tag was not closed.
_NEVER_INSIDE = r"\{[{%]|[`$\\]|</|-->|\n[ \t>]*(?:\n|~~~)"
_INSIDE_TAG = re.compile(rf"{STRING}|(?P<stop>{_NEVER_INSIDE})|%\}}|[{{}}]")
_NAME = re.compile(rf"{STRING}|[.|]\s*\w+|(?<!\w)([^\W\d]\w*)(\s*\()?")
_KEYWORD = re.compile(r"\{%[-+]?\s*(\w+)")
_BINDING = re.compile(
    r"(?s)\{%[-+]?\s*(?:(?:for|explore)\s(.*?)\sin\b|set\s([^=%]*)|macro\s([^%]*)"
    r"|with\s([^=%]*)|call\s*\(([^)]*))"
)


class Tag(NamedTuple):
    kind: Literal["output", "statement", "cell", "unclosed"]
    start: int
    text: str

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @property
    def keyword(self) -> str:
        found = _KEYWORD.match(self.text)
        return found[1] if found else ""

    @property
    def is_inline_code(self) -> bool:
        return self.text.startswith(_INLINE_START)

    @property
    def is_box_edge(self) -> bool:
        return self.kind == "statement" and self.keyword in ("box", "endbox")

    @property
    def as_jinja(self) -> str:
        """Return the tag's text, with Quarto's inline code or a box's edge in double braces."""
        if self.is_box_edge:
            given = re.sub(r"[-+]?%\}$", "", self.text.partition(self.keyword)[2]).strip(" ")
            return f"{{{{ {BOX if self.keyword == 'box' else BOX_END}({given}) }}}}"
        return (
            f"{{{{{self.text[len(_INLINE_START) : -1]} }}}}" if self.is_inline_code else self.text
        )

    @property
    def inside(self) -> str:
        return " ".join(re.sub(r"^[-+]|[-+]$", "", self.as_jinja[2:-2]).split())

    @property
    def is_explicit(self) -> bool:
        """Return whether the tag is `{{ live(…) }}`, which is evaluated even in code and maths."""
        return bool(re.match(r"\{\{-?\s*live\(", self.text))

    @property
    def opens_block(self) -> bool:
        return self.keyword in _BLOCKS and not (self.keyword == "set" and "=" in self.text)

    @property
    def margin(self) -> str:
        """Return the indentation or `>` marks that start each line of a cell."""
        return self.text.rpartition("\n")[2].rstrip("`~")

    def names(self) -> set[str]:
        """Return the variables that the tag reads. A called name is also included as `name(`."""
        inside = self.as_jinja[2:].removeprefix("-").lstrip()
        found = _NAME.findall(inside.removeprefix(self.keyword))
        return {name for name, _ in found if name} | {f"{name}(" for name, call in found if call}

    def binds(self) -> set[str]:
        found = _BINDING.match(self.text)
        return set(re.findall(r"[^\W\d]\w*", found[found.lastindex or 0])) if found else set()


def find_tags(text: str) -> list[Tag]:
    tags, at = [], 0
    while opener := _OPENER.search(text, at):
        start = opener.start("fence") if opener["fence"] else opener.start()
        end = _cell_end(text, opener) if opener["fence"] else _tag_end(text, start)
        end = opener.end() if opener["inline"] else end
        at = end or opener.end()
        tag = Tag("cell" if opener["fence"] else "output", start, text[start:at])
        tag = tag._replace(kind="statement") if opener[0] == "{%" else tag
        tags.append(tag if end else tag._replace(kind="unclosed"))
    return tags


def _cell_end(text: str, opener: re.Match[str]) -> int | None:
    """Return where a cell's closing fence ends. A longer fence does not close the cell."""
    after = rf"(?=[ \t]*$|{re.escape(CAPTION_START)})"
    closers = re.compile(rf"^[ \t>]*{opener['fence']}([`~]*){after}", re.MULTILINE)
    closer = closers.search(text, opener.end())
    return closer.end() if closer and not closer[1] else None


def _tag_end(text: str, start: int) -> int | None:
    is_statement = text[start + 1] == "%"
    depth = 0
    for match in _INSIDE_TAG.finditer(text, start + 2):
        if match["stop"]:
            return None
        if match[0] == "%}" and is_statement:
            return match.end()
        if match[0] in ("}", "%}") and not depth and not is_statement:
            return match.end() + 1 if text.startswith("}", match.end()) else None
        depth += (match[0] == "{") - (match[0] == "}")
    return None


def own_names(analyses: Collection[str]) -> set[str]:
    """Return the analysis and function names that mark a tag as ashcore's, such as `ref(`."""
    functions = ("live", *FUNCTIONS, *INNER_FUNCTIONS)
    return {*analyses, PRINTING, *(f"{name}(" for name in functions)}


def is_ours(tag: Tag, names: Collection[str]) -> bool:
    is_own_syntax = tag.kind == "cell" or tag.keyword.removeprefix("end") in OWN_BLOCKS
    return is_own_syntax or not tag.names().isdisjoint(names)


def with_openers(tags: Sequence[Tag]) -> Iterator[tuple[Tag, Tag]]:
    """Pair each `else` or end tag with its block's opening tag, and any other tag with itself."""
    opened: list[Tag] = []
    for tag in tags:
        if opened and tag.keyword in ("else", "elif"):
            yield tag, opened[-1]
        elif same := [each for each in opened if f"end{each.keyword}" == tag.keyword]:
            opened.remove(same[-1])
            yield tag, same[-1]
        else:
            opened += [tag] if tag.opens_block else []
            yield tag, tag


def unclosed_blocks(tags: Sequence[Tag]) -> list[Tag]:
    closed = {opener for tag, opener in with_openers(tags) if tag.keyword.startswith("end")}
    return [tag for tag in tags if tag.opens_block and tag not in closed]


def in_raw_blocks(tags: Sequence[Tag], literal: Collection[Tag] = ()) -> set[Tag]:
    """Return the tags between `raw` and `endraw`. A `raw` tag in `literal` is only text."""
    inside: set[Tag] = set()
    since: list[Tag] | None = None
    for tag in tags:
        if since is None:
            since = [] if tag.keyword == "raw" and tag not in literal else None
        elif tag.keyword == "endraw":
            inside.update(since)
            since = None
        else:
            since.append(tag)
    return inside
