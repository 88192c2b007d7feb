"""Pickles the objects that a task made, so that other tasks can get them from `ashcore.load`."""

import os
import sys
from collections.abc import Callable, Mapping
from typing import IO, Any

from ..hooks.tracer import Tracer
from ..journal import OBJECTS_FILE

MAX_GIGABYTES = 2

_PROTOCOL = 5


class _LimitedFile:
    """Passes data on to `file`, or only counts it, and raises an error past the limit."""

    def __init__(self, file: IO[bytes] | None) -> None:
        self._file, self._size = file, 0

    def write(self, data: Any) -> None:
        self._size += memoryview(data).nbytes
        if self._size > MAX_GIGABYTES * 2**30:
            raise OverflowError(f"it is larger than the limit of {MAX_GIGABYTES} GB")
        if self._file:
            self._file.write(data)


def write_objects(objects: Mapping[str, Any], dump: Callable[..., None], tracer: Tracer) -> None:
    """Write the objects that `dump` can pickle, and for each of the others the reason why not."""
    if "statsmodels" in sys.modules:
        from . import formula_models

        dump = formula_models.dump
    with tracer.paused():
        file = open(os.path.join(tracer.journal.folder, OBJECTS_FILE), "wb")  # noqa: SIM115
    with file:
        if not _problem(dump, (objects, {}), file):
            return
        lost = {name: why for name in objects if (why := _problem(dump, objects[name], None))}
        file.seek(0)
        file.truncate()
        dump(({name: objects[name] for name in objects if name not in lost}, lost), file, _PROTOCOL)


def _problem(dump: Callable[..., None], value: object, file: IO[bytes] | None) -> str:
    try:
        dump(value, _LimitedFile(file), _PROTOCOL)
    except Exception as error:
        return str(error) or type(error).__name__
    return ""
