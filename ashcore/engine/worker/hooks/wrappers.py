"""Reads that raise no audit event: looking at a path, and environment variables."""

import functools
import os
import sys
from collections.abc import Callable, Iterator
from typing import Any

from .. import disk
from ..stack import IMPORTER, asks_for_times, callers, is_in
from .entries import traced_scandir
from .tracer import Tracer

# A `stat` on behalf of these tells the analysis only whether something is there.
_EXISTENCE_TESTS = {
    *("exists", "lexists", "isfile", "isdir", "islink", "ismount", "samefile"),
    *("is_file", "is_dir", "is_symlink", "is_mount"),
}
_RESOLVERS = {"realpath", "_joinrealpath", "resolve"}
_PATH_LIBRARIES = ("genericpath", "posixpath", "ntpath", "pathlib")
_IMPORT_MACHINERY = (*IMPORTER, "importlib.metadata", "linecache", "inspect", "zipimport")
_MAPPING_CODE = ("os", "collections.abc", "_collections_abc")
# These copy the environment only to hand it to a program, which would inherit it anyway.
_STARTERS_OF_PROGRAMS = ("playwright", "joblib.externals.loky", "subprocess")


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
        elif not disk.kind_of(path):  # of the rest only links matter, and those are read
            tracer.read(path, "exists")

    def wrap(module: Any, name: str, notify: Callable[[Any], None]) -> None:
        def call(original: Callable[..., Any], path: Any, *arguments: Any, **options: Any) -> Any:
            if options.get("dir_fd") is None:
                notify(path)
            else:
                tracer.used_folder_descriptor()
            return original(path, *arguments, **options)

        replace_function(module, name, call)

    wrap(os, "stat", on_stat)
    wrap(os, "lstat", on_stat)
    wrap(os, "readlink", lambda path: tracer.read(path, "link"))
    wrap(os, "access", lambda path: tracer.read(path, "exists"))
    wrap(os, "open", lambda _: None)  # its audit event gives the path, but not `dir_fd`
    replace_function(os, "scandir", functools.partial(traced_scandir, tracer))
    if sys.version_info >= (3, 13):  # if a .pth file loaded these, they hold the untraced `lstat`
        for name in [name for name in sys.modules if name.split(".")[0] in ("glob", "pathlib")]:
            del sys.modules[name]
    if os.name == "nt":  # there these are written in C, and skip os.stat
        for name in ("exists", "isfile", "isdir"):
            wrap(os.path, name, lambda path: tracer.read(path, "exists"))


def replace_function(module: Any, name: str, call: Callable[..., Any]) -> None:
    """`call` takes the original, then its arguments."""
    original = getattr(module, name)

    class Traced:
        """Not a function, which would bind as a method if a class kept it as an attribute."""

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
    """Only names are recorded; the engine knows which values it gave the worker."""
    base: Any = type(os.environ)
    read_whole = False

    def is_handed_on() -> bool:
        frames = (frame for frame in callers() if not is_in(frame, *_MAPPING_CODE))
        return is_in(next(frames, None), *_STARTERS_OF_PROGRAMS)

    class TracedEnvironment(base):  # type: ignore[misc]
        def __getitem__(self, key: Any) -> Any:
            if isinstance(key, str | bytes) and not read_whole:
                name = os.fsdecode(key)
                # A library that looks for a program as it loads is only probing the machine.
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
