"""Keeps two jobs of a preview from running the same task at once."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_POLL_SECONDS = 0.05


class Turns:
    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._running: set[str] = set()
        self._asks: dict[str, str] = {}  # This maps a task to the one whose result it waits for.

    @contextmanager
    def taking(self, id_: str, is_cancelled: Callable[[], bool]) -> Iterator[bool]:
        """Wait until no other job runs the task. Yield False if waiting could never end."""
        with self._changed:
            while id_ in self._running and not (is_cancelled() or self._is_in_ring(id_)):
                self._changed.wait(_POLL_SECONDS)
            has_turn = id_ not in self._running
            self._running.add(id_)
        try:
            yield has_turn
        finally:
            with self._changed:
                self._running -= {id_} if has_turn else set()
                self._changed.notify_all()

    @contextmanager
    def asking(self, id_: str, other: str) -> Iterator[None]:
        self._asks[id_] = other
        try:
            yield
        finally:
            self._asks.pop(id_, None)

    def _is_in_ring(self, id_: str) -> bool:
        chain = [id_]
        while (next_ := self._asks.get(chain[-1])) and next_ not in chain:
            chain.append(next_)
        return next_ == id_
