"""Ends a worker, and all that it started, when it finishes or its standard input closes.

The input closes however the build dies, `kill -9` included. A byte on it asks for the same stop,
with a dump of where the analysis stood.
"""

import faulthandler
import os
import signal
import sys
import threading
import time
from contextlib import suppress

SIGNAL_EXIT_BASE = 128

_DUMP_SECONDS = 0.2
_PR_SET_PDEATHSIG = 1
_PR_SET_CHILD_SUBREAPER = 36


def supervise(job_folder: str) -> None:
    """Returns in the process that is to run the analysis."""
    lifeline = os.dup(0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    faulthandler.enable()
    if sys.platform == "win32":
        threading.Thread(target=_exit_when_told, args=[lifeline], daemon=True).start()
    else:
        _fork_under_watch(lifeline, job_folder)


def _exit_when_told(lifeline: int) -> None:
    os.read(lifeline, 1)
    faulthandler.dump_traceback()
    os.system(f"taskkill /F /T /PID {os.getpid()} >NUL")


def _fork_under_watch(lifeline: int, job_folder: str) -> None:
    """A process watches, since a thread could not act while C code holds the interpreter."""
    _prctl(_PR_SET_CHILD_SUBREAPER, 1)
    faulthandler.register(signal.SIGUSR2)
    child = os.fork()
    with suppress(OSError):
        os.setpgid(child, 0)  # in both processes, as either may come first
    if child == 0:
        _prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
        os.close(lifeline)
        return
    abandoned = threading.Event()

    def stop_when_told() -> None:
        with suppress(OSError):
            if os.read(lifeline, 1):
                os.kill(child, signal.SIGUSR2)
                time.sleep(_DUMP_SECONDS)
            else:
                abandoned.set()
            os.killpg(child, signal.SIGKILL)

    signal.signal(signal.SIGTERM, lambda *_: os.killpg(child, signal.SIGKILL))
    threading.Thread(target=stop_when_told, daemon=True).start()
    code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    _kill_descendants(child)
    if abandoned.is_set():
        import shutil

        shutil.rmtree(job_folder, ignore_errors=True)
    os._exit(code if code >= 0 else SIGNAL_EXIT_BASE - code)


def _kill_descendants(group: int) -> None:
    with suppress(OSError):
        os.killpg(group, signal.SIGKILL)
    # On Linux even those that left the group, as browsers do, have become our children.
    with suppress(OSError):
        while True:
            if os.waitpid(-1, os.WNOHANG)[0] == 0:  # raises once there are none
                for orphan in _children():
                    os.kill(orphan, signal.SIGKILL)
                time.sleep(0.005)


def _children() -> list[int]:
    found = []
    for pid in filter(str.isdigit, os.listdir("/proc")):
        with suppress(OSError), open(f"/proc/{pid}/stat", "rb") as stat:
            if int(stat.read().rpartition(b")")[2].split()[1]) == os.getpid():
                found.append(int(pid))
    return found


def _prctl(option: int, value: int) -> None:
    if sys.platform == "linux":
        with suppress(ImportError, OSError):
            import ctypes

            ctypes.CDLL(None).prctl(option, int(value), 0, 0, 0)
