"""Manages fork servers: processes with packages already imported, which fork into workers."""

import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from contextlib import suppress
from itertools import groupby
from pathlib import Path
from typing import Any, Self

from ashcore.engine.cache.fingerprints import Fingerprints, worker_environment
from ashcore.engine.cache.places import Places
from ashcore.engine.schedule.turns import Turns
from ashcore.engine.tasks.preload import modules_to_preload, package_of
from ashcore.engine.tasks.task import Task
from ashcore.engine.tracing.inputs import Trace, read_trace
from ashcore.engine.worker.forkserver import UNSAFE_TO_FORK
from ashcore.engine.worker.journal import JOB_FILE, read_journal, write_whole
from ashcore.engine.worker.stack import WORKER_FOLDER

_MAX_IDLE_SERVERS = 64


def can_fork() -> bool:
    """Return whether workers are forked. Windows cannot, and on macOS it is unsafe."""
    return sys.platform == "linux" and os.environ.get("ASHCORE_WORKERS") != "spawn"


def start_python(*arguments: str, **options: Any) -> subprocess.Popen[bytes]:
    command = [sys.executable, "-P", "-u", os.path.join(WORKER_FOLDER, "start.py"), *arguments]
    return subprocess.Popen(command, env=worker_environment(), start_new_session=True, **options)


def server_for(
    task: Task, places: Places, may_use_kernel: bool
) -> tuple[dict[str, Any], list[str]]:
    """Return the folder and paths that a task's fork server needs, and the modules to preload."""
    siblings = [os.path.dirname(places.path(task.script))] if task.script else []
    siblings = [places.path(task.cwd)] if task.cells else siblings
    path = [*siblings, places.root, *places.replacements.values()]
    context = {"root": places.root, "cwd": places.path(task.cwd), "path": path}
    others = {"site": places.site, "stdlib": places.stdlib, "may_use_kernel": may_use_kernel}
    wanted = modules_to_preload(task, places.root, path + sys.path, places.site)
    return context | others, [name for name in wanted if name.split(".")[0] not in UNSAFE_TO_FORK]


class Server:
    """The engine's handle on one fork server process (see `worker/forkserver.py`)."""

    def __init__(self, parent: "Server | None", folder: str) -> None:
        self.parent = parent
        self.folder = folder
        self.link: socket.socket | None = None
        # `ready` gives this server or, if its preloading failed, its nearest usable parent.
        self.ready: Future[Server | None] = Future()
        self.trace: Future[Trace] = Future()  # This trace lists what the server's imports read.
        self.forked_from: Server | None = None

    def fork(self, request: Sequence[object], stdout: int, stderr: int) -> socket.socket:
        """Have the server fork, and return a socket to the child. Raises OSError if it died."""
        if self.link is None:
            raise BrokenPipeError
        ours, theirs = socket.socketpair()
        with theirs:
            socket.send_fds(self.link, [b"."], [theirs.fileno(), stdout, stderr])
        ours.sendall(json.dumps(request).encode() + b"\n")
        return ours

    def traces(self) -> list[Trace]:
        """Return what this server and its parents read, which its workers inherit as inputs."""
        return [*self.forked_from.traces(), self.trace.result()] if self.forked_from else []

    def first_output(self) -> str:
        """Return what the topmost server below the root printed, to explain a failure to start."""
        if self.parent and self.parent.parent:
            return self.parent.first_output()
        with suppress(OSError):
            return Path(self.folder, "output").read_text(encoding="utf-8", errors="replace")
        return ""

    def close(self) -> None:
        if self.link:
            with suppress(OSError):
                self.link.shutdown(socket.SHUT_RDWR)
            self.link.close()


class Pool:
    """Holds fork servers, which builds and threads may share, until `close` or the process ends."""

    def __init__(self) -> None:
        self.forks = can_fork()
        # Only a fork server can remove a shared folder after a kill, so without one there is none.
        self._own_folder = (
            os.path.realpath(tempfile.mkdtemp(prefix="ashcore-")) if self.forks else ""
        )
        self.folder = self._own_folder or os.path.realpath(tempfile.gettempdir())
        self._servers: dict[tuple[str, ...], Server] = {}
        self.hashes: dict[str, Any] = {}  # All who use the pool share these digests of files.
        self.turns = Turns()
        self._lock = threading.RLock()
        self._first = Server(None, self.folder)
        self._first.ready.set_result(self._first)
        self._process = None
        if self.forks:
            self._first.link, theirs = socket.socketpair()
            with theirs:
                streams = {"stdin": theirs.fileno(), "stdout": subprocess.DEVNULL}
                self._process = start_python(self.folder, **streams)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def server(
        self, context: dict[str, Any], modules: Sequence[str], look: Callable[[], Fingerprints]
    ) -> Server:
        """Return the server for `context` and `modules`, which may be new and not yet `ready`."""
        environment = worker_environment()
        key: tuple[str, ...] = ()
        server = self._first
        with self._lock:
            packages = groupby(modules, package_of)
            for step in [[context, environment], *([*names] for _, names in packages)]:
                key = (*key, json.dumps(step))
                if key not in self._servers:
                    new = self._servers[key] = Server(server, tempfile.mkdtemp(dir=self.folder))
                    write_whole(os.path.join(new.folder, JOB_FILE), context)
                    arguments = new, step if key[1:] else environment, look
                    threading.Thread(target=self._start, args=arguments, daemon=True).start()
                server = self._servers[key]
        return server

    def _start(self, server: Server, to_load: object, look: Callable[[], Fingerprints]) -> None:
        assert server.parent
        parent = server.forked_from = server.parent.ready.result()
        usable = None if parent is self._first else parent
        with suppress(OSError), open(os.path.join(server.folder, "output"), "ab") as output:
            if parent:
                request = ["server", server.folder, to_load]
                server.link = parent.fork(request, output.fileno(), output.fileno())
                usable = server if server.link.recv(1) else usable
        server.ready.set_result(usable)
        try:  # Read the server's trace now, while the next server is importing its module.
            server.trace.set_result(read_trace(None, read_journal(server.folder), look()))
        except BaseException as error:
            server.trace.set_exception(error)

    def drop_outdated(self, look: Fingerprints) -> None:
        """Stop each fork server that imported a file which has changed since."""
        with self._lock:
            too_many = len(self._servers) > _MAX_IDLE_SERVERS
            for server in [each for each in self._servers.values() if each.trace.done()]:
                has_failed = server.trace.exception() or not server.ready.result()
                if too_many or has_failed or look.changed(server.trace.result().inputs):
                    self.drop(server)

    def drop(self, server: Server) -> None:
        with self._lock:
            for child in [each for each in self._servers.values() if each.parent is server]:
                self.drop(child)
            self._servers = {key: each for key, each in self._servers.items() if each is not server}
            server.close()
            shutil.rmtree(server.folder, ignore_errors=True)

    def close(self) -> None:
        with self._lock:
            for server in [*self._servers.values(), self._first]:
                server.close()
            self._servers = {}
        # The root fork server deletes the pool's folder once the other servers have exited.
        if self._process:
            threading.Thread(target=self._process.wait, daemon=True).start()
        if self._process and self._process.poll() is not None:
            shutil.rmtree(self._own_folder, ignore_errors=True)
