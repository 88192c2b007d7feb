"""Runs one task in a worker process, and turns the worker's journal into an outcome."""

import json
import os
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import wait
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ashcore.engine.cache.fingerprints import Fingerprints, valid_until
from ashcore.engine.cache.kept_files import FileUses
from ashcore.engine.cache.places import Places
from ashcore.engine.cache.short_paths import ShortPaths
from ashcore.engine.cells.options import notebook_cells
from ashcore.engine.cells.results import CellResults
from ashcore.engine.outcome import Code, Failure, Result, TaskOutcome, cancelled
from ashcore.engine.schedule import scripts
from ashcore.engine.schedule.control import Cancellation, Listener
from ashcore.engine.schedule.pool import CAN_FORK, Pool, Server
from ashcore.engine.schedule.process import Exit, Worker
from ashcore.engine.schedule.result_requests import ResultRequests
from ashcore.engine.tasks import needs
from ashcore.engine.tasks.preload import modules_to_preload
from ashcore.engine.tasks.task import Task, open_analysis_file
from ashcore.engine.tracing.inputs import declared_events, declared_inputs, read_trace
from ashcore.engine.worker.forkserver import UNSAFE_TO_FORK
from ashcore.engine.worker.journal import JOB_FILE, VALUES_FILE, Event, read_journal
from ashcore.errors import InputError, suggest
from ashcore.files.notebook import read_notebook
from ashcore.programs import RESOLVED_PROGRAMS
from ashcore.results import Check, DesignWarning

_LINES_OF_OUTPUT_IN_ERRORS = 30


@dataclass(frozen=True)
class RunTools:
    """Holds what all the tasks of one run share."""

    pool: Pool
    look: Callable[[], Fingerprints]
    cancellation: Cancellation
    listener: Listener


def execute(
    task: Task, tools: RunTools, requests: ResultRequests, kernel_obstacle: str = ""
) -> tuple[TaskOutcome, FileUses]:
    """Run a task, and return its outcome and the files that it used.

    `kernel_obstacle` says why ptrace cannot be used, if so. Python's hooks then do all the tracing.
    """
    before, started_at = tools.look(), time.time()
    places, root = before.places, Path(before.places.root)
    known = declared_inputs(task, before)
    programs = {name: needs.locate(name, root, before.settings) for name in task.needs}
    if absent := [name for name, path in programs.items() if path is None]:
        return TaskOutcome(task, missing=needs.describe_missing(absent), inputs=known), FileUses()
    started = time.monotonic()
    made: Result | Failure | str
    with (
        tempfile.TemporaryDirectory(dir=tools.pool.folder, ignore_cleanup_errors=True) as folder,
        scripts.old_outputs_set_aside(task, root) as keep_outputs,
    ):
        tools.listener.started(task, folder)
        events = declared_events(task, places.root)
        context = _context(task, places) | {"may_use_kernel": not kernel_obstacle}
        job = context | _job(task, places, programs)
        Path(folder, JOB_FILE).write_text(json.dumps(job), encoding="utf-8")
        ended, server = Exit(1), None
        if (root / task.cwd).is_dir():
            ended, server = _run(task, context, folder, tools, requests)
        if tools.cancellation.covers(task.id):
            return cancelled(task), FileUses()
        events += read_journal(folder)
        try:
            unanswered = (requests.consequence(e[1]) for e in events if e[0] == "no_result")
            trouble = next(unanswered, None) or _failure(task, events, ended, root)
            made = trouble or _result(task, events, ended, places, Path(folder, VALUES_FILE))
            if isinstance(made, Result):
                keep_outputs(events)
        except InputError as error:
            made = Failure(str(error), bad_input=True)
    if obstacle := next((e[1] for e in events if e[0] == "needs_python_tracing"), ""):
        return execute(task, tools, requests, obstacle)
    trace = read_trace(task, events, tools.look(), server.traces() if server else ())
    if kernel_obstacle:
        trace.notices.insert(0, f"it {kernel_obstacle}, so it was traced in Python only")
    if task.max_age is not None:
        known.append(valid_until(started_at, task.max_age))
    shorten = ShortPaths(places).in_text
    outcome = TaskOutcome(
        task,
        inputs=known + trace.inputs + list(dict.fromkeys(requests.inputs)),
        wrote=trace.wrote,
        scratch=trace.scratch,
        notices=trace.notices,
        traced=trace.complete and not requests.met_cycle,
        seconds=time.monotonic() - started,
        stderr=shorten(ended.stderr),
        computed_at=started_at if task.max_age is not None and trace.reads_clock_or_network else 0,
    )
    if isinstance(made, Result):
        return replace(outcome, result=made), trace.files
    if isinstance(made, str):
        return replace(outcome, missing=made), trace.files
    cause, details = shorten(made.cause), shorten(made.details).rstrip()
    return replace(outcome, failure=replace(made, cause=cause, details=details)), trace.files


def _run(
    task: Task, context: dict[str, Any], folder: str, tools: RunTools, requests: ResultRequests
) -> tuple[Exit, Server | None]:
    """Run the task's worker, and return its exit and the fork server that it came from."""
    places = tools.look().places
    wanted = modules_to_preload(task, places.root, context["path"] + sys.path, places.site)
    modules = [name for name in wanted if name.partition(".")[0] not in UNSAFE_TO_FORK]
    deadline, server = time.monotonic() + task.timeout, None
    for _ in range(2):  # Try twice, as a fork server kept from an earlier build may have died.
        if CAN_FORK:
            asked = tools.pool.server(context, modules, tools.look)
            while not wait([asked.ready], 0.02).done:
                if tools.cancellation.covers(task.id) or time.monotonic() > deadline:
                    return Exit(1, timed_out=True), None
            if (server := asked.ready.result()) is None:
                return Exit(1, stderr=asked.first_output()), None
        try:
            worker = Worker(server, folder)
        except OSError as error:
            failed = Exit(1, stderr=f"its worker could not be started: {error}")
            if server:
                tools.pool.drop(server)
            continue
        with tools.cancellation.stopping(task.id, worker.stop):
            return worker.finish(task.timeout, requests.answer), server
    return failed, None


def _context(task: Task, places: Places) -> dict[str, Any]:
    """Return the working folder and import paths, which a worker needs before any import."""
    siblings = [os.path.dirname(places.path(task.script))] if task.script else []
    siblings = [places.path(task.cwd)] if task.cells else siblings
    return {
        "root": places.root,
        "cwd": places.path(task.cwd),
        "path": [*siblings, places.root, *places.replacements.values()],
        "site": places.site,
        "stdlib": places.stdlib,
    }


def _job(task: Task, places: Places, programs: dict[str, str | None]) -> dict[str, Any]:
    return {
        "id": task.id,
        "way": task.way,
        "run": task.run,
        "with": task.arguments | task.params,
        "script": task.script and places.path(task.script),
        "args": task.args,
        "cells": task.cells,
        "wanted": task.wanted,
        "expressions": task.expressions,
        "is_named": task.name.isidentifier(),
        "variables": {RESOLVED_PROGRAMS: json.dumps(programs)},
    }


def _failure(task: Task, events: list[Event], ended: Exit, root: Path) -> Failure | None:
    if task.script and not (script := root / task.script).is_file():
        hint = suggest(script.name, (path.name for path in script.parent.glob("*.py")))
        cause = f"there is no file {task.script}{hint}"
        raise open_analysis_file(root, task.file).error(["script"], cause)
    if not (root / task.cwd).is_dir():
        cause = f"there is no folder {task.cwd}"
        raise open_analysis_file(root, task.file).error(["cwd"], cause)
    for event in events:
        match event:
            case ["bad_field", ["with", key, *_], cause] if key in task.params:
                raise open_analysis_file(root, task.file).error(["matrix", key], cause)
            case ["bad_field", path, cause]:
                raise open_analysis_file(root, task.file).error(path, cause)
            case ["bad_input", cause]:
                raise InputError(cause)
            case ["cell_failed", cell, line, cause, traceback]:
                return _in_cell(task, root, Failure(cause, traceback), cell, line)
            case ["raised", cause, traceback]:
                is_missing = cause.startswith("FileNotFoundError")
                if is_missing and any(name in cause for name in task.outputs.values()):
                    cause += " (a file in 'outputs' is moved aside before the script starts)"
                return Failure(cause, _last_output(ended) + traceback)
    if not (ended.timed_out or ended.code):
        return None
    cause = ended.describe()
    if ended.timed_out:
        cause = f"it timed out after {task.timeout:g} s (set 'timeout' {task.options_place})"
    cell = max((event[1] for event in events if event[0] == "cell"), default=0)
    if (steps := [e for e in events if e[0] in ("cell", "sentence")]) and steps[-1][0] != "cell":
        cause = f"{steps[-1][1]}, in a sentence below this cell: {cause}"
    return _in_cell(task, root, Failure(cause, _last_output(ended)), cell, 1)


def _in_cell(task: Task, root: Path, failure: Failure, cell: int, line: int) -> Failure:
    """Return the failure with the cell and line at which it happened."""
    if cell and task.script:
        cells = read_notebook(root / task.script, task.script).cells
        for each in notebook_cells(cells, task.script, {})[cell - 1 : cell]:
            place = f"{each.place}, line {each.line + line - 1}"
            return replace(failure, cause=f"{place}: {failure.cause}")
    # For a page, only the numbers are stored, since the cell may move when the prose is edited.
    return replace(failure, cell=(cell, line))


def _last_output(ended: Exit) -> str:
    lines = ended.stdout.splitlines()[-_LINES_OF_OUTPUT_IN_ERRORS:]
    lines += ended.stderr.splitlines()[-_LINES_OF_OUTPUT_IN_ERRORS:]
    ours = os.path.join("engine", "worker")
    return "".join(f"{line[:500]}\n" for line in lines if ours not in line)


def _result(
    task: Task, events: list[Event], ended: Exit, places: Places, values_file: Path
) -> Result | Failure:
    short = ShortPaths(places)
    found = (event[1:] for event in events if event[0] == "check")
    checks = [Check(ok, short.in_text(text), _published_name(at, places)) for ok, text, at in found]
    warnings = [DesignWarning(e[1], short.in_text(e[2])) for e in events if e[0] == "warning"]
    false = [check for check in checks if not check.ok]
    if task.tier == "B":
        warnings += [DesignWarning("false-check", check.message) for check in false]
    elif false:
        lines = [f"{check.place}: a check is false: {check.message}" for check in false]
        return Failure("\n".join(dict.fromkeys(lines)))
    values = {}
    if values_file.exists():
        parse = _parse_cell_results if task.cells else json.loads
        values = short.in_json(values_file.read_text(encoding="utf-8"), parse)
    elif task.way != "script":
        return Failure(ended.describe(), _last_output(ended))
    printed = ended.stdout
    paths = [] if task.cells and task.outputs else short.whole_paths.copy()
    if task.script:
        results = CellResults.of(values)
        outputs = (each for cell in results.outputs for each in cell) if task.cells else ()
        printed += "".join(f"{each['stdout']}\n" for each in outputs if "stdout" in each)
        values = {} if task.cells and task.outputs else results.variables
        values |= short.in_json(json.dumps(scripts.read_outputs(task, Path(places.root))))
    elif task.cells:
        printed = ""  # A page's printed text is stored with each cell's outputs instead.
    code = next((Code(*event[1:]) for event in events if event[0] == "code"), None)
    code = code and Code(_published_name(code.file, places), code.line, short.in_text(code.text))
    expressions: list[Any] = next((event[1] for event in events if event[0] == "expressions"), [])
    return Result(values, short.in_text(printed), checks, warnings, code, paths, expressions)


def _parse_cell_results(text: str) -> dict[str, Any]:
    return CellResults(**json.loads(text)).as_values()


def _published_name(path: str, places: Places) -> str:
    name = places.name(os.path.join(places.root, path))
    return os.path.basename(name) if os.path.isabs(name) else name
