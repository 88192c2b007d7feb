"""What the working tree has changed in a book's results since a git ref."""

import os
import shutil
import sys
import tempfile
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from ashcore.engine.cache import CACHE_FOLDER
from ashcore.engine.outcome import Outcome
from ashcore.engine.runner import Runner
from ashcore.engine.worker.disk import is_within
from ashcore.pages.book import Book
from ashcore.review import git
from ashcore.review.compare import Difference, reconcile
from ashcore.review.host import Checkout
from ashcore.review.sentences import Quoted, quoted_marks


@dataclass(frozen=True)
class SentenceChange:
    place: str
    expression: str
    old: str
    new: str
    old_sentence: str
    new_sentence: str


@dataclass(frozen=True)
class ClaimChange:
    place: str
    expression: str
    old: bool | None  # None if it is new, or could not be checked
    new: bool | None
    sentence: str


class Diff:
    def __init__(self, checkout: Checkout, ref: str, say: Callable[[str], None]) -> None:
        self.ref = ref
        self.differences: list[Difference] = []
        self.sentences: list[SentenceChange] = []
        self.claims: list[ClaimChange] = []
        self.not_compared: dict[str, str] = {}
        top = git.top_of(checkout.root)
        with tempfile.TemporaryDirectory(prefix="ashcore-") as folder:
            self.commit, old_top = git.export(checkout.root, ref, Path(folder).resolve())
            earlier = checkout.copy_at(old_top / checkout.root.relative_to(top), ref)
            new = Runner(checkout.root, checkout.settings, say).run()
            _lend_ignored_inputs(new, checkout.root, earlier.root)
            old = Runner(
                earlier.root,
                checkout.settings,
                lambda message: say(f"at {ref}: {message}"),
                checkout.root / CACHE_FOLDER,
                stand_ins=_editable_folders(top, old_top),
            ).run()
            old_book = _book(earlier, old)
        self.added = [name for name in new if name not in old]
        self.removed = [name for name in old if name not in new]
        merged = {
            name: self._compare(old.get(name), outcome, checkout.settings.tolerance, top)
            for name, outcome in new.items()
        }
        new_book = _book(checkout, merged)
        self.errors = [f"{p.place}: {p.cause}".removeprefix(": ") for p in new_book.problems()]
        before = quoted_marks(old_book)
        for key, now in quoted_marks(new_book).items():
            self._compare_mark(before.get(key), now)

    @property
    def has_changes(self) -> bool:
        return any((self.differences, self.sentences, self.claims, self.added, self.removed))

    @property
    def has_findings(self) -> bool:
        return bool(self.errors or self.not_compared)

    def _compare(self, old: Outcome | None, new: Outcome, tolerance: float, top: Path) -> Outcome:
        name = new.analysis.name
        if not new.result:
            self.not_compared[name] = f"in the working tree, {new.trouble}"
        elif old and not old.result:
            self.not_compared[name] = f"at {self.ref}, {old.trouble}"
        elif old and (leak := _read_in_working_tree(old, top)):
            self.not_compared[name] = f"at {self.ref} it read {leak} from the working tree"
        elif old and old.result:
            result, differences = reconcile(new.analysis, old.result, new.result, tolerance)
            self.differences += differences
            return replace(new, result=result)
        return new

    def _compare_mark(self, was: Quoted | None, now: Quoted) -> None:
        mark = now.mark
        if mark.kind == "claim":
            held = was.mark.holds if was else None
            if held != mark.holds and False in (held, mark.holds):
                self.claims.append(
                    ClaimChange(now.place, mark.expression, held, mark.holds, now.sentence)
                )
        elif was and was.mark.text != mark.text:
            self.sentences.append(
                SentenceChange(
                    now.place, mark.expression, was.mark.text, mark.text, was.sentence, now.sentence
                )
            )


def _book(checkout: Checkout, outcomes: Mapping[str, Outcome]) -> Book:
    book = Book(checkout.root, outcomes)
    for page in filter(None, map(book.add, checkout.page_sources())):
        book.numbering.add(page)
    return book


def _lend_ignored_inputs(outcomes: Mapping[str, Outcome], root: Path, old_root: Path) -> None:
    """Git has no earlier version of data that it ignores, so both sides read today's."""
    names = {each.name for o in outcomes.values() for each in o.inputs if each.kind == "file"}
    inside = (
        name for name in names if not name.startswith(("<", "..")) and not os.path.isabs(name)
    )
    for name in git.ignored(root, (name for name in inside if (root / name).is_file())):
        if not (old_root / name).exists():
            (old_root / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(root / name, old_root / name)


def _editable_folders(top: Path, old_top: Path) -> dict[str, str]:
    """`pip install -e` points into the working tree, and the old side must not follow it."""
    folders = {entry: Path(entry).resolve() for entry in sys.path if os.path.isabs(entry)}
    old = {e: old_top / f.relative_to(top) for e, f in folders.items() if f.is_relative_to(top)}
    return {entry: str(folder) for entry, folder in old.items() if folder.is_dir()}


def _read_in_working_tree(old: Outcome, top: Path) -> str | None:
    names = (each.name for each in old.inputs if each.kind in ("file", "source") and each.digest)
    inside = [name for name in names if is_within(os.path.normpath(name), str(top))]
    tracked = set(inside) - set(git.ignored(top, inside)) if inside else set()
    return os.path.relpath(min(tracked), top) if tracked else None
