"""Citations and lists of references, linked both ways. They are made once every page is read."""

import os
import re
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from html import escape, unescape

from ashcore.errors import InputError
from ashcore.languages.words import Words
from ashcore.pages.html import late
from ashcore.pages.model.bibliography import Library
from ashcore.pages.model.marks import LivePage, Problem
from ashcore.pages.model.pandoc import Formatted

_Spot = tuple[LivePage, int]  # A spot is a citation's page and its index in that page's `marks`.

_TO_WORK = re.compile(r'<a href="#([^"]*)">')


def citation_anchor(index: int) -> str:
    return f"cite-{index}"


def _work_anchor(key: str) -> str:
    return "ref-" + re.sub(r"[^\w:.-]", lambda found: f"_{ord(found[0]):x}", key)


class References:
    """Formats citations. Each page gets its own list, unless one page calls `bibliography()`."""

    def __init__(
        self, pages: Sequence[LivePage], library: Callable[[], Library | None], words: Words
    ) -> None:
        self.problems: list[Problem] = []
        self._title, self._back_label = words("References"), words("Back to the citation")
        self._citations: dict[tuple[int, int], tuple[str, str]] = {}
        self._lists: dict[str, list[tuple[str, str, list[tuple[str, int]]]]] = {}
        placed = [(p.source.url, m.content) for p in pages for m in p.shown_marks("bibliography")]
        self._home = next((url for url, is_own in placed if not is_own), None)
        self._with_own = {url for url, is_own in placed if is_own}
        scopes: dict[str, list[_Spot]] = {}
        for page in pages:
            for index in dict.fromkeys(i for i in page.shown if page.marks[i].kind == "citation"):
                scopes.setdefault(self._home_of(page.source.url), []).append((page, index))
        if not (found := scopes and library()):
            return
        lists = ([page.marks[index].content for page, index in each] for each in scopes.values())
        try:
            with ThreadPoolExecutor(os.cpu_count()) as threads:  # Each list takes a run of Pandoc.
                for (url, spots), made in zip(
                    scopes.items(), threads.map(found.format, lists), strict=True
                ):
                    self._take(url, spots, made)
        except InputError as error:
            self.problems.append(Problem("", str(error)))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, References) and vars(other) == vars(self)

    def _take(self, url: str, spots: list[_Spot], formatted: Formatted) -> None:
        citing: dict[str, list[tuple[str, int]]] = {}
        for (page, index), html in zip(spots, formatted.citations, strict=True):
            self._citations[page.number, index] = html, url
            for work in page.marks[index].content.works:
                citing.setdefault(work.key, []).append((page.source.url, index))
        self._lists[url] = [
            (key, html, citing.get(key, [])) for key, html in formatted.entries.items()
        ]

    def citation(self, page: LivePage, index: int, url: str) -> str:
        """Return a citation's HTML, with links that are relative to the page at `url`."""
        html, home = self._citations.get((page.number, index), (escape(page.marks[index].text), ""))
        to_list = "" if home == url else late.link(url, home)
        opening = '<a href="{}#{}" role="doc-biblioref">'.format
        return _TO_WORK.sub(lambda a: opening(escape(to_list), _work_anchor(unescape(a[1]))), html)

    def _home_of(self, url: str) -> str:
        """Return the page that lists the works which this page cites."""
        return url if self._home is None or url in self._with_own else self._home

    def placed(self, page: LivePage, url: str) -> str:
        """Return the list for a page's `bibliography()`."""
        return self._list(self._home_of(page.source.url), url)

    def ending(self, url: str) -> str:
        """Return the list of references for the end of a page, unless the book shares one."""
        if self._home is not None or url in self._with_own or url not in self._lists:
            return ""
        return f'\n<h2 id="ash-references">{escape(self._title)}</h2>\n{self._list(url, url)}'

    def _list(self, home: str, url: str) -> str:
        items = "".join(
            f'<li id="{_work_anchor(key)}">{html} '
            f'<span class="ash-cited" data-search-exclude>{self._back(citing, url)}</span></li>\n'
            for key, html, citing in self._lists.get(home, ())
        )
        return f'<ul class="ash-references">{items}</ul>'

    def _back(self, citing: list[tuple[str, int]], url: str) -> str:
        return " ".join(
            f'<a href="{"" if page == url else escape(late.link(url, page))}'
            f'#{citation_anchor(index)}" role="doc-backlink" '
            f'aria-label="{escape(self._back_label)}">↑</a>'
            for page, index in citing
        )
