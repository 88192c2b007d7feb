"""Kills a worker and its child processes when the task ends or the engine's socket closes.

The socket closes however the build dies, even by `kill -9`. If the engine sends a byte instead, the
worker prints a traceback before it is killed.
"""

import faulthandler
import os
import signal
import socket
import threading
import time
import warnings
from collections.abc import Callable
from contextlib import suppress
from os import access  # Keep the real function, as the worker replaces `os.access`.

from .hooks.tracer import NEW_RUN, Tracer
from .journal import Journal
from .kernel import ptrace, seccomp
from .kernel.syscalls import Recorder

CHECKPOINT_NAME = "ashcore copy"  # A process with this name outlives the task that left it.

_DUMP_SECONDS = 0.2
_PR_SET_PDEATHSIG = 1
_PR_SET_CHILD_SUBREAPER = 36


def adopt_orphans() -> None:
    seccomp.prctl(_PR_SET_CHILD_SUBREAPER, 1)


def die_with_parent() -> None:
    seccomp.prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)


def fork_worker(
    engine: socket.socket, job_folder: str, tracer: Tracer, leaves_checkpoints: bool
) -> None:
    """Fork a worker, and return only in the worker. The parent supervises it and then exits."""
    faulthandler.enable()
    faulthandler.register(signal.SIGUSR2)
    with warnings.catch_warnings(action="ignore"):
        if tracer.kernel and leaves_checkpoints:
            _fork_under_lasting_tracer(engine, job_folder, tracer)
        is_tracing = tracer.kernel and not leaves_checkpoints
        supervise(engine, job_folder, tracer, ptrace.fork_traced if is_tracing else os.fork)
    if not leaves_checkpoints:
        engine.close()


def _fork_under_lasting_tracer(engine: socket.socket, job_folder: str, tracer: Tracer) -> None:
    """Return in a child. The parent traces it, and stays for as long as any checkpoint lives."""
    if ptrace.fork_traced():
        adopt_orphans()
        tracer.stop()
        engine.close()
        for stream in (1, 2):
            os.dup2(0, stream)
        with suppress(ChildProcessError):
            ptrace.follow(None, Recorder(Journal(job_folder), tracer).note_call)
        os._exit(0)


def supervise(
    engine: socket.socket, job_folder: str, tracer: Tracer, fork: Callable[[], int]
) -> None:
    """Return only in the child of `fork`. The parent tells the engine how that ended, and exits."""
    adopt_orphans()
    access(NEW_RUN + job_folder, os.F_OK)
    if (worker := fork()) < 0:
        os._exit(1)
    with suppress(OSError):
        os.setpgid(worker, 0)  # Both processes set the group, as either may run first.
    if worker == 0:
        die_with_parent()
        return
    try:
        tracer.stop()
        signal.signal(signal.SIGTERM, lambda *_: os.killpg(worker, signal.SIGKILL))
        threading.Thread(target=_stop_when_told, args=[engine, worker], daemon=True).start()
        if fork is ptrace.fork_traced:
            code = ptrace.follow(worker, Recorder(Journal(job_folder), tracer).note_call)
        else:
            code = os.waitstatus_to_exitcode(os.waitpid(worker, 0)[1])
        _kill_descendants(worker)
        os.closerange(1, 3)  # Close the output pipes now, so the engine need not wait for the exit.
        engine.sendall(b"%d" % code)
    finally:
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
    options = os.WNOHANG | ptrace.ANY_THREAD
    with suppress(ChildProcessError):
        while True:
            if os.waitpid(-1, options)[0] == 0:  # `waitpid` raises once no child is left.
                import psutil

                with suppress(psutil.Error):
                    children = psutil.Process().children()
                    orphans = [each for each in children if each.name() != CHECKPOINT_NAME]
                    if children and not orphans:
                        return
                    for orphan in orphans:
                        orphan.kill()
                time.sleep(0.005)
