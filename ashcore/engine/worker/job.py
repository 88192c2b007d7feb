"""Runs one task inside a traced worker, and writes its values or its error for the engine."""

import _locale
import atexit
import ctypes
import gc
import importlib
import inspect
import io
import json
import linecache
import os
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from socket import socket
from typing import Any

from .arguments import BadField, bind
from .hooks.tracer import Tracer
from .journal import JOB_FILE, VALUES_FILE, Event, Journal, read_json
from .objects.writing import write_objects
from .setup import begin_job
from .stack import WORKER_FOLDER

_LOCALE_CATEGORIES = ("LC_NUMERIC", "LC_TIME", "LC_COLLATE", "LC_MONETARY")


def run(job_folder: str, tracer: Tracer, engine: socket | None = None) -> None:
    """Run the job. With a link to the `engine`, its cells leave checkpoints."""
    with tracer.paused():
        job = read_json(os.path.join(job_folder, JOB_FILE))
        begin_job(job_folder, tracer, job)
    atexit.register(_note_locale, tracer)
    try:
        if job["way"] == "cells":
            _run_cells(job, tracer, engine)
        else:
            (_run_script if job["way"] == "script" else _run_function)(job, tracer)
    except BaseException as error:
        if (
            os.getpid() != tracer.worker
        ):  # A child that the task forked must not report for the worker.
            raise
        with tracer.paused():
            tracer.journal.add(*_event_for(error))
        os._exit(1)


def _exit_quickly() -> None:
    """Flush all files and exit at once, skipping Python's slow teardown of imported modules."""
    # Skip `atexit` handlers while other threads run, since a handler may wait for them for ever.
    if all(thread.daemon for thread in threading.enumerate()[1:]):
        atexit._run_exitfuncs()
    gc.collect()
    # Flush open files. `gc.freeze` in the fork server limits this loop to the task's own objects.
    for each in gc.get_objects():
        if io.IOBase.__base__ in type(each).__mro__:  # `_IOBase` also covers files written in C.
            with suppress(Exception):
                each.flush()
    with suppress(Exception):
        ctypes.CDLL(None).fflush(None)  # Flush what C code has printed.
    os._exit(0)


def _note_locale(tracer: Tracer) -> None:
    """Record the locale variables as inputs if the task called `setlocale`, which reads them."""
    if any(_locale.setlocale(getattr(_locale, name)) != "C" for name in _LOCALE_CATEGORIES):
        for name in ("LANG", "LC_ALL", *_LOCALE_CATEGORIES):
            tracer.once("variable", name)


def _run_script(job: dict[str, Any], tracer: Tracer) -> None:
    import runpy
    import tokenize

    from ashcore.results import plots
    from ashcore.results.encode import encode_values

    script, arguments = job["script"], job["args"]
    with tokenize.open(script) as file:
        tracer.journal.add("code", script, 1, file.read())
    sys.argv = [script, *arguments]
    if "matplotlib" in sys.modules:  # The fork server preloaded Matplotlib with another backend.
        sys.modules["matplotlib"].use(plots.BACKEND)
    os.environ["MPLBACKEND"] = plots.BACKEND  # With this backend, `plt.show()` collects figures.
    try:
        runpy.run_path(script, run_name="__main__")
    except SystemExit as stop:
        if stop.code not in (0, None):
            raise
    if plots.shown:
        _write_values(encode_values({"figure": plots.shown[0], "figures": plots.shown}), tracer)


def _run_function(job: dict[str, Any], tracer: Tracer) -> None:
    import pickle

    from ashcore.results.encode import encode_leniently, named_values

    sys.argv = [job["run"]]
    function = _load(job["run"])
    with tracer.paused():
        _report_code(function, tracer.journal)
    returned = function(**bind(function, job["with"]))
    if inspect.iscoroutine(returned):
        import asyncio

        returned = asyncio.run(returned)
    named = named_values(returned)
    write_objects(named, pickle.dump, tracer)
    _finish(encode_leniently(named), tracer)


def _run_cells(job: dict[str, Any], tracer: Tracer, engine: socket | None) -> None:
    from .cells.outputs import Outputs
    from .cells.run import CellFailed, run_cells

    sys.argv = [""]
    with tracer.paused():
        outputs = Outputs(tracer.journal.folder)
    try:
        _finish(run_cells(job, tracer, outputs, engine), tracer)
    except CellFailed as failure:
        if isinstance(failure.__cause__, _no_result()):
            raise failure.__cause__ from None
        tracer.journal.add("cell_failed", *failure.args)
        os._exit(1)


def _no_result() -> Any:
    return getattr(sys.modules.get("ashcore.dependencies"), "NoResult", ())


def _finish(values: dict[str, Any], tracer: Tracer) -> None:
    _write_values(values, tracer)
    _note_locale(tracer)
    _exit_quickly()


def _write_values(values: dict[str, Any], tracer: Tracer) -> None:
    from ashcore.errors import InputError
    from ashcore.results.encode import MAX_BYTES

    text = json.dumps(values)
    if len(text) > MAX_BYTES:
        raise InputError(f"its result is larger than the limit of {MAX_BYTES // 2**20} MB")
    with tracer.paused(), open(os.path.join(tracer.journal.folder, VALUES_FILE), "wb") as file:
        file.write(text.encode())


def _load(target: str) -> Callable[..., Any]:
    from ashcore.errors import suggest

    module_name, _, attribute = target.partition(":")
    top = module_name.partition(".")[0]
    if top in sys.stdlib_module_names and any(map(os.path.exists, (top, f"{top}.py"))):
        file = getattr(importlib.import_module(top), "__file__", None) or ""
        if not file.startswith(os.path.abspath(top)):
            raise BadField(["run"], f"Python has a module '{top}' of its own; rename yours")
    try:
        found: Any = importlib.import_module(module_name)
    except ModuleNotFoundError as error:
        if not f"{module_name}.".startswith(f"{error.name}."):
            raise
        import pkgutil

        parent, _, missing = str(error.name).rpartition(".")
        folders = getattr(sys.modules[parent], "__path__", []) if parent else sys.path[:1]
        hint = suggest(missing, (module.name for module in pkgutil.iter_modules(folders)))
        raise BadField(["run"], f"there is no module '{error.name}'{hint}") from None
    for name in attribute.split("."):
        if not callable(getattr(found, name, None)):
            functions = [key for key, value in vars(found).items() if inspect.isfunction(value)]
            cause = f"{module_name} has no function '{name}'{suggest(name, functions)}"
            raise BadField(["run"], cause)
        found = getattr(found, name)
    return found  # type: ignore[no-any-return]


def _report_code(function: Callable[..., Any], journal: Journal) -> None:
    original = inspect.unwrap(getattr(function, "func", function))  # `func` unwraps a `partial`.
    with suppress(OSError, TypeError):  # The function may have no Python source.
        lines, line = inspect.getsourcelines(original)
        journal.add("code", inspect.getsourcefile(original), line, "".join(lines))
    linecache.clearcache()  # Make a task that reads its own source reopen it, for tracing.


def _event_for(error: BaseException) -> Event:
    import traceback

    if isinstance(error, BadField):
        return ["bad_field", *error.args]
    if isinstance(error, _no_result()):
        return ["no_result", *error.args]
    if isinstance(error, getattr(sys.modules.get("ashcore.errors"), "InputError", ())):
        return ["bad_input", str(error)]
    report = traceback.TracebackException.from_exception(error)
    ours = (WORKER_FOLDER, "<frozen ", os.path.dirname(importlib.__file__))
    report.stack[:] = [frame for frame in report.stack if not frame.filename.startswith(ours)]
    if isinstance(error, SystemExit):
        cause = f"it called sys.exit({'' if error.code is None else repr(error.code)})"
    else:
        cause = f"{type(error).__name__}: {error}".removesuffix(": ")
    return ["raised", cause, "".join(report.format())]
