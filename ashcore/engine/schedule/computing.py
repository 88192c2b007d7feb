"""Defines `Compute`, the function that a build calls to get the outcomes of its tasks."""

from collections.abc import Callable, Mapping, Sequence, Set
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from ashcore.engine.outcome import Outcomes, TaskOutcome
from ashcore.engine.schedule.control import Listener
from ashcore.engine.schedule.runner import Runner
from ashcore.engine.settings import Settings
from ashcore.engine.tasks.task import Task

if TYPE_CHECKING:
    from ashcore.engine.schedule.pool import Pool


class Compute(Protocol):
    def __call__(
        self, root: Path, settings: Settings, of_pages: Sequence[Task], /, *, run_pages: bool
    ) -> Outcomes:
        """Return outcomes by task id. Without `run_pages`, run only pages that analyses use."""


class RunSome(Protocol):
    def __call__(
        self,
        root: Path,
        settings: Settings,
        of_pages: Sequence[Task],
        /,
        *,
        run_pages: bool,
        skip: Set[str] = frozenset(),
    ) -> Outcomes:
        """Like `Compute`, but run the tasks in `skip` only if another asks for their results."""


@dataclass(eq=False)
class RunToEnd:
    """A `Compute` that runs every out-of-date task at most once, and waits for all to finish."""

    say: Callable[[str], None]
    cache_folder: Path | None = None
    replacements: Mapping[str, str] | None = None
    pool: "Pool | None" = None
    listener: Listener = field(default_factory=Listener)
    only: Set[str] | None = None  # If this is given, it has the ids of the tasks to run.
    _so_far: dict[str, TaskOutcome] = field(default_factory=dict, init=False)

    def __call__(
        self,
        root: Path,
        settings: Settings,
        of_pages: Sequence[Task],
        /,
        *,
        run_pages: bool,
        skip: Set[str] = frozenset(),
    ) -> Outcomes:
        known = self._so_far.values()
        runner = Runner(
            root,
            settings,
            self.say,
            self.cache_folder,
            known,
            self.replacements,
            tasks=of_pages,
            pool=self.pool,
            listener=self.listener,
        )
        skipped = {*skip, *(() if run_pages else (task.id for task in of_pages))}
        skipped |= set() if self.only is None else runner.analyses.keys() - self.only
        outcomes = runner.run(runner.analyses.keys() - skipped if skipped else None)
        self._so_far |= outcomes
        return outcomes


def already(outcomes: Outcomes) -> Compute:
    """Return a `Compute` that gives these outcomes and runs nothing."""

    def compute(_: Path, __: Settings, of_pages: Sequence[Task], /, *, run_pages: bool) -> Outcomes:
        absent = {task.id: TaskOutcome(task, missing="it has no result") for task in of_pages}
        # The first `**outcomes` fixes the key order, and the second overrides entries of `absent`.
        return {**outcomes, **(absent if run_pages else {}), **outcomes}

    return compute
