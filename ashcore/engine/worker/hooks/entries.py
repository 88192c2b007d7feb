"""Wraps the entries from `os.scandir`, which reveal a file's size and type without `os.stat`."""

import os
from collections.abc import Callable
from typing import Any, Self

from ..stack import asks_for_times, called_by
from .tracer import Tracer

# These modules need no wrapped entries, as they never hand an entry to the author's code.
_WALKERS = ("os", "glob", "pathlib", "shutil")
_KINDS_OF_READ = {"stat": "stat", "is_file": "exists", "is_dir": "exists"}


def traced_scandir(
    tracer: Tracer, scandir: Callable[..., Any], *arguments: Any, **options: Any
) -> Any:
    entries = scandir(*arguments, **options)
    return entries if called_by(*_WALKERS) else _Entries(entries, tracer)


class _Entry:
    __class__: Any = os.DirEntry  # This makes `isinstance` work, as DirEntry has no subclasses.

    def __init__(self, entry: os.DirEntry[Any], tracer: Tracer) -> None:
        self._entry = entry
        self._tracer = tracer

    def __getattr__(self, name: str) -> Any:
        if name in _KINDS_OF_READ:
            self._tracer.read(self._entry.path, _KINDS_OF_READ[name])
        if name == "stat" and asks_for_times():
            self._tracer.read(self._entry.path, "time")
        return getattr(self._entry, name)

    def __fspath__(self) -> Any:
        return self._entry.path

    def __repr__(self) -> str:
        return repr(self._entry)


class _Entries:
    def __init__(self, entries: Any, tracer: Tracer) -> None:
        self._entries = entries
        self._tracer = tracer

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> _Entry:
        return _Entry(next(self._entries), self._tracer)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._entries.close()
