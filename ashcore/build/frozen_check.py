"""Finds which frozen results are out of date, for `freeze --check` and `status`."""

from collections.abc import Sequence, Set
from pathlib import Path

from ashcore.build.checkout import Checkout
from ashcore.engine.frozen.computing import FrozenFirst
from ashcore.engine.outcome import Outcomes, TaskOutcome
from ashcore.engine.schedule.runner import Runner
from ashcore.engine.settings import Settings
from ashcore.engine.tasks.task import Task


def check_frozen(checkout: Checkout) -> FrozenFirst:
    """Go through a book's pages, running nothing, to learn which frozen results are stale."""

    def from_cache(
        root: Path,
        settings: Settings,
        of_pages: Sequence[Task],
        /,
        *,
        run_pages: bool,
        skip: Set[str] = frozenset(),
    ) -> Outcomes:
        runner = Runner(root, settings, lambda _: None, tasks=of_pages)
        look, outcomes = runner.look(), {}
        for task in (task for id_, task in runner.analyses.items() if id_ not in skip):
            found = runner.lookup(task, look)
            outcomes[task.id] = (
                TaskOutcome(task, missing=found) if isinstance(found, str) else found
            )
        return outcomes

    checkout.build(compute := FrozenFirst(from_cache, lambda _: None))
    return compute
