"""Finds which frozen results are out of date, for `freeze --check` and `status`."""

from collections.abc import Sequence, Set
from pathlib import Path

from ashcore.build.checkout import Checkout
from ashcore.engine.frozen.computing import FrozenFirst
from ashcore.engine.frozen.record import orphans, record_name, record_names
from ashcore.engine.outcome import Outcomes, TaskOutcome
from ashcore.engine.schedule.runner import Runner
from ashcore.engine.settings import Settings
from ashcore.engine.tasks.task import Task
from ashcore.publish.built import BuiltBook


def check_frozen(checkout: Checkout) -> tuple[FrozenFirst, BuiltBook]:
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

    compute = FrozenFirst(from_cache, lambda _: None)
    return compute, checkout.build(compute)


def without_task(root: Path, books: Sequence[BuiltBook]) -> list[str]:
    """Return the files with a frozen result that are gone, or have lost all their cells."""
    pages = (page for book in books for page in book.pages)
    sound = {page.name for page in pages if not (page.live and page.live.problems)}
    emptied = sound - {each.task.file for book in books for each in book.outcomes.values()}
    frozen = set(record_names(root))
    return [*orphans(root), *(name for name in sorted(emptied) if record_name(name) in frozen)]
