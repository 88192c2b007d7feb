"""Lets a caller cancel running tasks, and be told when tasks start and finish."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from ashcore.engine.outcome import TaskOutcome
from ashcore.engine.tasks.task import Task
from ashcore.engine.worker.journal import Event


class Listener:
    """Is told when a task starts or finishes, on the thread that runs the task."""

    shows_progress = False  # If this is True, a worker writes each cell's outputs as they come.

    def meanwhile(self) -> None:
        """Do other work, on the caller's own thread, now that the first tasks are under way."""

    def is_urgent(self, id_: str) -> bool:
        return False

    def started(self, task: Task, folder: str, earlier: list[Event]) -> None:
        """Note that `task` has started. Its events are `earlier`, then the journal in `folder`."""

    def finished(self, outcome: TaskOutcome) -> None:
        pass


class Cancellation:
    """Lets any thread cancel a task for good, before or during its run."""

    def __init__(self) -> None:
        self._cancelled: set[str | None] = set()
        self._stoppers: dict[str, Callable[[], None]] = {}
        self._lock = threading.Lock()

    def cancel(self, id_: str | None = None) -> None:
        with self._lock:
            self._cancelled.add(id_)
            for running, stop in self._stoppers.items():
                if id_ in (None, running):
                    stop()

    def covers(self, id_: str | None = None) -> bool:
        return None in self._cancelled or id_ in self._cancelled

    @contextmanager
    def stopping(self, id_: str, stop: Callable[[], None]) -> Iterator[None]:
        with self._lock:
            self._stoppers[id_] = stop
            if self.covers(id_):
                stop()
        try:
            yield
        finally:
            with self._lock:
                del self._stoppers[id_]
