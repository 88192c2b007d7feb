"""Keeps the published files that a task wrote, such as a plot under docs/, and puts them back."""

import base64
import shutil
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from ashcore.engine import git
from ashcore.engine.cache.kept_files import KeptFiles
from ashcore.engine.cache.places import Places, is_in_book
from ashcore.engine.cache.store import CACHE_FOLDER, Cache
from ashcore.engine.frozen.digests import with_lf
from ashcore.engine.frozen.record import Record, record_name
from ashcore.engine.outcome import TaskOutcome
from ashcore.engine.worker.disk import digest_of
from ashcore.errors import InputError
from ashcore.files.writing import write_whole

_MEMO = "frozen-files"


def packed(content: bytes) -> dict[str, Any]:
    with suppress(UnicodeDecodeError):
        if b"\0" not in content:
            return {"lines": with_lf(content).decode().split("\n")}
    return {"base64": base64.b64encode(content).decode()}


def _unpacked(data: dict[str, Any]) -> bytes:
    return (
        "\n".join(data["lines"]).encode() if "lines" in data else base64.b64decode(data["base64"])
    )


def is_as_frozen(places: Places, record: Record, name: str) -> bool:
    """Return whether one of a frozen result's files is here, with the content that was frozen."""
    path, content = Path(places.path(name)), _unpacked(record.files[name])
    return path.is_file() and with_lf(path.read_bytes()) == with_lf(content)


def restore_files(places: Places, records: Iterable[Record]) -> None:
    """Write the files of these frozen results, as running their tasks would.

    A file that a task's earlier frozen result put here, and that this one lacks, is removed,
    unless git has come to track it.
    """
    root = Path(places.root)
    cache = Cache(root / CACHE_FOLDER)
    before = cache.recall(_MEMO)  # This maps a file that we created to its task's file and digest.
    created = dict(before)
    for record in records:
        for name, (owner, digest) in before.items():
            if owner == record.file and name not in record.files:
                del created[name]
                is_ours = digest_of(str(root / name), as_source=False) == digest
                if is_ours and str(root / name) not in git.in_a_clone(root):
                    (root / name).unlink()
        there = {name for name in record.files if (root / name).is_file()}
        for name in _write_files(places, record) if record.files else ():
            if name in before or name not in there:
                created[name] = record.file, digest_of(str(root / name), as_source=False)
    if created != before:
        cache.remember(_MEMO, created)


def _write_files(places: Places, record: Record) -> list[str]:
    """Write those of a frozen result's files that differ here, and return their names."""
    root, written = Path(places.root), []
    for name, data in record.files.items():
        path = root / name
        if not path.resolve().is_relative_to(root) or ".git" in name.lower().split("/"):
            raise InputError(f"{record_name(record.file)}: {name} is no file of this book")
        if not is_as_frozen(places, record, name):
            write_whole(path, _unpacked(data), name)
            written.append(name)
    return written


def note_origins(places: Places, records: Iterable[Record]) -> None:
    """Note which files are as these results froze them, whether a build or git put them here.

    No run here made them, so nothing else could tell that they are out of date.
    """
    if not (with_files := [record for record in records if record.files]):
        return
    kept = KeptFiles(places)
    for record in with_files:
        here = (n for n in record.files if is_in_book(n) and is_as_frozen(places, record, n))
        unknown = [path for path in map(places.path, here) if not kept.is_as_written(path)]
        kept.distrust(unknown, min(record.runs), record.task, "it came from a frozen result")


class SavedFiles:
    """Holds copies of the files that a task writes, while it is tried without its private data."""

    def __init__(self, places: Places, record: Record) -> None:
        self._places, self._folder = places, TemporaryDirectory(prefix="ashcore-")
        names = filter(is_in_book, [*record.files, *(each["name"] for each in record.wrote)])
        self._copies = {
            places.path(n): Path(self._folder.name, str(at)) for at, n in enumerate(names)
        }
        for path, copy in self._copies.items():
            with suppress(FileNotFoundError):
                shutil.copy2(path, copy)

    def settle(self, runs: Sequence[TaskOutcome]) -> None:
        """Put the files back if the task failed, and distrust any other that it wrote."""
        failed = [each for each in runs if each.failure]
        for run in failed:
            others = {self._places.path(each.name) for each in run.wrote} - self._copies.keys()
            why = "it was made without the private data"
            KeptFiles(self._places).distrust(others, run.task.id, run.task.name, why)
        for path, copy in self._copies.items() if failed else ():
            if copy.exists():
                shutil.copy2(copy, path)
            else:
                Path(path).unlink(missing_ok=True)
        self._folder.cleanup()
