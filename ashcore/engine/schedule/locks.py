"""Provides file locks between builds. They are in the temporary folder, not in a build's cache."""

import os
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

from ashcore.engine.digests import digest_data
from ashcore.engine.worker.journal import JOB_VARIABLE

_book_locks: dict[Path, BaseFileLock] = {}
_taking = threading.Lock()


def lock_for(path: Path, *, thread_local: bool = True) -> BaseFileLock:
    owner = os.getuid() if hasattr(os, "getuid") else ""
    name = f"ashcore-{digest_data([owner, str(path)])[:24]}.lock"
    return FileLock(Path(tempfile.gettempdir(), name), thread_local=thread_local)


@contextmanager
def running_alone(
    root: Path, say: Callable[[str], None], is_cancelled: Callable[[], bool]
) -> Iterator[None]:
    """Hold the book's lock, so that only one process at a time runs the book's analyses."""
    lock = _book_locks.setdefault(root, lock_for(root, thread_local=False))
    is_nested, has_lock, has_said = JOB_VARIABLE in os.environ, False, False
    while not (has_lock or is_nested or is_cancelled()):
        try:
            with _taking:
                has_lock = bool(lock.acquire(timeout=0.2))
        except Timeout:
            if not has_said:
                say("waiting for another build of this book to finish its analyses")
            has_said = True
    try:
        yield
    finally:
        if has_lock:
            with _taking:
                lock.release()
