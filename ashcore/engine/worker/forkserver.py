"""Runs fork servers: processes that wait, with packages imported, to be forked into workers.

The servers form a tree. The root has imported only this package. Each child of the root has its own
working folder and import path. Each deeper server has imported one more package than its parent.

To request a fork, the engine sends a server three file descriptors: a socket, stdout and stderr.
The child then reads from that socket whether to become a server or a worker.
"""

import gc
import importlib
import json
import os
import socket
import sys
import threading
import warnings
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from . import setup, supervisor
from .hooks.tracer import Tracer
from .kernel import ptrace

# These packages hold threads, locks or devices that do not survive a fork, so never preload them.
UNSAFE_TO_FORK = {"polars", "duckdb", "torch", "tensorflow", "jax", "grpc", "cupy", "gevent"}
_ALLOCATIONS_PER_COLLECTION = 10_000  # Frequent garbage collection slows down the first chart.
THREADS_SAFE_TO_FORK = ("jemalloc_bg_thd",)


def serve(pool_folder: str) -> tuple[str, Tracer, socket.socket | None]:
    """Serve fork requests. This returns only in a new worker, with its job folder and tracer.

    A worker that is to leave checkpoints also gets its link to the engine.
    """
    engine = socket.socket(fileno=os.dup(0))
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    supervisor.adopt_orphans()
    gc.disable()  # Garbage collection would take a tenth of the import time and free little.
    first, kernel = os.getpid(), ptrace.is_available()
    tracer: Tracer | None = None
    while request := next_child(engine, _fork):
        engine, (role, folder, to_load) = request
        if role != "server":
            assert tracer
            leaves_checkpoints = role == "worker with checkpoints"
            supervisor.fork_worker(engine, folder, tracer, leaves_checkpoints)
            gc.set_threshold(_ALLOCATIONS_PER_COLLECTION)
            gc.enable()
            return folder, tracer, engine if leaves_checkpoints else None
        supervisor.die_with_parent()
        if tracer is None:
            os.environ.clear()
            os.environ.update(to_load)
            tracer = setup.prepare(folder, kernel)
        elif not _preload(to_load, folder, tracer):
            os._exit(0)
        # Keep a worker's garbage collector from touching, and so copying, these objects.
        gc.freeze()
        engine.sendall(b"\n")
    if os.getpid() == first:
        _clean_up(pool_folder)
    os._exit(0)


def next_child(engine: socket.socket, fork: Callable[[], int]) -> tuple[socket.socket, Any] | None:
    """Fork for each request. Return in a child, with its link and request, or None at the end."""
    while descriptors := _next_request(engine):
        if fork():
            for descriptor in descriptors:
                os.close(descriptor)
            continue
        link = socket.socket(fileno=descriptors[0])
        link.set_inheritable(False)
        engine.close()
        for stream, descriptor in enumerate(descriptors[1:], 1):
            os.dup2(descriptor, stream)
            os.close(descriptor)
        with link.makefile("rb", buffering=0) as lines:
            return link, json.loads(lines.readline() or os._exit(0))
    return None


def _next_request(engine: socket.socket) -> list[int]:
    """Wait for the engine's next three file descriptors. Return none if the engine has gone."""
    with suppress(ChildProcessError):
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass
    with suppress(OSError):
        return socket.recv_fds(engine, 1, 3)[1]
    return []


def _fork() -> int:
    # Python warns about forking with threads, but `_preload` has checked that it is safe.
    with warnings.catch_warnings(action="ignore"):
        return os.fork()


def _preload(modules: list[str], folder: str, tracer: Tracer) -> bool:
    """Import the `modules`, and return whether this process can still be forked safely."""
    with tracer.paused():
        tracer.journal.move_to(folder)
    before = set(sys.modules)
    try:
        for module in modules:
            importlib.import_module(module, __package__)
    except BaseException:
        return False  # The worker will hit the same import error, and report it.
    added = {name for name in sys.modules.keys() - before if not name.startswith(f"{__package__}.")}
    files = [getattr(sys.modules[name], "__dict__", {}).get("__file__") for name in added]
    with tracer.paused():
        return (
            all(tracer.is_installed(file) for file in files if isinstance(file, str))
            and UNSAFE_TO_FORK.isdisjoint(added)
            and not any(os.fstat(stream).st_size for stream in (1, 2))
            and not _has_threads()
        )


def _has_threads() -> bool:
    """Return whether other threads are running. Fork first, which stops OpenBLAS's threads."""
    if len(os.listdir("/proc/self/task")) > 1:
        os.waitpid(_fork() or os._exit(0), 0)
    for thread in set(os.listdir("/proc/self/task")) - {str(os.getpid())}:
        with suppress(OSError), open(f"/proc/self/task/{thread}/stat") as file:
            name, _, rest = file.read().partition("(")[2].rpartition(")")
            is_exiting = int(rest.split()[6]) & 4
            if name not in THREADS_SAFE_TO_FORK and not is_exiting:
                return True
    return threading.active_count() > 1


def _clean_up(pool_folder: str) -> None:
    import shutil

    with suppress(ChildProcessError):
        while True:
            os.wait()  # Each fork server exits when its socket to the engine closes.
    shutil.rmtree(pool_folder, ignore_errors=True)
