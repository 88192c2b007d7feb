"""Inspects a paused worker through Linux's /proc, to tell whether a copy of it would be exact."""

import os
import re
import stat
import struct
import time
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

from ashcore.engine.worker.forkserver import THREADS_SAFE_TO_FORK
from ashcore.engine.worker.supervisor import CHECKPOINT_NAME

# The threads of these libraries are idle between calls, and are started again after a fork.
_SURVIVES_FORK = re.compile(r"/pyarrow/|/libarrow|openblas")
# These only tidy up. Polars starts the last on import, and so does any package that imports Polars.
_NEVER_MISSED = (*THREADS_SAFE_TO_FORK, "polars-ooc-clea")
_SYSTEM_LIBRARY = re.compile(r"/(?:libc|libpthread|libstdc\+\+|libgcc_s|ld)[-.][^/]*$|^\[")
_HARMLESS_DEVICES = ("/dev/null", "/dev/zero", "/dev/random", "/dev/urandom")
_SETTLING_SECONDS = 0.3  # A library's threads may spin for a moment before they sleep.
_STACK_BYTES = 4096
# These are the numbers of two system calls on x86-64 and on arm64.
_FUTEX, _YIELD = ("202", "98"), ("24", "124")


class _Mapping(NamedTuple):
    start: int
    end: int
    mode: str
    path: str


class Descriptor(NamedTuple):
    path: str
    flags: int
    obstacle: str


def descriptors_of(pid: int, links: Collection[str]) -> Iterator[Descriptor]:
    """Yield what the process has open, except the sockets `links`, which lead to the engine."""
    for entry in Path(f"/proc/{pid}/fd").iterdir():
        if entry.name in links or (path := os.readlink(entry)) in _HARMLESS_DEVICES:
            continue
        status = entry.stat()
        details = Path(f"/proc/{pid}/fdinfo/{entry.name}").read_text("ascii", "replace")
        obstacle = ""
        if not (stat.S_ISREG(status.st_mode) or stat.S_ISDIR(status.st_mode)):
            kind = "connection" if stat.S_ISSOCK(status.st_mode) else "pipe or device"
            obstacle = f"a {kind} was open"
        elif not status.st_nlink:
            obstacle = "a temporary or deleted file was open"
        elif "\nlock:" in details:
            obstacle = f"{os.path.basename(path)} was locked, as a database in use is"
        yield Descriptor(path, int(re.findall(r"flags:\s*(\d+)", details)[0], 8), obstacle)


def obstacles(pid: int) -> Iterator[str]:
    """Yield what a fork would lose, or would share with the original, apart from open files."""
    mappings = [*_mappings(pid)]
    for thread in sorted({*os.listdir(f"/proc/{pid}/task")} - {str(pid)}):
        with suppress(FileNotFoundError, ProcessLookupError):  # The thread may have just ended.
            name = Path(f"/proc/{pid}/task/{thread}/comm").read_text("utf-8", "replace").strip()
            if name in _NEVER_MISSED:
                continue
            library, is_idle = _where_it_sleeps(pid, thread, mappings)
            if not (is_idle and _SURVIVES_FORK.search(library)):
                package = re.search(r"-packages/_*([A-Za-z]+)", library)
                yield f"{package[1]} had started threads" if package else "a thread was running"
    # A program that the cells started in the background now belongs to the worker's supervisor.
    for other in psutil.Process(psutil.Process(pid).ppid()).children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            is_alive = other.status() != psutil.STATUS_ZOMBIE or other.ppid() == pid
            if other.pid != pid and other.name() != CHECKPOINT_NAME and is_alive:
                yield "a program that the cells started was running"
    if any(each.mode[1::2] == "ws" for each in mappings):
        yield "memory was shared with a file or another process"


def _mappings(pid: int) -> Iterator[_Mapping]:
    for line in Path(f"/proc/{pid}/maps").read_text("utf-8", "replace").splitlines():
        addresses, mode, _, _, _, *path = line.split(maxsplit=5)
        start, end = (int(each, 16) for each in addresses.split("-"))
        yield _Mapping(start, end, mode, "".join(path))


def _system_call(pid: int, thread: str) -> list[str]:
    """Return the number and arguments of a sleeping thread's call, then its stack pointer."""
    return Path(f"/proc/{pid}/task/{thread}/syscall").read_text("ascii").split()[:-1]


def _where_it_sleeps(pid: int, thread: str, mappings: list[_Mapping]) -> tuple[str, bool]:
    """Return the library that a thread's stack returns to, and whether it waits for work."""
    deadline = time.monotonic() + _SETTLING_SECONDS
    while not (call := _system_call(pid, thread)) or call[0] in ("-1", *_YIELD):
        if time.monotonic() > deadline:
            return "", False
        time.sleep(0.005)
    with open(f"/proc/{pid}/mem", "rb", buffering=0) as memory:
        stack = os.pread(memory.fileno(), _STACK_BYTES, int(call[-1], 16))
    code = [each for each in mappings if "x" in each.mode and not _SYSTEM_LIBRARY.search(each.path)]
    words = (word for (word,) in struct.iter_unpack("Q", stack))
    libraries = (each.path for word in words for each in code if each.start <= word < each.end)
    return next(libraries, ""), call[0] in _FUTEX


def is_deadlocked(pid: int) -> bool:
    """Return whether all the threads of a process without children wait for ever for a lock."""
    with suppress(OSError, psutil.Error):
        calls = [_system_call(pid, thread) for thread in os.listdir(f"/proc/{pid}/task")]
        is_waiting = all(call and call[0] in _FUTEX and call[4] == "0x0" for call in calls)
        return is_waiting and not psutil.Process(pid).children()
    return False


def memory_of(pid: int) -> int:
    """Return the bytes that a process uses, with shared pages divided among their users."""
    with suppress(psutil.Error):
        return int(psutil.Process(pid).memory_full_info().pss)
    return 0


def wait_until_gone(pid: int) -> None:
    deadline = time.monotonic() + 1
    while memory_of(pid) and time.monotonic() < deadline:
        time.sleep(0.002)
