"""Ties a worker that is a new Python, as on Windows and macOS, to the engine that started it.

The worker and all that it starts end with the `Leash`, and also if the engine is killed.
"""

import ctypes
import faulthandler
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

_EXTENDED_LIMITS, _KILL_ON_JOB_CLOSE, _MAY_ASSIGN = 9, 0x2000, 0x1
_DUMP_SECONDS = 0.3
_deadline: list[float] = []  # This is empty in a worker that was forked.

if sys.platform == "win32":
    _kernel = ctypes.WinDLL("kernel32")
    _kernel.CreateJobObjectW.restype = _kernel.OpenJobObjectW.restype = ctypes.c_void_p

    class _JobObject:
        """Holds a job object. Windows kills the processes in it when nobody holds it any longer."""

        def __init__(self, job_folder: str) -> None:
            self._job = ctypes.c_void_p(_kernel.CreateJobObjectW(None, _job_name(job_folder)))
            limits = (ctypes.c_uint32 * 36)()  # This is a JOBOBJECT_EXTENDED_LIMIT_INFORMATION.
            limits[4] = _KILL_ON_JOB_CLOSE
            _kernel.SetInformationJobObject(self._job, _EXTENDED_LIMITS, limits, len(limits) * 4)

        def attach(self, worker: int) -> None:
            """Do nothing. The worker joins by itself, as a launcher may stand between."""

        def end(self) -> None:
            if self._job:
                _kernel.CloseHandle(self._job)
                self._job.value = None

    Leash = _JobObject

    def _join(job_folder: str) -> None:
        job = ctypes.c_void_p(_kernel.OpenJobObjectW(_MAY_ASSIGN, False, _job_name(job_folder)))
        if not job:  # The engine has ended already.
            os._exit(1)
        _kernel.AssignProcessToJobObject(job, ctypes.c_void_p(-1))
        _kernel.CloseHandle(job)

else:

    class _Watchdog:
        """Holds a pipe to a shell, which kills the worker's process group when the pipe closes."""

        def __init__(self, job_folder: str) -> None:
            self._shell: subprocess.Popen[bytes] | None = None

        def attach(self, worker: int) -> None:
            command = ["/bin/sh", "-c", f"read _; kill -s KILL -- -{worker}"]
            streams = {"stdin": subprocess.PIPE, "stderr": subprocess.DEVNULL}
            self._shell = subprocess.Popen(command, **streams, start_new_session=True)  # type: ignore[call-overload]

        def end(self) -> None:
            if shell := self._shell:
                self._shell = None
                shell.communicate()

    Leash = _Watchdog

    def _join(job_folder: str) -> None:
        """Do nothing, as the worker was started in a process group of its own."""


def _job_name(job_folder: str) -> str:
    return os.path.basename(job_folder)


def begin(job_folder: str, deadline: float) -> None:
    """Prepare the worker. It prints its traceback if it crashes, or is about to run out of time."""
    _join(job_folder)
    faulthandler.enable()
    _deadline.append(deadline)
    _dump_before_deadline()


@contextmanager
def timeout_paused() -> Iterator[None]:
    """Leave out of the task's time a wait for another task, as the engine does."""
    began = time.time()
    if _deadline:
        faulthandler.cancel_dump_traceback_later()
    try:
        yield
    finally:
        if _deadline:
            _deadline[0] += time.time() - began
            _dump_before_deadline()


def _dump_before_deadline() -> None:
    with suppress(OverflowError):
        faulthandler.dump_traceback_later(max(_deadline[0] - time.time() - _DUMP_SECONDS, 0.01))
