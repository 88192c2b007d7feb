"""Reads the pages that a site's navigation lists, and takes private pages out of it."""

import posixpath
from collections.abc import Collection, Iterator, KeysView
from typing import Any

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, InclusionLevel
from mkdocs.structure.nav import Navigation


def listed_pages(config: MkDocsConfig) -> KeysView[str]:
    """Return the paths that the config's own `nav` names, in order."""
    return dict.fromkeys(posixpath.normpath(p.lstrip("/")) for p in _paths_in(config.nav)).keys()


def _paths_in(nav: Any) -> Iterator[str]:
    if isinstance(nav, str):
        yield nav
    for item in nav.values() if isinstance(nav, dict) else nav if isinstance(nav, list) else ():
        yield from _paths_in(item)


def exclude_pages(nav: Navigation, files: Collection[File]) -> None:
    for file in files:
        file.inclusion = InclusionLevel.EXCLUDED
    if files and any(page.file in files for page in nav.pages):
        nav.items[:] = _published_items(nav.items)
        nav.pages[:] = [page for page in nav.pages if is_published(page.file)]
        neighbours = [None, *nav.pages, None]
        for at, page in enumerate(nav.pages):
            page.previous_page, page.next_page = neighbours[at], neighbours[at + 2]


def _published_items(items: list[Any]) -> list[Any]:
    for section in (each for each in items if each.is_section):
        section.children = _published_items(section.children)
    shown = (each for each in items if not each.is_page or is_published(each.file))
    return [each for each in shown if each.children or not each.is_section]


def is_published(file: File) -> bool:
    return file.inclusion not in (InclusionLevel.EXCLUDED, InclusionLevel.DRAFT)
