"""Leaves a waiting copy of the worker after a slow cell, from which an edited page can go on.

The engine first inspects the worker, and agrees only if a copy would behave like the original. A
copy then acts as a fork server: each request forks a supervisor and a worker that resumes the page.
"""

import ctypes
import fcntl
import gc
import os
import re
import socket
import time
from contextlib import suppress
from typing import Any, NamedTuple

from . import forkserver, supervisor
from .hooks.tracer import Tracer
from .journal import JOB_FILE, read_json
from .kernel import seccomp
from .setup import move_to_job

SLOW_SECONDS = 0.3  # A copy is left once the cells since the last one have taken this long.

_PR_SET_NAME = 15
_OMP_PAUSE_SOFT = 1
# Unlike `os.fork`, this runs none of Python's handlers, which would reseed `random`, for example.
_exact_fork = ctypes.PyDLL(None).fork


class _OpenFile(NamedTuple):
    descriptor: int
    path: str
    flags: int
    offset: int
    shares_offset_with: int | None


class CopyMaker:
    def __init__(self, engine: socket.socket, tracer: Tracer) -> None:
        self._engine = engine
        self._tracer = tracer
        self._since = time.monotonic()

    def offer(self, cell: int) -> dict[str, Any] | None:
        """Leave a copy if one is due. Return None here, and the new job in a resumed worker."""
        is_due = time.monotonic() - self._since >= SLOW_SECONDS
        if not is_due or os.getpid() != self._tracer.worker:
            return None
        with self._tracer.paused():
            _stop_openmp()
            link, theirs = socket.socketpair()
            ours = link, theirs, self._engine
            with theirs:  # The message names the descriptors that are not the cells' own.
                message = b"%d %d %d %d %d" % (cell, os.getpid(), *map(socket.socket.fileno, ours))
                socket.send_fds(self._engine, [message], [theirs.fileno()])
            with link:
                job = self._fork_copy(link) if link.recv(1) else None
        self._since = time.monotonic()
        return job

    def _fork_copy(self, link: socket.socket) -> dict[str, Any] | None:
        files, folder, collects = _open_files(), os.getcwd(), gc.isenabled()
        # Fork twice, so that the cells' own code never finds the copy among its children.
        if middle := _exact_fork():
            with suppress(ChildProcessError):
                os.waitpid(middle, 0) if middle > 0 else None
            return None
        try:
            gc.disable()  # A finalizer could write or delete a file that the worker is using.
            os.setpgid(0, 0)
            _name_process(supervisor.CHECKPOINT_NAME)
            if copy := _exact_fork():
                link.sendall(b"%d" % copy)
                os._exit(0)
            self._engine.close()
            job = self._wait_for_edit(link, files)
            os.chdir(folder)
        except BaseException:
            os._exit(1)
        gc.enable() if collects else None
        return job

    def _wait_for_edit(self, link: socket.socket, files: list[_OpenFile]) -> dict[str, Any]:
        """Return only in a resumed worker, which has open files of its own again."""
        tracer = self._tracer
        if (request := forkserver.next_child(link, _exact_fork)) is None:
            os._exit(0)
        self._engine, (_, folder, _) = request
        _name_process("python")
        supervisor.supervise(self._engine, folder, tracer, _exact_fork)
        for each in files:
            _reopen(each, each.path.replace(tracer.journal.folder, folder, 1))
        job: dict[str, Any] = read_json(os.path.join(folder, JOB_FILE))
        move_to_job(folder, tracer, job)
        return job


def _name_process(name: str) -> None:
    text = ctypes.create_string_buffer(name.encode())
    seccomp.prctl(_PR_SET_NAME, ctypes.addressof(text))


def _stop_openmp() -> None:
    """End OpenMP's idle threads, which a fork would lose. The library starts new ones by itself."""
    with open("/proc/self/maps", encoding="utf-8", errors="replace") as maps:
        libraries = set(re.findall(r"(?m)/.*/libgomp[^/\n]*$", maps.read()))
    for path in libraries:
        with suppress(OSError, AttributeError):
            ctypes.CDLL(path).omp_pause_resource_all(_OMP_PAUSE_SOFT)


def _open_files() -> list[_OpenFile]:
    """List the open files. A fork shares their offsets, so each resumed worker must reopen them."""
    files: list[_OpenFile] = []
    for descriptor in sorted(map(int, os.listdir("/proc/self/fd"))):
        with suppress(OSError):  # The links to the engine have no offset.
            offset, path = _offset(descriptor), os.readlink(f"/proc/self/fd/{descriptor}")
            same = (each for each in files if (each.path, each.offset) == (path, offset))
            twins = (each.descriptor for each in same if _moves_with(each, descriptor))
            flags = fcntl.fcntl(descriptor, fcntl.F_GETFL)
            files.append(_OpenFile(descriptor, path, flags, offset, next(twins, None)))
    return files


def _offset(descriptor: int) -> int:
    return os.lseek(descriptor, 0, os.SEEK_CUR)


def _moves_with(file: _OpenFile, other: int) -> bool:
    os.lseek(file.descriptor, 1, os.SEEK_CUR)
    has_moved = _offset(other) != file.offset
    os.lseek(file.descriptor, file.offset, os.SEEK_SET)
    return has_moved


def _reopen(file: _OpenFile, path: str) -> None:
    is_inheritable = os.get_inheritable(file.descriptor)
    if file.shares_offset_with is not None:
        os.dup2(file.shares_offset_with, file.descriptor, is_inheritable)
        return
    is_ours = path != file.path  # The journal and the printed text start afresh in the new folder.
    fresh = os.open(path, file.flags | (os.O_CREAT if is_ours else 0), 0o666)
    os.lseek(fresh, 0 if is_ours else file.offset, os.SEEK_SET)
    os.dup2(fresh, file.descriptor, is_inheritable)
    os.close(fresh)
