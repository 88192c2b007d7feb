"""Turns a page into Jinja source with the same line numbers. Braces in code stay plain text."""

import re
from collections import deque
from collections.abc import Mapping
from typing import Literal, NamedTuple

from ashcore.pages.model.placeholders import LIVE
from ashcore.pages.model.tags import CELL, FENCE_MARGIN, OWN_BLOCKS, Tag
from ashcore.pages.parse.notation import Notation
from ashcore.pages.parse.probe import is_price, own_line
from ashcore.pages.parse.scanner import Scan

NOTATION = "_ashcore_notation"

_BEFORE_URL = re.compile(r"(?:\]\([^)\s]*|^ *\[[^\]^]+\]: *\S*|<https?://[^>\s]*)$")
_INDEX_MARK = re.compile(r"\{\{\s*indexed\(.*?\}\}")
_BLOCK_BELOW = re.compile(r"[ \t]*\n[ \t]*(?:[-*+] |\d+\. |\||> )")
_AT_START_OF_BLOCK = re.compile(r"(?m)(?:\A|(?:^[ \t]*|%\}|^#.*)\n)\s*\Z")


class WrittenTag(NamedTuple):
    """An expression as the author wrote it."""

    expression: str
    line: int
    context: Literal["text", "code", "maths", "formula", "url"] = "text"
    around: tuple[str, str] = ("", "")  # In a formula, this LaTeX is before and after the tag.
    is_in_sentence: bool = False  # Words stand before it on its line.
    source: Tag | None = None
    margin: str | None = None  # A tag that is a block of its own has this indentation.

    @property
    def needs_empty_lines(self) -> bool:
        """Return True for a block of its own, other than a cell, whose fence has set it apart."""
        return self.margin is not None and bool(self.source and self.source.kind != "cell")


class Template:
    def __init__(self, scan: Scan, rewritten: Mapping[Tag, str]) -> None:
        """`rewritten` has new text for the tags that hold Python, which Jinja cannot read."""
        self._rewritten = rewritten
        self.outputs: list[WrittenTag] = []
        self.blocks: list[WrittenTag] = []  # These are the `claim` and `explore` tags.
        self.tests: list[WrittenTag] = []  # These are the `if` and `elif` tags.
        # Lines that hold only tags are removed. This maps each one's number to its indentation.
        self.vanished_lines: dict[int, str] = {}
        self._scan = scan
        self._parts: list[str] = []
        self._shown = ""  # This is the current line so far, as Markdown will see it.
        self._at = 0
        self._waiting = deque(scan.live)
        for index, notation in enumerate(scan.notation):
            self._add_tags(notation.start)
            self._add_notation(index, notation)
        self._add_tags(len(scan.text))
        self._add_text(len(scan.text))
        self.source = "".join(self._parts)

    def _add_tags(self, end: int) -> None:
        while self._waiting and self._waiting[0].start < end:
            tag = self._waiting.popleft()
            if tag.start < self._at:
                continue
            if tag.kind == "output" or tag.is_box_edge:
                self._add_output(tag)
            elif tag.kind == "statement":
                self._add_statement(tag)
            elif tag.kind == "cell":
                self._add_cell(tag)

    def _add_notation(self, index: int, notation: Notation) -> None:
        """Add a formula or citation as a Jinja `call` block, so that its tags are evaluated."""
        self._add_text(notation.start)
        if notation.kind == "escape":
            self._parts.append(f"&#{ord(self._scan.text[notation.end - 1])};")
        else:
            start, end = notation.body if notation.body[1] else (notation.end, notation.end)
            lines = "\n" * self._scan.text.count("\n", notation.start, start)
            self._parts.append(f"{LIVE}{{% call {NOTATION}({index}){lines} %}}")
            self._at = start
            self._add_tags(end)
            self._add_text(end)
            lines = "\n" * self._scan.text.count("\n", end, notation.end)
            self._parts.append(f"{LIVE}{{% endcall{lines} %}}")
        self._shown, self._at = self._shown + LIVE, notation.end

    def _add_text(self, end: int) -> None:
        text = self._scan.text[self._at : end].replace(LIVE, "\ufffd")
        self._parts.append(text)
        self._shown = (self._shown + text).rpartition("\n")[2]

    def _add_output(self, tag: Tag) -> None:
        price = is_price(self._scan.text, tag)
        self._add_text(tag.start - price)
        written = WrittenTag(tag.inside, self._scan.line_of(tag.start), source=tag)
        written = written._replace(is_in_sentence=bool(re.search(r"[^\W\d]", self._shown)))
        if tag.is_box_edge or tag in self._scan.cell_tags or self._is_mark_above_block(tag):
            written = written._replace(margin=self._margin(tag))
        elif formula := self._scan.notation_around(tag):
            text = self._scan.text
            start, end = formula.body
            around = text[start : tag.start].rstrip(), text[tag.end : end].lstrip()
            written = written._replace(context="formula", around=around)
        elif _BEFORE_URL.search(self._shown):
            written = written._replace(context="url")
        elif (tag.is_explicit or tag.is_inline_code) and self._scan.is_in_maths(tag):
            written = written._replace(context="maths")
        elif tag.is_explicit:
            written = written._replace(context="code")
        self.outputs.append(written)
        text = self._rewritten.get(tag, tag.as_jinja)
        text = text.replace("live", "", 1) if tag.is_explicit else text
        self._parts.append("&#36;" * price + LIVE + text)
        self._shown, self._at = self._shown + LIVE, tag.end

    def _is_mark_above_block(self, tag: Tag) -> bool:
        """Return whether an index mark would draw the list or table below into its paragraph."""
        text = self._scan.text
        if not (tag.inside.startswith("indexed(") and _BLOCK_BELOW.match(text, tag.end)):
            return False
        above = _INDEX_MARK.sub("", text[max(tag.start - 1000, 0) : tag.start])
        return bool(_AT_START_OF_BLOCK.search(above))

    def _margin(self, tag: Tag) -> str:
        """Return the indentation of a tag's line. A list marker counts as four spaces."""
        text = self._scan.text
        line = text[text.rfind("\n", 0, tag.start) + 1 : tag.start]
        return re.sub(r"(?:[-*+]|\d+[.)]) +", "    ", re.findall(FENCE_MARGIN, line)[0])

    def _add_cell(self, tag: Tag) -> None:
        """Add the call that shows a cell, and then an empty line to start a new Markdown block."""
        self._add_text(tag.start)
        call = f"{CELL}({self._scan.cell_tags.index(tag) + 1})"
        line = self._scan.line_of(tag.start)
        self.outputs.append(WrittenTag(call, line, source=tag, margin=tag.margin))
        lines = "\n" * (tag.text.count("\n") - 1)
        self._parts += [f"{LIVE}{{{{ {call}{lines} }}}}", f"\n{tag.margin.rstrip()}"]
        self._shown, self._at = "", tag.end

    def _add_statement(self, tag: Tag) -> None:
        line, text = self._scan.line_of(tag.start), self._rewritten.get(tag, tag.text)
        if tag.keyword in (*OWN_BLOCKS, "if", "elif"):
            written = WrittenTag(tag.inside.removeprefix(tag.keyword).strip(), line, source=tag)
            (self.blocks if tag.keyword in OWN_BLOCKS else self.tests).append(written)
        # A raw block needs no action: its tags are left as text.
        elif tag.keyword in ("raw", "endraw"):
            text = "{% set _ = 0" + "\n" * text.count("\n") + " %}"
        start, end = self._vanishing_line(tag) or (tag.start, tag.end)
        self._add_text(start)
        if self._scan.text[end - 1] == "\n":
            # The newline moves into the tag, so that later lines keep their numbers.
            self.vanished_lines[line] = self._scan.text[start : tag.start]
            closer = 3 if text[-3] in "-+" else 2
            text, self._shown = f"{text[:-closer]}\n{text[-closer:]}", ""
        self._parts.append(LIVE + text)
        self._at = end

    def _vanishing_line(self, tag: Tag) -> tuple[int, int] | None:
        """Return the span to delete if this statement's line holds nothing but statements."""
        text = self._scan.text
        before = text[max(self._at, text.rfind("\n", 0, tag.start) + 1) : tag.start]
        if self._at <= text.rfind("\n", 0, tag.start) + 1:
            return own_line(text, tag)
        rest = re.compile(r"[ \t]*\n").match(text, tag.end)
        if not rest or (self._shown + before).strip(" \t>"):
            return None
        self._drop_margin()
        return tag.start - len(before), rest.end()

    def _drop_margin(self) -> None:
        at = len(self._parts)
        while self._shown:
            at -= 1
            if not (part := self._parts[at]).startswith(LIVE):
                count = min(len(part), len(self._shown))
                self._parts[at], self._shown = part[: len(part) - count], self._shown[count:]
