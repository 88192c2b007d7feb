"""A page of a built or published site, ready to be compared with another."""

import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property

from ashcore.pages.model.marks import LivePage, Mark
from ashcore.pages.model.sources import PageSource
from ashcore.review.pages.blocks import Block, Reading
from ashcore.review.pages.reading import read_fragment, read_page

ReadFile = Callable[[str], bytes | None]  # This reads a file by its path in a site.

_WORD = re.compile(r"[\u2e80-\ud7ff]|[^\W\d_\u2e80-\ud7ff]+")


@dataclass
class Page:
    """A page's HTML. If it was built locally, `source` and `live` have its text and its values."""

    name: str
    path: str
    html: bytes
    read_file: ReadFile
    source: PageSource | None = None
    live: LivePage | None = None
    ignored: str = ""  # Elements that match this CSS selector are not compared.
    is_other_version: bool = False  # If so, ashcore's own wording and drawing are not read.

    @cached_property
    def reading(self) -> Reading:
        reading = read_page(self.html.decode(errors="replace"), self.ignored, self.is_other_version)
        for index, mark in enumerate(self.live.marks if self.live else ()):
            if origin := reading.origins.get(str(index)):
                reading.origins[str(index)] = origin._replace(keys=_keys_of(mark))
        return reading

    def blocks_in(self, html: str) -> list[Block]:
        """Read one combination of an explorable passage."""
        return read_fragment(html, self.is_other_version)

    def combinations(self, passage: Block) -> dict[str, str]:
        """Return an explorable passage's HTML for each combination of its parameters."""
        texts: list[str] = []
        for path in passage.source.split():
            script = (self.read_file(path) or b"").strip().removesuffix(b";")
            try:
                texts += map(str, json.loads(script.partition(b"passages = ")[2]))
            except (ValueError, TypeError, RecursionError):
                break
        return dict(zip(passage.labels, texts, strict=False))

    def blocks_with_claims(self) -> Iterator[list[Block]]:
        """Yield the page's blocks, then those of each slider variant with a claim not yet seen."""
        yield self.reading.blocks
        seen = set(re.findall(r'data-ash="?(\d+)', self.html.decode(errors="replace")))
        for passage in (each for each in self.reading.blocks if each.kind == "passage"):
            for html in self.combinations(passage).values():
                if not seen.issuperset(marks := re.findall(r'claim[^>]*data-ash="(\d+)', html)):
                    seen.update(marks)
                    yield self.blocks_in(html)

    def place_of(self, text: str) -> str:
        """Return the file and line of the source that best matches this text."""
        lines = self.source.markdown.split("\n") if self.source else []
        whole = [number for number, line in enumerate(lines, 1) if line.strip() == text.strip()]
        if self.source and len(whole) == 1:
            return self.source.place(whole[0])
        words = _WORD.findall(text)[:60]
        source = [word for word, _ in self._source_words]
        found = SequenceMatcher(None, words, source, autojunk=False).find_longest_match()
        if not self.source or not found.size or found.size < min(2, len(words)):
            return self.name
        return self.source.place(self._source_words[found.b][1])

    @cached_property
    def _source_words(self) -> list[tuple[str, int]]:
        lines = enumerate(self.source.markdown.split("\n") if self.source else (), 1)
        return [(word, number) for number, line in lines for word in _WORD.findall(line)]


def _keys_of(mark: Mark) -> tuple[str, ...]:
    """Return the result keys behind a value. If sliders choose it, add the whole matrix's key."""
    of_matrix = [".".join([mark.key[0].rpartition("-")[0], *mark.key[1:]])] if mark.slot else []
    return (*mark.keys, *of_matrix)
