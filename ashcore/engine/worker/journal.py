"""Defines the files in a job's folder through which a worker and the engine communicate.

The journal gets one line of JSON for each event as it happens, so the record survives a crash.
Child processes append to the same journal.
"""

import errno
import json
import os
import sys
import threading
import time
from contextlib import suppress
from typing import Any

from .spawned import timeout_paused

JOB_FILE = "job.json"
JOURNAL_FILE = "journal.jsonl"
VALUES_FILE = "values.json"
OUTPUTS_FILE = "outputs-{cell}.json"  # For a preview, each cell's outputs are written at once.
OBJECTS_FILE = "objects.pickle"
QUESTION, ANSWER = ".question", ".answer"
JOB_VARIABLE = "ASHCORE_JOB"

Event = list[Any]  # An event is its kind, such as "file", followed by its details.

_LONGEST_PAUSE_SECONDS = 0.02


class Journal:
    def __init__(self, folder: str) -> None:
        self.folder = folder
        self._descriptor = _open(folder)

    def move_to(self, folder: str) -> None:
        old, self.folder, self._descriptor = self._descriptor, folder, _open(folder)
        os.close(old)

    def add(self, kind: str, *details: object) -> None:
        """Append an event. Exit if that fails, since the result would otherwise miss an input."""
        line = json.dumps([kind, *details]).encode() + b"\n"
        try:
            if _append(self._descriptor, line) < len(line):
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        except OSError as error:
            message = f"what it reads cannot be recorded in {self.folder}: {error}\n"
            with suppress(OSError):
                os.write(2, message.encode())
            os._exit(1)

    def ask(self, question: object) -> Any:
        """Send a request to the engine through a file, and wait for the file with the answer."""
        stem = os.path.join(self.folder, os.urandom(8).hex())
        write_whole(stem + QUESTION, question)
        started = time.monotonic()
        with timeout_paused():
            while True:
                with suppress(FileNotFoundError, PermissionError):  # Windows locks it in a rename.
                    return read_json(stem + ANSWER)
                time.sleep(pause_after(time.monotonic() - started))


def _open(folder: str) -> int:
    return os.open(os.path.join(folder, JOURNAL_FILE), os.O_WRONLY | os.O_APPEND | os.O_CREAT)


if sys.platform == "win32":
    import msvcrt

    _turn = threading.RLock()
    _FAR_PAST_THE_END = 2**31 - 2

    def _append(descriptor: int, line: bytes) -> int:
        """Write under a lock. Here O_APPEND seeks and then writes, so processes can lose lines."""
        with _turn:
            os.lseek(descriptor, _FAR_PAST_THE_END, os.SEEK_SET)
            for _ in range(10_000):
                with suppress(PermissionError):
                    msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
                    break
                time.sleep(0.001)
            written = os.write(descriptor, line)
            os.lseek(descriptor, _FAR_PAST_THE_END, os.SEEK_SET)
            msvcrt.locking(descriptor, msvcrt.LK_UNLCK, 1)
            return written

else:
    _append = os.write


def pause_after(waited: float) -> float:
    """Return the seconds to sleep before polling again, which grow with the time `waited`."""
    return min(0.0005 + waited / 4, _LONGEST_PAUSE_SECONDS)


def write_whole(path: str, data: object) -> None:
    with open(f"{path}.partial", "wb") as file:
        file.write(json.dumps(data).encode())
    os.replace(f"{path}.partial", path)


def read_json(path: str) -> Any:
    with open(path, "rb") as file:
        return json.loads(file.read())


def read_journal(folder: str) -> list[Event]:
    with suppress(FileNotFoundError), open(os.path.join(folder, JOURNAL_FILE), "rb") as file:
        return list(json.loads(b"[%s]" % b",".join(line for line in file if line.endswith(b"\n"))))
    return []
