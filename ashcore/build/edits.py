"""Works out what an edit touches, so that a preview can redo those pages alone."""

import os
from collections.abc import Callable, Collection, Iterable, Sequence

from ashcore.build.build import Build
from ashcore.build.page_tasks import PageFile, is_named
from ashcore.engine.cache.store import CACHE_FOLDER
from ashcore.engine.worker.disk import SET_ASIDE_FOLDER, digest_of, stamp_of
from ashcore.pages.book import Book

_SKIPPED_FOLDERS = (CACHE_FOLDER, SET_ASIDE_FOLDER, "__pycache__", ".git")

Stamps = dict[str, list[int] | None]


class NeedsFullBuild(Exception):
    """The edit may touch any page, so the whole site has to be built again."""


def pages_affected(
    build: Build,
    names: Sequence[str],
    file_of: Callable[[str], PageFile],
    edited: Collection[str],
    has_new_results: bool,
) -> list[str]:
    """Bring the results up to date, and return the pages that show a result which changed.

    `names` has all the pages of the book, and `edited` has those whose text changed.
    """
    book, tasks = build.books[0], build.page_tasks
    before = tasks.by_page
    # Editing one page's tags can change which variables another, named page must store. So if any
    # page has a name, read all the pages again.
    has_named_page = any(is_named(page.source) for page in book.pages.values() if page.task)
    reread = names if edited and has_named_page else edited
    found = {n: t for n, t in before.items() if n not in reread} | tasks.find(map(file_of, reread))
    tasks.by_page = {name: found[name] for name in names if name in found}
    if not has_new_results and tasks.by_page == before:
        return []
    was, known_names, stale_files = build.outcomes, book.names, build.stale_files
    build.compute_again()
    book.take_results(now := build.outcomes)
    if (book.names, bool(now), build.stale_files) != (known_names, bool(was), stale_files):
        raise NeedsFullBuild
    changed = {o.task.name for id_, o in {**was, **now}.items() if was.get(id_) is not now.get(id_)}
    users = [name for name, page in book.pages.items() if not changed.isdisjoint(page.uses)]
    return users + [name for name, page in book.pages.items() if has_new_results and page.code_read]


def has_same_results(build: Build, book: Book) -> bool:
    """Return whether `book` holds the same outcome object as `build` for each of the tasks."""
    return all(book.results.outcomes.get(id_) is each for id_, each in build.outcomes.items())


def has_unwatched_change(build: Build) -> bool:
    """Return whether source code that a page prints, or a leftover generated file, has changed."""
    shown = (each for page in build.live_pages for each in page.code_read)
    has_code_changed = any(digest_of(each.name, as_source=True) != each.digest for each in shown)
    return has_code_changed or build.has_leftover_changed()


def stamps_of(paths: Iterable[str]) -> Stamps:
    """Return the size and times of each file under these paths, leaving out editors' backups."""
    found: Stamps = {}
    for path in paths:
        found[path] = stamp_of(path)
        for folder, subfolders, names in os.walk(path, followlinks=True):
            subfolders[:] = [name for name in subfolders if name not in _SKIPPED_FOLDERS]
            files = (os.path.join(folder, name) for name in names if not name.startswith("."))
            found |= {file: stamp_of(file) for file in files if not file.endswith("~")}
    return found
