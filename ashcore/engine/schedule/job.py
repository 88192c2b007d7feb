"""Runs a group of tasks in a background thread, for a preview server."""

import threading
import time
from collections.abc import Callable

from ashcore.engine.cache.fingerprints import Fingerprints
from ashcore.engine.outcome import Failure, TaskOutcome
from ashcore.engine.schedule.control import Listener
from ashcore.engine.schedule.runner import Runner
from ashcore.engine.tasks.task import Task
from ashcore.engine.worker import disk
from ashcore.engine.worker.journal import read_journal

# A runner reruns a task whose input was edited only after its other tasks end. After this wait, the
# preview starts a new job for the task instead.
_WAIT_FOR_REPEAT_SECONDS = 1.0


class Job(Listener):
    def __init__(
        self,
        ids: list[str],
        make_runner: Callable[["Job"], Runner],
        on_progress: Callable[[], None],
    ) -> None:
        self.has_ended = False
        self._on_progress = on_progress
        self._outcomes: dict[str, TaskOutcome] = {}
        self._folders: dict[str, str] = {}
        self._finished_at: dict[str, float] = {}
        self._runner = make_runner(self)
        self._thread = threading.Thread(target=self._run, args=[ids], daemon=True)
        self._thread.start()

    @property
    def has_news(self) -> bool:
        return self.has_ended or bool(self._outcomes)

    def _run(self, ids: list[str]) -> None:
        try:
            self._outcomes.update(self._runner.run(ids))
        except Exception as error:  # Fail the tasks, or their pages would stay pending for ever.
            failure = Failure(f"ashcore could not run it: {error!r}")
            tasks = self._runner.analyses
            self._outcomes.update(
                {i: TaskOutcome(tasks[i], failure=failure) for i in ids if i in tasks}
            )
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

    def wait(self, seconds: float) -> None:
        self._thread.join(seconds)

    def cancel(self, id_: str) -> None:
        self._runner.cancel(id_)

    def is_obsolete(self, task: Task, look: Fingerprints) -> bool:
        """Return whether the task's definition, or a file it read, changed during its run."""
        started_as = self._runner.analyses.get(task.id)
        if started_as is None or (started_as.key, started_as.wanted) != (task.key, task.wanted):
            return True
        if task.id in self._finished_at:
            return time.monotonic() - self._finished_at[task.id] > _WAIT_FOR_REPEAT_SECONDS
        events = read_journal(self._folders[task.id]) if task.id in self._folders else []
        written = {event[1] for event in events if event[0] in ("wrote", "made")}
        return any(
            _has_changed(event[1], event[0], *event[3])
            for event in events
            if event[0] in ("file", "source")
            and event[1] not in written
            and disk.is_within(event[1], look.places.root)
        )


def _has_changed(path: str, kind: str, stamp: disk.Stamp | None, digest: str | None) -> bool:
    if disk.stamp_of(path) == stamp:
        return False
    return digest != disk.digest_of(path, as_source=kind == "source")
