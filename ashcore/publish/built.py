"""A finished book in the form that every host gives it, for reviewing and printing."""

from fnmatch import fnmatch
from typing import NamedTuple

from ashcore.engine.outcome import TaskOutcome
from ashcore.engine.settings import Settings
from ashcore.pages.book import Book
from ashcore.pages.model.marks import LivePage, Problem
from ashcore.pages.model.sources import PageSource


class BuiltPage(NamedTuple):
    name: str  # of its source, from the book's root
    path: str  # of its HTML file in the site
    content: str  # its HTML, without the theme's
    live: LivePage | None
    book: Book
    source: PageSource


class NavEntry(NamedTuple):
    title: str  # as HTML
    page: str  # its name; none for a section
    children: list["NavEntry"]


class TitlePage(NamedTuple):
    title: str
    description: str
    author: str
    copyright: str  # as HTML
    site_url: str


class BuiltEdition(NamedTuple):
    """The book in one language."""

    language: str
    title_page: TitlePage
    navigation: list[NavEntry]
    pages: list[BuiltPage]
    urls: dict[str, str]  # of its pages, by name


class BuiltBook(NamedTuple):
    pages: list[BuiltPage]
    problems: list[Problem]
    outcomes: dict[str, TaskOutcome]  # whole, with what no page shows
    editions: list[BuiltEdition]
    warnings: list[Problem]

    @property
    def live_pages(self) -> list[LivePage]:
        return [page.live for page in self.pages if page.live]


def is_same_language(one: str, other: str | None) -> bool:
    return one.replace("_", "-").casefold() == (other or "").replace("_", "-").casefold()


def is_skipped_in_print(path: str, language: str, settings: Settings) -> bool:
    """`path` is under docs/. A translation, as `zh/a.md` or `a.zh.md`, goes with its original."""
    original = path.removeprefix(f"{language}/").replace(f".{language}.", ".")
    return any(
        fnmatch(each, pattern) for each in (path, original) for pattern in settings.print_skip
    )
