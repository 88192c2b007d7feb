"""Runs out-of-date tasks in the background for a preview server, so that pages need not wait."""

import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from ashcore.engine.cache.fingerprints import Fingerprints
from ashcore.engine.cache.places import SITE
from ashcore.engine.outcome import Input, TaskOutcome
from ashcore.engine.pending import Pending
from ashcore.engine.schedule.computing import Outcomes
from ashcore.engine.schedule.files import file_dependencies, overwritten
from ashcore.engine.schedule.job import Job
from ashcore.engine.schedule.pool import Pool
from ashcore.engine.schedule.runner import Runner, with_dependants
from ashcore.engine.settings import Settings
from ashcore.engine.tasks.task import Task

_WAIT_SECONDS = 0.8  # A run that ends within this time is never shown as pending.
_NOT_POLLED = ("variable", "environment", "python", "ashcore", "system", "command", "result")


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
        def runner(job: Job | None = None) -> Runner:
            known = [*self._unstored.values()]
            return Runner(
                root,
                settings,
                self._say,
                None,
                known,
                tasks=of_pages,
                pool=self._pool,
                listener=job,
            )

        skipped = set() if run_pages else {task.id for task in of_pages}
        with self._lock:
            if job := self._update(runner, skipped, run_pages):
                self._is_waiting = True
                job.wait(_WAIT_SECONDS)
                self._is_waiting = False
                self._update(runner, skipped, run_pages)
            assert self._runner
            return {id_: self._shown[id_] for id_ in self._runner.analyses if id_ not in skipped}

    def _update(self, make: Callable[..., Runner], skipped: set[str], is_whole: bool) -> Job | None:
        """Collect finished runs, and start a job for the stale tasks. Return that job, if any."""
        self._collect()
        runner = self._runner = make()
        look = runner.look()
        tasks = {id_: task for id_, task in runner.analyses.items() if id_ not in skipped}
        for id_ in {*self._shown, *self._jobs} - set(tasks) if is_whole else ():
            self._stop(id_)
            self._shown.pop(id_, None)
        unchecked = {id_ for id_, task in tasks.items() if not self._holds(task, look)}
        uses = runner.known_uses() if unchecked and not self._shown else _uses_of(self._shown)
        found: dict[str, TaskOutcome | str] = {
            id_: runner.lookup(tasks[id_], look)
            for id_ in with_dependants(unchecked, uses) & set(tasks)
        }
        held = {i: o for i, o in (self._shown | found).items() if isinstance(o, TaskOutcome)}
        writers = file_dependencies(held) if found else {}
        stale = {id_ for id_, each in found.items() if isinstance(each, str)}
        stale |= set(overwritten(held if found else {}, look)) & set(tasks)
        stale = with_dependants(stale, {**uses, **{i: [*w] for i, w in writers.items()}}) & set(
            tasks
        )
        for id_ in found.keys() - stale:
            self._stop(id_)  # The task is up to date again, as after an undo, so cancel its run.
            used = held[id_].results_used.union(writers.get(id_, ()))
            self._shown[id_] = replace(held[id_], uses=sorted(used))
        return self._run([task for id_, task in tasks.items() if id_ in stale], uses, make, look)

    def _run(
        self,
        stale: list[Task],
        uses: dict[str, list[str]],
        make: Callable[..., Runner],
        look: Fingerprints,
    ) -> Job | None:
        for task in stale:
            if task.id in self._jobs and self._jobs[task.id].is_obsolete(task, look):
                self._stop(task.id)
        # Do not start a task that depends on a running task: it would run that task a second time.
        blocked = with_dependants(set(self._jobs), uses)
        ids = [task.id for task in stale if task.id not in blocked]
        job = Job(ids, make, self._progressed) if ids else None
        self._jobs |= dict.fromkeys(ids, job) if job else {}
        for task in stale:
            last = self._shown.get(task.id)
            if not (isinstance(last, Pending) and last.task == task and task.id not in ids):
                seconds, since = last.seconds if last else 0.0, time.time()
                self._shown[task.id] = Pending(
                    task,
                    missing="it is running",
                    seconds=seconds,
                    uses=uses.get(task.id, []),
                    since=since,
                )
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
            job.cancel(id_)

    def _progressed(self) -> None:
        if not self._is_waiting:
            self._on_progress()

    def has_news(self) -> bool:
        """Return whether a run has finished or an input has changed since the last update."""
        with self._lock:
            if self._runner is None:
                return False
            look, tasks = self._runner.look(), self._runner.analyses
            if self._runner.tasks.is_outdated():
                return True
            if any(
                job.has_news or job.is_obsolete(tasks[id_], look)
                for id_, job in self._jobs.items()
                if id_ in tasks
            ):
                return True
            inputs = {
                each for shown in self._shown.values() for each in shown.inputs if _is_watched(each)
            }
            is_stranded = not self._jobs and any(
                isinstance(o, Pending) for o in self._shown.values()
            )
            return is_stranded or bool(look.changed(inputs))

    def recheck_at_next_update(self, *, everything: bool) -> None:
        """Make the next update rerun untraced tasks and, with `everything`, recheck the rest."""
        with self._lock:
            for id_, outcome in [*self._shown.items()]:
                if not outcome.traced:
                    self._unstored.pop(id_, None)
                if not isinstance(outcome, Pending) and (everything or not outcome.traced):
                    self._shown[id_] = Pending(
                        outcome.task, seconds=outcome.seconds, uses=outcome.uses
                    )

    def close(self) -> None:
        for id_ in [*self._jobs]:
            self._stop(id_)
        self._pool.close()


def _uses_of(outcomes: Outcomes) -> dict[str, list[str]]:
    return {id_: outcome.uses for id_, outcome in outcomes.items()}


def _is_watched(each: Input) -> bool:
    """Return whether a preview polls this input. Packages and programs are too slow to poll."""
    if each.kind == "program":
        return not each.digest
    if each.name.startswith(SITE):
        return each.kind == "import"
    return each.kind not in _NOT_POLLED
