"""Keeps out of a site the files under docs/ that only the book's code has a use for."""

import os
import re
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ashcore.build.build import Build
from ashcore.build.page_tasks import PageFile
from ashcore.errors import InputError
from ashcore.pages.formats import PAGE_SUFFIXES
from ashcore.pages.model.tags import CELL_INFO
from ashcore.publish.built import BuiltPage
from ashcore.publish.references import addresses_in, pages_linked_from, referred_to

_HIDES_SOMETHING = re.compile(rb'(?i)"remove[-_]\w+"|# ?\| ?(?:include|echo|output): *false')


class DocsFile(NamedTuple):
    """A file that the site generator found in the docs folder."""

    name: str  # The name is the path relative to the docs folder.
    on_disk: str
    in_site: str
    is_page: bool
    is_published: bool


class HostSite(NamedTuple):
    """A site as the site generator has written it, before ashcore adds its own files."""

    folder: Path
    url: str
    pages: Sequence[BuiltPage]
    docs_files: Sequence[DocsFile]
    templates: Collection[str]  # Theme templates are never deleted as private files.


def hold_back_files(build: Build, site: HostSite) -> list[str]:
    """Delete the private files that nothing in the site refers to, and return their names."""
    copied = [each for each in site.docs_files if each.is_published and not each.is_page]
    sources = {each.name: each.on_disk for each in copied}
    unshown = _unshown(build, site)
    names = build.policy.files_to_hold_back(sources, build.outcomes.values(), unshown)
    names_held = set(names).difference(site.templates)
    private = {each.in_site: each.name for each in copied if each.name in names_held}
    private = {path: name for path, name in private.items() if (site.folder / path).is_file()}
    if not private:
        return []
    contents = [
        (page.path, page.book.references.finish_file(html, page.source.url))
        for page in site.pages
        for html in (page.content, *page.book.passages_of(page.name))
    ]
    left_out = private.keys() - referred_to(private, site.folder, site.url, contents)
    for path in private.keys() - left_out:
        is_notebook = path.lower().endswith(".ipynb")
        if is_notebook and _HIDES_SOMETHING.search((site.folder / path).read_bytes()):
            raise InputError(
                f"{private[path]} is linked to and is no page, so it would be published with the "
                "cells that it removes. List it in nav, take out the link, or list it in the "
                "setting publish_files"
            )
    for path in left_out:
        (site.folder / path).unlink()
        with suppress(OSError):  # Remove empty folders too, as their names could be private.
            os.removedirs((site.folder / path).parent)
    listed = (private[path] for path in left_out if "__pycache__" not in path)
    return sorted({re.sub(r"(?<=\bjoblib/).*", "", name) for name in listed})


def _unshown(build: Build, site: HostSite) -> list[str]:
    """Return the text of drafts, and the links in hidden parts of pages such as a false `if`."""
    published = {each.name for each in site.docs_files if each.is_page and each.is_published}
    drafts = (f for f in site.docs_files if f.name.endswith(PAGE_SUFFIXES))
    paths = {each.on_disk for each in drafts if each.name not in published}
    texts = (Path(path).read_text("utf-8", "replace") for path in paths)
    found = [t for t in texts if build.outcomes or re.search(f'{CELL_INFO}|"cell_type"', t)]
    for page in build.live_pages:
        found += addresses_in(page.source.whole_text()) - addresses_in(page.markdown)
    return found


def pages_to_leave_out(
    build: Build, pages: Sequence[PageFile], unlisted: Mapping[str, str]
) -> set[str]:
    """Return the pages that code wrote or that git ignores, and that no public page links to.

    `unlisted` maps the name of each page that the navigation does not list to its path on disk.
    """
    if not build.outcomes or build.purpose == "preview":
        return set()
    private = build.policy.pages_to_hold_back(unlisted, build.outcomes.values())
    public = [page for page in pages if private and page.path not in private]
    for page in public:
        linked = pages_linked_from(page.path, page.text, private)
        private -= linked
        public += (each for each in pages if each.path in linked)
    return private
