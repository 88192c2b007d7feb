"""Runs one task in a worker process, and turns the worker's journal into an outcome."""

import json
import mmap
import os
import re
import time
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from ashcore.engine.cache.fingerprints import valid_until
from ashcore.engine.cache.kept_files import FileUses
from ashcore.engine.cache.places import Places
from ashcore.engine.cache.short_paths import ShortPaths
from ashcore.engine.cells.options import notebook_cells
from ashcore.engine.cells.results import CellResults
from ashcore.engine.outcome import Code, Failure, Result, TaskOutcome, cancelled
from ashcore.engine.schedule.launch import RunTools, launch
from ashcore.engine.schedule.outputs.reading import read_outputs
from ashcore.engine.schedule.outputs.set_aside import old_outputs_set_aside
from ashcore.engine.schedule.process import Exit
from ashcore.engine.schedule.result_requests import ResultRequests
from ashcore.engine.tasks import needs
from ashcore.engine.tasks.task import Task, open_analysis_file
from ashcore.engine.tracing.inputs import declared_inputs, read_trace
from ashcore.engine.worker.journal import OBJECTS_FILE, VALUES_FILE, Event
from ashcore.errors import InputError, suggest
from ashcore.files.notebook import read_notebook
from ashcore.results import Check, DesignWarning

_LINES_OF_OUTPUT_IN_ERRORS = 30


def execute(
    task: Task, tools: RunTools, requests: ResultRequests, kernel_obstacle: str = ""
) -> tuple[TaskOutcome, FileUses]:
    """Run a task, and return its outcome and the files that it used.

    `kernel_obstacle` says why ptrace cannot be used, if so. Python's hooks then do all the tracing.
    """
    before = tools.look()
    places, root = before.places, Path(before.places.root)
    known = declared_inputs(task, before)
    programs = {name: needs.locate(name, root, before.settings) for name in task.needs}
    if absent := [name for name, path in programs.items() if path is None]:
        return TaskOutcome(task, missing=needs.describe_missing(absent), inputs=known), FileUses()
    started = time.monotonic()
    made: Result | Failure | str
    old_outputs = [name for name in task.outputs.values() if (root / name).is_file()]
    with (
        old_outputs_set_aside(task, root) as keep_outputs,
        launch(task, tools, requests, programs, not kernel_obstacle) as run,
    ):
        if tools.cancellation.covers(task.id) or requests.met_cancelled:
            return cancelled(task), FileUses()
        events, ended, folder = run.events, run.ended, run.folder
        try:
            unanswered = (requests.consequence(e[1]) for e in events if e[0] == "no_result")
            trouble = next(unanswered, None) or _failure(task, events, ended, root)
            made = trouble or _result(task, events, ended, places, Path(folder, VALUES_FILE))
            if isinstance(made, Result):
                keep_outputs(events)
                objects = Path(folder, OBJECTS_FILE)
                known += [before.take("location", "")] if _mentions(objects, root) else []
                made = replace(made, objects=tools.cache.keep_objects(task, objects))
        except InputError as error:
            made = Failure(str(error), bad_input=True)
    if obstacle := next((e[1] for e in events if e[0] == "needs_python_tracing"), ""):
        return execute(task, tools, requests, obstacle)
    trace = read_trace(task, events, tools.look(), run.start.inherited())
    started_at = run.start.started_at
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
    for name in old_outputs:  # The old file is back in its place, and this run did not make it.
        trace.files.written.pop(os.path.abspath(root / name), None)
    if isinstance(made, str):
        return replace(outcome, missing=made), trace.files
    cause, details = shorten(made.cause), shorten(made.details).rstrip()
    sought = (name for name in old_outputs if os.path.basename(name) in cause)
    if "FileNotFoundError" in cause and (name := next(sought, "")):
        cause += f". If the script reads {name}, take it out of 'outputs', which are moved aside"
    return replace(outcome, failure=replace(made, cause=cause, details=details)), trace.files


def _mentions(pickled: Path, root: Path) -> bool:
    """Return whether pickled objects may hold a path in the book, which may move."""
    # A `Path` may be pickled as its parts, which are then a few bytes apart.
    parts = rb"(?s:.{1,3})".join(re.escape(os.fsencode(part)) for part in root.parts[1:])
    with (
        suppress(OSError, ValueError),
        pickled.open("rb") as file,
        mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content,
    ):
        return bool(parts) and re.search(parts, content) is not None
    return False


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
        values |= short.in_json(json.dumps(read_outputs(task, Path(places.root))))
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
