"""Holds a preview's checkpoints within a memory budget."""

import threading

import psutil

from ashcore.engine.schedule.checkpoints.checkpoint import Checkpoint
from ashcore.engine.schedule.checkpoints.processes import memory_of, wait_until_gone
from ashcore.engine.tasks.task import Task

_MOST_COPIES = 64
_SHARE_OF_MEMORY = 4  # The default budget is the machine's memory divided by this.


class Checkpoints:
    """Any thread may use this. `budget` is in bytes, and None stands for the default."""

    def __init__(self) -> None:
        self.budget: float | None = None
        self._all: list[Checkpoint] = []  # The least recently used comes first.
        self._lock = threading.RLock()

    def of(self, task: Task) -> list[Checkpoint]:
        """Return the task's checkpoints, the furthest first."""
        with self._lock:
            own = [each for each in self._all if each.task.id == task.id]
        return sorted(own, key=lambda each: -each.cell)

    def may_keep(self, task: Task, cell: int) -> bool:
        """Return whether a copy can be expected after this cell, judging from earlier runs."""
        lost = (each for each in self.of(task) if each.loss and each.cell <= cell)
        return self.budget != 0 and all(each.differs_from(task) for each in lost)

    def add(self, checkpoint: Checkpoint, resumed_from: Checkpoint | None) -> None:
        with self._lock:
            for old in self.of(checkpoint.task):
                if old.cell >= checkpoint.cell or old.differs_from(checkpoint.task):
                    self.drop(old, "")
                    self._all.remove(old)
            self._all.append(checkpoint)
            self.mark_used(resumed_from)
        self.trim()

    def mark_used(self, checkpoint: Checkpoint | None) -> None:
        with self._lock:
            if checkpoint in self._all:
                self._all.sort(key=lambda each: each is checkpoint)

    def drop(self, checkpoint: Checkpoint, why: str) -> None:
        """End a copy. Its record stays, to tell the author why a run starts further up."""
        with self._lock:
            if checkpoint.server:
                checkpoint.server.close()
            checkpoint.server, checkpoint.loss = None, why
            checkpoint.events, checkpoint.inherited = [], []

    def trim(self) -> None:
        default = psutil.virtual_memory().total / _SHARE_OF_MEMORY
        budget = default if self.budget is None else self.budget
        with self._lock:
            while waiting := [each for each in self._all if each.server]:
                used = sum(memory_of(each.pid) for each in waiting)
                if used <= budget and len(waiting) <= _MOST_COPIES:
                    return
                oldest = waiting[0]
                why = f"the copy after cell {oldest.cell} was dropped to fit 'checkpoint_memory'"
                self.drop(oldest, why)
                wait_until_gone(oldest.pid)  # Only then do the others count the memory it shared.

    def set_budget(self, budget: float | None) -> None:
        if budget != self.budget:
            self.budget = budget
            self.trim()
