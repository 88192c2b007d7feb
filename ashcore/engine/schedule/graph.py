"""Runs tasks in parallel threads, each after the tasks that it depends on."""

import threading
import time
from collections.abc import Callable, Collection, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter
from queue import Empty, SimpleQueue

from ashcore.engine.outcome import Outcomes, TaskOutcome
from ashcore.engine.schedule.control import Listener

_HEARTBEAT_SECONDS = 15
_POLL_SECONDS = 0.1
_THREADS_PER_SLOT = 4  # Spare threads are needed, as a task that waits keeps its thread.

Need = Callable[[str], TaskOutcome]
After = Mapping[str, Collection[str]]  # This maps a task's id to the tasks that must run before it.


class DependencyCycle(Exception):
    """Tasks are waiting for each other in a circle. The argument lists their ids in order."""


@dataclass
class TaskGraph:
    """Calls `update(id, need)` once for each task. `need(other_id)` gives another task's outcome.

    A needed task that has not started runs at once, in the slot of the task that needs it. So
    dependencies need not be declared, and a single slot cannot deadlock.
    """

    update: Callable[[str, Need], TaskOutcome]
    settled: Outcomes
    slots: int

    def __post_init__(self) -> None:
        self._slots = threading.Semaphore(self.slots)
        self.has_overtaken = False
        self._lock = threading.Lock()
        self._started: dict[str, Future[TaskOutcome]] = {}
        self._waits_for: dict[str, str] = {}

    def run(
        self,
        ids: list[str],
        after: After,
        say: Callable[[str], None],
        stop_all: Callable[[], None],
        listener: Listener,
    ) -> dict[str, TaskOutcome]:
        """Update the tasks `ids`, each after the tasks in `after[id]`, and return outcomes.

        A task that is, or becomes, urgent does not wait for a free slot.
        """
        rank = {id_: index for index, id_ in enumerate(ids)}
        order = _without_cycles({id_: rank.keys() & after.get(id_, ()) for id_ in ids})
        done: SimpleQueue[Future[str]] = SimpleQueue()
        started = last_news = time.monotonic()
        queued: set[str] = set()
        with ThreadPoolExecutor(self.slots * _THREADS_PER_SLOT) as threads:
            try:
                while order.is_active():
                    for id_ in sorted(order.get_ready(), key=rank.__getitem__):
                        threads.submit(self._take_slot, id_).add_done_callback(done.put)
                        queued.add(id_)
                    queued = {id_ for id_ in queued if id_ not in self._started}
                    for id_ in filter(listener.is_urgent, [*queued]):
                        self.has_overtaken = True
                        queued.remove(id_)
                        threading.Thread(target=self._overtake, args=[id_]).start()
                    try:
                        order.done(done.get(timeout=_POLL_SECONDS).result())
                        last_news = time.monotonic()
                    except Empty:
                        listener.meanwhile()
                    if time.monotonic() > last_news + _HEARTBEAT_SECONDS:
                        busy = [id_ for id_, run in self._started.copy().items() if not run.done()]
                        last_news = time.monotonic()
                        say(f"still at {', '.join(busy)} after {last_news - started:.0f} s")
            except BaseException:  # On Ctrl-C, stop the workers before waiting for their threads.
                stop_all()
                threads.shutdown(cancel_futures=True)
                raise
        return {id_: future.result() for id_, future in self._started.items()}

    def _overtake(self, id_: str) -> None:
        with suppress(Exception):  # The task's turn in the queue reports any error.
            self._need(id_, asker=None)

    def _take_slot(self, id_: str) -> str:
        with self._slots:
            self._need(id_, asker=None)
        return id_

    def _need(self, id_: str, asker: str | None) -> TaskOutcome:
        if id_ in self.settled:
            return self.settled[id_]
        with self._lock:
            if asker:
                chain = [id_]
                while chain[-1] != asker and chain[-1] in self._waits_for:
                    chain.append(self._waits_for[chain[-1]])
                if chain[-1] == asker:
                    raise DependencyCycle(chain)
                self._waits_for[asker] = id_
            is_new = id_ not in self._started
            future = self._started.setdefault(id_, Future())
        if is_new:  # A new thread keeps a long chain of needed tasks from overflowing the stack.
            thread = threading.Thread(target=self._complete, args=[id_, future])
            thread.start() if asker else thread.run()
        elif not future.done():
            self._slots.release()
            future.exception()
            self._slots.acquire()
        future.exception()
        with self._lock:
            self._waits_for.pop(asker or "", None)
        return future.result()

    def _complete(self, id_: str, future: Future[TaskOutcome]) -> None:
        try:
            future.set_result(self.update(id_, lambda other: self._need(other, id_)))
        except BaseException as error:
            future.set_exception(error)


def _without_cycles(after: dict[str, set[str]]) -> "TopologicalSorter[str]":
    """Return a topological sorter for the tasks, ignoring dependencies that form a cycle."""
    while True:
        order = TopologicalSorter(after)
        try:
            order.prepare()
        except CycleError as ring:
            for member in ring.args[1]:
                after[member] -= set(ring.args[1])
                after[member] = {each for each in after[member] if member not in after[each]}
        else:
            return order


def cycle_through(id_: str, after: After) -> list[str]:
    """Return the shortest chain of dependencies from a task back to itself, or an empty list."""
    chains, seen = [[id_]], set()
    for chain in chains:
        for other in sorted(after.get(chain[-1], ())):
            if other == id_:
                return chain
            if other not in seen:
                seen.add(other)
                chains.append([*chain, other])
    return []


def describe_cycle(labels: Sequence[str]) -> str:
    """Return a cycle as "a -> b -> a", always starting from the alphabetically first label."""
    first = labels.index(min(labels))
    return " -> ".join([*labels[first:], *labels[: first + 1]])
