"""Brings tasks up to date side by side, each after those that it depends on."""

import threading
import time
from collections.abc import Callable, Collection, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from graphlib import CycleError, TopologicalSorter
from queue import Empty, SimpleQueue

from ashcore.engine.outcome import TaskOutcome

_HEARTBEAT_SECONDS = 15
_THREADS_PER_SLOT = 4  # a task that waits for another keeps its thread, but gives up its slot

Need = Callable[[str], TaskOutcome]


class DependencyCycle(Exception):
    """Its argument lists the ids of tasks that each wait for the next."""


class TaskGraph:
    """One pass over the tasks. `update(id, need)` gives an outcome, and calls `need` for others'.

    A task that is needed and has not started runs at once, in the slot of the one that asked. So
    nothing need be declared, and one slot is enough.
    """

    def __init__(
        self,
        update: Callable[[str, Need], TaskOutcome],
        settled: Mapping[str, TaskOutcome],
        slots: int,
    ) -> None:
        self._update = update
        self._settled = settled
        self._threads = slots * _THREADS_PER_SLOT
        self._slots = threading.Semaphore(slots)
        self._lock = threading.Lock()
        self._started: dict[str, Future[TaskOutcome]] = {}
        self._waits_for: dict[str, str] = {}

    def run(
        self,
        ids: Sequence[str],
        after: Mapping[str, Collection[str]],
        say: Callable[[str], None],
        stop_all: Callable[[], None],
    ) -> dict[str, TaskOutcome]:
        """`after` gives the tasks that are known to write each one's files."""
        rank = {id_: index for index, id_ in enumerate(ids)}
        order = _without_cycles({id_: rank.keys() & after.get(id_, ()) for id_ in ids})
        done: SimpleQueue[Future[str]] = SimpleQueue()
        started = time.monotonic()
        with ThreadPoolExecutor(self._threads) as threads:
            try:
                while order.is_active():
                    for id_ in sorted(order.get_ready(), key=rank.__getitem__):
                        threads.submit(self._take_slot, id_).add_done_callback(done.put)
                    try:
                        order.done(done.get(timeout=_HEARTBEAT_SECONDS).result())
                    except Empty:
                        busy = [
                            id_ for id_, each in self._started.copy().items() if not each.done()
                        ]
                        say(f"still at {', '.join(busy)} after {time.monotonic() - started:.0f} s")
            except BaseException:  # on Ctrl-C, before waiting for the threads
                stop_all()
                threads.shutdown(cancel_futures=True)
                raise
        return {id_: future.result() for id_, future in self._started.items()}

    def _take_slot(self, id_: str) -> str:
        with self._slots:
            self._need(id_, asker=None)
        return id_

    def _need(self, id_: str, asker: str | None) -> TaskOutcome:
        if id_ in self._settled:
            return self._settled[id_]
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
        if is_new:  # in a thread of its own, so that a long chain does not overflow the stack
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
            future.set_result(self._update(id_, lambda other: self._need(other, id_)))
        except BaseException as error:
            future.set_exception(error)


def _without_cycles(after: dict[str, set[str]]) -> "TopologicalSorter[str]":
    """Tasks that list each other's folders form a ring, and may still agree in any order."""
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


def cycle_through(id_: str, after: Mapping[str, Collection[str]]) -> list[str]:
    """The shortest chain of dependencies from a task back to itself; empty if there is none."""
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
    """The same words whichever member found it."""
    first = labels.index(min(labels))
    return " -> ".join([*labels[first:], *labels[: first + 1]])
