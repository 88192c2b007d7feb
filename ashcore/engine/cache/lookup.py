"""Finds a task's up-to-date outcome in the cache, or says why the task must run."""

from collections.abc import Iterator
from dataclasses import replace

from ashcore.engine.cache.comments import reuse_if_only_comments_changed
from ashcore.engine.cache.fingerprints import Fingerprints
from ashcore.engine.cache.places import SITE
from ashcore.engine.cache.reasons import explain
from ashcore.engine.cache.store import Cache
from ashcore.engine.cells.results import CellResults
from ashcore.engine.outcome import (
    DigestOfResult,
    Failure,
    Input,
    Outcomes,
    Result,
    TaskOutcome,
    own_file,
)
from ashcore.engine.tasks.task import Task
from ashcore.engine.worker.cells.expressions import Expression


def look_up(
    task: Task, cache: Cache, unstored: Outcomes, look: Fingerprints, digest_of: DigestOfResult
) -> TaskOutcome | str:
    """Return a stored outcome that is up to date, or else the reason why the task must run."""
    if task.problem:
        failure = Failure(task.problem, bad_input=True)
        return TaskOutcome(task, failure=failure, inputs=own_file(task))
    misses: list[tuple[int, str]] = []
    for age, found in enumerate(_candidates(task, cache, unstored.get(task.id), look)):
        if found is None:
            notebook = f" or {task.script}" if task.digest and task.cells else ""
            misses.append((1, f"{task.file}{notebook} changed"))
            continue
        # Most edits are to the author's files, so check those before a package's thousands.
        changes = look.changed(each for each in found.inputs if _is_authors(each))
        if changes and (same := reuse_if_only_comments_changed(found, changes, look.places)):
            found, changes = same, []
        changes = changes or look.changed(e for e in found.inputs if e.name.startswith(SITE))
        if changes:
            misses.append((len(changes), explain(changes)))
        elif reason := _lack(task, found) or _changed_result(found.inputs, digest_of):
            misses.append((0, reason))
        else:
            if age:
                cache.mark_used(found)
            return replace(found, task=task, inputs=[*own_file(task), *found.inputs])
    return min(misses, key=lambda miss: miss[0])[1] if misses else "no stored result"


def _is_authors(each: Input) -> bool:
    return each.kind != "result" and not each.name.startswith(SITE)


def _candidates(
    task: Task, cache: Cache, unstored: TaskOutcome | None, look: Fingerprints
) -> Iterator[TaskOutcome | None]:
    """Yield the task's stored outcomes, newest first, or None where its definition has changed."""
    if unstored and unstored.task.key == task.key and cache.has_objects(unstored):
        yield replace(unstored, inputs=unstored.run_inputs)
    for key, stored in cache.entries(task):
        modules = (each.name for each in stored.inputs if each.kind == "source")
        if not (look.places.replacements and any(map(look.places.is_replaced, modules))):
            yield stored if key == task.key else None


def _lack(task: Task, found: TaskOutcome) -> str:
    """Return why a page's stored outcome does not answer the tags that the page has now, or ""."""
    if not found.result:  # An expression may be what made the run fail.
        is_same = found.task.expressions == task.expressions
        return "" if is_same or found.missing else "the Python in its sentences changed"
    return lack_of_tags(task, found.result)


def lack_of_tags(task: Task, result: Result) -> str:
    met = {Expression(*fields): is_evaluated for fields, is_evaluated in result.expressions}
    return CellResults.of(result.encoded).stored.lack(task.wanted, task.expressions, met)


def _changed_result(inputs: list[Input], digest_of_result: DigestOfResult) -> str:
    """Return a message naming the first result used by the task that has changed, or ""."""
    # Results are checked in the order of use, as an earlier one may decide if a later is needed.
    for used in (each for each in inputs if each.kind == "result"):
        if not used.matches(now := digest_of_result(used.name)):
            return f"it uses '{used.detail[0]}', which {'may change' if now is None else 'changed'}"
    return ""
