"""Answers one task's calls to `ashcore.result` and `load`, and records each as an input."""

from typing import Any

from ashcore.engine.cache.places import Places
from ashcore.engine.cache.short_paths import with_whole_paths
from ashcore.engine.cache.store import Cache
from ashcore.engine.cells.results import CellResults
from ashcore.engine.outcome import LOADED, Failure, Input, TaskOutcome, part_used
from ashcore.engine.schedule.graph import DependencyCycle, Need, describe_cycle
from ashcore.engine.tasks.book import BookTasks
from ashcore.errors import InputError
from ashcore.results.decode import decode_values


class ResultRequests:
    def __init__(self, tasks: BookTasks, need: Need, places: Places, cache: Cache) -> None:
        self._cache = cache
        self.inputs: list[Input] = []
        self.met_cycle = self.met_cancelled = False
        self.is_alone = True  # This is False while another job runs the same task.
        self._tasks = tasks
        self._need = need
        self._places = places
        self._troubles: dict[str, Failure | TaskOutcome] = {}

    def digest_of(self, id_: str) -> str | None:
        """Return the digest of another task's result, which this brings up to date first."""
        try:
            return self._tasks.result_digest(id_, lambda other: self._need(other).full_digest)
        except DependencyCycle:
            return None

    def answer(self, question: Any) -> dict[str, Any]:
        function, name, params = question
        try:
            task = self._tasks.index.one(name, decode_values(params))
            outcome = self._need(task.id)
        except InputError as error:
            self.inputs.append(Input("result", "", self._tasks.digest, (name,)))
            return {"unknown": str(error)}
        except DependencyCycle as ring:
            self.met_cycle = True
            labels = [self._tasks.by_id[id_].label for id_ in ring.args[0]]
            cause = f"these analyses use each other in a ring: {describe_cycle(labels)}"
            self._troubles[cause] = Failure(cause, first_cause=cause)
            return {"trouble": cause}
        how = (task.label, LOADED) if function == "load" else (task.label,)
        self.inputs.append(Input("result", task.id, part_used(outcome.full_digest, how), how))
        if outcome.result and outcome.result.objects and function == "load":
            if not self._cache.has_objects(outcome):
                return {"unknown": f"the objects of '{name}' were not kept: {self._cache.problem}"}
            return {"file": str(self._cache.objects_file(task, outcome.result.objects))}
        if outcome.result:
            values = with_whole_paths(outcome.result, self._places)
            return {"values": CellResults.of(values).authors_variables() if task.cells else values}
        self.met_cancelled |= outcome.cancelled
        is_knock_on = bool(outcome.failure and outcome.failure.first_cause)
        self.met_cycle |= is_knock_on and not outcome.traced
        self._troubles[outcome.trouble] = outcome
        return {"trouble": outcome.trouble}

    def consequence(self, trouble: str) -> Failure | str:
        """Return this task's failure for a result it lacked, or text if a program is missing."""
        other = self._troubles.get(trouble) or Failure(trouble)
        if isinstance(other, Failure):
            return other
        uses = f"it uses '{other.task.label}'"
        if not other.failure:
            return f"{uses}, and {other.missing}"
        first = other.failure.first_cause or other.trouble
        return Failure(f"{uses}, and {first}", bad_input=other.failure.bad_input, first_cause=first)
