"""Puts tags in place of typed numbers, and takes back each edit that changes how a page reads."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from ashcore.document.reader import read_fragment
from ashcore.engine import git
from ashcore.errors import InputError
from ashcore.publish.built import BuiltBook
from ashcore.review.numbers.files import AuthorsFile, Span, file_of
from ashcore.review.numbers.finding import JudgedNumber
from ashcore.review.wording import listed


class _Edit(NamedTuple):
    finding: JudgedNumber
    span: Span


def fix(
    root: Path,
    findings: Sequence[JudgedNumber],
    book: BuiltBook,
    build: Callable[[], BuiltBook],
    allows_dirty: bool,
) -> list[JudgedNumber]:
    """Edit the files of `book`, and return the numbers that are tags now."""
    wanted = {each for each in findings if each.status == "matches" and each.tag}
    names = sorted({*map(file_of, wanted)})
    if not allows_dirty and (dirty := git.uncommitted(root, names)):
        raise InputError(
            f"commit {listed(dirty)} first, or give --allow-dirty; nothing was changed"
        )
    files = {name: AuthorsFile(root / name, name) for name in names}
    by_page: dict[str, list[_Edit]] = {}
    # Every number claims its place, so that none is taken for another with the same digits.
    for each in (each for each in findings if file_of(each) in files):
        if (span := files[file_of(each)].span_of(each)) and each in wanted:
            by_page.setdefault(each.page, []).append(_Edit(each, span))

    def write(edits: list[_Edit]) -> None:
        for name, file in files.items():
            file.write((e.span, e.finding.tag) for e in edits if file_of(e.finding) == name)

    # Each round tries one group of edits in every page. A group that fails is tried in halves.
    before, kept = _readings(book), list[_Edit]()
    waiting = {page: [edits] for page, edits in by_page.items()}
    is_alone = False  # After an edit has changed another page, pages take turns.
    try:
        while pages := [page for page, groups in waiting.items() if groups]:
            tried = {page: waiting[page].pop() for page in (pages[:1] if is_alone else pages)}
            write([*kept, *(edit for group in tried.values() for edit in group)])
            after = _readings(build())
            changed = {name for name in before | after if before.get(name) != after.get(name)}
            is_unclear = bool(changed - tried.keys())
            is_alone |= is_unclear
            for page, group in tried.items():
                if not (is_unclear or page in changed):
                    kept += group
                elif is_unclear and len(tried) > 1:
                    waiting[page].append(group)
                elif group[1:]:
                    waiting[page] += [group[len(group) // 2 :], group[: len(group) // 2]]
    finally:
        write(kept)
    return [each.finding for each in kept]


def _readings(book: BuiltBook) -> dict[str, list[str]]:
    """Return the words of each page in each edition, its headings' anchors and its errors."""
    found: dict[str, list[str]] = {}
    for page in (each for each in book.pages if not each.is_left_alone):
        html = page.book.references.finish_file(page.content, page.source.url)
        shown = [each for each in read_fragment(html).walk() if each.kind != "script"]
        anchors = [each.id for each in shown if each.kind == "heading"]
        words = "".join("".join(each.text for each in shown).split())
        errors = [each.cause for each in page.live.problems] if page.live else []
        found.setdefault(page.name, []).extend([words, *anchors, *errors])
    return found
