"""Finds what the working tree has changed in a book since a git ref."""

import tempfile
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path

from ashcore.build.checkout import Checkout
from ashcore.engine.cells.results import snapshot_in
from ashcore.engine.frozen.computing import FrozenFirst
from ashcore.engine.frozen.result import frozen_in
from ashcore.engine.outcome import TaskOutcome
from ashcore.engine.schedule.computing import RunToEnd, already
from ashcore.engine.schedule.runner import with_dependants
from ashcore.pages.model.shown import ResultPart
from ashcore.publish.built import BuiltBook
from ashcore.publish.excerpts import shown_of, whole_of, with_excerpt
from ashcore.publish.policy import PublishingPolicy
from ashcore.review.change import Change
from ashcore.review.compare import reconcile
from ashcore.review.diff.earlier_tree import EarlierTree
from ashcore.review.diff.edits import Edits, is_edited
from ashcore.review.effects import unshown
from ashcore.review.numbers.finding import typed_numbers_of
from ashcore.review.pages.book_changes import BookChanges, BuiltSite, is_catalog
from ashcore.review.pages.page import Page
from ashcore.review.tolerance import Tolerance


class Diff:
    def __init__(self, checkout: Checkout, ref: str, say: Callable[[str], None]) -> None:
        self.ref = ref
        self.differences: list[Change] = []
        self.not_compared: dict[str, str] = {}
        settings = checkout.settings
        self.policy = PublishingPolicy(checkout.root, settings)
        self._tolerance = Tolerance(settings.tolerance, settings.absolute_tolerance)
        with tempfile.TemporaryDirectory(prefix="ashcore-") as scratch:
            folder = Path(scratch).resolve()
            tree = self._tree = EarlierTree(checkout.root, ref, folder / "tree")
            self.commit = tree.commit
            earlier = checkout.copy_at(tree.root, ref)
            today = checkout.build(FrozenFirst(RunToEnd(say), say))
            new = today.outcomes
            then = tree.build(earlier, new, lambda message: say(f"at {ref}: {message}"))
            numbers = typed_numbers_of(today, then, self.policy)
            self.drifted = [each for each in numbers if each.status == "drifted"]
            old, self.outcomes = then.outcomes, then.outcomes | new
            self._keys_read = _comparable_keys(then.keys_read, today.keys_read)
            self._parts_on_both = _parts_on_both(then, today)
            self._old_uses = {id_: each.uses for id_, each in old.items()}
            self.pages_on_private_data, self.has_private_data = self._find_private_data(then)
            self.added = [name for name in new if name not in old]
            self.removed = [name for name in old if name not in new]
            shown = {name: self._compare(old.get(name), new, name) for name in new}
            was = old | {name: pair[0] for name, pair in shown.items() if pair[0]}
            now = {name: pair[1] for name, pair in shown.items()}
            before = BuiltSite(earlier, already(was), folder / "old")
            after = BuiltSite(checkout, already(now), folder / "new")
            left_out = before.broken | after.broken
            files = {*before.written_files(old.values()), *after.written_files(new.values())}
            pages = [_compared_pages(side, left_out) for side in (before, after)]
            compared = BookChanges(pages[0], before.read, pages[1], after, sorted(files))
            self.tasks = {name: outcome.task for name, outcome in (old | new).items()}
            self.claims, self.changes = compared.claims, compared.changes
            edits = Edits(tree.root, checkout.root)
            self.causes = edits.of_analyses(old, new, self.differences, self.changes)
            self.causes += edits.of_pages([*self.claims, *self.changes], self.causes)
        self.changes += unshown(self.differences, self.tasks, self.changes, after.book.pages)
        self.problems = today.problems
        for name in before.broken - after.broken:
            self.not_compared[name] = f"at {ref}, an error cut this page short"

    @property
    def has_changes(self) -> bool:
        return any((self.differences, self.changes, self.claims, self.added, self.removed))

    @property
    def has_findings(self) -> bool:
        return bool(self.problems or self.not_compared)

    def _find_private_data(self, then: BuiltBook) -> tuple[set[str], bool]:
        """Return the pages at the ref that used data outside git, and whether any task did.

        Those pages are made from today's data, so they may show values that were never published.
        """
        products = {each.name for run in then.outcomes.values() for each in run.wrote}
        ids = set()
        for id_, run in then.outcomes.items():
            data = [each for each in run.inputs if each.name not in products]
            if self.policy.rests_on_private_data(replace(run, inputs=data)):
                ids.add(id_)
        ids = with_dependants(ids, self._old_uses)
        names = ids | {then.outcomes[id_].task.name for id_ in ids}
        pages = {page.name for page in then.live_pages if not names.isdisjoint(page.uses)}
        written = {each.name for id_ in ids for each in then.outcomes[id_].wrote}
        including = {p.name for p in then.pages if p.source.markdown not in p.source.file_text}
        if written:
            pages |= including | ({p.name for p in then.pages} & written)
        return pages, bool(pages or written)

    def _compare(
        self, old: TaskOutcome | None, today: Mapping[str, TaskOutcome], id_: str
    ) -> tuple[TaskOutcome | None, TaskOutcome]:
        """Compare one task, and return the outcomes that the old and the new pages should show.

        If one side has no trustworthy result, both sides show the other side's result.
        """
        new = today[id_]
        name = new.task.label if self.policy.is_whole(new.task) else new.task.name
        # A task cannot be compared if a task that it depends on has failed.
        needed = [id_]
        for user in needed:
            uses = (*today[user].uses, *self._old_uses.get(user, ()))
            needed += [each for each in uses if each in today and each not in needed]
        if failed := next((today[each] for each in needed if not today[each].result), None):
            self.not_compared[name] = f"in the working tree, {failed.trouble}"
            return old, replace(old, task=new.task) if old else new
        if old and not old.result:
            self.not_compared[name] = f"at {self.ref}, {old.trouble}"
        elif old and (file := self._tree.read_from_working_tree(old)):
            self.not_compared[name] = f"at {self.ref} it read {file} from the working tree"
        elif old and (frozen_in(old) or frozen_in(new)):
            parts = self._parts_on_both.get(id_, [])
            was, now = shown_of(old, parts), shown_of(new, parts)
            assert was and now
            self.differences += reconcile(new.task, was, now, self._tolerance)[1]
            return old, new
        elif old:
            was, now = map(whole_of, (old, new), self._keys_read)
            assert was and now and new.result
            tolerance = self._tolerance._replace(is_edited=is_edited(old, new))
            merged, differences = reconcile(new.task, was, now, tolerance)
            self.differences += differences
            return old, replace(new, result=with_excerpt(new.result, now, merged))
        return old and replace(new, task=old.task), new


def _parts_on_both(old: BuiltBook, new: BuiltBook) -> dict[str, list[ResultPart]]:
    """Return what both sides' pages show of each task, which is all that a frozen result holds."""
    was, now = ({p for page in side.live_pages for p in page.shows.parts} for side in (old, new))
    by_id: dict[str, list[ResultPart]] = {}
    for part in sorted(was & now):
        by_id.setdefault(part.key[0], []).append(part)
    return by_id


def _comparable_keys(old: set[str], new: set[str]) -> list[set[str]]:
    """Drop a variable that only one side's tags read, which would seem to be added or removed."""

    def variable_of(key: str) -> object:
        task, *steps = key.split(".")
        return task, snapshot_in(steps) or tuple(steps[:1])

    on_both = {*map(variable_of, old)} & {*map(variable_of, new)}
    return [{key for key in side if variable_of(key) in on_both} for side in (old, new)]


def _compared_pages(site: BuiltSite, left_out: set[str]) -> dict[str, Page]:
    """Return the pages to compare: all but `left_out` and the generated list of analyses."""
    pages = site.pages.items()
    return {path: p for path, p in pages if p.name not in left_out and not is_catalog(p.name)}
