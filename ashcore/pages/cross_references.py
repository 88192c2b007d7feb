"""Fills in what a page takes from the other pages: numbers, references, citations and the index."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from html import escape, unescape
from typing import get_args

from ashcore.languages.words import Words
from ashcore.pages.html import late
from ashcore.pages.html.lists.book_index import BookIndex
from ashcore.pages.html.lists.references import References
from ashcore.pages.html.writer import PageWriter
from ashcore.pages.model.bibliography import Library
from ashcore.pages.model.marks import LivePage, NumberedBox
from ashcore.pages.model.numbering import Numbering
from ashcore.pages.model.outline import Outline
from ashcore.pages.model.placeholders import TOKEN, read_token


class CrossReferences:
    def __init__(self, library: Callable[[], Library | None], words: Words) -> None:
        self.pages: dict[int, LivePage] = {}  # The keys are the page numbers used in placeholders.
        self._library, self._words = library, words
        self.renumber([], {})

    def renumber(self, outlines: Sequence[Outline], pages: dict[str, LivePage]) -> None:
        """Number the book. `outlines` has every page in order, and `pages` the computed ones."""
        live = [(each, pages[each.source.name]) for each in outlines if each.source.name in pages]
        self._outlines = {each.number: each for each in outlines}
        self.numbering = Numbering(outlines, pages)
        self.citations = References([page for _, page in live], self._library, self._words)
        self.index = BookIndex(live, self.numbering)

    def shared(self) -> object:
        """Return all that one page can take from another, to be compared after an edit."""
        numbers = self.numbering.targets, self.numbering.chapters, self.numbering.solutions
        return numbers, self.citations, self.index.entries

    def fill_numbers(self, text: str, url: str) -> str:
        """Replace the placeholders for numbers and citations, in text that is served at `url`."""
        for _ in range(2):  # A reference may quote a heading that has a placeholder of its own.
            text = late.fill(text, partial(self._filled, url))
        return text

    def finish_file(self, text: str, url: str) -> str:
        """Replace every placeholder in a file. It may quote other pages, as a blog's index does."""
        for number in {read_token(token)[0] for token in TOKEN.findall(text)} & self.pages.keys():
            text = PageWriter(self.pages[number], quoted_at=url).write(text)
        return late.fill_for_file(self.fill_numbers(text, url), url)

    def _filled(self, url: str, letter: str, number: int, index: int) -> str | None:
        if letter == "s":
            return escape(self._heading_number(number, index))
        page = self.pages.get(number)
        if page is None or index >= len(page.marks):
            return None
        mark = page.marks[index]
        if letter == "h":
            return self._html(page, index, url)
        if mark.kind == "citation":
            return escape(unescape(re.sub(r"<[^>]*>", "", self._html(page, index, url))))
        target = self.numbering.target(mark, page)
        form = {"a": "address", "n": "number"}.get(
            letter, mark.content if mark.kind in ("ref", "pointer") else "name"
        )
        name = self.numbering.name(target, page.language.words)
        forms = {
            "address": late.address_of(target, url),
            "number": target.number,
            "title": target.title if target.kind not in get_args(NumberedBox) else "",
            "entry": f"{target.number}. {target.title}" if target.number else target.title,
            "lead": page.language.words("{label}.", label=name),
        }
        forms |= {"title": f"({target.number})"} if target.kind == "equation" else {}
        return escape(forms.get(form) or name)

    def _html(self, page: LivePage, index: int, url: str) -> str:
        mark = page.marks[index]
        if mark.kind == "bibliography":
            return self.citations.placed(page, url)
        if mark.kind == "index":
            return self.index.html(url)
        if mark.kind == "citation":
            return self.citations.citation(page, index, url)
        if not (solution := self.numbering.solutions.get(mark.label)):
            return ""
        address, words = late.address_of(solution, url), page.language.words("Solution")
        return f'<p class="ash-to-solution"><a href="{escape(address)}">{escape(words)}</a></p>'

    def _heading_number(self, number: int, index: int) -> str:
        if not (target := self.numbering.chapters.get(number)):
            return ""
        outline, words = self._outlines[number], self._words
        if index:
            target = self.numbering.section(outline, outline.headings[index - 1])
        if target.kind == "chapter":
            return words("{number}.", number=target.number)
        is_appendix = target.kind == "appendix"
        return (
            words("{label}.", label=self.numbering.name(target, words))
            if is_appendix
            else target.number
        )
