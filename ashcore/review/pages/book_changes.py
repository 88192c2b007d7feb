"""Finds what a reader would see change between two sites of one book."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from pathlib import Path

from ashcore.build.checkout import Checkout
from ashcore.engine.outcome import TaskOutcome
from ashcore.engine.schedule.computing import Compute
from ashcore.pages.formats.markdown import MarkdownSource
from ashcore.pages.html.catalog import CATALOG_PAGE
from ashcore.pages.model.placeholders import TOKEN
from ashcore.pages.model.shown import Substitutes
from ashcore.pages.model.sources import PageSource
from ashcore.review.change import Change
from ashcore.review.pages.claims import Claim, claim_changes, claims_of
from ashcore.review.pages.files import file_change, files_used
from ashcore.review.pages.page import Page, ReadFile
from ashcore.review.pages.page_changes import page_changes
from ashcore.review.wording import Part, kept

_OF_THIS_BUILD = ".ash-errors"
_OF_THIS_MACHINE = ".admonition.note"  # These notices depend on the machine that built the site.


class BuiltSite:
    """A checkout's site, built into a folder."""

    def __init__(
        self,
        checkout: Checkout,
        compute: Compute,
        folder: Path,
        substitutes: Substitutes | None = None,
        is_other_version: bool = False,
    ) -> None:
        self.book = checkout.build(compute, folder, substitutes)
        self.folder = folder
        self.is_other_version = is_other_version  # Another ashcore made the site to compare with.
        self.docs = checkout.root / checkout.settings.docs_folder
        self.pages: dict[str, Page] = {}  # The key is the HTML file's path in the site.
        self.broken: set[str] = set()  # These pages were cut short by an error.
        self._root = checkout.root
        for each in self.book.pages:
            source = each.live.source if each.live else self._source(each.name)
            ignored = _OF_THIS_BUILD + f", {_OF_THIS_MACHINE}" * is_catalog(each.name)
            html = self.read(each.path) or b""
            page = Page(each.name, each.path, html, self.read, source, each.live, ignored)
            self.pages[each.path] = replace(page, is_other_version=is_other_version)
            if each.live and each.live.problems and not TOKEN.search(each.live.markdown):
                self.broken.add(each.name)

    def read(self, path: str) -> bytes | None:
        file = self.folder / path
        return file.read_bytes() if file.is_file() else None

    def written_files(self, outcomes: Iterable[TaskOutcome]) -> list[str]:
        """Return the site paths of the files that these tasks wrote under docs/."""
        files = (self._root / each.name for outcome in outcomes for each in outcome.wrote)
        paths = (file.relative_to(self.docs) for file in files if file.is_relative_to(self.docs))
        return [path.as_posix() for path in paths if (self.folder / path).is_file()]

    def _source(self, name: str) -> PageSource | None:
        file = self._root / name
        text = file.read_text(encoding="utf-8", errors="replace") if file.is_file() else ""
        return MarkdownSource(name, text) if text else None


def is_catalog(name: str) -> bool:
    return name.endswith(CATALOG_PAGE)


def published_page(like: Page, html: bytes, read_file: ReadFile) -> Page:
    ignored = _OF_THIS_MACHINE if is_catalog(like.name) else ""
    return Page(like.name, like.path, html, read_file, None, None, ignored, like.is_other_version)


class BookChanges:
    """Compares two sites' pages, the files that those pages use, and any further `files`."""

    def __init__(
        self,
        old: Mapping[str, Page],
        read_old: ReadFile,
        new: Mapping[str, Page],
        site: BuiltSite,
        files: Collection[str],
    ) -> None:
        changes: list[Change] = []
        claims: tuple[dict[Claim, None], dict[Claim, None]] = {}, {}
        users = dict.fromkeys(files, "")
        for path, page in {**old, **new}.items():
            was, now = old.get(path), new.get(path)
            if was and now:
                changes += page_changes(was, now)
                users |= {each: page.name for each in files_used(now) if not users.get(each)}
            else:
                changes.append(_whole_page(page, is_new=was is None))
            for found, side in zip(claims, (was, now), strict=True):
                found.update(dict.fromkeys(claims_of(side) if side else ()))
        for path, user in users.items():
            if path in site.pages or not (site.docs / path).is_file():
                continue
            old_file = read_old(path)
            # Older releases published notebooks unfiltered. Accept a copy equal to the source.
            is_notebook = path.endswith(".ipynb")
            if is_notebook and not file_change(path, old_file, (site.docs / path).read_bytes()):
                continue
            if is_notebook and user.endswith(path) and any(each.page == user for each in changes):
                continue  # This is the page's own download, which repeats the page's changes.
            if change := file_change(path, old_file, site.read(path), site.is_other_version):
                change.page = change.place = user
                changes.append(change)
        added = {page.name for path, page in new.items() if path not in old}
        found_claims = claim_changes(*claims)
        self.claims = [c for c in found_claims if not (c.event == "added" and c.page in added)]
        self.changes = _said_once(changes)


def _whole_page(page: Page, is_new: bool) -> Change:
    part = Part("", "the whole page") if is_new else Part("the whole page", "")
    keys = [key for mark in page.live.marks for key in mark.keys] if page.live else []
    return Change("page", [[part]], "", page.name, page.name, page.path, keys, shifts_numbers=True)


def _said_once(changes: list[Change]) -> list[Change]:
    """Drop changes repeated in a translation, and renumberings caused by another change."""
    first_file: dict[tuple[str, str], str] = {}
    changes = [
        each
        for each in changes
        if first_file.setdefault((each.place, repr(each.lines)), each.file) == each.file
        or each.kind in ("page", "file")
    ]
    cause = next((each for each in changes if each.shifts_numbers), None)
    if cause and any(each.is_renumbering for each in changes):
        cause.lines.append([kept("What comes after it is renumbered.")])
        return [each for each in changes if not each.is_renumbering]
    return changes
