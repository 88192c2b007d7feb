"""Fills in what a page takes from the other pages: figure numbers, references and citations."""

import re
from collections.abc import Callable, Sequence
from html import unescape

from ashcore.languages.words import Words
from ashcore.pages.html import late
from ashcore.pages.html.references import References
from ashcore.pages.html.writer import PageWriter
from ashcore.pages.model.bibliography import Library
from ashcore.pages.model.marks import LivePage
from ashcore.pages.model.numbering import Numbering, Target
from ashcore.pages.model.placeholders import TOKEN, read_token


class CrossReferences:
    def __init__(self, library: Callable[[], Library | None], words: Words) -> None:
        self.pages: dict[int, LivePage] = {}  # The keys are the page numbers used in placeholders.
        self._library, self._words = library, words
        self.renumber([])

    def renumber(self, in_order: Sequence[LivePage]) -> None:
        self.numbering = Numbering(in_order)
        self.citations = References(in_order, self._library, self._words)

    def fill_numbers(self, text: str, url: str) -> str:
        """Replace the placeholders for numbers and citations, in text that is served at `url`."""

        def cited(number: int, index: int) -> str | None:
            if not (page := self._page_with(number, index)):
                return None
            if page.marks[index].kind == "bibliography":
                return self.citations.of_book(url)
            return self.citations.citation(page, index, url)

        return late.fill_numbers(late.fill_html(text, cited), url, self._target)

    def finish_file(self, text: str, url: str) -> str:
        """Replace every placeholder in a file. It may quote other pages, as a blog's index does."""
        for number in {read_token(token)[0] for token in TOKEN.findall(text)} & self.pages.keys():
            text = PageWriter(self.pages[number], quoted_at=url).write(text)
        return late.fill_for_file(self.fill_numbers(text, url), url)

    def _page_with(self, number: int, index: int) -> LivePage | None:
        page = self.pages.get(number)
        return page if page and index < len(page.marks) else None

    def _target(self, number: int, index: int) -> Target | None:
        page = self._page_with(number, index)
        if page and page.marks[index].kind == "citation":
            html = self.citations.citation(page, index, "")
            return Target(unescape(re.sub(r"<[^>]*>", "", html)), page.source.url, "")
        return self.numbering.target(page.marks[index], page) if page else None
