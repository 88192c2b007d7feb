"""Limits the states and the memory that a search may use, and stops the search cleanly."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from ashcore.errors import InputError

_BYTES_BETWEEN_CHECKS = 4 * 2**20
_CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


@dataclass(frozen=True)
class Limits:
    """The limits at which a search stops and returns a partial result, with `complete` false.

    `max_states` bounds the states that one search visits. `max_memory` bounds the whole process's
    resident bytes, and defaults to half of the machine's or container's memory. `progress` is
    called often, with the number of states visited so far.
    """

    max_states: int | None = None
    max_memory: int | None = None
    progress: Callable[[int], None] | None = None

    def __post_init__(self) -> None:
        for name, limit in (("max_states", self.max_states), ("max_memory", self.max_memory)):
            if limit is not None and limit < 1:
                raise InputError(f"{name} should be at least 1, not {limit}")


class LimitReached(Exception):
    """Raised to stop a search, with the name of the limit reached, such as "max_states"."""


class Budget:
    """Tracks how many states and how much memory one search has used, against its limits."""

    def __init__(self, limits: Limits | None) -> None:
        self.limits = limits or Limits()
        self.states = 0
        self.stopped_by: str | None = None
        self._max_memory = self.limits.max_memory
        self._unchecked_bytes = 0

    def admit(self, states: int) -> int:
        """Count up to `states` more visited states, and return how many `max_states` allowed."""
        if self.limits.max_states is not None:
            states = min(states, self.limits.max_states - self.states)
        self.states += states
        return states

    def reserve(self, size: int) -> None:
        """Raise LimitReached if allocating `size` more bytes would exceed the memory limit."""
        if self.limits.progress:
            self.limits.progress(self.states)
        self._unchecked_bytes += size
        if self._unchecked_bytes >= _BYTES_BETWEEN_CHECKS:
            import psutil  # The import is here so that small stories never pay for it.

            self._unchecked_bytes = 0
            self._max_memory = self._max_memory or _machine_memory() // 2
            if psutil.Process().memory_info().rss + size + _BYTES_BETWEEN_CHECKS > self._max_memory:
                raise LimitReached("max_memory")

    @contextmanager
    def stopping(self) -> Iterator[None]:
        """Catch a reached limit inside the `with` block, and record its name in `stopped_by`."""
        try:
            yield
        except LimitReached as stop:
            self.stopped_by = self.stopped_by or str(stop)
        except MemoryError:  # The operating system refused memory before our limit was reached.
            self.stopped_by = self.stopped_by or "max_memory"


def _machine_memory() -> int:
    import psutil

    sizes: list[int] = [psutil.virtual_memory().total]
    for path in _CONTAINER_LIMITS:
        with suppress(OSError, ValueError):
            sizes.append(int(Path(path).read_text(encoding="ascii")))
    return min(sizes)
