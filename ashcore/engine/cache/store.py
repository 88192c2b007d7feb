"""Reads and writes the cache, `.ashcore/`, as checksummed JSON and pickles, written atomically."""

import hashlib
import json
import os
import secrets
import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from ashcore.engine.digests import digest_data
from ashcore.engine.outcome import Input, Result, TaskOutcome
from ashcore.engine.tasks.task import Task
from ashcore.engine.worker.disk import digest_of

CACHE_FOLDER = ".ashcore"
KEPT_FOLDER = "kept"  # `KeptFiles` stores its records in this folder of the cache.
MAX_CACHE_BYTES = 512 * 2**20
_MAX_OBJECT_BYTES = 20 * 2**30
_SMALL_FILE = 2**20
VERSIONS_KEPT = 6  # Keep this many results per task, so that undoing an edit needs no rerun.

_FORMAT = b"ashcore-cache-4"
_PLAIN_FIELDS = ("notices", "seconds", "stderr", "computed_at")
_UNPUBLISHED_FIELDS = ("paths", "expressions", "objects")  # `Result.to_json` leaves these out.
_ABANDONED_SECONDS = 3600


class Cache:
    """Stores outcomes on disk, and never raises: a damaged entry is treated as a missing one."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.problem = ""  # This message is set when a write to the cache fails.

    def entries(self, task: Task) -> Iterator[tuple[str, TaskOutcome]]:
        """Yield a task's stored outcomes, newest first, each with its `Task.key` at the time."""
        for path in _latest_first(self._folder_of(task).glob("*.json")):
            if (entry := _read(path)) and self.has_objects(outcome := _outcome_of(task, entry)):
                yield entry["key"], outcome
            else:
                _remove(path)

    def latest(self, task: Task) -> TaskOutcome | None:
        return next((outcome for _, outcome in self.entries(task)), None)

    def store(self, outcome: TaskOutcome) -> None:
        if not (outcome.result and outcome.traced):
            return  # A failed or untraced run is never reused.
        entry = {name: getattr(outcome, name) for name in ("wrote", *_PLAIN_FIELDS)}
        entry |= {"key": outcome.task.key, "inputs": outcome.run_inputs}
        entry |= {"result": outcome.result.to_json()}
        entry |= {name: getattr(outcome.result, name) for name in _UNPUBLISHED_FIELDS}
        path = self._path(outcome)
        self._write(path, entry)
        for old in _latest_first(path.parent.glob("*.json"))[VERSIONS_KEPT:]:
            _remove(old)

    def objects_file(self, task: Task, digest: str) -> Path:
        return self._folder_of(task) / f"{digest}.pickle"

    def has_objects(self, outcome: TaskOutcome) -> bool:
        digest = outcome.result and outcome.result.objects
        return not digest or self.objects_file(outcome.task, digest).is_file()

    def keep_objects(self, task: Task, pickled: Path) -> str:
        """Move a run's pickled objects into the cache, and return their digest, or "" if none."""
        if digest := digest_of(str(pickled), as_source=False):
            self._place(self.objects_file(task, digest), lambda to: shutil.move(pickled, to))
            older = _latest_first(self._folder_of(task).glob("*.pickle"))[1:]
            _remove_beyond(older, MAX_CACHE_BYTES)
            for path in older[VERSIONS_KEPT:]:
                _remove(path)
        return digest

    def mark_used(self, outcome: TaskOutcome) -> None:
        with suppress(OSError):
            os.utime(self._path(outcome))
            os.utime(
                self.objects_file(outcome.task, outcome.result.objects if outcome.result else "")
            )

    def forget(self, task: Task) -> None:
        _remove(self._folder_of(task))

    def recall(self, name: str) -> dict[str, Any]:
        return _read(self.folder / f"{name}.json") or {}

    def remember(self, name: str, data: dict[str, Any]) -> None:
        self._write(self.folder / f"{name}.json", data)

    def remembered_in(self, folder: str) -> list[str]:
        return [f"{folder}/{path.stem}" for path in (self.folder / folder).glob("*.json")]

    def discard(self, name: str) -> None:
        _remove(self.folder / f"{name}.json")

    def trim(self, limit: int = MAX_CACHE_BYTES) -> None:
        """Delete the oldest results beyond `limit` bytes, and files left by killed builds."""
        _remove_beyond(_latest_first(self.folder.glob("results/*/*.json")), limit)
        _remove_beyond(_latest_first(self.folder.glob("results/*/*.pickle")), _MAX_OBJECT_BYTES)
        for path in self.folder.rglob("*.partial"):
            if time.time() - _modified(path) > _ABANDONED_SECONDS:
                _remove(path)

    def _path(self, outcome: TaskOutcome) -> Path:
        evaluated = (
            [each for each in outcome.result.expressions if each[1]] if outcome.result else []
        )
        name = digest_data([outcome.task.key, outcome.run_inputs, evaluated])[:24]
        return self._folder_of(outcome.task) / f"{name}.json"

    def _folder_of(self, task: Task) -> Path:
        return self.folder / "results" / task.id.replace("/", "%")

    def _write(self, path: Path, data: dict[str, Any]) -> None:
        body = json.dumps(data, separators=(",", ":")).encode()
        content = b'["%s",\n%s]' % (_checksum(body), body)
        self._place(path, lambda partial: partial.write_bytes(content))

    def _place(self, path: Path, write: Callable[[Path], object]) -> None:
        partial = path.with_name(f"{secrets.token_hex(8)}.partial")
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            if not (self.folder / ".gitignore").exists():
                (self.folder / ".gitignore").write_bytes(b"*\n")
            write(partial)
            partial.replace(path)
        except OSError as error:
            cause = error.strerror or error
            self.problem = f"{self.folder} cannot be written ({cause}), so analyses will run again"
            _remove(partial)


def _outcome_of(task: Task, entry: dict[str, Any]) -> TaskOutcome:
    unpublished = {name: entry[name] for name in _UNPUBLISHED_FIELDS}
    result = replace(Result.from_json(entry["result"]), **unpublished)
    inputs, wrote = inputs_from_json(entry["inputs"]), inputs_from_json(entry["wrote"])
    plain = {name: entry[name] for name in _PLAIN_FIELDS}
    return TaskOutcome(task, result, inputs=inputs, wrote=wrote, **plain)


def _read(path: Path) -> dict[str, Any] | None:
    try:
        content = path.read_bytes()
    except OSError:
        return None
    return _parsed(content) if len(content) < _SMALL_FILE else _parsed.__wrapped__(content)


@lru_cache(maxsize=16)
def _parsed(content: bytes) -> dict[str, Any] | None:
    """Return a cache file's data, or None if its checksum is wrong. Do not mutate the data."""
    head, _, rest = content.partition(b"\n")
    body = rest[:-1]
    return json.loads(body) if head == b'["%s",' % _checksum(body) else None


def _checksum(body: bytes) -> bytes:
    return hashlib.sha256(_FORMAT + body).hexdigest().encode()


def inputs_from_json(rows: list[list[Any]]) -> list[Input]:
    return [Input(kind, name, digest, tuple(detail)) for kind, name, digest, detail in rows]


def _latest_first(paths: Iterator[Path]) -> list[Path]:
    return sorted(paths, key=_modified, reverse=True)


def _modified(path: Path) -> float:
    try:
        return path.stat().st_mtime
    except OSError:  # Another build has just removed the file.
        return 0.0


def _remove_beyond(paths: list[Path], limit: int) -> None:
    for path in paths:
        with suppress(OSError):
            limit -= path.stat().st_size
        if limit < 0:
            _remove(path)


def _remove(path: Path) -> None:
    with suppress(OSError):
        shutil.rmtree(path) if path.is_dir() else path.unlink()
