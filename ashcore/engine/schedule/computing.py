"""How a build gets its outcomes. It asks more than once, as it learns which pages have cells."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

from ashcore.engine.outcome import TaskOutcome
from ashcore.engine.schedule.runner import Runner
from ashcore.engine.settings import Settings
from ashcore.engine.tasks.task import Task

Outcomes = Mapping[str, TaskOutcome]


class Compute(Protocol):
    def __call__(
        self, root: Path, settings: Settings, of_pages: Sequence[Task], /, *, run_pages: bool
    ) -> Outcomes:
        """Outcomes by id. Unless `run_pages`, a page's task runs only if an analysis uses it."""


@dataclass(eq=False)
class RunToEnd:
    """Runs whatever is out of date, and each task at most once."""

    say: Callable[[str], None]
    cache_folder: Path | None = None
    replacements: Mapping[str, str] | None = None
    _so_far: dict[str, TaskOutcome] = field(default_factory=dict, init=False)

    def __call__(
        self, root: Path, settings: Settings, of_pages: Sequence[Task], /, *, run_pages: bool
    ) -> Outcomes:
        known = self._so_far.values()
        runner = Runner(
            root, settings, self.say, self.cache_folder, known, self.replacements, tasks=of_pages
        )
        skipped = set() if run_pages else {task.id for task in of_pages}
        outcomes = runner.run(runner.analyses.keys() - skipped if skipped else None)
        self._so_far |= outcomes
        return outcomes


def already(outcomes: Outcomes) -> Compute:
    """For a build that is to show these outcomes, and run nothing."""

    def compute(_: Path, __: Settings, of_pages: Sequence[Task], /, *, run_pages: bool) -> Outcomes:
        absent = {task.id: TaskOutcome(task, missing="it has no result") for task in of_pages}
        return {**outcomes, **(absent if run_pages else {}), **outcomes}  # in a build's order

    return compute
