"""Checks leftovers: files that are still in use, but that no task writes any longer.

For example, a page that cleaned the data is deleted, and another page goes on reading the cleaned
file. Nothing will bring that file up to date, so it is refused once the raw data changes.
"""

from collections.abc import Collection, Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from ashcore.engine.cache.fingerprints import Fingerprints
from ashcore.engine.cache.places import Places, is_in_book
from ashcore.engine.cache.store import CACHE_FOLDER, KEPT_FOLDER, Cache
from ashcore.engine.outcome import Failure, Outcomes, TaskOutcome
from ashcore.engine.settings import Settings
from ashcore.engine.tasks.task import Task

if TYPE_CHECKING:
    from ashcore.engine.cache.kept_files import KeptFiles


def kept_files_of(places: Places, tasks: Mapping[str, Task] | None = None) -> "KeptFiles | None":
    """Return the book's `KeptFiles`, or None if no task has written a file."""
    if not Path(places.root, CACHE_FOLDER, KEPT_FOLDER).is_dir():
        return None
    from ashcore.engine.cache.kept_files import KeptFiles

    return KeptFiles(places, tasks)


class Leftovers:
    """Finds stale files that no task writes any longer. `tasks` lists tasks that have not run."""

    def __init__(
        self, root: Path, settings: Settings, outcomes: Outcomes, tasks: Collection[Task] = ()
    ) -> None:
        self._places, self._outcomes = Places(root), outcomes
        self._tasks = {t.id: t for t in (*tasks, *(each.task for each in outcomes.values()))}
        self._kept = kept_files_of(self._places, self._tasks)
        hashes = dict(Cache(root / CACHE_FOLDER).recall("hashes")) if self._kept else {}
        self._look = Fingerprints(self._places, settings, hashes)
        if self._kept:
            self._look.results |= {
                i: each.full_digest for i, each in outcomes.items() if each.result
            }
        self._still_written = {each.name for run in outcomes.values() for each in run.wrote}

    def stale_files(self) -> dict[str, str]:
        """Return the path of each out-of-date leftover file in the book, with the reason."""
        names = (self._places.name(path) for path in (self._kept.paths() if self._kept else ()))
        return {name: why for name in filter(is_in_book, names) if (why := self._why_stale(name))}

    def checked_outcomes(self) -> dict[str, TaskOutcome]:
        """Return the outcomes, failing each task that depends on an out-of-date leftover file."""
        checked = dict(self._outcomes)
        advice = "To use it even if it is out of date, write 'max_age: forever'"
        causes = [
            (id_, f"it read {read.name}, {why}. {advice} {outcome.task.options_place}")
            for id_, outcome in checked.items()
            if self._kept and outcome.result and outcome.task.max_age is None
            for read in outcome.own_files_read
            if (why := self._why_stale(read.name, outcome.task))
        ]
        for id_, cause in causes:
            if checked[id_].result:
                checked[id_] = replace(checked[id_], result=None, failure=Failure(cause))
                label = self._tasks[id_].label
                users = (user for user, each in checked.items() if id_ in each.uses)
                causes += [(user, f"it uses '{label}', which failed") for user in users]
        return checked

    def _why_stale(self, name: str, reader: Task | None = None) -> str:
        if self._kept is None or name in self._still_written:
            return ""
        return self._kept.stale_leftover(self._places.path(name), reader, self._look)
