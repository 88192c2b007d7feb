"""Brings every task of a book up to date, running only the tasks whose inputs have changed."""

import os
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import ExitStack
from copy import copy
from dataclasses import KW_ONLY, dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from ashcore.engine.cache.fingerprints import MAX_AGE, Fingerprints
from ashcore.engine.cache.leftovers import Leftovers
from ashcore.engine.cache.lookup import look_up
from ashcore.engine.cache.places import Places
from ashcore.engine.cache.reasons import explain
from ashcore.engine.cache.short_paths import ShortPaths
from ashcore.engine.cache.store import CACHE_FOLDER, Cache
from ashcore.engine.outcome import Failure, Outcomes, TaskOutcome, files_touched
from ashcore.engine.schedule.control import Cancellation, Listener
from ashcore.engine.schedule.files import file_dependencies, overwritten
from ashcore.engine.settings import Settings
from ashcore.engine.tasks.book import BookTasks
from ashcore.engine.tasks.task import Task
from ashcore.engine.worker.disk import SET_ASIDE_FOLDER, names_in

if TYPE_CHECKING:
    from ashcore.engine.schedule.checkpoints.store import Checkpoints
    from ashcore.engine.schedule.pool import Pool

_MAX_RUNS = 5

Uses = dict[str, list[str]]  # This maps a task's id to the tasks whose results or files it reads.
_Reasons = dict[str, str]  # This maps a task's id to the reason why the task must run.
_Names = Collection[str] | None  # These are names of analyses or task ids, or None for all tasks.


@dataclass(eq=False)
class Runner:
    """Runs a book's out-of-date tasks, and passes progress messages to `say`.

    `unstored` outcomes are reused like cached ones. `tasks` are run in addition to the analysis
    files. Without a `pool`, each call of `run` that has work to do starts its own fork servers.
    `read_already` spares reading the analysis files that another runner has just read.
    """

    root: Path
    settings: Settings
    say: Callable[[str], None]
    cache_folder: Path | None = None
    unstored: Iterable[TaskOutcome] = ()
    replacements: Mapping[str, str] | None = None
    _: KW_ONLY
    tasks: Iterable[Task] = ()
    pool: "Pool | None" = None
    read_already: BookTasks | None = None
    checkpoints: "Checkpoints | None" = None
    listener: Listener = field(default_factory=Listener)

    def __post_init__(self) -> None:
        self._places = Places(self.root, self.replacements)
        self._cancellation = Cancellation()
        self._cache = Cache(self.cache_folder or self.root / CACHE_FOLDER)
        self._unstored = {outcome.task.id: outcome for outcome in self.unstored}
        self._indexes = {name: self._cache.recall(name) for name in ("hashes", "fields")}
        self._hashes = self.pool.hashes if self.pool else {}
        self._hashes |= self._indexes["hashes"] | self._hashes
        self.book = copy(self.read_already) or BookTasks(
            self.root, self._indexes["fields"], self.tasks, self.look().hash_file
        )
        self._put_back_outputs()

    @property
    def analyses(self) -> dict[str, Task]:
        """All the book's tasks, including the cells of pages, by task id."""
        return self.book.by_id

    def look(self) -> Fingerprints:
        return Fingerprints(self._places, self.settings, self._hashes)

    def cancel(self, id_: str | None = None) -> None:
        """Cancel one task or, with no id, all tasks. Any thread may call this method."""
        self._cancellation.cancel(id_)

    def lookup(self, task: Task, look: Fingerprints) -> TaskOutcome | str:
        """Return the task's up-to-date outcome, or why it must run, without running anything."""

        def of_outcome(other: str) -> str | None:
            found = self.lookup(self.analyses[other], look)
            return None if isinstance(found, str) else found.full_digest

        if task.id not in look.found:
            look.found[task.id] = "it is part of a ring"
            digest_of = partial(self.book.result_digest, of_outcome=of_outcome)
            look.found[task.id] = look_up(task, self._cache, self._unstored, look, digest_of)
        return look.found[task.id]

    def known_uses(self) -> Uses:
        """Return the ids of the tasks that each task depended on in its latest stored run."""
        return _uses(self._latest(self.analyses), with_made_folders=False)

    def _latest(self, ids: Iterable[str]) -> dict[str, TaskOutcome]:
        return {id_: found for id_ in ids if (found := self._cache.latest(self.analyses[id_]))}

    def _chosen(self, names: _Names) -> list[str]:
        tasks = self.analyses.values()
        return [t.id for t in tasks if names is None or t.name in names or t.id in names]

    def run(self, names: _Names = None, fresh: bool = False) -> dict[str, TaskOutcome]:
        """Update the named analyses or task ids (by default, all), and return outcomes by id."""
        outcomes: dict[str, TaskOutcome] = {}
        forced: _Reasons = {}
        look = self.look()
        for id_ in (chosen := self._chosen(names)):
            found = self.lookup(self.analyses[id_], look)
            if fresh and not self.analyses[id_].problem:
                forced[id_] = found if isinstance(found, str) else "a fresh run was asked for"
                self._cache.forget(self.analyses[id_])
            elif not isinstance(found, str):
                outcomes[id_] = found
        if stored := sum(each.result is not None for each in outcomes.values()):
            self.say(f"{stored} of {len(chosen)} analyses are up to date")
        forced = forced or overwritten(outcomes, look)
        if forced or len(outcomes) < len(chosen):
            self._settle(outcomes, names, forced)
        self.save_indexes()
        if self._cache.problem:
            self.say(f"notice: {ShortPaths(self._places).in_text(self._cache.problem)}")
        # `uses` is published, so leave out the dependencies that vary between builds.
        uses = _uses(outcomes, with_made_folders=False)
        return {id_: replace(outcomes[id_], uses=uses[id_]) for id_ in self._chosen(names)}

    def run_with_writers(self, ids: Collection[str], fresh: bool) -> list[TaskOutcome]:
        """Run the tasks `ids`, and also the tasks that are known to write files which they read."""
        outcomes = self.run(set(ids), fresh)
        known = self._latest(self.analyses)
        while True:
            uses = _uses(known | outcomes)
            others = {other for id_ in outcomes for other in uses[id_] if other in self.analyses}
            if others <= set(outcomes):
                tasks = self.analyses.values()
                leftovers = Leftovers(self.root, self.settings, known | outcomes, tasks)
                outcomes = leftovers.checked_outcomes()
                return [outcomes[id_] for id_ in ids if id_ in outcomes]
            self._unstored |= outcomes
            outcomes = self.run({*outcomes, *others})

    def _settle(self, outcomes: dict[str, TaskOutcome], names: _Names, forced: _Reasons) -> None:
        """Run stale tasks repeatedly, until no task's inputs have changed since it ran."""
        # These imports are slow, and a build with nothing to run does not need them.
        from ashcore.engine.schedule.pool import Pool

        with ExitStack() as stack:
            pool = self.pool or stack.enter_context(Pool())
            from ashcore.engine.schedule.batch import TaskBatch
            from ashcore.engine.schedule.launch import RunTools
            from ashcore.engine.schedule.locks import running_alone

            stack.enter_context(running_alone(self.root, self.say, self._cancellation.covers))
            tools = RunTools(
                pool,
                self._cache,
                self.look,
                self._cancellation,
                self.listener,
                self.say,
                self.checkpoints,
            )
            stale = set(forced)
            runs: Counter[str] = Counter()
            given_up: dict[str, TaskOutcome] = {}
            while stale := stale | {id_ for id_ in self._chosen(names) if id_ not in outcomes}:
                known = self._latest(stale - set(outcomes)) | outcomes
                pending = with_dependants(stale, _uses(known)) - set(given_up)
                settled = {id_: each for id_, each in outcomes.items() if id_ not in pending}
                pool.drop_outdated(self.look())
                unstored = self._unstored | outcomes
                batch = TaskBatch(self.book, unstored, tools)
                ids = [id_ for id_ in self.analyses if id_ in pending]
                after = file_dependencies(known)
                outcomes |= batch.run(ids, forced, settled, after, self.settings.worker_count)
                if self.book.is_outdated():
                    self.book.reload()
                for id_ in set(outcomes) - set(self.analyses):
                    del outcomes[id_]
                forced, reasons = self._out_of_date(outcomes)
                given_up |= self._give_up(outcomes, reasons, pending, runs)
                outcomes |= given_up
                stale = set(reasons) - set(given_up)
                forced = {id_: reason for id_, reason in forced.items() if id_ in stale}
            if not self.listener.shows_progress:
                self.trim_cache()
            self._remember_touched(files_touched(outcomes.values(), self.settings.docs_folder))

    def trim_cache(self) -> None:
        self._cache.trim()

    def _remember_touched(self, names: set[str]) -> None:
        """Remember which files under docs/ tasks have used, so that they are never published."""
        known = self._cache.recall("touched").keys()
        if not names <= known:
            present = (name for name in sorted(names | known) if (self.root / name).exists())
            self._cache.remember("touched", dict.fromkeys(present))

    def _out_of_date(self, outcomes: Outcomes) -> tuple[_Reasons, _Reasons]:
        """Return two maps of task id to reason: tasks with overwritten outputs, and all stale."""
        look = self.look()
        look.results |= {id_: outcome.full_digest for id_, outcome in outcomes.items()}
        forced = overwritten(outcomes, look)
        reasons = dict(forced)
        for id_, outcome in outcomes.items():
            if changes := look.changed(each for each in outcome.inputs if each[:2] != MAX_AGE):
                reasons[id_] = f"{explain(changes)} during the build"
        is_cancelled = self._cancellation.covers
        return forced, {id_: why for id_, why in reasons.items() if not is_cancelled(id_)}

    def _give_up(
        self, outcomes: Outcomes, reasons: _Reasons, just_run: set[str], runs: Counter[str]
    ) -> dict[str, TaskOutcome]:
        """Return a failure for each task whose inputs have changed again after _MAX_RUNS runs."""
        from ashcore.engine.schedule.graph import cycle_through, describe_cycle

        uses, look, failed = _uses(outcomes), self.look(), {}
        for id_, reason in reasons.items():
            ring = cycle_through(id_, uses)
            # A rerun does not count towards the limit if a task that it depends on has just run.
            runs[id_] += bool(ring) or not any(other in just_run for other in uses[id_])
            if runs[id_] >= _MAX_RUNS:
                cause = f"its inputs never kept still through {_MAX_RUNS} runs: {reason}"
                own = {each.name for each in outcomes[id_].wrote if each.name in reason}
                rivals = (o for o in outcomes.values() if own & {each.name for each in o.wrote})
                if labels := [each.task.label for each in rivals if each.task.id != id_]:
                    cause += f", and '{labels[0]}' writes that file too"
                if ring:
                    names = describe_cycle([self.analyses[member].label for member in ring])
                    cause = f"these analyses read each other's files in a ring: {names}; {reason}"
                inputs = [look.take(i.kind, i.name, i.detail) for i in outcomes[id_].inputs]
                failed[id_] = TaskOutcome(self.analyses[id_], failure=Failure(cause), inputs=inputs)
        return failed

    def _put_back_outputs(self) -> None:
        """Restore the scripts' output files that a killed build had moved aside."""
        if names_in(str(self.root / SET_ASIDE_FOLDER)):
            from ashcore.engine.schedule.outputs.set_aside import put_back_abandoned

            for notice in put_back_abandoned(self.analyses.values(), self.root):
                self.say(f"notice: {notice}")

    def save_indexes(self) -> None:
        """Save the caches of file hashes and of validated analysis files, if they have changed."""
        if self.book.validated != self._indexes["fields"]:
            self._cache.remember("fields", self.book.validated)
        if self._hashes != self._indexes["hashes"]:
            present = {k: v for k, v in self._hashes.copy().items() if os.path.exists(k[1:])}
            self._cache.remember("hashes", present)


def _uses(outcomes: Outcomes, with_made_folders: bool = True) -> Uses:
    writers = file_dependencies(outcomes, with_made_folders)
    return {i: sorted(each.results_used.union(writers.get(i, ()))) for i, each in outcomes.items()}


def with_dependants(ids: set[str], uses: Mapping[str, list[str]]) -> set[str]:
    while more := {id_ for id_, used in uses.items() if not ids.isdisjoint(used)} - ids:
        ids = ids | more
    return ids
