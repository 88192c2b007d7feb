"""Records which parts of the results a page shows, since only those may be published."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, NamedTuple

from ashcore.engine.frozen.result import frozen_in
from ashcore.engine.outcome import Result, TaskOutcome
from ashcore.engine.tasks.task import Task
from ashcore.results.decode import Key

MAX_ROWS_SHOWN = 100
MAX_LINES_SHOWN = 1000


class ResultPart(NamedTuple):
    """A part of a result that a page shows unchanged."""

    kind: Literal["value", "printed", "output", "checks", "warnings", "code"]
    key: Key  # This is the task's id, followed by the keys that lead to the value.
    has_all_rows: bool = True
    has_row_labels: bool = True
    has_caption: bool = True
    hidden_code: str = ""  # Lines of this code are removed from the warnings that a cell printed.

    @property
    def leaves_out(self) -> set[str]:
        has = {
            "caption": self.has_caption,
            "labels": self.has_row_labels,
            "rows": self.has_all_rows,
        }
        return {name for name in has if not has[name]}


def without_quoted_code(printed: str, code: str) -> str:
    """Remove lines of hidden `code` from printed text, as Python warnings quote their line."""
    quoted = {f"  {line.strip()}" for line in code.split("\n") if line.strip()}
    return "\n".join(line for line in printed.split("\n") if line not in quoted)


def step_by_position(position: int) -> str:
    """Return a name such as `item-3`, to publish in place of a key that may be private."""
    return f"item-{position + 1}"


class Computed(NamedTuple):
    """The value that a page computed with an expression such as `staff | length`, or a test."""

    expression: str
    turn: int  # This is 0 the first time that the page evaluates the expression, then 1, and so on.
    value: Any
    keys: tuple[str, ...]
    params: dict[str, Any] | None = None  # In a passage, these are the controls' values.


class Answer(NamedTuple):
    """What a tag worked out. A frozen result keeps it, as it does not keep the data behind it."""

    tag: str
    context: str  # This stands for all else in the page that the value depends on.
    turn: int
    value: dict[str, Any]
    needs: frozenset[str]  # These name the tasks that the value may depend on.
    taken_from: str = ""  # This is the id of the frozen task that gave the answer, if one did.


class Unfrozen(NamedTuple):
    """A tag that asks a frozen task for something that was not frozen."""

    task_id: str
    line: int
    expression: str


# These replace expressions' values, by (page, expression, turn). `verify` uses them to keep a
# site's own value where a difference is allowed, as in a timing.
Substitutes = Mapping[tuple[str, str, int], Any]


@dataclass
class Shown:
    parts: list[ResultPart] = field(default_factory=list)
    computed: list[Computed] = field(default_factory=list)
    answers: list[Answer] = field(default_factory=list)
    unfrozen: list[Unfrozen] = field(default_factory=list)

    def add(self, shown: "ShownItem") -> None:
        lists: dict[type, list[Any]] = {ResultPart: self.parts, Computed: self.computed}
        lists[Answer], lists[Unfrozen] = self.answers, self.unfrozen
        lists[type(shown)].append(shown)


ShownItem = ResultPart | Computed | Answer | Unfrozen


@dataclass(frozen=True)
class PublishedTask:
    """What a site may publish of a task. A matrix's unshown combinations share one instance."""

    task: Task
    members: list[TaskOutcome]
    extent: Literal["all", "shown", "nothing"]
    make_result: Callable[[], Result | None]
    inputs: dict[str, dict[str, str]]
    private_inputs: int
    uses: list[str]
    expressions: dict[tuple[str, str], list[Computed]]  # The key is (page, expression).
    notices: list[str]

    @cached_property
    def result(self) -> Result | None:
        """Return the published part of the result, or None if the task has no result."""
        return self.make_result()

    @property
    def outcome(self) -> TaskOutcome:
        """Return the first of `members` that has no result, or else the first member."""
        return next((each for each in self.members if not each.result), self.members[0])

    @property
    def frozen_at(self) -> str:
        """Return when the result was frozen, or "" if it was not."""
        return frozen.record.frozen if (frozen := frozen_in(self.members[0])) else ""

    @property
    def computed_at(self) -> float:
        """Return when the result was computed, if `max_age` allows reusing it, and else 0."""
        return min(filter(None, (each.computed_at for each in self.members)), default=0.0)
