"""Files that one task reads, and that the task which made them no longer writes.

For example, a page that cleaned the data is deleted, and another page goes on reading the cleaned
file. Nothing will bring that file up to date, so it is refused once the raw data changes.
"""

from collections.abc import Collection, Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from ashcore.engine.cache.fingerprints import Fingerprints
from ashcore.engine.cache.places import Places
from ashcore.engine.cache.store import CACHE_FOLDER, KEPT_FOLDER, Cache
from ashcore.engine.outcome import Failure, TaskOutcome
from ashcore.engine.settings import Settings
from ashcore.engine.tasks.task import Task

if TYPE_CHECKING:
    from ashcore.engine.cache.kept_files import KeptFiles


def kept_files_of(places: Places) -> "KeptFiles | None":
    """Return None for a book whose tasks have written no file, which spares a slow import."""
    if not Path(places.root, CACHE_FOLDER, KEPT_FOLDER).is_dir():
        return None
    from ashcore.engine.cache.kept_files import KeptFiles

    return KeptFiles(places)


def refusing_leftovers(
    root: Path, settings: Settings, outcomes: Mapping[str, TaskOutcome], tasks: Collection[Task]
) -> dict[str, TaskOutcome]:
    """Return the outcomes, with a failure for each task that read a stale leftover or uses one
    that did. `tasks` has all of the book's. The failures are never stored."""
    places, checked = Places(root), dict(outcomes)
    if (kept := kept_files_of(places)) is None:
        return checked
    hashes = dict(Cache(root / CACHE_FOLDER).recall("hashes"))
    look, by_id = Fingerprints(places, settings, hashes), {task.id: task for task in tasks}
    look.results |= {id_: each.digest for id_, each in outcomes.items() if each.result}
    still_written = {each.name for outcome in outcomes.values() for each in outcome.wrote}
    causes = [
        (id_, cause)
        for id_, outcome in outcomes.items()
        if outcome.result and outcome.task.max_age is None
        for read in outcome.inputs
        if read.kind in ("file", "source") and read.name not in still_written
        if (cause := kept.stale_leftover(read, outcome.task, by_id, look))
    ]
    for id_, cause in causes:
        if checked[id_].result:
            checked[id_] = replace(outcomes[id_], result=None, failure=Failure(cause))
            users = (user for user, each in outcomes.items() if id_ in each.uses)
            causes += [(user, f"it uses '{by_id[id_].label}', which failed") for user in users]
    return checked
