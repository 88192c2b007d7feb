"""Kills a worker and its child processes when the task ends or the engine's socket closes.

The socket closes however the build dies, even by `kill -9`. If the engine sends a byte instead, the
worker prints a traceback before it is killed.
"""

import faulthandler
import os
import signal
import socket
import sys
import threading
import time
import warnings
from contextlib import suppress

from .hooks.tracer import Tracer
from .journal import Journal
from .kernel import ptrace, seccomp
from .kernel.syscalls import Recorder

_DUMP_SECONDS = 0.2
_PR_SET_PDEATHSIG = 1
_PR_SET_CHILD_SUBREAPER = 36


def adopt_orphans() -> None:
    seccomp.prctl(_PR_SET_CHILD_SUBREAPER, 1)


def die_with_parent() -> None:
    seccomp.prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)


def exit_when_told() -> None:
    """On Windows, start a thread that kills this worker when its stdin gets data or closes."""
    link = os.dup(0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    faulthandler.enable()

    def watch() -> None:
        os.read(link, 1)
        faulthandler.dump_traceback()
        os.system(f"taskkill /F /T /PID {os.getpid()} >NUL")

    threading.Thread(target=watch, daemon=True).start()


def fork_worker(engine: socket.socket, job_folder: str, tracer: Tracer) -> None:
    """Fork a worker, and return only in the worker. The parent supervises it and then exits."""
    adopt_orphans()
    faulthandler.enable()
    faulthandler.register(signal.SIGUSR2)
    with warnings.catch_warnings(action="ignore"):
        worker = ptrace.fork_traced() if tracer.kernel else os.fork()
    with suppress(OSError):
        os.setpgid(worker, 0)  # Both processes set the group, as either may run first.
    if worker == 0:
        die_with_parent()
        engine.close()
        return
    tracer.stop()
    signal.signal(signal.SIGTERM, lambda *_: os.killpg(worker, signal.SIGKILL))
    threading.Thread(target=_stop_when_told, args=[engine, worker], daemon=True).start()
    if tracer.kernel:
        code = ptrace.follow(worker, Recorder(worker, Journal(job_folder), tracer).note_call)
    else:
        code = os.waitstatus_to_exitcode(os.waitpid(worker, 0)[1])
    _kill_descendants(worker)
    os.closerange(1, 3)  # Close the output pipes now, so the engine need not wait for the exit.
    with suppress(OSError):
        engine.sendall(b"%d" % code)
    os._exit(0)


def _stop_when_told(engine: socket.socket, worker: int) -> None:
    with suppress(OSError):
        if engine.recv(1):
            os.kill(worker, signal.SIGUSR2)
            time.sleep(_DUMP_SECONDS)
    with suppress(OSError):
        os.killpg(worker, signal.SIGKILL)


def _kill_descendants(group: int) -> None:
    with suppress(OSError):
        os.killpg(group, signal.SIGKILL)
    # Reap the rest. On Linux, orphans that left the group, as browsers do, are now our children.
    options = os.WNOHANG | (ptrace.ANY_THREAD if sys.platform == "linux" else 0)
    with suppress(ChildProcessError):
        while True:
            if os.waitpid(-1, options)[0] == 0:  # `waitpid` raises once no child is left.
                import psutil

                for orphan in psutil.Process().children():
                    with suppress(psutil.Error):
                        orphan.kill()
                time.sleep(0.005)
