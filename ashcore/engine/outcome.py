"""Defines the outcome of running a task: its result or failure, and the inputs that it read."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from ashcore.engine.digests import digest_data
from ashcore.engine.tasks.task import Task
from ashcore.results import Check, DesignWarning
from ashcore.results.decode import decode_values

REPLACED = "replaced"  # This `Input.detail` marks a file as overwritten, not appended to.
ASKED_BY_AUTHOR = "own"  # This one marks a variable that the author's own code read.
LOADED = "loaded"  # This one marks a result whose objects were used, and not only its values.


class Input(NamedTuple):
    """Something that a result depends on, such as a file, with its fingerprint at the time."""

    kind: str
    name: str
    digest: str
    # The detail is extra data for the fingerprint, such as a salt or file names to ignore.
    detail: tuple[str, ...] = ()

    def matches(self, digest: str | None) -> bool:
        """Return whether a result that was used is still the same, given its `full_digest`."""
        return digest is not None and part_used(digest, self.detail) == self.digest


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
    # Each item is the list of keys that lead to a value which is a file path.
    paths: list[list[Any]] = field(default_factory=list)
    # Each item is an expression of the page's sentences, and whether the worker evaluated it.
    expressions: list[list[Any]] = field(default_factory=list)
    objects: str = ""  # This is the digest of the file that `ashcore.load` reads.

    @cached_property
    def values(self) -> dict[str, Any]:
        return decode_values(self.encoded)

    @cached_property
    def digest(self) -> str:
        return digest_data(self.encoded)

    @property
    def tally(self) -> list[int]:
        """The numbers of checks, of checks that hold, and of different warnings."""
        return [len(self.checks), sum(each.ok for each in self.checks), len(set(self.warnings))]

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
        checks = [Check(**check) for check in data["checks"]]
        warnings = [DesignWarning(**warning) for warning in data["warnings"]]
        code = Code(**data["code"]) if data["code"] else None
        return cls(data["values"], data["output"], checks, warnings, code)


@dataclass(frozen=True)
class Failure:
    cause: str
    details: str = ""  # The details are a traceback, or the last lines that the task printed.
    bad_input: bool = False
    cell: tuple[int, int] = (0, 0)  # This is the failed cell's number and the line in that cell.
    first_cause: str = ""  # If a task that this one uses failed first, this is that task's error.


@dataclass(frozen=True)
class TaskOutcome:
    """Describes one run of a task. Exactly one of `result`, `failure` and `missing` is set."""

    task: Task
    result: Result | None = None
    failure: Failure | None = None
    missing: str = ""
    inputs: list[Input] = field(default_factory=list)
    wrote: list[Input] = field(default_factory=list)
    # `scratch` maps each path that the run wrote to whether the run also read that path.
    scratch: dict[str, bool] = field(default_factory=dict)
    notices: list[str] = field(default_factory=list)
    traced: bool = True  # This is False if the result may depend on more than `inputs`.
    seconds: float = 0.0
    stderr: str = ""
    # These are the ids of the tasks whose results or files this task read.
    uses: list[str] = field(default_factory=list)
    cancelled: bool = False
    warning: str = ""  # This says that the task ran as its frozen result is out of date.
    # This is when the task ran. It stays 0 unless `max_age` limits how long the result is reused.
    computed_at: float = 0.0

    @property
    def digest(self) -> str:
        """A digest of what `ashcore.result` gives for this task: its values or its error."""
        return self.result.digest if self.result else digest_data(self.trouble)

    @property
    def full_digest(self) -> str:
        """The `digest`, followed by that of the objects which `ashcore.load` gives."""
        return f"{self.digest} {self.result.objects if self.result else ''}"

    @property
    def run_inputs(self) -> list[Input]:
        """The inputs without the analysis file, which the cache tracks through `Task.key`."""
        own = own_file(self.task)
        return [each for each in self.inputs if each not in own]

    @cached_property
    def own_files_read(self) -> list[Input]:
        """The files and modules that the run read, except a package's, such as `<site>/…`."""
        read = (each for each in self.inputs if each.kind in ("file", "source"))
        return [each for each in read if not each.name.startswith("<")]

    @property
    def results_used(self) -> set[str]:
        """The ids of the tasks whose results this run got from `ashcore.result`."""
        return {each.name for each in self.inputs if each.kind == "result" and each.name}

    @property
    def status(self) -> str:
        return "ran" if self.result else "failed" if self.failure else "not run"

    @property
    def trouble(self) -> str:
        """A sentence that says why the task has no result."""
        if self.failure:
            return f"the analysis '{self.task.label}' failed: {self.failure.cause}"
        return f"the analysis '{self.task.label}' was not run: {self.missing}"


@dataclass(frozen=True)
class Pending(TaskOutcome):
    """Stands for a task that a preview is still running. `seconds` is its previous run's time."""

    since: float = 0.0
    cells_done: int | None = None  # This is None until a page's worker has started.
    outputs: list[list[Any]] = field(default_factory=list)  # Those cells have shown these.

    @property
    def status(self) -> str:
        return "running"


Outcomes = Mapping[str, TaskOutcome]
# This maps a task's id to the digest of its result, or to None if the task has yet to run.
DigestOfResult = Callable[[str], str | None]


def part_used(full_digest: str, detail: tuple[str, ...]) -> str:
    return full_digest if LOADED in detail[1:] else full_digest.partition(" ")[0]


def own_file(task: Task) -> list[Input]:
    """Return the task's analysis file as an input, or nothing for the task of a page."""
    return [Input("source", task.file, task.digest)] if task.digest else []


def files_touched(outcomes: Iterable[TaskOutcome], folder: str) -> set[str]:
    """Return the files under `folder` that these runs read, imported or wrote."""
    prefix = folder and f"{folder}/"
    return {
        each.name
        for outcome in outcomes
        for each in (*outcome.inputs, *outcome.wrote, Input("file", outcome.task.script or "", "-"))
        if each.name.startswith(prefix) and each.digest and each.kind in ("file", "source", "log")
    }


def cancelled(task: Task) -> TaskOutcome:
    return TaskOutcome(task, failure=Failure("it was cancelled"), traced=False, cancelled=True)
