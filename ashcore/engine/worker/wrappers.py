"""Reads that raise no audit event: looking at a path, and environment variables."""

import functools
import os
from collections.abc import Callable, Iterator
from typing import Any

from .tracer import Tracer, callers, module_of

# A `stat` on behalf of these tells the analysis only whether something is there.
_EXISTENCE_TESTS = {
    *("exists", "lexists", "isfile", "isdir", "islink", "ismount", "samefile"),
    *("is_file", "is_dir", "is_symlink", "is_mount"),
}
_UNINTERESTED = {"realpath", "_joinrealpath", "resolve", "absolute"}
_UNINTERESTED_MODULES = ("importlib", "_frozen_importlib", "linecache", "inspect", "zipimport")


def trace_path_tests(tracer: Tracer) -> None:
    def on_stat(path: Any) -> None:
        frames = list(callers(3))
        functions = {frame.f_code.co_name for frame in frames if _is_path_library(frame)}
        modules = map(module_of, frames)
        if functions & _UNINTERESTED or any(m.startswith(_UNINTERESTED_MODULES) for m in modules):
            return
        tracer.read(path, "exists" if functions & _EXISTENCE_TESTS else "stat")

    _wrap(os, "stat", on_stat)
    _wrap(os, "lstat", on_stat)
    _wrap(os, "readlink", lambda path: tracer.read(path, "link"))
    _wrap(os, "access", lambda path: tracer.read(path, "exists"))
    if os.name == "nt":  # there these are written in C, and skip os.stat
        for name in ("exists", "isfile", "isdir"):
            _wrap(os.path, name, lambda path: tracer.read(path, "exists"))


def _is_path_library(frame: Any) -> bool:
    return module_of(frame).startswith(("genericpath", "posixpath", "ntpath", "pathlib"))


def _wrap(module: Any, name: str, notify: Callable[[Any], None]) -> None:
    original = getattr(module, name)

    class Traced:
        """Not a function, which would bind as a method if a class kept it as an attribute."""

        def __call__(self, path: Any, *arguments: Any, **options: Any) -> Any:
            if options.get("dir_fd") is None:
                notify(path)
            return original(path, *arguments, **options)

        def __reduce__(self) -> str:
            return name

    traced = functools.update_wrapper(Traced(), original)
    traced.__module__ = module.__name__
    setattr(module, name, traced)
    for supported in (os.supports_fd, os.supports_dir_fd, os.supports_follow_symlinks):
        if original in supported:
            supported.add(traced)


def trace_environment(tracer: Tracer) -> None:
    """Only names are recorded; the engine knows which values it gave the worker."""
    base: Any = type(os.environ)
    read_whole = False

    class TracedEnvironment(base):  # type: ignore[misc]
        def __getitem__(self, key: Any) -> Any:
            if isinstance(key, str | bytes) and not read_whole:
                tracer.once("variable", os.fsdecode(key))
            return super().__getitem__(key)

        def __iter__(self) -> Iterator[Any]:
            nonlocal read_whole
            read_whole = True
            tracer.once("environment", "")
            yield from super().__iter__()

        def copy(self) -> dict[Any, Any]:
            # Playwright only hands the copy to its driver, as any program inherits it untraced.
            if module_of(next(callers())).startswith("playwright."):
                return {key: base.__getitem__(self, key) for key in base.__iter__(self)}
            return dict(self)

    os.environ.__class__ = TracedEnvironment
    if os.supports_bytes_environ:
        os.environb.__class__ = TracedEnvironment
