"""Makes the task that runs a page's cells, which the page shares with its translations."""

import ast
import posixpath
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from ashcore.engine.cells.options import OPTIONS, Cell, check_options, figure_sizes
from ashcore.engine.cells.results import TIMINGS
from ashcore.engine.syntax import parse_quietly
from ashcore.engine.tasks.book import check_name
from ashcore.engine.tasks.task import Task
from ashcore.engine.worker.cells.expressions import Expression, names_read
from ashcore.errors import InputError, suggest
from ashcore.files.documents import Document, fold

_TASK_OPTIONS = ("timeout", "inputs", "needs", "volatile", "tier", "max_age", "publish")

OUTLINE_OPTIONS = ("numbered", "appendix")

_Wanted = Mapping[str, Iterable[int]]


def page_task(
    own_name: str,
    file: str,
    cells: Sequence[Cell],
    options: object,
    wanted: _Wanted,
    expressions: list[Expression],
) -> Task:
    """Return a page's task, called `own_name` unless the front matter's `options` name it."""
    code = [cell.to_run for cell in cells]
    in_order = {name: sorted(places) for name, places in wanted.items()}
    folder = posixpath.dirname(file) or "."
    task = Task(
        own_name, file, "", cwd=folder, cells=code, wanted=in_order, expressions=expressions
    )
    try:
        task = replace(task, figure_sizes=figure_sizes(cells), **_fields(options, file))
    except InputError as error:
        return replace(task, problem=str(error))
    varying = {key.partition(".")[0] for key in task.volatile}
    derived = [each.name for each in expressions if varying & names_read(each.code)]
    return replace(task, volatile=[*task.volatile, *derived, TIMINGS])


def _fields(options: object, file: str) -> dict[str, Any]:
    place = f"{file}: ashcore"
    if not isinstance(options, Mapping | None):
        raise InputError(f"{place}: should be a mapping, as in 'ashcore: {{name: growth}}'")
    given = {fold(key): value for key, value in (options or {}).items()}
    for key in given.keys() - {"name", *_TASK_OPTIONS, *OUTLINE_OPTIONS}:
        usable, errors, _ = check_options({key: given[key]})
        if not usable:
            hint = suggest(key, ("name", *_TASK_OPTIONS, *OUTLINE_OPTIONS, *OPTIONS))
            raise InputError(f"{place}: {errors[0] if errors else f'unknown key {key!r}{hint}'}")
    fields = {key: given[key] for key in _TASK_OPTIONS if key in given}
    if fields:
        # Import this late, because it loads pydantic's core, which most builds do not need.
        from ashcore.engine.tasks.schema import analysis_fields

        checked = analysis_fields(Document({"script": file, **fields}, place))
        fields = {key: checked[key] for key in fields if key in checked}
    if "name" in given:
        fields["name"] = str(given["name"])
        try:
            check_name(fields["name"], file)
        except InputError:
            cause = f"the name '{given['name']}' is reserved, or no identifier"
            raise InputError(f"{place}: {cause}") from None
    return fields


def shared_runs(tasks: Iterable[Task]) -> dict[str, Task]:
    """Return the task that runs each page's cells. Translations with the same code share one."""
    tasks = list(tasks)
    runs = {task.file: task for task in tasks}
    by_path: dict[str, list[Task]] = {}
    for task in (each for each in tasks if each.shared_path and not each.problem):
        by_path.setdefault(task.shared_path, []).append(task)
    for first, *others in by_path.values():
        sharing, expressions = [first], {each.name: each for each in first.expressions}
        for other in (each for each in others if _sharing_key(each) == _sharing_key(first)):
            if all(expressions.get(each.name, each) == each for each in other.expressions):
                sharing.append(other)
                expressions |= {each.name: each for each in other.expressions}
        wanted: dict[str, list[int]] = {}
        for name, places in (item for each in sharing for item in each.wanted.items()):
            wanted[name] = sorted({*wanted.get(name, ()), *places})
        shared = replace(first, wanted=wanted, expressions=[*expressions.values()])
        runs |= dict.fromkeys((each.file for each in sharing), shared)
    return runs


def _sharing_key(task: Task) -> object:
    given_name = task.name if task.name.isidentifier() else ""
    cells = [(_without_comments(code), may_raise) for code, may_raise in task.cells]
    return given_name, cells, task.figure_sizes


def _without_comments(code: str) -> str:
    return ast.dump(module) if (module := parse_quietly(code)) else code
