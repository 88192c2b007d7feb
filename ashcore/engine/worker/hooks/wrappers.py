"""Records reads that raise no audit event: `os.stat` and its kin, and environment variables."""

import functools
import importlib
import os
import sys
from collections.abc import Callable, Iterator
from typing import Any, Self

from .. import disk
from ..stack import IMPORTER, asks_for_times, called_by, callers, is_in
from .tracer import Tracer

# When one of these functions calls `stat`, the task learns only whether the path exists.
_EXISTENCE_TESTS = {
    *("exists", "lexists", "isfile", "isdir", "islink", "ismount", "samefile"),
    *("is_file", "is_dir", "is_symlink", "is_mount"),
}
_RESOLVERS = {"realpath", "_joinrealpath", "resolve"}
_PATH_LIBRARIES = ("genericpath", "posixpath", "ntpath", "pathlib")
_IMPORT_MACHINERY = (*IMPORTER, "importlib.metadata", "linecache", "inspect", "zipimport")
_MAPPING_CODE = ("os", "collections.abc", "_collections_abc")
# These packages copy the whole environment only to pass it to a program that they start.
_STARTERS_OF_PROGRAMS = ("playwright", "joblib.externals.loky", "subprocess")
# These modules use `os.scandir` only internally, so their entries need no tracing wrapper.
_WALKERS = ("os", "glob", "pathlib", "shutil")
_KINDS_OF_READ = {"stat": "stat", "is_file": "exists", "is_dir": "exists"}


def trace_path_tests(tracer: Tracer) -> None:
    def on_stat(path: Any) -> None:
        if tracer.is_off():
            return
        asked = set()
        for frame in callers():
            if is_in(frame, *_IMPORT_MACHINERY):
                return
            if not is_in(frame, *_PATH_LIBRARIES):
                break
            asked.add(frame.f_code.co_name)
        if not asked & _RESOLVERS:
            tracer.read(path, "exists" if asked & _EXISTENCE_TESTS else "stat")
            if asks_for_times() and not tracer.is_installed(str(path)):
                tracer.read(path, "time")
        # The caller is only resolving a path, so record a component only if it is missing.
        elif not disk.kind_of(path):
            tracer.read(path, "exists")

    def wrap(module: Any, name: str, notify: Callable[[Any], None]) -> None:
        def call(original: Callable[..., Any], path: Any, *arguments: Any, **options: Any) -> Any:
            if options.get("dir_fd") is None:
                notify(path)
            else:
                tracer.used_folder_descriptor()
            return original(path, *arguments, **options)

        replace_function(module, name, call)

    def scandir(original: Callable[..., Any], *arguments: Any, **options: Any) -> Any:
        entries = original(*arguments, **options)
        return entries if called_by(*_WALKERS) else _Entries(entries, tracer)

    wrap(os, "stat", on_stat)
    wrap(os, "lstat", on_stat)
    wrap(os, "readlink", lambda path: tracer.read(path, "link"))
    wrap(os, "access", lambda path: tracer.read(path, "exists"))
    wrap(os, "open", lambda _: None)  # The audit event for `os.open` does not report `dir_fd`.
    replace_function(os, "scandir", scandir)
    # Unload `glob` and `pathlib`, which keep the untraced `lstat` if they were imported early.
    if sys.version_info >= (3, 13):
        for name in [name for name in sys.modules if name.split(".")[0] in ("glob", "pathlib")]:
            del sys.modules[name]
    if os.name == "nt":  # On Windows these functions are written in C, and bypass `os.stat`.
        for name in ("exists", "lexists", "isfile", "isdir"):
            wrap(os.path, name, lambda path: tracer.read(path, "exists"))
        # Without this function, `shutil.copy2` opens its files in Python, where that is seen.
        vars(importlib.import_module("_winapi")).pop("CopyFile2", None)
        for name in {"islink", "isjunction"}.intersection(vars(os.path)):
            wrap(os.path, name, lambda path: tracer.read(path, "link"))


class _Entry:
    """Wraps an entry from `os.scandir`, which reveals a file's size and type without `os.stat`."""

    __class__: Any = os.DirEntry  # DirEntry cannot be subclassed, so this satisfies `isinstance`.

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
        self.close = entries.close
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


def replace_function(module: Any, name: str, call: Callable[..., Any]) -> None:
    """Replace a module's function with a wrapper that calls `call(original, *arguments)`."""
    original = getattr(module, name)

    class Traced:
        """A callable that, like a built-in function, does not become a method inside a class."""

        def __call__(self, *arguments: Any, **options: Any) -> Any:
            return call(original, *arguments, **options)

        def __reduce__(self) -> str:
            return name

    traced = functools.update_wrapper(Traced(), original)
    traced.__module__ = module.__name__
    setattr(module, name, traced)
    for supported in (os.supports_fd, os.supports_dir_fd, os.supports_follow_symlinks):
        if original in supported:
            supported.add(traced)


def trace_environment(tracer: Tracer) -> None:
    """Record the name of each environment variable that the task reads, but never its value."""
    base: Any = type(os.environ)
    read_whole = False

    def is_handed_on() -> bool:
        frames = (frame for frame in callers() if not is_in(frame, *_MAPPING_CODE))
        return is_in(next(frames, None), *_STARTERS_OF_PROGRAMS)

    class TracedEnvironment(base):  # type: ignore[misc]
        def __getitem__(self, key: Any) -> Any:
            if isinstance(key, str | bytes) and not read_whole:
                name = os.fsdecode(key).upper() if os.name == "nt" else os.fsdecode(key)
                # A library that reads PATH while it is imported does not make PATH an input.
                is_search = name == "PATH" and tracer.is_library_start_up()
                if not is_search and not is_handed_on():
                    tracer.once("variable", name)
                    if tracer.is_asked_by_own_code():
                        tracer.once("own_variable", name)
            return super().__getitem__(key)

        def __iter__(self) -> Iterator[Any]:
            nonlocal read_whole
            if not is_handed_on():
                read_whole = True
                tracer.once("environment", "")
            return super().__iter__()  # type: ignore[no-any-return]

    os.environ.__class__ = TracedEnvironment
    if os.supports_bytes_environ:
        os.environb.__class__ = TracedEnvironment
