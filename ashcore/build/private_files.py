"""Takes out of a built site the files under docs/ that only the book's code has a use for."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.exceptions import PluginError
from mkdocs.structure.files import File, Files, InclusionLevel
from mkdocs.structure.nav import Navigation

from ashcore.engine.schedule.computing import Outcomes
from ashcore.hosts.mkdocs.edition import Edition
from ashcore.hosts.mkdocs.notebooks import listed_pages
from ashcore.hosts.mkdocs.reading import saved_text
from ashcore.pages.model.marks import LivePage
from ashcore.pages.model.tags import CELL_INFO
from ashcore.publish.policy import PublishingPolicy
from ashcore.publish.references import addresses_in, pages_linked_from, referred_to

_HIDES_SOMETHING = re.compile(rb'(?i)"remove[-_]\w+"|# ?\| ?(?:include|echo|output): *false')


def hold_back_files(
    config: MkDocsConfig, editions: Sequence[Edition], policy: PublishingPolicy, outcomes: Outcomes
) -> list[str]:
    """Return their paths under docs/. Only the finished site tells what its theme refers to."""
    docs, site = os.path.join(config.docs_dir, ""), Path(config.site_dir)
    files = [f for each in editions for f in each.files if (f.abs_src_path or "").startswith(docs)]
    copied = [f for f in files if not f.is_documentation_page() and _is_published(f)]
    sources = {f.src_uri: f.abs_src_path or "" for f in copied}
    published = {f.src_uri for f in files if f.is_documentation_page() and _is_published(f)}
    drafts = (f for f in files if f.src_uri.endswith((".md", ".ipynb")))
    paths = {f.abs_src_path or "" for f in drafts if f.src_uri not in published}
    texts = (Path(path).read_text("utf-8", "replace") for path in paths)
    code = [text for text in texts if outcomes or re.search(f'{CELL_INFO}|"cell_type"', text)]
    code += (each for e in editions for page in e.book.pages.values() for each in _cut_links(page))
    names = set(policy.files_to_hold_back(sources, [*outcomes.values()], code))
    private = {
        f.dest_uri: f.src_uri for f in copied if f.src_uri in names - {*config.extra_templates}
    }
    private = {path: name for path, name in private.items() if (site / path).is_file()}
    if not private:
        return []
    contents = [
        (page.file.dest_uri, edition.book.finish_file(html, page.url))
        for edition in editions
        for name, page in edition.pages.items()
        for html in (page.content or "", *edition.book.passages_of(name))
    ]
    left_out = private.keys() - referred_to(private, site, config.site_url or "", contents)
    for path in private.keys() - left_out:
        if path.lower().endswith(".ipynb") and _HIDES_SOMETHING.search((site / path).read_bytes()):
            raise PluginError(
                f"{private[path]} is linked to and is no page, so it would be published with the "
                "cells that it removes. List it in nav, take out the link, or list it in the "
                "setting publish_files"
            )
    for path in left_out:
        (site / path).unlink()
        with suppress(OSError):  # an empty folder's name could be private too
            os.removedirs((site / path).parent)
    listed = (private[path] for path in left_out if "__pycache__" not in path)
    return sorted({re.sub(r"(?<=\bjoblib/).*", "", name) for name in listed})


def _cut_links(page: LivePage) -> set[str]:
    """Return the addresses in the parts of a page that are not shown, such as a false `if`."""
    cells = page.source.notebook.cells if page.source.notebook else ()
    written = "\n".join([page.source.markdown, *(cell.text for cell in cells)])
    return addresses_in(written) - addresses_in(page.markdown)


def hold_back_pages(
    config: MkDocsConfig,
    nav: Navigation,
    files: Files,
    policy: PublishingPolicy,
    outcomes: Outcomes,
) -> list[str]:
    """Exclude the pages that code wrote and that nothing refers to, and return their paths."""
    pages = {file.src_uri: file for file in files.documentation_pages()}
    listed = listed_pages(config)
    unlisted = {
        name: file.abs_src_path
        for name, file in pages.items()
        if file.abs_src_path and file.dest_uri != "index.html"
        if listed.isdisjoint({name, getattr(file, "norm_src_uri", name)})
    }
    private = policy.pages_to_hold_back(unlisted, outcomes.values())
    public = [name for name in pages if private and name not in private]
    for name in public:
        linked = pages_linked_from(name, saved_text(pages[name]), private)
        private -= linked
        public += linked
    for name in private:
        pages[name].inclusion = InclusionLevel.EXCLUDED
    if any(page.file.src_uri in private for page in nav.pages):
        nav.items[:] = _published_items(nav.items)
        nav.pages[:] = [page for page in nav.pages if _is_published(page.file)]
        neighbours = [None, *nav.pages, None]
        for at, page in enumerate(nav.pages):
            page.previous_page, page.next_page = neighbours[at], neighbours[at + 2]
    return sorted(private)


def _published_items(items: list[Any]) -> list[Any]:
    for section in (each for each in items if each.is_section):
        section.children = _published_items(section.children)
    return [
        each
        for each in items
        if each.is_link or each.children or (each.is_page and _is_published(each.file))
    ]


def _is_published(file: File) -> bool:
    return file.inclusion not in (InclusionLevel.EXCLUDED, InclusionLevel.DRAFT)
