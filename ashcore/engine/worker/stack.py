"""Who is asking: the same system call means different things from different callers."""

import os
import sys
from collections.abc import Iterator
from types import FrameType

WORKER_FOLDER = os.path.dirname(__file__)
IMPORTER = (
    *("importlib._bootstrap", "importlib._bootstrap_external"),
    *("_frozen_importlib", "_frozen_importlib_external"),
)


def callers() -> Iterator[FrameType]:
    """The frames that led here, innermost first, without the worker's own."""
    frame: FrameType | None = sys._getframe(1)
    while frame:
        if not frame.f_code.co_filename.startswith(WORKER_FOLDER):
            yield frame
        frame = frame.f_back


def is_in(frame: FrameType | None, *packages: str) -> bool:
    module = f"{frame.f_globals.get('__name__')}." if frame else ""
    return any(module.startswith(f"{package}.") for package in packages)


def called_by(*packages: str) -> bool:
    return is_in(next(callers(), None), *packages)
