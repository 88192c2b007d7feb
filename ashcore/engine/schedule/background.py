"""Runs out-of-date tasks in the background for a preview server, so that pages need not wait."""

import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from ashcore.engine.cache.fingerprints import Fingerprints
from ashcore.engine.cache.places import SITE
from ashcore.engine.outcome import Failure, Input, Outcomes, Pending, TaskOutcome
from ashcore.engine.schedule.control import Listener
from ashcore.engine.schedule.files import file_dependencies, overwritten
from ashcore.engine.schedule.pool import Pool
from ashcore.engine.schedule.runner import Runner, Uses, with_dependants
from ashcore.engine.settings import Settings
from ashcore.engine.tasks.task import Task
from ashcore.engine.worker import disk
from ashcore.engine.worker.journal import read_journal

_WAIT_SECONDS = 0.8  # A run that ends within this time is never shown as pending.
# If an input is edited while its task runs, the job reruns that task only after all its other
# tasks. The preview waits this long for that rerun, and then starts a new job for the task.
_WAIT_FOR_REPEAT_SECONDS = 1.0
_NOT_POLLED = ("variable", "environment", "python", "ashcore", "system", "command", "result")

_MakeRunner = Callable[..., Runner]


class Job(Listener):
    """Runs a group of tasks in a background thread."""

    def __init__(self, ids: list[str], make: _MakeRunner, on_progress: Callable[[], None]) -> None:
        self.has_ended = False
        self._on_progress = on_progress
        self._outcomes: dict[str, TaskOutcome] = {}
        self._folders: dict[str, str] = {}
        self._finished_at: dict[str, float] = {}
        self.runner = make(listener=self)
        self.thread = threading.Thread(target=self._run, args=[ids], daemon=True)
        self.thread.start()

    @property
    def has_news(self) -> bool:
        return self.has_ended or bool(self._outcomes)

    def _run(self, ids: list[str]) -> None:
        try:
            self._outcomes.update(self.runner.run(ids))
        except Exception as error:  # Fail the tasks, or their pages would stay pending for ever.
            failure = Failure(f"ashcore could not run it: {error!r}")
            tasks = (task for id_, task in self.runner.analyses.items() if id_ in ids)
            self._outcomes.update({task.id: TaskOutcome(task, failure=failure) for task in tasks})
        self.has_ended = True
        self._on_progress()

    def started(self, task: Task, folder: str) -> None:
        self._folders[task.id] = folder
        self._finished_at.pop(task.id, None)

    def finished(self, outcome: TaskOutcome) -> None:
        self._folders.pop(outcome.task.id, None)
        self._finished_at[outcome.task.id] = time.monotonic()
        self._outcomes[outcome.task.id] = outcome

    def take_outcomes(self) -> dict[str, TaskOutcome]:
        return {id_: self._outcomes.pop(id_) for id_ in [*self._outcomes]}

    def is_obsolete(self, task: Task, look: Fingerprints) -> bool:
        """Return whether the task's definition, or a file it read, changed during its run."""
        started_as = self.runner.analyses.get(task.id)
        if started_as is None or (started_as.key, started_as.wanted) != (task.key, task.wanted):
            return True
        if task.id in self._finished_at:
            return time.monotonic() - self._finished_at[task.id] > _WAIT_FOR_REPEAT_SECONDS
        events = read_journal(self._folders[task.id]) if task.id in self._folders else []
        written = {event[1] for event in events if event[0] in ("wrote", "made")}
        reads = (e for e in events if e[0] in ("file", "source") and e[1] not in written)
        in_book = (each for each in reads if disk.is_within(each[1], look.places.root))
        return any(_has_changed(path, kind, *observed) for kind, path, _, observed in in_book)


class Background:
    """Returns outcomes at once, with a `Pending` outcome for each task that is still running.

    An up-to-date outcome stays the same object, so a caller can use `is` to see what changed.
    """

    def __init__(self, say: Callable[[str], None], on_progress: Callable[[], None]) -> None:
        self._say = say
        self._on_progress = on_progress
        self._pool = Pool()
        self._lock = threading.RLock()
        self._runner: Runner | None = None
        self._shown: dict[str, TaskOutcome] = {}
        # These are failed and untraced outcomes, which the disk cache does not keep.
        self._unstored: dict[str, TaskOutcome] = {}
        self._jobs: dict[str, Job] = {}
        self._is_waiting = False

    def __call__(
        self, root: Path, settings: Settings, of_pages: Sequence[Task], /, *, run_pages: bool
    ) -> Outcomes:
        known = self._unstored.values()  # This dict view stays current for later runners.
        make = partial(
            Runner, root, settings, self._say, unstored=known, tasks=of_pages, pool=self._pool
        )
        skipped = set() if run_pages else {task.id for task in of_pages}
        with self._lock:
            if job := self._update(make, skipped, run_pages):
                self._is_waiting = True
                job.thread.join(_WAIT_SECONDS)
                self._is_waiting = False
                self._update(make, skipped, run_pages)
            assert self._runner
            return {id_: self._shown[id_] for id_ in self._runner.analyses if id_ not in skipped}

    def _update(self, make: _MakeRunner, skipped: set[str], is_whole: bool) -> Job | None:
        """Collect finished runs, and start a job for the stale tasks. Return that job, if any."""
        self._collect()
        runner = self._runner = make()
        look = runner.look()
        tasks = {id_: task for id_, task in runner.analyses.items() if id_ not in skipped}
        for id_ in {*self._shown, *self._jobs} - set(tasks) if is_whole else ():
            self._stop(id_)
            self._shown.pop(id_, None)
        unchecked = {id_ for id_, task in tasks.items() if not self._holds(task, look)}
        uses = {id_: outcome.uses for id_, outcome in self._shown.items()}
        if unchecked and not self._shown:
            uses = runner.known_uses()
        affected = with_dependants(unchecked, uses) & set(tasks)
        found = {id_: runner.lookup(tasks[id_], look) for id_ in affected}
        held = {i: o for i, o in (self._shown | found).items() if isinstance(o, TaskOutcome)}
        writers = file_dependencies(held) if found else {}
        stale = {id_ for id_, each in found.items() if isinstance(each, str)}
        stale |= set(overwritten(held if found else {}, look)) & set(tasks)
        uses_or_reads = uses | {id_: [*others] for id_, others in writers.items()}
        stale = with_dependants(stale, uses_or_reads) & set(tasks)
        for id_ in found.keys() - stale:
            self._stop(id_)  # The task is up to date again, as after an undo, so cancel its run.
            used = held[id_].results_used.union(writers.get(id_, ()))
            self._shown[id_] = replace(held[id_], uses=sorted(used))
        for id_ in stale:
            if id_ in self._jobs and self._jobs[id_].is_obsolete(tasks[id_], look):
                self._stop(id_)
        return self._run([task for id_, task in tasks.items() if id_ in stale], uses, make)

    def _run(self, stale: list[Task], uses: Uses, make: _MakeRunner) -> Job | None:
        # Do not start a task that depends on a running task: it would run that task a second time.
        blocked = with_dependants(set(self._jobs), uses)
        ids = [task.id for task in stale if task.id not in blocked]
        job = Job(ids, make, self._progressed) if ids else None
        self._jobs |= dict.fromkeys(ids, job) if job else {}
        for task in stale:
            last = self._shown.get(task.id)
            if not (isinstance(last, Pending) and last.task == task and task.id not in ids):
                seconds = last.seconds if last else 0.0
                pending = Pending(task, missing="it is running", seconds=seconds, since=time.time())
                self._shown[task.id] = replace(pending, uses=uses.get(task.id, []))
        return job

    def _holds(self, task: Task, look: Fingerprints) -> bool:
        shown = self._shown.get(task.id)
        if shown is None or isinstance(shown, Pending) or shown.task != task:
            return False
        return not look.changed(filter(_is_watched, shown.inputs))

    def _collect(self) -> None:
        for job in set(self._jobs.values()):
            has_ended = job.has_ended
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
            inputs = {each for outcome in shown for each in outcome.inputs if _is_watched(each)}
            is_stranded = not self._jobs and any(isinstance(each, Pending) for each in shown)
            return is_stranded or bool(look.changed(inputs))

    def recheck_at_next_update(self, *, everything: bool) -> None:
        """Make the next update rerun uncacheable tasks and, with `everything`, recheck all."""
        with self._lock:
            for id_, last in [*self._shown.items()]:
                if not last.traced:
                    self._unstored.pop(id_, None)
                if not isinstance(last, Pending) and (everything or not last.traced):
                    self._shown[id_] = Pending(last.task, seconds=last.seconds, uses=last.uses)

    def close(self) -> None:
        for id_ in [*self._jobs]:
            self._stop(id_)
        self._pool.close()


def _is_watched(each: Input) -> bool:
    """Return whether a preview polls this input. Packages and programs are too slow to poll."""
    if each.kind == "program":
        return not each.digest
    if each.name.startswith(SITE):
        return each.kind == "import"
    return each.kind not in _NOT_POLLED


def _has_changed(path: str, kind: str, stamp: disk.Stamp | None, digest: str | None) -> bool:
    if disk.stamp_of(path) == stamp:
        return False
    return digest != disk.digest_of(path, as_source=kind == "source")
