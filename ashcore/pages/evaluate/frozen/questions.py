"""Identifies a tag so that it finds its frozen answer after edits that cannot change that answer.

Frozen files store these names, so the way in which they are made must not change.
"""

import re
from collections import defaultdict
from collections.abc import Collection
from typing import NamedTuple

from ashcore.engine.digests import digest_data
from ashcore.pages.model.tags import PRINTING, Tag, with_openers
from ashcore.pages.parse.scanner import Scan

_SET_BY_JINJA = {"loop", "caller", "varargs", "kwargs"}
_WITHOUT_EFFECT = ("claim", "endclaim", "raw", "endraw", "box", "endbox")
_FORMATS = re.compile(
    r"(?: ?\| ?(?:fixed|significant|grouped|percent|permille) ?(?:\([^()]*\))?)+$"
)


class Question(NamedTuple):
    tag: str
    context: str
    needs: frozenset[str]
    varies: bool  # This is True if the answer may differ from one turn of a loop to the next.


class Questions:
    """Names the tags of `scan`. `own_task` runs the page's cells, which define `variables`.

    A tag that names only analyses is identified by its text. One that names a cell's variable is
    also identified by the number of cells above it. One that names a variable of a loop, a `set` or
    a macro is also identified by its place among the statements that may affect it: those of the
    outermost block around it, and of each that sets a variable or has a macro. An edit to any of
    those makes it a new question.
    """

    def __init__(
        self,
        scan: Scan,
        analyses: Collection[str],
        own_task: str,
        variables: Collection[str],
        is_printing: bool,
    ) -> None:
        self._scan, self._analyses, self._is_printing = scan, analyses, is_printing
        self._own_task, self._variables = own_task, variables
        self._bound = _SET_BY_JINJA.union(*(tag.binds() for tag in scan.live))
        calls = {f"{name}(" for name in self._bound}
        self._outermost: dict[Tag, Tag] = {}
        ends, top = {opener: tag for tag, opener in with_openers(scan.live)}, None
        for tag in scan.live:
            top = top if top and top.opens_block and tag.start <= ends[top].start else tag
            self._outermost[tag] = top
        # What a macro or a `set` block writes can be used as a value, so all of its text counts.
        writers = (t for t in ends if t.opens_block and t.keyword in ("set", "macro", "call"))
        self._texts = {tag: scan.text[tag.start : ends[tag].end] for tag in writers}
        self._statements = [
            tag
            for tag in scan.live
            if tag.kind != "cell" and tag.keyword not in _WITHOUT_EFFECT
            if tag.kind == "statement"
            or tag.names() & calls
            or any(0 < tag.start - each.start < len(text) for each, text in self._texts.items())
        ]
        lasting = (
            t for t in self._statements if t.keyword in ("set", "macro") or t.names() & calls
        )
        self._lasting = {self._outermost[tag] for tag in lasting}

    def about(self, tag: Tag, is_formatted: bool = False) -> Question:
        """`is_formatted` says that the tag's whole value passes through a filter like `fixed`."""
        text = _FORMATS.sub("", tag.inside) if is_formatted else tag.inside
        tags, frame, context = [tag], [], self._below(tag)
        if varies := not tag.names().isdisjoint(self._bound):
            blocks = {*self._lasting, self._outermost[tag]}
            frame = [each for each in self._statements if self._outermost[each] in blocks]
            digest = digest_data([[self._texts.get(t, t.inside), self._below(t)] for t in frame])[
                :16
            ]
            context += f" {digest} {sum(each.start < tag.start for each in frame)}"
            tags += self._related(tag, frame)
        if self._is_printing and any(PRINTING in each.names() for each in (tag, *frame)):
            context += " in print"
        needs = {name for each in tags for name in each.names() if name in self._analyses}
        needs |= {self._own_task} if any(map(self._below, tags)) else set()
        return Question(text, context.strip(), frozenset(needs), varies)

    def _related(self, tag: Tag, frame: list[Tag]) -> list[Tag]:
        """Return the statements whose blocks are tied to the tag's by the page's own variables."""
        names: defaultdict[Tag, set[str]] = defaultdict(set)
        for each in (tag, *frame):
            words = re.findall(r"\w+", self._texts.get(each, each.text))
            names[self._outermost[each]] |= self._bound.intersection(words) - _SET_BY_JINJA
        blocks = [self._outermost[tag]]
        for block in blocks:
            blocks += [each for each in names if each not in blocks and names[each] & names[block]]
        return [each for each in frame if self._outermost[each] in blocks]

    def _below(self, tag: Tag) -> str:
        if tag.names().isdisjoint(self._variables):
            return ""
        return (
            f"{self._own_task}, below cell {self._scan.cells_above(self._scan.line_of(tag.start))}"
        )
