"""Merges the events from ptrace with the events from Python's hooks, and drops harmless reads."""

import os
import re
import sys
from collections.abc import Iterator

from ashcore.engine.cache.places import Places, is_machine_file
from ashcore.engine.worker import disk
from ashcore.engine.worker.harmless import is_system_bookkeeping
from ashcore.engine.worker.journal import Event
from ashcore.engine.worker.stack import WORKER_FOLDER

_WRITES = ("wrote", "made", "made_folder", "read_back")
_CONTENTS = ("file", "source", "stat", "log", "program")
_ABOUT_PATHS = {*_WRITES, *_CONTENTS, "exists", "folder", "link", "time"}
_LIBRARY = re.compile(r"\.so(\.[\d.]+)?$")
_SOFTWARE = ("/opt/", "/nix/", "/snap/", "/sbin/", "/home/linuxbrew/")
_SQLITE_COMPANIONS = ("-shm", "-journal", "-wal")


def merged(events: list[Event], places: Places) -> list[Event]:
    """Return the events from Python's hooks, plus each event from ptrace that adds information.

    A file of installed software, or in `.git`, is a "system" input and not one of the book's files.
    """
    python = [event for event in events if event[0] != "kernel"]
    explained = {(event[0], event[1]) for event in python if event[0] in (*_CONTENTS, "exists")}
    explained_paths = {path for _, path in explained}
    discarded = {event[2] for event in events if event[:2] == ["kernel", "discarded"]}
    machine = _PathClassifier(places, [e[2] for e in events if e[:2] == ["kernel", "program"]])
    result: list[Event] = []
    if machine.has_run_programs and ["probe", ""] not in python:
        # Any program that the task ran may have read any environment variable.
        result.append(["environment", ""])
    for event in events:
        if event[0] != "kernel":
            if event[0] not in _ABOUT_PATHS or not machine.is_harmless(*event[:2]):
                result.append(event)
            continue
        _, kind, path, from_cwd, observed = event
        if kind == "log" and not _is_beside_sqlite(path):
            kind = "file"
        if kind in ("stat", "exists") and path in explained_paths:
            continue
        if kind == "file" and (("file", path) in explained or path in discarded):
            continue
        if kind == "discarded" or machine.is_harmless(kind, path):
            continue
        if kind == "may_write":  # A file opened for writing counts as written only if it changed.
            if _time_and_size(disk.stamp_of(path)) != _time_and_size(observed):
                result.append(["wrote", path])
        elif kind in _WRITES:
            result.append([kind, path])
        else:
            result += machine.reads(kind, path, from_cwd, observed)
    return result


def _time_and_size(stamp: disk.Stamp | None) -> tuple[int, int] | None:
    return (stamp[0], stamp[disk.SIZE]) if stamp else None


def _is_beside_sqlite(path: str) -> bool:
    if not path.endswith(_SQLITE_COMPANIONS):
        return False
    database = path.rpartition("-")[0]
    if disk.kind_of(database) != "file" or not os.access(database, os.R_OK):
        return False
    with open(database, "rb") as file:
        return file.read(16) == b"SQLite format 3\0"


class _PathClassifier:
    def __init__(self, places: Places, programs: list[str]) -> None:
        self._places = places
        self._on_path = set(os.get_exec_path())
        self._python = {os.path.join(prefix, "bin") for prefix in (sys.prefix, sys.base_prefix)}
        self.has_run_programs = not all(map(self._is_this_python, programs))
        homes = {os.path.dirname(os.path.dirname(os.path.realpath(each))) for each in programs}
        folders = (os.path.join(each, "") for each in (sys.prefix, sys.base_prefix, *homes))
        apart = (each for each in (*_SOFTWARE, *folders) if not places.root.startswith(each))
        self._software = tuple(each for each in apart if not disk.is_within(each, places.root))

    def is_harmless(self, kind: str, path: str) -> bool:
        if is_system_bookkeeping(kind, path):
            return not disk.is_within(path, self._places.root) or path.endswith("pyvenv.cfg")
        # SQLite's temporary files are harmless, unless they hold committed data.
        if path.endswith("-wal") and (kind == "log" or (disk.stamp_of(path) or [0] * 3)[disk.SIZE]):
            return False
        return _is_beside_sqlite(path)

    def _is_this_python(self, path: str) -> bool:
        folder, name = os.path.split(path)
        return name.startswith("python") and folder in self._python

    def reads(self, kind: str, path: str, from_cwd: bool, observed: object) -> Iterator[Event]:
        folder, name = os.path.split(path)
        is_file = kind in _CONTENTS and isinstance(observed, list) and observed[0] is not None
        if disk.is_within(path, WORKER_FOLDER) or self._is_this_python(path):
            return  # The versions of ashcore and of Python are already inputs.
        if any(disk.is_within(path, site) for site in self._places.site):
            if not _LIBRARY.search(name) and not name.endswith(".pth"):
                yield ["source" if name.endswith(".py") else "file", path, False, observed]
            return
        if folder in self._on_path and kind in ("program", "stat", "exists"):
            yield ["command", name]
        if kind == "program" and name == "date" and is_file:
            yield ["unrepeatable", "reads the time of day"]
        if is_file and self._is_software(path):
            yield ["system", path, from_cwd, observed]
        elif kind == "folder":
            yield ["listed", path, from_cwd, observed]
        else:
            yield ["file" if kind == "program" else kind, path, from_cwd, observed]

    def _is_software(self, path: str) -> bool:
        if ".git" in path.split(os.sep):
            return True
        return not disk.is_within(path, self._places.root) and bool(
            is_machine_file(path) or path.startswith(self._software) or _LIBRARY.search(path)
        )
