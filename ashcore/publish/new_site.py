"""Builds a site in a folder of its own, and puts it in the last one's place only when it is whole.

So a failure, a kill or a full disk leaves the last site as it was, and two builds do not mix.
"""

import ctypes
import errno
import hashlib
import json
import os
import shutil
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from ashcore.engine.cache.store import CACHE_FOLDER

_AT_WORKING_FOLDER, _EXCHANGE = -100, 2
_ENTRIES_FILE = "entries.json"  # This file exists only while a finished site is being moved in.
_LATEST_FILE = "latest"  # This file records when the last published build began and ended.


class NewSite:
    """A site being built in a temporary folder. Raises OSError if that folder cannot be made."""

    def __init__(self, root: Path, site: Path, starts_as_copy: bool) -> None:
        self.site = site.resolve()
        self._started = time.time_ns()
        if not next(each for each in (self.site, *self.site.parents) if each.exists()).is_dir():
            raise NotADirectoryError(errno.ENOTDIR, "Not a directory", str(site))
        self._shelf = _shelf_for(self.site, root)
        for holder in self._shelf.glob("*-*"):
            self._clear_if_abandoned(holder)
        self._holder = self._shelf / f"{os.getpid()}-{self._started}"
        self.folder = self._holder / "site"
        self.folder.mkdir(parents=True)
        (self._holder / "begun").touch()
        self._last_site = _identity(self.site)
        for path in _visible(self.site) if starts_as_copy else ():
            _copy(path, self.folder / path.name, shutil.copy2)

    def take_strays(self) -> list[str]:
        """Move into the new site any files that a hook wrote into the old one during the build.

        Return the paths that could not be moved because the new site has them too.
        """
        if _identity(self.site) != self._last_site and self._last_site:
            return []  # Another build has replaced the old site meanwhile.
        began, clashes = (self._holder / "begun").stat().st_mtime_ns, []
        for folder, subfolders, names in os.walk(self.site) if not self._is_overtaken(0) else ():
            subfolders[:] = [name for name in subfolders if not name.startswith(".")]
            for path in (Path(folder, name) for name in names if not name.startswith(".")):
                if path.lstat().st_ctime_ns <= began:
                    continue
                new = self.folder / path.relative_to(self.site)
                if new.exists():
                    clashes.append(path.relative_to(self.site).as_posix())
                else:
                    new.parent.mkdir(parents=True, exist_ok=True)
                    shutil.move(path, new)
        return clashes

    def publish(self) -> bool:
        """Replace the old site. Do nothing and return False if a newer build has done so."""
        (self._holder / "begun").stat()  # This raises an error if the build's folder was deleted.
        if self._is_overtaken(self._started):
            self.discard()
            return False
        if self.site.exists() and not os.access(self.site, os.W_OK):
            raise PermissionError(errno.EACCES, "Permission denied", str(self.site))
        if not (self._rename() or self._exchange()):
            names = json.dumps([path.name for path in self.folder.iterdir()])
            (self._holder / "entries.partial").write_text(names, encoding="utf-8")
            (self._holder / "entries.partial").replace(self._holder / _ENTRIES_FILE)
            self._move_in(self._holder)
        with suppress(OSError):
            (self._shelf / _LATEST_FILE).write_text(f"{self._started} {time.time_ns()}")
        self.discard()
        return True

    def discard(self) -> None:
        if not (self._holder / _ENTRIES_FILE).exists():
            shutil.rmtree(self._holder, ignore_errors=True)
        if self._shelf.parent.name != CACHE_FOLDER and not any(self._shelf.glob("*-*")):
            shutil.rmtree(self._shelf, ignore_errors=True)

    def _is_overtaken(self, began_after: int) -> bool:
        """Return whether a build newer than `began_after` has replaced the site since we began."""
        with suppress(OSError, ValueError):
            began, ended = map(int, (self._shelf / _LATEST_FILE).read_text().split())
            return began > began_after and self._started < ended <= time.time_ns()
        return False

    def _rename(self) -> bool:
        if not self.site.exists():
            self.site.parent.mkdir(parents=True, exist_ok=True)
            with suppress(OSError):
                return bool(self.folder.rename(self.site))
        return False

    def _exchange(self) -> bool:
        """Swap the two folders in one step, as Linux and macOS can on most file systems."""
        if os.name == "nt" or self._shelf.parent == self.site:
            return False
        hidden = [p for p in self.site.glob(".*") if not os.path.lexists(self.folder / p.name)]
        for path in hidden:  # Carry over hidden files such as `.git`, as MkDocs would.
            _copy(path, self.folder / path.name, _link_or_copy)
        shutil.copymode(self.site, self.folder)
        new, old, libc = bytes(self.folder), bytes(self.site), ctypes.CDLL(None)
        with suppress(AttributeError):
            if sys.platform == "darwin":
                failed = libc.renamex_np(new, old, _EXCHANGE)
            else:
                failed = libc.renameat2(_AT_WORKING_FOLDER, new, _AT_WORKING_FOLDER, old, _EXCHANGE)
            if not failed:
                return True
        for path in hidden:
            _remove(self.folder / path.name)
        return False

    def _move_in(self, holder: Path) -> None:
        """Move the new site in, one entry at a time. After a crash, the next build resumes."""
        from ashcore.engine.schedule.locks import lock_for

        with lock_for(self.site):
            names = json.loads((holder / _ENTRIES_FILE).read_bytes())
            self.site.mkdir(parents=True, exist_ok=True)
            (old := holder / "old").mkdir(exist_ok=True)
            outdated = [path for path in _visible(self.site) if path.name not in names]
            for path in [*(holder / "site").iterdir(), *outdated]:
                if os.path.lexists(self.site / path.name):
                    _remove(old / path.name)
                    (self.site / path.name).rename(old / path.name)
                if path not in outdated:
                    path.rename(self.site / path.name)
            (holder / _ENTRIES_FILE).unlink()

    def _clear_if_abandoned(self, holder: Path) -> None:
        import psutil

        process = holder.name.partition("-")[0]
        if not (process.isdecimal() and psutil.pid_exists(int(process))):
            if (holder / _ENTRIES_FILE).exists():
                self._move_in(holder)
            shutil.rmtree(holder, ignore_errors=True)


def _shelf_for(site: Path, root: Path) -> Path:
    """Return a folder to build in, on the site's own file system so that renaming works."""
    name = f"new-site-{hashlib.sha256(bytes(site)).hexdigest()[:12]}"
    device = next(path for path in (site, *site.parents) if path.exists()).stat().st_dev
    for shelf in (root / CACHE_FOLDER / name, site.parent / f".{name}"):
        nearest = next(path for path in (shelf, *shelf.parents) if path.exists())
        with suppress(OSError):
            if nearest.stat().st_dev == device:
                return _ignored_by_git(shelf)
    return _ignored_by_git(site / f".{name}")


def _ignored_by_git(folder: Path) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    (folder / ".gitignore").write_bytes(b"*\n")
    return folder


def _identity(folder: Path) -> int | None:
    return folder.stat().st_ino if folder.exists() else None


def _visible(folder: Path) -> list[Path]:
    return [path for path in folder.glob("*") if not path.name.startswith(".")]


def _copy(source: Path, target: Path, copy_file: Callable[..., object]) -> None:
    if source.is_symlink():
        target.symlink_to(os.readlink(source))
    elif source.is_dir():
        shutil.copytree(source, target, symlinks=True, copy_function=copy_file)
    else:
        copy_file(source, target)


def _link_or_copy(source: str | Path, target: str | Path) -> None:
    try:
        os.link(source, target)
    except OSError:
        shutil.copy2(source, target)


def _remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)
