"""What came of an analysis."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from ashcore.engine.digests import digest_data
from ashcore.engine.tasks.task import Task
from ashcore.results import Check, DesignWarning
from ashcore.results.decode import decode_values

REPLACED = "replaced"  # the detail of a written file that the task wrote anew, and did not add to


class Input(NamedTuple):
    """Something that a result depends on, and its fingerprint when the result was made."""

    kind: str
    name: str
    digest: str
    detail: tuple[str, ...] = ()  # what a listing ignores, a variable's salt, a module's outline


class Code(NamedTuple):
    file: str
    line: int
    text: str


@dataclass(frozen=True)
class Result:
    encoded: dict[str, Any]
    output: str = ""
    checks: list[Check] = field(default_factory=list)
    warnings: list[DesignWarning] = field(default_factory=list)
    code: Code | None = None
    paths: list[list[Any]] = field(default_factory=list)  # the steps to each value that is a path

    @cached_property
    def values(self) -> dict[str, Any]:
        return decode_values(self.encoded)

    @cached_property
    def digest(self) -> str:
        return digest_data(self.encoded)

    def to_json(self) -> dict[str, Any]:
        return {
            "values": self.encoded,
            "output": self.output,
            "checks": [check._asdict() for check in self.checks],
            "warnings": [warning._asdict() for warning in self.warnings],
            "code": self.code and self.code._asdict(),
        }

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "Result":
        return cls(
            data["values"],
            data["output"],
            [Check(**check) for check in data["checks"]],
            [DesignWarning(**warning) for warning in data["warnings"]],
            Code(**data["code"]) if data["code"] else None,
        )


@dataclass(frozen=True)
class Failure:
    cause: str
    details: str = ""  # a traceback, or the last of what it printed
    bad_input: bool = False
    cell: tuple[int, int] = (0, 0)  # the number of the cell that failed, and the line in it
    first_cause: str = ""  # if it failed only because a task that it uses did


@dataclass(frozen=True)
class TaskOutcome:
    """Holds exactly one of a result, a failure, and what is missing from its `needs`."""

    task: Task
    result: Result | None = None
    failure: Failure | None = None
    missing: str = ""
    inputs: list[Input] = field(default_factory=list)
    wrote: list[Input] = field(default_factory=list)
    # Each path that this run wrote, and whether it read it too. It is not stored.
    scratch: dict[str, bool] = field(default_factory=dict)
    notices: list[str] = field(default_factory=list)
    traced: bool = True  # False when it may depend on more than `inputs`
    seconds: float = 0.0
    stderr: str = ""
    uses: list[str] = field(default_factory=list)  # ids, of tasks whose results or files it read
    cancelled: bool = False
    computed_at: float = 0.0  # set if `max_age` lets it be reused though it may be out of date

    @property
    def digest(self) -> str:
        """Changes when a task that uses this one would be given something else."""
        return self.result.digest if self.result else digest_data(self.trouble)

    @property
    def run_inputs(self) -> list[Input]:
        """The inputs without the analysis file, which the cache tracks through `Task.key`."""
        own = own_file(self.task)
        return [each for each in self.inputs if each not in own]

    @property
    def results_used(self) -> set[str]:
        """The ids of the tasks whose results this run got from `ashcore.result`."""
        return {each.name for each in self.inputs if each.kind == "result" and each.name}

    @property
    def status(self) -> str:
        return "ran" if self.result else "failed" if self.failure else "not run"

    @property
    def trouble(self) -> str:
        """One sentence on why there is no result."""
        if self.failure:
            return f"the analysis '{self.task.label}' failed: {self.failure.cause}"
        return f"the analysis '{self.task.label}' was not run: {self.missing}"


def own_file(task: Task) -> list[Input]:
    """It is published and watched, but the cache goes by the task's key, which has no comments."""
    return [Input("source", task.file, task.digest)] if task.digest else []


def files_touched(outcomes: Iterable[TaskOutcome], folder: str) -> set[str]:
    """Return the files that these runs read, imported or wrote; with a `folder`, those in it."""
    prefix = folder and f"{folder}/"
    return {
        each.name
        for outcome in outcomes
        for each in (*outcome.inputs, *outcome.wrote, Input("file", outcome.task.script or "", "-"))
        if each.name.startswith(prefix) and each.digest and each.kind in ("file", "source", "log")
    }


def unusable(task: Task) -> TaskOutcome:
    """The outcome of an analysis whose file has a problem."""
    return TaskOutcome(task, failure=Failure(task.problem, bad_input=True), inputs=own_file(task))


def cancelled(task: Task) -> TaskOutcome:
    return TaskOutcome(task, failure=Failure("it was cancelled"), traced=False, cancelled=True)
