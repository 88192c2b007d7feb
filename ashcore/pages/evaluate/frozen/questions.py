"""Identifies a tag so that it finds its frozen answer after edits that cannot change that answer.

Frozen files store these names, so the way in which they are made must not change.
"""

import re
from bisect import bisect_left
from collections.abc import Collection
from typing import NamedTuple

from ashcore.engine.digests import digest_data
from ashcore.pages.model.tags import Tag
from ashcore.pages.parse.scanner import Scan

_SET_BY_JINJA = {"loop", "caller", "varargs", "kwargs"}
_WITHOUT_EFFECT = ("claim", "endclaim", "raw", "endraw")
_FORMATS = re.compile(
    r"(?: ?\| ?(?:fixed|significant|grouped|percent|permille) ?(?:\([^()]*\))?)+$"
)


class Question(NamedTuple):
    tag: str
    context: str
    needs: frozenset[str]
    varies: bool  # This is True if the answer may differ from one turn of a loop to the next.


class Questions:
    """Names the tags of `scan`. `own_task` is the name of the task of the page's cells, or "".

    A tag that names only results is identified by its text, and by the number of cells above it.
    One that uses a variable of a loop, a `set` or a macro is also identified by its place among all
    such statements of the page, so an edit to any of those makes it a new question.
    """

    def __init__(self, scan: Scan, analyses: Collection[str], own_task: str) -> None:
        self._scan, self._analyses, self._own_task = scan, analyses, own_task
        self._bound = _SET_BY_JINJA.union(*(tag.binds() for tag in scan.live))
        calls = {f"{name}(" for name in self._bound}
        statements = (t for t in scan.live if t.keyword not in _WITHOUT_EFFECT)
        self._frame = [t for t in statements if t.kind != "output" or t.names() & calls]
        texts = ["cell" if tag.kind == "cell" else tag.inside for tag in self._frame]
        self._digest = digest_data(texts)[:16]
        self._in_frame = {n for tag in self._frame if tag.kind != "cell" for n in tag.names()}

    def about(self, tag: Tag, is_formatted: bool = False) -> Question:
        """`is_formatted` says that the tag's whole value passes through a filter like `fixed`."""
        text, names = _FORMATS.sub("", tag.inside) if is_formatted else tag.inside, tag.names()
        cells = self._scan.cells_above(self._scan.line_of(tag.start))
        context = f"{self._own_task}, below cell {cells}" if self._own_task else ""
        if varies := not names.isdisjoint(self._bound):
            place = bisect_left(self._frame, tag.start, key=lambda each: each.start)
            context, names = f"{self._own_task} {self._digest} {place}", names | self._in_frame
        needs = {self._own_task, *names.intersection(self._analyses)} - {""}
        return Question(text, context.strip(), frozenset(needs), varies)
