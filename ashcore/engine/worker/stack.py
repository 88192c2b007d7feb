"""Inspects the call stack, because what a file access means depends on which code made it."""

import os
import re
import sys
from collections.abc import Iterator
from types import FrameType

WORKER_FOLDER = os.path.dirname(__file__)
IMPORTER = (
    *("importlib._bootstrap", "importlib._bootstrap_external"),
    *("_frozen_importlib", "_frozen_importlib_external"),
)


def callers() -> Iterator[FrameType]:
    """Yield the current stack frames, innermost first, skipping the worker's own code."""
    frame: FrameType | None = sys._getframe(1)
    while frame:
        if not frame.f_code.co_filename.startswith(WORKER_FOLDER):
            yield frame
        frame = frame.f_back


def is_in(frame: FrameType | None, *packages: str) -> bool:
    module = f"{frame.f_globals.get('__name__')}." if frame else ""
    return any(module.startswith(f"{package}.") for package in packages)


def glob_filter() -> str | None:
    """Return the pattern as a regular expression if `glob` is listing a folder, and else None.

    This reads local variables of `glob` and `pathlib`. If a Python version renames those variables,
    the whole listing becomes an input instead.
    """
    for frame in callers():
        if not is_in(frame, "glob", "pathlib"):
            break
        name, local = frame.f_code.co_name, frame.f_locals
        if name == "_glob1" and isinstance(local.get("pattern"), str):
            from fnmatch import translate

            return f"(?i){translate(local['pattern'])}"
        if name in ("_select_from", "select_wildcard"):
            match = local.get("match") or getattr(local.get("self"), "match", None)
            pattern = getattr(match, "__self__", None)
            return f"(?i){pattern.pattern}" if isinstance(pattern, re.Pattern) else None
        if name not in ("_listdir", "_iterdir", "_scandir", "scandir"):
            break
    return None


def asks_for_times() -> bool:
    """Return whether the function that called `stat` uses the file's mtime or ctime."""
    for frame in callers():
        if any(name.startswith(("st_mtime", "st_ctime")) for name in frame.f_code.co_names):
            return not is_in(frame, "shutil")  # `shutil` only copies the times to another file.
        if not is_in(frame, "pathlib"):
            break
    return False


def called_by(*packages: str) -> bool:
    return is_in(next(callers(), None), *packages)
