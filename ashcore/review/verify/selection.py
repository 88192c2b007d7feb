"""Runs `verify --only`: recomputes some analyses, and takes the others from the site."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from ashcore.build.checkout import Checkout, is_path_of
from ashcore.engine.cells.results import CellResults, Snapshot
from ashcore.engine.frozen.computing import FrozenFirst
from ashcore.engine.outcome import Outcomes, TaskOutcome
from ashcore.engine.schedule.computing import RunToEnd, already
from ashcore.engine.settings import Settings
from ashcore.engine.tasks.book import BookTasks
from ashcore.engine.tasks.task import Task
from ashcore.errors import InputError, suggest
from ashcore.publish.built import BuiltBook, BuiltPage
from ashcore.review.verify.site import Manifest, PublishedSite


class Selection:
    def __init__(
        self, checkout: Checkout, site: PublishedSite, manifest: Manifest, wanted: Iterable[str]
    ) -> None:
        self._manifest = manifest
        self._checkout = checkout
        self._site = site
        self._book = checkout.build(self._as_published)
        self.published = self._book.outcomes
        self.names: set[str] = set()
        self.pages: set[str] = set()
        for each in wanted:
            self._add(each)
        # The chosen pages need whole results, so also run any that the site publishes only in part.
        uses = (name for p in self._book.live_pages if p.name in self.pages for name in p.uses)
        self.names |= {name for name in uses if not self._is_whole(name)}

    def _is_whole(self, name: str) -> bool:
        """Return whether the site publishes this analysis' whole result."""
        entry = self._manifest.analyses.get(name)
        return entry is None or entry.publish == "all"

    def _as_published(
        self, root: Path, _: Settings, of_pages: Sequence[Task], /, *, run_pages: bool
    ) -> Outcomes:
        return {id_: self._stand_in(t) for id_, t in BookTasks(root, {}, of_pages).by_id.items()}

    def _stand_in(self, task: Task) -> TaskOutcome:
        """Return the published result of a task that `--only` skips, so its pages still build."""
        is_whole = self._is_whole(task.name)
        task = replace(task, publish="all" if is_whole else "shown")
        found = self._site.result(task.id)
        if found is None:
            return TaskOutcome(task, missing="the site lacks it")
        values = found.result.encoded
        if task.cells and not (task.script or is_whole):
            shown = CellResults.of(values)
            outputs = shown.outputs or [[] for _ in task.cells]
            history = {name: [Snapshot(cell=0)] for name in shown.variables}
            values = CellResults(shown.variables, outputs, history).as_values()
        return TaskOutcome(task, replace(found.result, encoded=values))

    def _add(self, wanted: str) -> None:
        analyses = {outcome.task.name for outcome in self.published.values()}
        pages = self._book.pages
        if wanted in analyses:
            self.names.add(wanted)
            self.pages |= {page.name for page in pages if page.live and wanted in page.live.uses}
        elif found := [page for page in pages if self._is_called(page, wanted)]:
            self.pages |= {page.name for page in found}
            self.names |= {name for page in found if page.live for name in page.live.uses}
        else:
            hint = suggest(wanted, [*analyses, *(page.name for page in pages)])
            raise InputError(f"--only {wanted}: this book has no such analysis or page{hint}")

    def _is_called(self, page: BuiltPage, wanted: str) -> bool:
        """Return whether `wanted` names this page, either by a path to its file or by its URL."""
        address = wanted.partition("#")[0].removeprefix(self._site.location).strip("/")
        own = page.path.removesuffix("index.html").strip("/")
        return is_path_of(self._checkout, wanted, page.name) or address in (own, page.path)

    def run(self, runner: RunToEnd, compute: FrozenFirst) -> tuple[BuiltBook, Outcomes]:
        """Run the chosen analyses and those that they use. Return the book and the outcomes."""
        tasks = {id_: outcome.task for id_, outcome in self.published.items()}
        ids = [id_ for id_, task in tasks.items() if task.name in self.names]
        entries = self._manifest.analyses
        for id_ in ids:
            entry = entries.get(id_) or entries.get(tasks[id_].name)
            used = entry.uses if entry else []
            ids += [i for i, t in tasks.items() if (i in used or t.name in used) and i not in ids]
        of_pages = [task for task in tasks.values() if task.way == "cells" and not task.script]
        runner.only = set(ids)
        found = compute(self._checkout.root, self._checkout.settings, of_pages, run_pages=True)
        outcomes = {id_: found[id_] for id_ in found if id_ in ids}
        return self._checkout.build(already({**self.published, **outcomes})), outcomes
