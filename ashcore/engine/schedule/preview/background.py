"""Runs out-of-date tasks in the background for a preview server, so that pages need not wait."""

import threading
import time
from collections.abc import Callable, Collection, Sequence, Set
from dataclasses import replace
from functools import partial
from pathlib import Path

from ashcore.engine.cache.fingerprints import Fingerprints
from ashcore.engine.cache.places import SITE
from ashcore.engine.outcome import Input, Outcomes, Pending, TaskOutcome
from ashcore.engine.schedule.checkpoints.store import Checkpoints
from ashcore.engine.schedule.files import file_dependencies, overwritten
from ashcore.engine.schedule.pool import Pool
from ashcore.engine.schedule.preview.job import Job, MakeRunner
from ashcore.engine.schedule.runner import Runner, Uses, with_dependants
from ashcore.engine.settings import Settings
from ashcore.engine.tasks.task import Task
from ashcore.results.decode import decode_values

_WAIT_SECONDS = 0.8  # A run that ends within this time is never shown as pending.
_NOT_POLLED = ("variable", "environment", "python", "ashcore", "system", "command", "result")


class Background:
    """Returns outcomes at once, with a `Pending` outcome for each task that is still running.

    An up-to-date outcome stays the same object, so a caller can use `is` to see what changed.
    """

    def __init__(self, say: Callable[[str], None], on_progress: Callable[[], None]) -> None:
        self._say = say
        self._on_progress = on_progress
        self.being_read: Collection[str] = ()  # These name the tasks of the page in the browser.
        self._pool = Pool()
        self._checkpoints = Checkpoints() if self._pool.forks else None
        self._lock = threading.RLock()
        self._runner: Runner | None = None
        self._shown: dict[str, TaskOutcome] = {}
        # These are failed and untraced outcomes, which the disk cache does not keep.
        self._unstored: dict[str, TaskOutcome] = {}
        self._watched: dict[str, tuple[TaskOutcome, set[Input]]] = {}
        self._jobs: dict[str, Job] = {}
        self._is_waiting = False

    def __call__(
        self,
        root: Path,
        settings: Settings,
        of_pages: Sequence[Task],
        /,
        *,
        run_pages: bool,
        skip: Set[str] = frozenset(),
    ) -> Outcomes:
        known = self._unstored.values()  # This dict view stays current for later runners.
        make = partial(
            Runner, root, settings, self._say, unstored=known, tasks=of_pages, pool=self._pool
        )
        make = partial(make, checkpoints=self._checkpoints)
        if self._checkpoints:
            self._checkpoints.set_budget(settings.checkpoint_memory)
        skipped = {*skip, *(() if run_pages else (task.id for task in of_pages))}
        with self._lock:
            if job := self._update(make, skipped, run_pages):
                self._is_waiting = True
                job.ended.wait(_WAIT_SECONDS)
                self._is_waiting = False
                self._update(make, skipped, run_pages)
            assert self._runner
            return {id_: self._shown[id_] for id_ in self._runner.analyses if id_ not in skipped}

    def _update(self, make: MakeRunner, skipped: set[str], is_whole: bool) -> Job | None:
        """Collect finished runs, and start a job for the stale tasks. Return that job, if any."""
        self._collect()
        runner = self._runner = make()
        look = runner.look()
        tasks = {id_: task for id_, task in runner.analyses.items() if id_ not in skipped}
        for id_ in {*self._shown, *self._jobs} - set(tasks) if is_whole else ():
            self._stop(id_)
            self._shown.pop(id_, None)
        unchecked = tasks.keys() - self._unchanged(tasks, look)
        uses = {id_: outcome.uses for id_, outcome in self._shown.items()}
        if unchecked and not self._shown:
            uses = runner.known_uses()
        affected = with_dependants(unchecked, uses) & set(tasks)
        found = {id_: runner.lookup(tasks[id_], look) for id_ in affected}
        held = {i: o for i, o in (self._shown | found).items() if isinstance(o, TaskOutcome)}
        writers = file_dependencies(held) if found else {}
        stale = {id_ for id_, each in found.items() if isinstance(each, str)}
        stale |= set(overwritten(held if found else {}, look, writers)) & set(tasks)
        uses_or_reads = uses | {id_: [*others] for id_, others in writers.items()}
        stale = with_dependants(stale, uses_or_reads) & set(tasks)
        for id_ in found.keys() - stale:
            self._stop(id_)  # The task is up to date again, as after an undo, so cancel its run.
            used = held[id_].results_used.union(writers.get(id_, ()))
            self._shown[id_] = replace(held[id_], uses=sorted(used))
        for id_ in stale:
            if id_ in self._jobs and self._jobs[id_].is_obsolete(tasks[id_], look):
                self._stop(id_)
        make = partial(make, read_already=runner.book)
        job = self._run([id_ for id_ in tasks if id_ in stale], uses, make)
        for id_ in stale:
            self._show_pending(tasks[id_], uses.get(id_, []), job, look)
        return job

    def _run(self, stale: list[str], uses: Uses, make: MakeRunner) -> Job | None:
        # Do not start a task that depends on a running task: it would run that task a second time.
        blocked = with_dependants(set(self._jobs), uses)
        ids = [id_ for id_ in stale if id_ not in blocked]
        job = Job(ids, make, self._progressed, lambda id_: id_ in self.being_read) if ids else None
        self._jobs |= dict.fromkeys(ids, job) if job else {}
        return job

    def _show_pending(
        self, task: Task, uses: list[str], new_job: Job | None, look: Fingerprints
    ) -> None:
        last, job = self._shown.get(task.id), self._jobs.get(task.id)
        # Keep watching the files of the last result, since undoing an edit brings that back.
        files = (each for each in (last.inputs if last else ()) if each.kind in ("file", "source"))
        inputs = [look.take(*each[:2], each.detail) for each in files if _is_watched(each)]
        done = job.cells_done(task.id) if job and task.cells else None
        is_same_run = isinstance(last, Pending) and last.since and not (job and job is new_job)
        if isinstance(last, Pending) and is_same_run:
            if (last.task, last.cells_done, last.inputs) == (task, done, inputs):
                return
            pending = last
        else:
            seconds = last.seconds if last else 0.0
            pending = Pending(task, missing="it is running", seconds=seconds, since=time.time())
        outputs = decode_values({"": job.outputs(task.id, done)})[""] if job and done else []
        self._shown[task.id] = replace(
            pending, task=task, uses=uses, inputs=inputs, cells_done=done, outputs=outputs
        )

    def _unchanged(self, tasks: dict[str, Task], look: Fingerprints) -> set[str]:
        """Return the tasks whose shown outcomes still hold."""
        changed = {was for was, _ in look.changed(self._watched_inputs())}
        done = {i: each for i, each in self._shown.items() if not isinstance(each, Pending)}
        same = (id_ for id_, each in done.items() if each.task == tasks.get(id_))
        return {id_ for id_ in same if changed.isdisjoint(self._watched[id_][1])}

    def _watched_inputs(self) -> set[Input]:
        """Return the inputs to poll. Tasks share most of them, so each is checked only once."""
        for id_, outcome in self._shown.items():
            if id_ not in self._watched or self._watched[id_][0] is not outcome:
                self._watched[id_] = outcome, set(filter(_is_watched, outcome.inputs))
        return set[Input]().union(*(self._watched[id_][1] for id_ in self._shown))

    def _collect(self) -> None:
        for job in set(self._jobs.values()):
            has_ended = job.ended.is_set()
            for id_, outcome in job.take_outcomes().items():
                if self._jobs.get(id_, job) is job and not outcome.cancelled:
                    self._unstored.pop(id_, None)
                    if not (outcome.result and outcome.traced):
                        self._unstored[id_] = outcome
            if has_ended:
                self._jobs = {id_: each for id_, each in self._jobs.items() if each is not job}

    def _stop(self, id_: str) -> None:
        if job := self._jobs.pop(id_, None):
            job.runner.cancel(id_)

    def _progressed(self) -> None:
        if not self._is_waiting:
            self._on_progress()

    def has_news(self) -> bool:
        """Return whether a run has finished or an input has changed since the last update."""
        with self._lock:
            if self._runner is None:
                return False
            look, tasks = self._runner.look(), self._runner.analyses
            if self._runner.book.is_outdated():
                return True
            jobs = ((job, tasks[id_]) for id_, job in self._jobs.items() if id_ in tasks)
            if any(job.has_news or job.is_obsolete(task, look) for job, task in jobs):
                return True
            shown = self._shown.values()
            running = (each for each in shown if isinstance(each, Pending) and each.task.cells)
            for each in (each for each in running if each.task.id in self._jobs):
                if self._jobs[each.task.id].cells_done(each.task.id) != each.cells_done:
                    return True
            is_stranded = not self._jobs and any(isinstance(each, Pending) for each in shown)
            return is_stranded or bool(look.changed(self._watched_inputs()))

    def recheck_at_next_update(self, *, everything: bool) -> None:
        """Make the next update rerun uncacheable tasks and, with `everything`, recheck all."""
        with self._lock:
            for id_, last in [*self._shown.items()]:
                if not last.traced:
                    self._unstored.pop(id_, None)
                if not isinstance(last, Pending) and (everything or not last.traced):
                    self._shown[id_] = Pending(
                        last.task, seconds=last.seconds, uses=last.uses, inputs=last.inputs
                    )

    def close(self) -> None:
        for id_ in [*self._jobs]:
            self._stop(id_)
        if self._checkpoints:
            self._checkpoints.set_budget(0)
        self._pool.close()


def _is_watched(each: Input) -> bool:
    """Return whether a preview polls this input. Packages and programs are too slow to poll."""
    if each.kind == "program":
        return not each.digest
    if each.name.startswith(SITE):
        return each.kind == "import"
    return each.kind not in _NOT_POLLED
