"""Compares the values of a page's expressions with the values that the site published."""

from collections.abc import Iterator, Mapping
from typing import Any

from ashcore.engine.cells.results import variable_steps
from ashcore.engine.tasks.task import Task
from ashcore.pages.model.downloads import result_path
from ashcore.pages.model.shown import PublishedTask, Substitutes
from ashcore.publish.manifest import params_of
from ashcore.results.decode import as_text
from ashcore.review.change import Change
from ashcore.review.showing import ABSENT, rounded_apart
from ashcore.review.tolerance import Tolerance
from ashcore.review.wording import kept


def compare_expressions(
    here: PublishedTask,
    there: Mapping[tuple[str, str], list[Any]],
    tasks: Mapping[str, Task],
    tolerance: Tolerance,
) -> tuple[list[Change], Substitutes]:
    """Return the values that really differ, and the site's values where a difference is allowed.

    A difference is allowed if it is within the tolerance or comes from a volatile key.
    `there` has the site's values by page and expression, and `tasks` has each task by its name.
    """
    differing, substitutes = [], {}
    for place in {**here.expressions, **there}:
        computed, values = here.expressions.get(place, []), there.get(place, [])
        if len(computed) != len(values):
            differing.append((place, values or ABSENT, [each.value for each in computed] or ABSENT))
            continue
        for each, value in zip(computed, values, strict=True):
            if type(value) is type(each.value) and as_text(value) == as_text(each.value):
                continue
            is_volatile = any(_touches_volatile(key, tasks) for key in each.keys)
            if is_volatile or _is_close(value, each.value, tolerance):
                substitutes[*place, each.turn] = value
            else:
                differing.append((place, value, each.value))
    return [_change(here, *each) for each in differing], substitutes


def params_changes(
    here: PublishedTask, there: Mapping[tuple[str, str], list[Any]]
) -> Iterator[Change]:
    """Yield a change where the site says that other values of the controls gave an expression."""
    for place, computed in here.expressions.items():
        params = params_of(computed)
        if there.get(place, params) != params:
            page, expression = place
            yield _change(here, (page, f"params of {expression}"), there[place], params)


def _change(here: PublishedTask, place: tuple[str, str], was: Any, now: Any) -> Change:
    (page, expression), file = place, result_path(here.task.id)
    line = [kept(f"{expression}: "), rounded_apart(was, now)]
    return Change("file", [line], file, page, page, file, [here.task.id])


def _is_close(old: Any, new: Any, tolerance: Tolerance) -> bool:
    if isinstance(old, float) and isinstance(new, float):
        return tolerance.allows(old, new)
    return type(old) is type(new) and tolerance.allows_printed(as_text(old), as_text(new))


def _touches_volatile(key: str, tasks: Mapping[str, Task]) -> bool:
    """Return whether a dotted key is volatile, is inside a volatile key, or contains one."""
    name, *steps = key.split(".")
    steps = variable_steps(steps)
    steps = steps[: steps.index("rows")] if "rows" in steps[1:] else steps
    patterns = (each.split(".") for each in tasks[name].volatile) if name in tasks else ()
    pairs = (zip(pattern, steps, strict=False) for pattern in patterns)
    return any(all(wanted in ("*", step) for wanted, step in each) for each in pairs)
