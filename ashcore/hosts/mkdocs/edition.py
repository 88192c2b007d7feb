"""The pages of one language, as MkDocs converts them. A multilingual site has several."""

from collections.abc import Collection, Iterable, Iterator, MutableMapping
from functools import partial
from typing import Any, NamedTuple

from markdown import Markdown
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files, InclusionLevel
from mkdocs.structure.nav import Navigation
from mkdocs.structure.pages import Page
from mkdocs.structure.toc import AnchorLink

from ashcore.build.build import Build
from ashcore.build.stale_files import stale_file_problems
from ashcore.hosts.mkdocs import internals, neighbours
from ashcore.hosts.mkdocs.reading import is_left_alone, page_name, page_source
from ashcore.pages.book import Book
from ashcore.pages.html import late
from ashcore.pages.html.boxes import highlighted
from ashcore.pages.html.catalog import CATALOG_PAGE, catalog_markdown
from ashcore.pages.html.plain import readable_markdown, written_out
from ashcore.pages.model.marks import LivePage
from ashcore.pages.model.outline import Outline
from ashcore.pages.model.placeholders import TOKEN
from ashcore.pages.model.sources import PageSource
from ashcore.publish.built import BuiltEdition, BuiltPage, NavEntry, TitlePage


class _Draft(NamedTuple):
    """Holds a page's texts with placeholders for figure numbers, so a preview can renumber it."""

    content: str
    unfilled: list[tuple[MutableMapping[str, Any], str, str]]

    @classmethod
    def of(cls, page: Page) -> "_Draft":
        owners = [vars(page), page.meta, *map(vars, _headings(page.toc))]
        unfilled = [
            (fields, key, text)
            for fields in owners
            for key, text in fields.items()
            if isinstance(text, str) and key != "content" and late.PREFIX in text
        ]
        return cls(page.content or "", unfilled)


class Edition:
    def __init__(self, config: MkDocsConfig, build: Build, book: Book) -> None:
        self.book = book
        self.pages: dict[str, Page] = {}
        self.files = Files([])
        self._sources: dict[str, PageSource] = {}
        self.folder = neighbours.language_folder(config)
        self._config = config
        about = config.site_description, config.site_author, config.copyright, config.site_url
        self._title_page = TitlePage(config.site_name, *(text or "" for text in about))
        self._navigation: list[Any] = []
        self._build, self._settings = build, build.settings
        self._catalog: File | None = None
        self._order: list[str] = []
        self._listed: set[str] = set()
        self._given_titles: dict[str, str | None] = {}  # The navigation gave numbered pages these.
        self._drafts: dict[str, _Draft] = {}
        self._finished: dict[str, str] = {}
        # This maps a page's name to its text before and after its includes are expanded.
        self._including: dict[str, tuple[str, str]] = {}
        self._next: tuple[Page, str] | None = None

    def name_of(self, page: Page) -> str:
        return page_name(page.file, self._settings)

    def add_catalog(self, files: Files) -> None:
        self.files = files
        if not files.get_file_from_path(CATALOG_PAGE):
            text = catalog_markdown(self.book.words)
            self._catalog = File.generated(self._config, CATALOG_PAGE, content=text)
            self._catalog.inclusion = InclusionLevel.NOT_IN_NAV
            self._catalog.dest_uri = self.folder + self._catalog.dest_uri
            files.append(self._catalog)
        catalog = files.get_file_from_path(CATALOG_PAGE)
        self.book.catalog_url = catalog.url if catalog else ""

    def drop_catalog(self, files: Files) -> None:
        """Remove the generated list of analyses, for a site that computes nothing."""
        if self._catalog and CATALOG_PAGE not in str(self._config.nav):
            files.remove(self._catalog)

    def note_order(self, nav: Navigation, files: Files) -> None:
        self._navigation = nav.items
        in_order = [*(page.file for page in nav.pages), *files.documentation_pages()]
        self._listed = {self.name_of(page) for page in nav.pages if page.file is not self._catalog}
        self._order = [page_name(file, self._settings) for file in in_order]

    def expect(self, page: Page, markdown: str) -> None:
        """Note the text that MkDocs will convert next, so that `rewrite` can recognise it."""
        self.book.forget(self.name_of(page))
        self._including.pop(self.name_of(page), None)
        if self.name_of(page) in self._given_titles:
            internals.set_title(page, self._given_titles.pop(self.name_of(page)))
        self._next = page, markdown

    def rewrite(self, markdown: Markdown, given: str, with_includes: str) -> str:
        """Evaluate the page's tags. Other plugins' Markdown conversions call this method too."""
        if self._next and self._next[1] == given:
            page, self._next = self._next[0], None
            if given != with_includes:
                self._including[self.name_of(page)] = given, with_includes
            source = page_source(page.file, page.meta, with_includes, self._settings)
            self._sources[source.name] = source
            source.set_up(markdown, highlighted)
            is_skipped = is_left_alone(page.file, page.meta, self._settings)
            is_ours = page.file is not self._catalog and not is_skipped
            live = self.book.evaluate(source) if is_ours else None
            return live.markdown if live else with_includes
        # The blog plugin converts each post a second time, to make its excerpt.
        for name, live in self.book.pages.items():
            readable = name in self.pages and self.pages[name].markdown
            if readable and given.endswith(readable) and TOKEN.search(live.markdown):
                return given.removesuffix(readable) + live.markdown
        return with_includes

    def write(self, page: Page, html: str) -> str:
        self.pages[self.name_of(page)] = page
        if page.file is self._catalog:
            page.present_anchor_ids = None  # MkDocs will not check links to this page's anchors.
            return html
        name = self.name_of(page)
        source = self._sources.get(name) or page_source(page.file, page.meta, "", self._settings)
        html = self.book.number_headings(source, html, name in self._listed)
        if live := self.book.pages.get(name):
            self._write_titles(page, live)
            html = self.book.write(live, html)
        if (outline := self.book.outlines[name]).role:
            self._number_titles(page, outline)
        return html

    def _number_titles(self, page: Page, outline: Outline) -> None:
        """Put placeholders for their numbers before the page's titles in the theme's menus."""
        numbers = {
            each.anchor: late.section(outline.number, at)
            for at, each in enumerate(outline.headings, 1)
            if each.place is not None
        }
        for heading in (each for each in _headings(page.toc) if each.id in numbers):
            heading.title = f"{numbers[heading.id]} {heading.title}"
        numbered = f"{late.section(outline.number, 0)} {page.title}"
        self._given_titles[self.name_of(page)] = internals.set_title(page, numbered)

    def _write_titles(self, page: Page, live: LivePage) -> None:
        as_title = partial(written_out, live, protect=late.for_title)
        for heading in _headings(page.toc):
            heading.title, heading.id = as_title(heading.title), written_out(live, heading.id)
        page.meta.update({key: as_title(text) for key, text in live.front_matter.items()})
        # A notebook often starts with a badge, so its title is its first heading wherever that is.
        first = next((each.title for each in page.toc if live.source.has_own_markdown), None)
        internals.change_title(page, lambda title: as_title(title) if title else first)
        anchors = {written_out(live, anchor) for anchor in page.present_anchor_ids or ()}
        anchors |= {mark.label for mark in live.marks if mark.family or mark.kind == "target"}
        page.present_anchor_ids = None if live.problems else anchors
        page.markdown = readable_markdown(live, live.markdown)

    def thaw(self) -> list[str]:
        """Redo the pages of each frozen task that lacked a value and has now run. Return them."""
        redone: list[str] = []
        contents = [(each, self.pages[n].content or "") for n, each in self._sources.items()]
        while names := self._build.thaw(self.book, contents):
            redone += names
            for name in names:
                internals.convert_page(self.pages[name], self._config, self.files)
        return redone

    def finish(self, redone: Collection[str] | None = None) -> list[str]:
        """Fill in the figure numbers, and return the names of the pages whose HTML changed.

        `redone` names the pages that were converted since the last call. The default is all pages.
        """
        for name in self.pages if redone is None else redone:
            self._drafts[name] = _Draft.of(self.pages[name])
            if (stale := self._build.stale_files) and name in self._sources:
                source, html = self._sources[name], self._drafts[name].content
                docs = self._settings.docs_folder
                self.book.add_problems(name, stale_file_problems(source, html, stale, docs))
        is_as_before = self.book.number(self._order)
        changed = []
        for name, page in self.pages.items():
            is_redone, is_catalog = redone is None or name in redone, page.file is self._catalog
            if is_redone or is_catalog or not is_as_before:
                draft = self._drafts[name].content + (self.book.catalog() if is_catalog else "")
                content = self.book.finish(name, page.url, draft)
                if is_redone or content != self._finished[name]:
                    page.content = self._finished[name] = content
                    self._fill_copies(name, page)
                    changed.append(name)
                else:
                    self._fill_titles(name, page)
        return changed

    def restored(self, name: str) -> Page:
        """Return a page with its final HTML restored, as MkDocs may alter it when writing."""
        self.pages[name].content = self._finished[name]
        return self.pages[name]

    def with_changed_includes(self) -> list[str]:
        markdown = self._build.markdown
        including = self._including.items()
        return [name for name, (given, then) in including if markdown.with_includes(given) != then]

    def _fill_copies(self, name: str, page: Page) -> None:
        """Fill in numbers in the page's title and headings, and in other plugins' copies."""
        self._fill_titles(name, page)
        if name in self.book.pages:
            neighbours.update_print_copy(page, self._config)

    def _fill_titles(self, name: str, page: Page) -> None:
        for fields, key, text in self._drafts[name].unfilled:
            fields[key] = self.book.references.fill_numbers(text, page.url)

    def built_pages(self) -> list[BuiltPage]:
        pages = []
        for name, page in self.pages.items():
            source = self._sources.get(name) or page_source(page.file, {}, "", self._settings)
            path, live = page.file.dest_uri, self.book.pages.get(name)
            is_left = page.file is self._catalog or is_left_alone(
                page.file, page.meta, self._settings
            )
            pages.append(
                BuiltPage(name, path, page.content or "", live, self.book, source, is_left)
            )
        return pages

    def built(self) -> BuiltEdition:
        pages = self.built_pages()
        urls = {name: page.url.removeprefix("./") for name, page in self.pages.items()}
        outline = self._outline(self._navigation)
        return BuiltEdition(self.book.language, self._title_page, outline, pages, urls)

    def _outline(self, items: Iterable[Any]) -> list[NavEntry]:
        return [
            NavEntry(
                self.book.references.finish_file(str(item.title or ""), ""),
                self.name_of(item) if item.is_page else "",
                self._outline(item.children or ()),
            )
            for item in items
            if not item.is_link
        ]


def _headings(items: Iterable[AnchorLink]) -> Iterator[AnchorLink]:
    for item in items:
        yield item
        yield from _headings(item.children)
