"""A page and its translations share one run of their cells, so they show the same numbers."""

import ast
from collections.abc import Iterable
from dataclasses import replace

from ashcore.engine.syntax import parse_quietly
from ashcore.engine.tasks.task import Task


def shared_runs(tasks: Iterable[Task]) -> dict[str, Task]:
    """Return the task that runs each page's cells. Translations with the same code share one."""
    tasks = list(tasks)
    runs = {task.file: task for task in tasks}
    by_path: dict[str, list[Task]] = {}
    for task in (each for each in tasks if each.shared_path and not each.problem):
        by_path.setdefault(task.shared_path, []).append(task)
    for first, *others in by_path.values():
        sharing = [first, *(each for each in others if _sharing_key(each) == _sharing_key(first))]
        wanted: dict[str, list[int]] = {}
        for name, places in (item for each in sharing for item in each.wanted.items()):
            wanted[name] = sorted({*wanted.get(name, ()), *places})
        runs |= dict.fromkeys((each.file for each in sharing), replace(first, wanted=wanted))
    return runs


def _sharing_key(task: Task) -> object:
    given_name = task.name if task.name.isidentifier() else ""
    return given_name, [(_without_comments(code), may_raise) for code, may_raise in task.cells]


def _without_comments(code: str) -> str:
    return ast.dump(module) if (module := parse_quietly(code)) else code
