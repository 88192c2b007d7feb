"""Runs one analysis under the tracer and reports how it went."""

import _locale
import atexit
import importlib
import inspect
import json
import os
import sys
import threading
from collections.abc import Callable
from typing import Any

from .arguments import BadField, bind
from .imports import ImportWatcher
from .journal import JOB_FILE, VALUES_FILE, Journal
from .stack import WORKER_FOLDER
from .tracer import Tracer
from .wrappers import trace_environment, trace_path_tests

_LOCALE_CATEGORIES = ("LC_NUMERIC", "LC_TIME", "LC_COLLATE", "LC_MONETARY")


def run(job_folder: str) -> None:
    with open(os.path.join(job_folder, JOB_FILE), encoding="utf-8") as file:
        job = json.load(file)
    journal = Journal(job_folder)
    tracer = _start_tracing(journal, job)
    process = os.getpid()
    try:
        _listen_for_findings(journal)
        os.chdir(job["cwd"])
        if job["script"]:
            _run_script(job["script"], job["args"], journal)
        else:
            text = _call(job["run"], job["with"], journal, tracer)
            with tracer.paused(), open(os.path.join(job_folder, VALUES_FILE), "wb") as out:
                out.write(text.encode())
            if any(not t.daemon for t in threading.enumerate()[1:]):  # they would never be joined
                _note_locale(tracer)
                os._exit(0)
    except BaseException as error:
        if os.getpid() != process:  # a forked child ends as it would anywhere
            raise
        with tracer.paused():
            _report(error, journal)
        os._exit(1)


def _start_tracing(journal: Journal, job: dict[str, Any]) -> Tracer:
    tracer = Tracer(journal, job["site"], job["stdlib"])
    sys.path[:0] = job["path"]
    sys.meta_path.insert(0, ImportWatcher(tracer))
    trace_path_tests(tracer)
    trace_environment(tracer)
    atexit.register(_note_locale, tracer)
    tracer.start()
    return tracer


def _note_locale(tracer: Tracer) -> None:
    """`setlocale` reads its variables from C."""
    if any(_locale.setlocale(getattr(_locale, name)) != "C" for name in _LOCALE_CATEGORIES):
        for name in ("LANG", "LC_ALL", *_LOCALE_CATEGORIES):
            tracer.once("variable", name)


def _listen_for_findings(journal: Journal) -> None:
    from ashcore.results import findings

    findings.listeners.append(
        lambda found: journal.add(
            "check" if isinstance(found, findings.Check) else "warning", *found
        )
    )


def _run_script(script: str, arguments: list[str], journal: Journal) -> None:
    import runpy
    import tokenize

    with tokenize.open(script) as file:
        journal.add("code", script, 1, file.read())
    sys.argv = [script, *arguments]
    try:
        runpy.run_path(script, run_name="__main__")
    except SystemExit as stop:
        if stop.code not in (0, None):
            raise


def _call(target: str, given: dict[str, Any], journal: Journal, tracer: Tracer) -> str:
    from ashcore.errors import InputError
    from ashcore.results.encode import MAX_BYTES, encode_values

    sys.argv = [target]
    function = _load(target)
    with tracer.paused():
        _report_code(function, journal)
    returned = function(**bind(function, given))
    if inspect.iscoroutine(returned):
        import asyncio

        returned = asyncio.run(returned)
    text = json.dumps(encode_values(returned))
    if len(text) > MAX_BYTES:
        raise InputError(f"its result is larger than the limit of {MAX_BYTES // 2**20} MB")
    return text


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
            raise BadField(
                ["run"], f"{module_name} has no function '{name}'{suggest(name, functions)}"
            )
        found = getattr(found, name)
    return found  # type: ignore[no-any-return]


def _report_code(function: Callable[..., Any], journal: Journal) -> None:
    original = inspect.unwrap(getattr(function, "func", function))  # `func` is a partial's
    try:
        lines, line = inspect.getsourcelines(original)
        journal.add("code", inspect.getsourcefile(original), line, "".join(lines))
    except (OSError, TypeError):
        pass  # not written in Python


def _report(error: BaseException, journal: Journal) -> None:
    import traceback

    if isinstance(error, BadField):
        journal.add("bad_field", error.path, error.cause)
        return
    if isinstance(error, getattr(sys.modules.get("ashcore.errors"), "InputError", ())):
        journal.add("bad_input", str(error))
        return
    report = traceback.TracebackException.from_exception(error)
    ours = (WORKER_FOLDER, "<frozen ", os.path.dirname(importlib.__file__))
    report.stack[:] = [frame for frame in report.stack if not frame.filename.startswith(ours)]
    if isinstance(error, SystemExit):
        cause = f"it called sys.exit({'' if error.code is None else repr(error.code)})"
    else:
        cause = f"{type(error).__name__}: {error}".removesuffix(": ")
    journal.add("raised", cause, "".join(report.format()))
