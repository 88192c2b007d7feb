"""Observes files and folders in the same way for a worker and for the cache's later checks."""

import hashlib
import os
import time
from collections.abc import Collection
from importlib.machinery import all_suffixes

# Import these now, because a worker later replaces them in `os` with traced versions.
from os import listdir, readlink
from os import stat as _stat
from stat import S_ISDIR, S_ISREG

ABSENT = ""
FOLDER = "folder"

Stamp = list[int]
SIZE = 2  # This is the index of the file's size in a `Stamp`.

# Some file systems round times to two seconds, so a newer file can change with the same mtime.
_COARSEST_TICK_NS = 2 * 10**9
SET_ASIDE_FOLDER = ".ashcore-outputs"  # A script's old outputs wait here while it runs.
# Listings skip these, as a build creates them.
_NEVER_LISTED = {"__pycache__", ".ashcore", SET_ASIDE_FOLDER}


def is_within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip(os.sep) + os.sep)


def _status(path: str) -> os.stat_result | None:
    try:
        return _stat(path)
    except (OSError, ValueError):
        return None


def kind_of(path: str) -> str:
    if (info := _status(path)) is None:
        return ABSENT
    return "file" if S_ISREG(info.st_mode) else FOLDER if S_ISDIR(info.st_mode) else "special"


def link_target(path: str) -> str:
    try:
        return readlink(path)
    except (OSError, ValueError):
        return ABSENT


def stamp_of(path: str) -> Stamp | None:
    """Return a regular file's mtime, ctime, size and inode, or None for any other path."""
    if (info := _status(path)) is None or not S_ISREG(info.st_mode):
        return None
    return [info.st_mtime_ns, info.st_ctime_ns, info.st_size, info.st_ino]


def is_same_except_ctime(before: Stamp | None, after: Stamp | None) -> bool:
    """Return whether two `stat` records differ at most in ctime, as after a new hard link."""
    return bool(before and after and before[:1] + before[2:] == after[:1] + after[2:])


def is_settled(stamp: Stamp) -> bool:
    return time.time_ns() - max(stamp[:2]) > _COARSEST_TICK_NS


def digest_of(path: str, *, as_source: bool) -> str:
    """Return a file's SHA-256. With `as_source`, CRLF and LF line endings hash the same."""
    if (kind := kind_of(path)) != "file":
        return kind
    try:
        with open(path, "rb") as file:
            if as_source:
                return hashlib.sha256(file.read().replace(b"\r\n", b"\n")).hexdigest()
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return "unreadable"


def observe_file(path: str, *, as_source: bool = False) -> tuple[Stamp | None, str | None]:
    """Return a file's size and times and, if it is too new for those to be trusted, its digest."""
    stamp = stamp_of(path)
    young = stamp is not None and not is_settled(stamp)
    return stamp, digest_of(path, as_source=as_source) if young else None


def time_of(path: str) -> str:
    return str(info.st_mtime_ns) if (info := _status(path)) else ABSENT


def observe(kind: str, path: str) -> object:
    """Return what a read of this `kind` sees at `path`: a folder's names, a link's target, etc."""
    if kind in ("file", "source", "stat", "hint", "log", "program"):
        return observe_file(path, as_source=kind == "source")
    readers = {"exists": kind_of, "link": link_target, "folder": names_in, "time": time_of}
    reader = stamp_of if kind == "may_write" else readers.get(kind)
    return reader(path) if reader else None


def names_in(folder: str) -> list[str] | None:
    try:
        return sorted(set(listdir(folder)) - _NEVER_LISTED)
    except (OSError, ValueError):
        return None


def module_candidates(folder: str, module: str, names: Collection[str]) -> str:
    """Return the entries among a folder's `names` that `import module` could load."""
    found = [module + suffix for suffix in all_suffixes() if module + suffix in names]
    if module in names and kind_of(os.path.join(folder, module)) == FOLDER:
        is_package = kind_of(os.path.join(folder, module, "__init__.py"))
        found.append(f"{module}/__init__.py" if is_package else f"{module}/")
    return " ".join(found)
