"""Processes that wait, with packages already imported, to be forked into workers.

They form a tree. The first has only this package. Its children each trace one working folder and
import path, and each of theirs has imported one installed module more than its parent.

The engine sends a server three descriptors: a socket, and the new process's two output streams.
The server forks, and the child reads from that socket what it is to become.
"""

import gc
import importlib
import json
import os
import socket
import sys
import threading
import warnings
from contextlib import suppress

from . import setup, supervisor
from .hooks.tracer import Tracer
from .kernel import ptrace

# Once imported, these hold threads, locks or devices that a fork does not carry over.
UNSAFE_TO_FORK = {"polars", "duckdb", "torch", "tensorflow", "jax", "grpc", "cupy", "gevent"}
_ALLOCATIONS_PER_COLLECTION = 10_000  # at Python's 700, collecting slows a first chart markedly
_THREADS_SAFE_TO_FORK = ("jemalloc_bg_thd",)


def serve(pool_folder: str) -> tuple[str, Tracer]:
    """Returns only in a worker, with its job's folder."""
    engine = socket.socket(fileno=os.dup(0))
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    supervisor.adopt_orphans()
    gc.disable()  # imports make little garbage, and looking for it is a tenth of their time
    first, kernel = os.getpid(), ptrace.is_available()
    tracer: Tracer | None = None
    while descriptors := _next_request(engine):
        if _fork():
            for descriptor in descriptors:
                os.close(descriptor)
            continue
        engine.close()
        engine = socket.socket(fileno=descriptors[0])
        engine.set_inheritable(False)
        for stream, descriptor in enumerate(descriptors[1:], 1):
            os.dup2(descriptor, stream)
            os.close(descriptor)
        with engine.makefile("rb", buffering=0) as lines:
            role, folder, to_load = json.loads(lines.readline() or os._exit(0))
        if role == "worker":
            assert tracer
            supervisor.fork_worker(engine, folder, tracer)
            gc.set_threshold(_ALLOCATIONS_PER_COLLECTION)
            gc.enable()
            return folder, tracer
        supervisor.die_with_parent()
        if tracer is None:
            os.environ.clear()
            os.environ.update(to_load)
            tracer = setup.prepare(folder, kernel)
        elif not _preload(to_load, folder, tracer):
            os._exit(0)
        gc.freeze()  # so that a worker's collections neither visit nor copy these objects
        engine.sendall(b"\n")
    if os.getpid() == first:
        _clean_up(pool_folder)
    os._exit(0)


def _next_request(engine: socket.socket) -> list[int]:
    """Empty once the engine has closed the socket, as it does however it dies."""
    with suppress(ChildProcessError):
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass
    with suppress(OSError):
        return socket.recv_fds(engine, 1, 3)[1]
    return []


def _fork() -> int:
    with warnings.catch_warnings(action="ignore"):  # of threads, which `_preload` has checked
        return os.fork()


def _preload(module: str, folder: str, tracer: Tracer) -> bool:
    """Whether workers forked from here would behave as if each had imported it."""
    with tracer.paused():
        tracer.journal.move_to(folder)
    before = set(sys.modules)
    try:
        importlib.import_module(module, __package__)
    except BaseException:
        return False  # the worker meets the same error, and reports it
    added = set(sys.modules) - before - {f"{__package__}{module}"}
    files = [getattr(sys.modules[name], "__dict__", {}).get("__file__") for name in added]
    with tracer.paused():
        return (
            all(tracer.is_installed(file) for file in files if isinstance(file, str))
            and UNSAFE_TO_FORK.isdisjoint(added)
            and not any(os.fstat(stream).st_size for stream in (1, 2))
            and not _has_threads()
        )


def _has_threads() -> bool:
    """Forks first, since a library that is ready for that, as OpenBLAS is, then stops its own."""
    os.waitpid(_fork() or os._exit(0), 0)
    for thread in set(os.listdir("/proc/self/task")) - {str(os.getpid())}:
        with suppress(OSError), open(f"/proc/self/task/{thread}/stat") as file:
            name, _, rest = file.read().partition("(")[2].rpartition(")")
            is_exiting = int(rest.split()[6]) & 4
            if name not in _THREADS_SAFE_TO_FORK and not is_exiting:
                return True
    return threading.active_count() > 1


def _clean_up(pool_folder: str) -> None:
    import shutil

    with suppress(ChildProcessError):
        while True:
            os.wait()  # each ends when its own socket closes
    shutil.rmtree(pool_folder, ignore_errors=True)
