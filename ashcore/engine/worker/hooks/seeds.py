"""Makes a task repeatable by seeding `random` and NumPy, but not `secrets` or `os.urandom`."""

import hashlib
import os
from collections import Counter
from typing import Any

from ..stack import callers
from .tracer import Tracer


class Seeds:
    """Derives each seed from the task's id, the calling module and how often it has asked."""

    def __init__(self, tracer: Tracer) -> None:
        self._tracer = tracer
        self._task = ""
        self._counts: Counter[tuple[str, str]] = Counter()
        self._modules: dict[str, Any] = {}

    def begin_task(self, task_id: str) -> None:
        self._task = task_id
        self._seed_python()
        self._seed_numpy()
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(before=lambda: self._next("fork"), after_in_child=self._after_fork)

    def patch_python(self, random: Any) -> None:
        original = random.Random.seed

        def seed(stream: Any, a: Any = None, version: int = 2) -> None:
            original(stream, self._for_caller() if a is None else a, version)

        self._modules["random"] = random
        random.Random.seed = seed
        random.seed = random.random.__self__.seed
        # `random` reseeds itself after a fork. Register our handler later, so that our seed wins.
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(after_in_child=self._seed_python)
        self._seed_python()

    def patch_numpy(self, random: Any) -> None:
        """Patch `randbits`, from which every unseeded NumPy generator takes its entropy."""
        original = random.bit_generator.randbits
        random.bit_generator.randbits = lambda bits: self._for_caller() or original(bits)
        self._modules["numpy"] = random
        self._seed_numpy()

    def _seed_python(self) -> None:
        if "random" in self._modules:
            self._modules["random"].seed(_digest(self._task, "random"))

    def _seed_numpy(self) -> None:
        if "numpy" in self._modules:
            self._modules["numpy"].seed(_digest(self._task, "numpy") % 2**32)

    def _after_fork(self) -> None:
        """Give a forked child its own seeds. NumPy's global generator is inherited, as usual."""
        self._task += f"/{self._counts[self._task, 'fork']}"
        self._seed_python()

    def _for_caller(self) -> int | None:
        """Return the calling module's next seed, or None if it must stay random, like `uuid`."""
        names = (str(frame.f_globals.get("__name__")) for frame in callers())
        asker = next((name for name in names if name != "random"), "")
        if asker.partition(".")[0] in ("tempfile", "secrets", "uuid", "email", "multiprocessing"):
            return None
        # Imports may run in a shared fork server, so their seeds omit the task's id.
        return self._next(asker, "" if self._tracer.is_library_start_up() else None)

    def _next(self, asker: str, task: str | None = None) -> int:
        key = self._task if task is None else task, asker
        self._counts[key] += 1
        return _digest(*key, self._counts[key])


def _digest(*parts: object) -> int:
    return int.from_bytes(hashlib.sha256(ascii(parts).encode()).digest()[:16])
