"""Runs a page from its nearest usable checkpoint, and keeps the new ones that its worker offers."""

import os
import socket
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

import psutil

from ashcore.engine.cache.fingerprints import Fingerprints
from ashcore.engine.schedule.checkpoints.checkpoint import Checkpoint, Start
from ashcore.engine.schedule.checkpoints.processes import descriptors_of, is_deadlocked, obstacles
from ashcore.engine.schedule.checkpoints.store import Checkpoints
from ashcore.engine.schedule.pool import Server
from ashcore.engine.schedule.process import Exit
from ashcore.engine.schedule.result_requests import ResultRequests
from ashcore.engine.tasks.task import Task
from ashcore.engine.worker.disk import is_within
from ashcore.engine.worker.journal import Event, read_journal

_CHECK_SECONDS = 1.0  # A resumed worker is checked for a deadlock this often.


@dataclass
class Resumer:
    """Serves one run of one page."""

    task: Task
    store: Checkpoints
    look: Callable[[], Fingerprints]
    requests: ResultRequests
    say: Callable[[str], None]

    def __post_init__(self) -> None:
        self._why_not = ""  # This is the obstacle at the last checkpoint that was passed over.
        self._leftovers: set[str] = set()

    def starts(self, preloaded: list[str]) -> Iterator[Start]:
        """Yield a start for each usable checkpoint, the furthest first."""
        for each in self.store.of(self.task):
            look = self.look()
            found = each.obstacles(self.task, preloaded, look, self.requests.digest_of)
            if why := next(found, ""):
                is_old_news = each.is_passed_over and each.differs_from(self.task)
                each.is_passed_over = bool(each.differs_from(self.task))
                self._why_not = self._why_not if is_old_news else why
                continue
            self.store.mark_used(each)
            self._leftovers = each.leftovers()
            self.requests.inputs[:] = each.results_used
            if each.server is None:  # It has just been dropped for another page's sake.
                continue
            inherited, events = each.inherited.copy, each.events_now(look)
            yield Start(each.server, events, inherited, each.preloaded, each.started_at, each)
        self.requests.inputs.clear()
        if self._why_not:
            self.say(f"{self.task.label} runs from the top: {self._why_not}")

    def counts(self, start: Start, ended: Exit, later: list[Event]) -> bool:
        """Return whether a resumed run gave what a run from the top would have given."""
        checkpoint = start.checkpoint
        assert checkpoint
        if refusal := next((event[1] for event in later if event[0] == "not_resumed"), ""):
            self._why_not = refusal
        elif not any(e[0] == "resumed" for e in later) or (ended.code < 0 and not ended.timed_out):
            self._why_not = f"the copy after cell {checkpoint.cell} had died, crashed or got stuck"
            self.store.drop(checkpoint, self._why_not)
        elif path := checkpoint.leftover_read(self._leftovers, later):
            name = self.look().places.name(path)
            self._why_not = f"a later cell depends on {name}, which the cells above may change"
        else:
            self.say(f"{self.task.label} went on after cell {checkpoint.cell}")
            return True
        return False

    def watcher(self, start: Start, folder: str) -> "CheckpointWatcher":
        return CheckpointWatcher(self, start, folder)


class CheckpointWatcher:
    """Answers a running worker's offers of a copy, and notices if a resumed one hangs."""

    def __init__(self, resumer: Resumer, start: Start, folder: str) -> None:
        self._resumer, self._start, self._folder = resumer, start, folder
        self._began = self._checked = time.monotonic()
        self._was_waiting = False

    def take_offer(self, message: bytes, descriptor: int) -> None:
        """Inspect the worker, which waits, and let it fork a copy if that would be exact."""
        cell, pid, *links = message.decode().split()
        resumer, start, link = self._resumer, self._start, socket.socket(fileno=descriptor)
        link.set_inheritable(False)
        checkpoint = Checkpoint(
            replace(resumer.task, cells=resumer.task.cells[: int(cell)]),
            start.events + [each for each in read_journal(self._folder) if each[0] != "resumed"],
            [*resumer.requests.inputs],
            start.inherited(),
            start.preloaded,
            start.started_at,
            start.seconds_saved + time.monotonic() - self._began,
        )
        try:
            obstacle = self._copy(checkpoint, int(pid), links, link)
        except (OSError, ValueError, psutil.Error) as error:
            obstacle = f"its worker could not be inspected or copied ({error})"
        if obstacle:
            link.close()
            resumer.store.drop(checkpoint, f"no copy was kept after cell {cell}, as {obstacle}")
        resumer.store.add(checkpoint, start.checkpoint)

    def _copy(self, checkpoint: Checkpoint, pid: int, links: list[str], link: socket.socket) -> str:
        opened = [e for e in descriptors_of(pid, links) if not is_within(e.path, self._folder)]
        found = (each.obstacle for each in opened if each.obstacle)
        if obstacle := next(obstacles(pid), "") or next(found, ""):
            return obstacle
        writable = (each for each in opened if each.flags & (os.O_WRONLY | os.O_RDWR))
        in_place = {each.path for each in writable if not each.flags & os.O_APPEND}
        checkpoint.note_disk(in_place, os.path.dirname(self._folder), self._resumer.look())
        link.sendall(b"\n")
        if (copy := int(link.recv(16))) < 0:
            return "there was no memory for it"
        checkpoint.pid, checkpoint.server = copy, Server(None, "")
        checkpoint.server.link = link
        return ""

    def is_stuck(self) -> bool:
        """Return whether a resumed worker waits for a thread that did not survive the fork."""
        if not self._start.checkpoint or time.monotonic() < self._checked + _CHECK_SECONDS:
            return False
        self._checked, is_waiting = time.monotonic(), False
        with suppress(StopIteration):
            pid = next(event[1] for event in read_journal(self._folder) if event[0] == "resumed")
            is_waiting = is_deadlocked(pid)
        was_waiting, self._was_waiting = self._was_waiting, is_waiting
        return was_waiting and is_waiting
