"""Finds the task for a combination of the parameters in an analysis's `matrix`."""

import json
from collections.abc import Iterable, Mapping
from typing import Any

from ashcore.engine.tasks.task import Task, show_value
from ashcore.errors import InputError, suggest

MAX_COMBINATIONS = 10_000


def value_key(value: Any) -> Any:
    """Return a key for comparing parameter values, under which 1 equals 1.0 but not True."""
    return value if type(value) in (int, float) else json.dumps(value, sort_keys=True, default=str)


class TaskIndex:
    """Finds tasks by name and parameters, and raises InputError with a hint if none matches."""

    def __init__(self, tasks: Iterable[Task]) -> None:
        self._by_name: dict[str, dict[frozenset[Any], Task]] = {}
        for task in tasks:
            self._by_name.setdefault(task.name, {})[_key(task.params)] = task

    def matching(self, name: str, params: Mapping[str, Any]) -> list[Task]:
        """Return every task of analysis `name` whose parameters include `params`."""
        if name not in self._by_name:
            raise InputError(f"there is no analysis '{name}'{suggest(name, self._by_name)}")
        tasks = list(self._by_name[name].values())
        if tasks[0].problem:
            return tasks
        for key, value in params.items():
            if not tasks[0].params:
                raise InputError(f"'{name}' has no matrix, so it takes no parameter '{key}'")
            if key not in tasks[0].params:
                hint = suggest(key, tasks[0].params)
                raise InputError(f"'{name}' has no parameter '{key}'{hint}")
            values = {value_key(task.params[key]): task.params[key] for task in tasks}
            if value_key(value) not in values:
                hint = _nearest(value, list(values.values()))
                raise InputError(f"the matrix of '{name}' has no {key}={show_value(value)}{hint}")
            tasks = [task for task in tasks if value_key(task.params[key]) == value_key(value)]
        return tasks

    def one(self, name: str, params: Mapping[str, Any]) -> Task:
        if exact := self._by_name.get(name, {}).get(_key(params)):
            return exact
        first = self.matching(name, params)[0]
        if absent := [key for key in first.params if key not in params]:
            example = ", ".join(f"{key}={show_value(first.params[key])}" for key in absent)
            raise InputError(f"'{name}' has a matrix; give {' and '.join(absent)}, as in {example}")
        return first


def _key(params: Mapping[str, Any]) -> frozenset[Any]:
    return frozenset((name, value_key(value)) for name, value in params.items())


def _nearest(value: Any, valid: list[Any]) -> str:
    numbers = [each for each in valid if type(each) in (int, float)]
    if numbers and type(value) in (int, float):
        return f"; the nearest is {min(numbers, key=lambda each: abs(each - value))}"
    return suggest(value, (each if isinstance(each, str) else show_value(each) for each in valid))
