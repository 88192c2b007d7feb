"""Runs a group of tasks in a background thread, and tells a preview how far they have got."""

import os
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any

from ashcore.engine.cache.fingerprints import Fingerprints
from ashcore.engine.outcome import Failure, TaskOutcome
from ashcore.engine.schedule.control import Listener
from ashcore.engine.schedule.runner import Runner
from ashcore.engine.tasks.task import Task
from ashcore.engine.worker import disk
from ashcore.engine.worker.journal import OUTPUTS_FILE, Event, read_journal, read_json

# If an input is edited while its task runs, the job reruns that task only after all its other
# tasks. The preview waits this long for that rerun, and then starts a new job for the task.
_WAIT_FOR_REPEAT_SECONDS = 1.0
_TIDY_AFTER_SECONDS = 0.5  # The new results are shown first.

MakeRunner = Callable[..., Runner]


class Job(Listener):
    shows_progress = True

    def __init__(
        self,
        ids: list[str],
        make: MakeRunner,
        on_progress: Callable[[], None],
        is_urgent: Callable[[str], bool],
    ) -> None:
        self.ended = threading.Event()
        self._on_progress, self._is_urgent = on_progress, is_urgent
        self._outcomes: dict[str, TaskOutcome] = {}
        self._running: dict[str, tuple[str, list[Event]]] = {}
        self._finished_at: dict[str, float] = {}
        self.runner = make(listener=self)
        threading.Thread(target=self._run, args=[ids], daemon=True).start()

    @property
    def has_news(self) -> bool:
        return self.ended.is_set() or bool(self._outcomes)

    def _run(self, ids: list[str]) -> None:
        try:
            self._outcomes.update(self.runner.run(ids))
        except Exception as error:  # Fail the tasks, or their pages would stay pending for ever.
            failure = Failure(f"ashcore could not run it: {error!r}")
            tasks = (task for id_, task in self.runner.analyses.items() if id_ in ids)
            self._outcomes.update({task.id: TaskOutcome(task, failure=failure) for task in tasks})
        self.ended.set()
        self._on_progress()
        time.sleep(_TIDY_AFTER_SECONDS)
        self.runner.trim_cache()

    def is_urgent(self, id_: str) -> bool:
        return self._is_urgent(id_)

    def started(self, task: Task, folder: str, earlier: list[Event]) -> None:
        self._running[task.id] = folder, earlier
        self._finished_at.pop(task.id, None)

    def finished(self, outcome: TaskOutcome) -> None:
        self._running.pop(outcome.task.id, None)
        self._finished_at[outcome.task.id] = time.monotonic()
        self._outcomes[outcome.task.id] = outcome

    def take_outcomes(self) -> dict[str, TaskOutcome]:
        return {id_: self._outcomes.pop(id_) for id_ in [*self._outcomes]}

    def _events(self, id_: str) -> list[Event]:
        folder, earlier = self._running.get(id_, ("", []))
        return earlier + read_journal(folder) if folder else []

    def cells_done(self, id_: str) -> int | None:
        """Return how many cells of a running page have written their outputs, or None."""
        folder, _ = self._running.get(id_, ("", []))
        names = (disk.names_in(folder) or ()) if folder else ()
        done = (n for n in range(len(names)) if OUTPUTS_FILE.format(cell=n + 1) not in names)
        return next(done, None)

    def outputs(self, id_: str, count: int) -> list[Any]:
        """Return the encoded outputs of a running page's first cells, or none if it has ended."""
        folder, _ = self._running.get(id_, ("", []))
        names = (OUTPUTS_FILE.format(cell=cell) for cell in range(1, count + 1))
        with suppress(OSError):
            return [read_json(os.path.join(folder, name))["outputs"] for name in names]
        return []

    def is_obsolete(self, task: Task, look: Fingerprints) -> bool:
        """Return whether the task's definition, or a file it read, changed during its run."""
        started_as, events = self.runner.analyses.get(task.id), self._events(task.id)
        if started_as is None or not self._is_worth_finishing(started_as, task, events):
            return True
        if task.id in self._finished_at:
            return time.monotonic() - self._finished_at[task.id] > _WAIT_FOR_REPEAT_SECONDS
        written = {event[1] for event in events if event[0] in ("wrote", "made")}
        reads = (e for e in events if e[0] in ("file", "source") and e[1] not in written)
        in_book = (each for each in reads if disk.is_within(each[1], look.places.root))
        return any(_has_changed(path, kind, *observed) for kind, path, _, observed in in_book)

    def _is_worth_finishing(self, started_as: Task, task: Task, events: list[Event]) -> bool:
        """Return whether the run is of use: for its result, or for its next checkpoint."""
        tasks = started_as, task
        code = [[each for each in one.expressions if each.needs_python] for one in tasks]
        if started_as.key == task.key and code[0] == code[1]:
            return True
        cell = max((event[1] for event in events if event[0] == "cell"), default=0)
        store = self.runner.checkpoints
        if not (cell and store and store.may_keep(task, cell)):
            return False
        above = [[each for each in listed if each.place < cell] for listed in code]
        so_far = [replace(one, cells=one.cells[:cell], volatile=[]).key for one in tasks]
        return above[0] == above[1] and so_far[0] == so_far[1]


def _has_changed(path: str, kind: str, stamp: disk.Stamp | None, digest: str | None) -> bool:
    if disk.stamp_of(path) == stamp:
        return False
    return digest != disk.digest_of(path, as_source=kind == "source")
