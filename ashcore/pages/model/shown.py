"""What a page shows of the results, and so what a site may publish of them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, NamedTuple

from ashcore.engine.outcome import Result, TaskOutcome
from ashcore.engine.tasks.task import Task
from ashcore.results.decode import Key

MAX_ROWS_SHOWN = 100
MAX_LINES_SHOWN = 1000


class ResultPart(NamedTuple):
    """A part of a result that stands in a page as it is."""

    kind: Literal["value", "printed", "output", "checks", "warnings", "code"]
    key: Key  # a task's id, and for a value or a cell's printed text the steps that lead to it
    has_all_rows: bool = True
    has_row_labels: bool = True
    has_caption: bool = True
    hidden_code: str = ""  # of a cell's standard error, the code that must not be quoted


def without_quoted_code(printed: str, code: str) -> str:
    """A warning quotes the line that raised it, indented, even if the page hides that code."""
    quoted = {f"  {line.strip()}" for line in code.split("\n") if line.strip()}
    return "\n".join(line for line in printed.split("\n") if line not in quoted)


def step_by_position(position: int) -> str:
    """Stands in a key for a mapping's own key that no page writes, such as a person's name."""
    return f"item-{position + 1}"


class Computed(NamedTuple):
    """What an expression gave, such as `staff | length`, or how a test came out."""

    expression: str
    turn: int  # how many times the page had evaluated this expression before
    value: Any
    keys: tuple[str, ...]  # the dotted keys that it read


# Values to show in place of what expressions give, by page, expression and turn. With these,
# `verify` keeps a site's own figure where the difference does not count, as in a timing.
Substitutes = Mapping[tuple[str, str, int], Any]


@dataclass
class Shown:
    parts: list[ResultPart] = field(default_factory=list)
    computed: list[Computed] = field(default_factory=list)


@dataclass(frozen=True)
class PublishedTask:
    """A task as a site gives it. One of these can stand for the unshown part of a matrix."""

    task: Task
    members: list[TaskOutcome]  # the runs that it stands for
    extent: Literal["all", "shown", "nothing"]
    make_result: Callable[[], Result | None]
    inputs: dict[str, dict[str, str]]  # its files, packages and programs, each by name
    private_inputs: int
    uses: list[str]
    expressions: dict[tuple[str, str], list[Computed]]  # by page and expression
    notices: list[str]

    @cached_property
    def result(self) -> Result | None:
        """None if the task has no result. It is empty if no page shows any of it."""
        return self.make_result()

    @property
    def outcome(self) -> TaskOutcome:
        """Return a run that has no result, or else the first."""
        return next((each for each in self.members if not each.result), self.members[0])

    @property
    def computed_at(self) -> float:
        """Return 0 unless `max_age` lets its result be reused when it may be out of date."""
        return min(filter(None, (each.computed_at for each in self.members)), default=0.0)
