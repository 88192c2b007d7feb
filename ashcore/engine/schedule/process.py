"""Starts and watches one worker process: captures its output and enforces its time limit."""

import os
import signal
import socket
import subprocess
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Protocol

from ashcore.engine.schedule.pool import Server, start_python
from ashcore.engine.worker.journal import ANSWER, QUESTION, pause_after, read_json, write_whole
from ashcore.engine.worker.spawned import Leash

MAX_OUTPUT_BYTES = 16 * 2**20

_GRACE_SECONDS = 5
_KILLED = -9
_WINDOWS_EXCEPTION = 0x80000000


@dataclass(frozen=True)
class Exit:
    code: int  # A negative exit code is the number of the signal that killed the process.
    timed_out: bool = False
    stdout: str = ""
    stderr: str = ""
    has_started: bool = True

    def describe(self) -> str:
        if self.code >= _WINDOWS_EXCEPTION:
            return f"it crashed with the exception {self.code:#X}".replace("0X", "0x")
        if self.code < 0 and -self.code in set(signal.Signals):
            return f"it crashed with {signal.Signals(-self.code).name}"
        return f"its process exited with status {self.code} before it had finished"


class Watcher(Protocol):
    """Looks after the checkpoints of one worker."""

    def take_offer(self, message: bytes, descriptor: int) -> None: ...

    def is_stuck(self) -> bool: ...


class Worker:
    """A worker process, which is forked from `server` or, without a server, is a new Python."""

    def __init__(
        self, server: Server | None, job_folder: str, watcher: Watcher | None, timeout: float
    ) -> None:
        self._timeout = timeout
        self._folder = job_folder
        self._watcher = watcher
        role = "worker with checkpoints" if watcher else "worker"
        self._stdout, self._stderr = _Capture(), _Capture()
        self._stopping = threading.Lock()
        ends = self._stdout.write_end, self._stderr.write_end
        try:
            self._link = server and server.fork([role, job_folder, None], *ends)
            if not server:
                streams = {"stdin": subprocess.DEVNULL, "stdout": ends[0], "stderr": ends[1]}
                self._leash = Leash(job_folder)
                self._process = start_python(job_folder, str(time.time() + timeout), **streams)
                self._leash.attach(self._process.pid)
        finally:
            for end in ends:
                os.close(end)

    def finish(self, answer: Callable[[Any], object]) -> Exit:
        """Wait for the worker to exit, calling `answer` for each `ashcore.result` request."""
        last_heard = time.monotonic()
        deadline, timed_out = last_heard + self._timeout, False
        try:
            while (code := self._wait(pause_after(time.monotonic() - last_heard))) is None:
                for name in os.listdir(self._folder):
                    if name.endswith(QUESTION):
                        asked, path = time.monotonic(), os.path.join(self._folder, name)
                        try:
                            question = read_json(path)
                            os.remove(path)
                        except PermissionError:  # Windows locks the file while it is renamed.
                            continue
                        write_whole(path.removesuffix(QUESTION) + ANSWER, answer(question))
                        last_heard = time.monotonic()
                        deadline += last_heard - asked  # Time spent answering extends the timeout.
                if self._watcher and self._watcher.is_stuck():
                    self.stop()
                if time.monotonic() > deadline + _GRACE_SECONDS and timed_out:
                    code = _KILLED
                    break
                if time.monotonic() > deadline and not timed_out:
                    timed_out = True
                    self.stop(with_traceback=True)
        finally:
            with self._stopping:
                self._link.close() if self._link else self._end_process()
        return Exit(code, timed_out, self._stdout.text(), self._stderr.text())

    def _end_process(self) -> None:
        self._leash.end()
        self._process.kill()

    def stop(self, with_traceback: bool = False) -> None:
        """Kill the worker and every process that it started. Any thread may call this method."""
        with self._stopping, suppress(OSError, ValueError):
            if not self._link:
                self._end_process()
            elif with_traceback:
                self._link.sendall(b"!")
            else:
                self._link.shutdown(1)

    def _wait(self, seconds: float) -> int | None:
        if not self._link:
            with suppress(subprocess.TimeoutExpired):
                return self._process.wait(seconds)
            return None
        self._link.settimeout(seconds)
        try:
            message, descriptors, _, _ = socket.recv_fds(self._link, 64, 1)
        except TimeoutError:
            return None
        except OSError:
            return _KILLED
        if self._watcher and descriptors:
            self._watcher.take_offer(message, descriptors[0])
            return None
        return int(message or _KILLED)


class _Capture:
    """Reads a pipe in a background thread, and keeps the first MAX_OUTPUT_BYTES of the data."""

    def __init__(self) -> None:
        self._data = bytearray()
        read_end, self.write_end = os.pipe()
        self._thread = threading.Thread(target=self._drain, args=[read_end], daemon=True)
        self._thread.start()

    def _drain(self, read_end: int) -> None:
        with open(read_end, "rb", buffering=0) as pipe:
            while chunk := pipe.read(65536):
                if len(self._data) <= MAX_OUTPUT_BYTES:
                    self._data += chunk

    def text(self) -> str:
        # Wait only briefly, as a stray child process may still hold the pipe open.
        self._thread.join(_GRACE_SECONDS)
        text = self._data[:MAX_OUTPUT_BYTES].decode(errors="replace").replace("\r\n", "\n")
        if len(self._data) > MAX_OUTPUT_BYTES:
            text += f"\n[cut at the limit of {MAX_OUTPUT_BYTES // 2**20} MB]\n"
        return text
