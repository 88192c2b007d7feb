"""Describes a finished book, in a form that does not depend on the site generator."""

from fnmatch import fnmatch
from typing import NamedTuple

from ashcore.engine.outcome import TaskOutcome
from ashcore.engine.settings import Settings
from ashcore.pages.book import Book
from ashcore.pages.model.marks import LivePage, Problem
from ashcore.pages.model.sources import PageSource


class BuiltPage(NamedTuple):
    name: str  # This is the path of the source file, from the book's root.
    path: str  # This is the path of the HTML file in the site.
    content: str  # This is the page's HTML without the theme around it.
    live: LivePage | None
    book: Book
    source: PageSource
    is_left_alone: bool  # This is True for a page with `live: false`, and for the list of analyses.


class NavEntry(NamedTuple):
    title: str  # The title is HTML.
    page: str  # This is the page's name, or "" for a section.
    children: list["NavEntry"]


class TitlePage(NamedTuple):
    title: str
    description: str
    author: str
    copyright: str  # The notice is HTML.
    site_url: str


class BuiltEdition(NamedTuple):
    """The book in one language."""

    language: str
    title_page: TitlePage
    navigation: list[NavEntry]
    pages: list[BuiltPage]
    urls: dict[str, str]  # This maps each page's name to its URL.


class BuiltBook(NamedTuple):
    pages: list[BuiltPage]
    problems: list[Problem]
    outcomes: dict[str, TaskOutcome]  # These include the results that no page shows.
    editions: list[BuiltEdition]
    warnings: list[Problem]

    @property
    def live_pages(self) -> list[LivePage]:
        return [page.live for page in self.pages if page.live]

    @property
    def keys_read(self) -> set[str]:
        return {key for page in self.live_pages for key in page.keys_read}


def is_same_language(one: str, other: str | None) -> bool:
    return one.replace("_", "-").casefold() == (other or "").replace("_", "-").casefold()


def is_skipped_in_print(path: str, language: str, settings: Settings) -> bool:
    """Return whether `print_skip` matches this path under docs/, or its untranslated original."""
    original = path.removeprefix(f"{language}/").replace(f".{language}.", ".")
    return any(fnmatch(path, each) or fnmatch(original, each) for each in settings.print_skip)
