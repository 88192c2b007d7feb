"""Looks up the tasks' results for pages, by an analysis' name and parameters."""

import re
from collections.abc import Collection, Mapping, Sequence
from itertools import takewhile
from typing import Any

from ashcore.engine.cells.results import CellResults
from ashcore.engine.frozen.result import frozen_in
from ashcore.engine.outcome import TaskOutcome
from ashcore.errors import suggest
from ashcore.pages.evaluate.jinja.language import Absent
from ashcore.pages.model.shown import step_by_position
from ashcore.results.decode import Exhibit, Key, as_text, children
from ashcore.results.withheld import Withheld, known_part

Run = tuple[dict[str, Any], Any]  # A run is a pair of parameters and result values.

_BY_POSITION = re.compile(r"item-\d+")


class Matrix:
    """An analysis that was run for every combination of its parameters."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._runs: list[Run] = []

    def __str__(self) -> str:
        raise TypeError(self._advice)

    def __getattr__(self, key: str) -> Any:
        raise (AttributeError if key.startswith(("_", "jinja")) else TypeError)(self._advice)

    @property
    def _advice(self) -> str:
        name = self._name
        return f"'{name}' has a matrix; use pick({name}, …), runs({name}) or explore"


def runs_of(matrix: Any, function: str) -> list[Run]:
    if not isinstance(matrix, Matrix):
        raise TypeError(f"{function} takes an analysis that has a 'matrix'")
    return matrix._runs


def axes_of(runs: list[Run]) -> dict[str, list[Any]]:
    """Return the values of each parameter of a matrix, in the order of the analysis file."""
    return {name: [*{repr(p[name]): p[name] for p, _ in runs}.values()] for name in runs[0][0]}


def find_run(runs: list[Run], chosen: Mapping[str, Any], need_all: bool) -> int:
    axes = axes_of(runs)
    for name, value in chosen.items():
        if name not in axes:
            raise ValueError(f"the matrix has no parameter '{name}'{suggest(name, axes)}")
        if value not in axes[name]:
            raise ValueError(f"the matrix has no {name}={value!r}{_nearest(value, axes[name])}")
    if need_all and (left := [n for n, values in axes.items() if n not in chosen and values[1:]]):
        raise ValueError(f"give '{left[0]}' too: one of {as_text(axes[left[0]])}")
    return next(at for at, (p, _) in enumerate(runs) if all(p[n] == v for n, v in chosen.items()))


def _nearest(value: Any, valid: list[Any]) -> str:
    if all(type(each) in (int, float) for each in (value, *valid)):
        return f"; did you mean {min(valid, key=lambda each: abs(each - value))}?"
    return suggest(value, valid)


class Results:
    """Holds all results by name, and maps a table, figure, list or dict back to its result key."""

    def __init__(self, outcomes: Mapping[str, TaskOutcome]) -> None:
        self.outcomes: dict[str, TaskOutcome] = {}
        self.by_name: dict[str, Any] = {}
        self.has_frozen = False
        self._by_id: dict[str, Any] = {}
        self._ids: dict[str, list[str]] = {}
        self._keys: dict[int, tuple[Key, object]] = {}
        for outcome in outcomes.values():
            self.add(outcome)

    def add(self, outcome: TaskOutcome) -> None:
        task = outcome.task
        values: Any = outcome.result.values if outcome.result else Absent(outcome.status)
        if frozen := frozen_in(outcome):
            self.has_frozen = True
            values = values if frozen.is_whole else Withheld(task.id, values)
        self.outcomes[task.id] = outcome
        self._by_id[task.id] = values
        self._note_keys(values, (task.id,))
        if task.params:
            self._ids.setdefault(task.name, []).append(task.id)
            matrix = self.by_name.setdefault(task.name, Matrix(task.name))
            self._keys[id(matrix)] = (self._ids[task.name][0],), matrix
            runs_of(matrix, "").append((dict(task.params), values))
        elif task.name.isidentifier():  # Only a page that names itself is usable by others.
            self.by_name[task.name] = values

    def _note_keys(self, value: object, key: Key) -> None:
        known = known_part(value)
        self._keys[id(value)], self._keys[id(known)] = (key, value), (key, known)
        for step, child in children(known):
            if isinstance(child, dict | list | Exhibit | Withheld):
                self._note_keys(child, (*key, step))

    def of(self, name: str) -> list[TaskOutcome]:
        """Return the outcome of one task, or of every combination of a matrix, by its name."""
        return [self.outcomes[each] for each in self._ids.get(name, [name])]

    def key_of(self, value: object) -> Key:
        return self._keys.get(id(value), ((), None))[0]

    def printed_name(self, key: Sequence[str], is_exact: bool = False) -> str:
        """Return the name under which `ashcore run` prints a value, as far as that is public.

        `is_exact` says that the key was not made by splitting a text, which parts a key like 0.5.
        """
        steps = [*takewhile(lambda step: not _BY_POSITION.fullmatch(step), key[1:])]
        outcome, name = self.outcomes.get(key[0]), ".".join(steps)
        if outcome and outcome.task.cells and outcome.result:
            name = CellResults.of(outcome.result.values).name_of(steps)
        # A list of plain values is printed on one line, so its index is no part of the line's name.
        is_item = is_exact and steps and steps[-1].isdecimal() and name.endswith(f".{steps[-1]}")
        return "{}[{}]".format(*name.rsplit(".", 1)) if is_item else name

    def value_at(self, key: Sequence[str]) -> Any:
        value = self._by_id[key[0]]
        for step in key[1:]:
            value = dict(children(known_part(value)))[step]
        return value

    def without_unwritten(self, key: Key, written: Collection[str]) -> Key:
        """Hide the parts of `key` that are not in `written`: the third key becomes `item-3`."""
        value, steps = self._by_id[key[0]], [key[0]]
        for step in key[1:]:
            inside = dict(children(known_part(value)))
            # The keys in a frozen result have been through this already.
            is_named = step in written or isinstance(value, list | Withheld)
            steps.append(step if is_named else step_by_position([*inside].index(step)))
            value = inside[step]
        return tuple(steps)
