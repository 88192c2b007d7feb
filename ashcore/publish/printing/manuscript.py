"""Arranges one language's pages as a book, in parts and chapters, with internal links."""

import posixpath
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from html import unescape
from pathlib import Path
from typing import Any, Literal
from urllib.parse import unquote, urljoin, urlsplit

from ashcore import __version__
from ashcore.document.nodes import Kind, Node
from ashcore.engine.settings import Settings
from ashcore.errors import InputError
from ashcore.languages.words import Words
from ashcore.pages.model.latex import Typesetter
from ashcore.publish.built import BuiltEdition, NavEntry, is_skipped_in_print
from ashcore.publish.printing.for_print import PageForPrint, anchor_id
from ashcore.publish.printing.pictures import Pictures
from ashcore.publish.printing.text import as_nodes


@dataclass
class Division:
    """A chapter, which is one page, or a part or group, which is a section of the navigation."""

    kind: Literal["part", "group", "chapter"]
    id: str
    depth: int
    heading: Node
    body: Node = field(default_factory=lambda: Node("group"))
    footnotes: dict[str, Node] = field(default_factory=dict)
    page: str = ""

    def nodes(self) -> Iterator[Node]:
        for root in (self.heading, self.body, *self.footnotes.values()):
            yield from root.walk()


class Manuscript:
    """A book ready to print. `site` is the built site's folder; `checkout` names the git commit."""

    def __init__(
        self,
        edition: BuiltEdition,
        settings: Settings,
        site: Path,
        checkout: Mapping[str, Any] | None,
        date: datetime,
    ) -> None:
        self.title_page = edition.title_page
        self.language = edition.language
        self.words = Words(edition.language, settings.labels)
        self.date = date
        self.pictures = Pictures(site)
        self.divisions: list[Division] = []
        self._edition = edition
        self._settings = settings
        self._waiting = {page.name: page for page in edition.pages if not self._skips(page.name)}
        self._chapter_at: dict[str, str] = {}  # This maps a page's URL to its chapter's id.
        self._screen_only: set[str] = set()
        self._add(edition.navigation, 1)
        if not self.divisions:
            raise InputError("there is no page to print: print_skip leaves out all the navigation")
        self.divisions.append(self._colophon(checkout))
        self.owners: dict[str, Division] = {}  # This maps an anchor id to its division.
        for each in self.divisions:
            self.owners |= dict.fromkeys([each.id, *(n.id for n in each.nodes() if n.id)], each)
        for division in self.divisions:
            for link in (each for each in division.nodes() if each.kind == "link"):
                self._resolve(link, division.page)

    def _skips(self, name: str) -> bool:
        path = name.removeprefix(f"{self._settings.docs_folder}/")
        return is_skipped_in_print(path, self.language, self._settings)

    def _add(self, entries: list[NavEntry], depth: int) -> None:
        for entry in entries:
            own = f"c{len(self.divisions) + 1}"
            heading = Node("heading", children=as_nodes(plain(entry.title)))
            if entry.page in self._waiting:
                self.divisions.append(self._chapter(entry.page, own, depth, heading))
            elif entry.children:
                section = Division("part" if depth == 1 else "group", own, depth, heading)
                self.divisions.append(section)
                self._add(entry.children, depth + 1)
                if self.divisions[-1] is section:
                    self.divisions.pop()

    def _chapter(self, name: str, own: str, depth: int, heading: Node) -> Division:
        page, url = self._waiting.pop(name), self._edition.urls[name]
        self._chapter_at |= dict.fromkeys((_normal(url), _normal(page.path)), own)
        typesetter = Typesetter(self._settings.math_macros)
        site_url = self.title_page.site_url
        printed = PageForPrint(own, url, site_url, self.pictures, self.words, typesetter)
        try:
            body = printed.body(page.book.references.finish_file(page.content, url))
        except InputError as error:
            raise InputError(f"{name}: {error}") from None
        self._screen_only |= printed.screen_only
        if title := next((each for each in body.parts("heading") if each.number == 1), None):
            body.children.remove(heading := title)
        return Division("chapter", own, depth, heading, body, printed.footnotes, name)

    def _resolve(self, link: Node, page: str) -> None:
        """Point a link at a printed page if there is one, and else at the site on the web.

        If the site has no address, the link becomes plain text.
        """
        address = urlsplit(link.address)
        if address.scheme or not address.path.startswith("/"):
            return
        if chapter := self._chapter_at.get(_normal(address.path)):
            wanted = anchor_id(chapter, unquote(address.fragment))
            if wanted in self._screen_only and link.is_number:
                cause = "which ash-screen-only keeps out of print; leave out the reference too"
                raise InputError(f"{page} refers to {link.plain_text()}, {cause}")
            if wanted in self._screen_only and link.variant == "back":
                link.kind, link.variant, link.children = "span", "", []
            link.address = f"#{wanted if wanted in self.owners else chapter}"
        elif self.title_page.site_url:
            link.address = urljoin(self.title_page.site_url, link.address[1:])
        else:
            link.kind, link.variant, link.address = "span", "", ""

    def _colophon(self, checkout: Mapping[str, Any] | None) -> Division:
        words, site, date = self.words, self.title_page.site_url, f"{self.date:%Y-%m-%d}"
        commit = checkout and checkout["commit"]
        origin = words(
            "This book was made by ashcore {version}, from the same results as its site. "
            "Its values were computed, and its claims were tested, while it was built.",
            version=__version__,
        )
        if not (checkout and commit):
            source = words("Its source was not in a git commit.")
        elif checkout["dirty"]:
            source = words(
                "Its source is this commit, of {date}, with changes that were not committed:",
                date=date,
            )
        else:
            source = words("Its source is this commit, of {date}:", date=date)
        advice = words(
            "To compute every result again and compare it with the site's, "
            "run this in the book's source:"
        )
        commands = [f"git checkout {commit}"] if commit else []
        commands += [f"ashcore verify {site}"] if site else ["mkdocs build", "ashcore verify site"]
        blocks: list[tuple[Kind, str | None]] = [
            ("paragraph", origin),
            ("paragraph", source),
            ("code", commit or None),
            ("paragraph", advice),
            ("code", "\n".join(commands)),
            ("paragraph", plain(self.title_page.copyright)),
        ]
        body = Node("group", children=[Node(kind, "", as_nodes(t)) for kind, t in blocks if t])
        heading = Node("heading", children=as_nodes(words("Colophon")))
        return Division("chapter", "colophon", 1, heading, body)

    def page_with(self, character: str) -> str:
        """Return the name of the first page that has this character in its text or in an SVG."""
        for division in self.divisions:
            for each in division.nodes():
                drawn = self.pictures.files.get(each.address, b"")
                if character in each.text or (drawn[:1] == b"<" and character.encode() in drawn):
                    return division.page or division.heading.plain_text()
        return ""


def plain(html: str) -> str:
    return " ".join(unescape(re.sub(r"<[^>]*>", "", html)).split())


def _normal(path: str) -> str:
    return posixpath.normpath(f"/{unquote(path).lstrip('/')}")
