"""What a page's expressions gave, against what the site says that they gave."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from ashcore.engine.cells.results import variable_steps
from ashcore.engine.tasks.task import Task
from ashcore.pages.model.shown import PublishedTask
from ashcore.results.decode import as_text
from ashcore.review.showing import ABSENT
from ashcore.review.tolerance import Tolerance


class ExpressionDifference(NamedTuple):
    place: tuple[str, str, int]  # the page, the expression, and which evaluation of it this is
    published: Any
    reproduced: Any
    counts: bool  # False if it is within the tolerance, or comes from a volatile key


def expression_differences(
    here: PublishedTask,
    there: Mapping[tuple[str, str], list[Any]],
    tasks: Mapping[str, Task],
    tolerance: Tolerance,
) -> Iterator[ExpressionDifference]:
    """`tasks` has each task by its name."""
    for page, expression in {**here.expressions, **there}:
        computed, values = (
            here.expressions.get((page, expression), []),
            there.get((page, expression), []),
        )
        if len(computed) != len(values):
            sides = values or ABSENT, [each.value for each in computed] or ABSENT
            yield ExpressionDifference((page, expression, -1), *sides, counts=True)
            continue
        for each, value in zip(computed, values, strict=True):
            if type(value) is not type(each.value) or as_text(value) != as_text(each.value):
                is_volatile = any(_touches_volatile(key, tasks) for key in each.keys)
                counts = not (is_volatile or _is_close(value, each.value, tolerance))
                yield ExpressionDifference((page, expression, each.turn), value, each.value, counts)


def _is_close(old: Any, new: Any, tolerance: Tolerance) -> bool:
    if isinstance(old, float) and isinstance(new, float):
        return tolerance.allows(old, new)
    return type(old) is type(new) and tolerance.allows_printed(as_text(old), as_text(new))


def _touches_volatile(key: str, tasks: Mapping[str, Task]) -> bool:
    """Whether a dotted key is a volatile one, lies inside one, or holds one."""
    name, *steps = key.split(".")
    steps = variable_steps(steps)
    steps = steps[: steps.index("rows")] if "rows" in steps[1:] else steps  # a table's, by column
    patterns = (each.split(".") for each in tasks[name].volatile) if name in tasks else ()
    return any(
        all(wanted in ("*", step) for wanted, step in zip(pattern, steps, strict=False))
        for pattern in patterns
    )
