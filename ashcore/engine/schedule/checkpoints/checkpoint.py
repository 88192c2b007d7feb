"""Describes one waiting copy of a worker, and tells whether a run may go on from it."""

import os
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace

from ashcore.engine.cache.fingerprints import Fingerprints
from ashcore.engine.cache.reasons import explain
from ashcore.engine.outcome import DigestOfResult, Input
from ashcore.engine.schedule.pool import Server
from ashcore.engine.tasks.task import Task
from ashcore.engine.tracing.inputs import Trace, read_trace
from ashcore.engine.worker import disk
from ashcore.engine.worker.journal import Event

_CONTENT_READS = ("file", "source", "stat", "log", "hint", "program")
_NOT_USES = ("stack", "import", "code", "command_line", "sentence")


@dataclass(eq=False)
class Checkpoint:
    """Holds what a page's first cells had read and written when their worker was copied."""

    task: Task  # This has only the cells that had run.
    events: list[Event]
    results_used: list[Input]
    inherited: list[Trace]  # The worker's fork servers read these.
    preloaded: list[str]
    started_at: float  # This is when the page's first cell started.
    seconds: float  # This is how long the cells took.
    server: Server | None = None
    pid: int = 0
    loss: str = ""  # If there is no copy, this says why.
    is_passed_over: bool = False  # The log has said that its cells have changed.
    _digests: dict[str, str] = field(default_factory=dict)  # The author's files that were read.
    _written: dict[str, str] = field(default_factory=dict)
    _appended: set[str] = field(default_factory=set)
    _folders: dict[str, list[str] | None] = field(default_factory=dict)

    @property
    def cell(self) -> int:
        return len(self.task.cells)

    def note_disk(self, open_to_write: set[str], pool_folder: str, look: Fingerprints) -> None:
        """Record the state of the files that the cells have used, while their worker is paused."""
        uses = [use for use in _path_events(self.events) if not disk.is_within(use[1], pool_folder)]
        read = {path for kind, path, _ in uses if kind in _CONTENT_READS}
        written = {path for kind, path, _ in uses if kind in ("made", "wrote")} | open_to_write
        for kind, path, event in uses:
            if kind == "made_folder":
                self._folders[path] = disk.names_in(path)
            elif kind == "may_write" and disk.stamp_of(path) != event[-1]:
                written.add(path)
            elif kind in _CONTENT_READS and look.places.is_authors(path):
                stamp = event[-1] and event[-1][0]
                if stamp and stamp == disk.stamp_of(path):
                    self._digests[path] = look.hash_file(path)
        made = {path for kind, path, _ in uses if kind == "made"}
        self._appended = written - read - made - open_to_write
        self._written = {path: look.hash_file(path) for path in written - self._appended}

    def events_now(self, look: Fingerprints) -> list[Event]:
        """Return the cells' events, with new times for files that were saved again unchanged."""
        events = [[*event] for event in self.events]
        for kind, path, event in _path_events(events):
            is_read = kind in (*_CONTENT_READS, "may_write") and path not in self._written
            if is_read and path in self._digests and event[-1] != (now := disk.observe(kind, path)):
                event[-1] = now if look.hash_file(path) == self._digests[path] else event[-1]
        return events

    def differs_from(self, task: Task) -> str:
        """Return how the task's options or first cells differ from those that ran, or ""."""
        for number, cell in enumerate(self.task.cells, 1):
            sizes = {each.figure_sizes.get(str(number)) for each in (task, self.task)}
            if [cell] != task.cells[number - 1 : number] or len(sizes) > 1:
                return f"cell {number} changed"
        names = "cells", "figure_sizes", "timeout", "volatile", "tier"
        free = {name: getattr(self.task, name) for name in names}
        return "" if replace(task, **free).key == self.task.key else "its options changed"

    def obstacles(
        self, task: Task, preloaded: list[str], look: Fingerprints, digest_of: DigestOfResult
    ) -> Iterator[str]:
        """Yield each reason why going on from here may not give what a run from the top gives."""
        yield from filter(None, [self.differs_from(task), self.loss])
        if gone := [name for name in self.preloaded if name not in preloaded]:
            yield f"the page no longer imports {gone[0]} at its start"
        if task.max_age is not None and time.time() > self.started_at + task.max_age:
            yield "its first cells ran longer ago than 'max_age'"
        for path, digest in (self._digests | self._written).items():
            if look.hash_file(path) != digest:
                fate = "changed since" if disk.kind_of(path) else "been deleted"
                use = "wrote or held open" if path in self._written else "read"
                yield f"{look.places.name(path)}, which the cells above {use}, has {fate}"
        for path, names in self._folders.items():
            if (names is None) != (disk.names_in(path) is None):
                yield f"{look.places.name(path)}, which the cells above made, has changed since"
        trace = read_trace(self.task, self.events_now(look), look, self.inherited)
        if not trace.complete:
            yield trace.notices[0]
        if changes := look.changed(trace.inputs):
            yield explain(changes)
        for each in self.results_used:
            if not each.matches(digest_of(each.name)):
                yield f"it uses '{each.detail[0]}', which changed"

    def leftovers(self) -> set[str]:
        """Return the paths whose state a run from the top may not reproduce.

        These are the files that the first cells only add to, and what later cells have left in
        folders that the first cells make. A resumed run counts only if it reads none of them.
        """
        found = set(self._appended)
        for folder, was in self._folders.items():
            changed = {*(was or ())} ^ {*(disk.names_in(folder) or ())}
            found |= {os.path.join(folder, name) for name in changed}
        return found

    def leftover_read(self, leftovers: set[str], later: list[Event]) -> str:
        """Return the first of the `leftovers` on which the `later` events depend, or ""."""
        for kind, path, _ in _path_events(later):
            if kind == "made":
                leftovers = leftovers - {path}
                continue
            for each in leftovers:
                is_listed = kind == "folder" and os.path.dirname(each) == path
                is_added_to = each in self._appended and kind in ("wrote", "may_write")
                if each in self._appended and is_listed:
                    continue
                if is_listed or (disk.is_within(path, each) and not is_added_to):
                    return each
        return ""


@dataclass
class Start:
    """Says where a worker starts, and what came before: a fork server's imports, or whole cells."""

    server: Server | None
    events: list[Event]
    inherited: Callable[[], list[Trace]]
    preloaded: list[str]
    started_at: float = field(default_factory=time.time)
    checkpoint: Checkpoint | None = None

    @property
    def seconds_saved(self) -> float:
        return self.checkpoint.seconds if self.checkpoint else 0.0


def _path_events(events: list[Event]) -> Iterator[tuple[str, str, Event]]:
    """Yield the kind and the path of each event about a path, from either kind of tracing."""
    for event in events:
        kind, path = [*event[event[0] == "kernel" :], None][:2]
        if isinstance(path, str) and os.path.isabs(path) and kind not in _NOT_USES:
            yield str(kind), path, event
