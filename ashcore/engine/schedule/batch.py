"""Runs a set of out-of-date tasks once each, stores their results and reports progress."""

import threading
from collections import Counter
from dataclasses import dataclass
from functools import partial

from ashcore.engine.cache.kept_files import KeptFiles
from ashcore.engine.cache.lookup import look_up
from ashcore.engine.outcome import Outcomes, TaskOutcome, cancelled
from ashcore.engine.schedule.control import Listener
from ashcore.engine.schedule.execute import execute
from ashcore.engine.schedule.files import sharing_scratch_files
from ashcore.engine.schedule.graph import After, Need, TaskGraph
from ashcore.engine.schedule.launch import RunTools
from ashcore.engine.schedule.result_requests import ResultRequests
from ashcore.engine.tasks.book import BookTasks
from ashcore.engine.tasks.task import Task


@dataclass
class TaskBatch:
    """Runs tasks, first checking the cache again for each task that is not in `forced`."""

    tasks: BookTasks
    unstored: Outcomes
    tools: RunTools

    def __post_init__(self) -> None:
        self._lock = threading.Lock()
        self._places = self.tools.look().places
        self._kept_files = KeptFiles(self._places, self.tasks.by_id)

    def run(
        self,
        ids: list[str],
        forced: dict[str, str],
        settled: Outcomes,
        after: After,
        slots: int,
        is_one_by_one: bool = False,
    ) -> dict[str, TaskOutcome]:
        self._forced = forced
        self._left = Counter(self.tasks.by_id[id_].name for id_ in ids)
        self._expected, self._ids, self._reported = self._left.copy(), set(ids), 0
        self._ran: dict[str, list[TaskOutcome]] = {}
        graph = TaskGraph(self._update, settled, slots)
        # Tasks that are run again because they share a scratch file must not overtake each other.
        listener = Listener() if is_one_by_one else self.tools.listener
        order = sorted(ids, key=self._cost, reverse=True)
        outcomes = graph.run(order, after, self.tools.say, self.tools.cancellation.cancel, listener)
        ran = {each.task.id: each for runs in self._ran.values() for each in runs}
        shared = sharing_scratch_files(ran) if slots > 1 or graph.has_overtaken else {}
        for id_, outcome in ran.items():
            if any(outcome.scratch.values()) and id_ not in shared:
                self.tools.cache.store(outcome)
        if shared:
            known = {**settled, **outcomes}
            others = {id_: each for id_, each in known.items() if id_ not in shared}
            outcomes |= self.run([*shared], shared, others, after, 1, is_one_by_one=True)
        return outcomes

    def _cost(self, id_: str) -> tuple[float, float]:
        """Return a key for starting slow tasks first: the last run's time, then the timeout."""
        task = self.tasks.by_id[id_]
        last = self.tools.cache.latest(task)
        return last.seconds if last else 0.0, task.timeout

    def _update(self, id_: str, need: Need) -> TaskOutcome:
        task, tools = self.tasks.by_id[id_], self.tools

        def asking(other: str) -> TaskOutcome:
            with tools.pool.turns.asking(id_, other):
                return need(other)

        requests = ResultRequests(self.tasks, asking, self._places, tools.cache)
        is_cancelled = partial(tools.cancellation.covers, id_)
        with tools.pool.turns.taking(id_, is_cancelled) as requests.is_alone:
            found: TaskOutcome | str = self._forced.get(id_, "")
            if (task.problem or not found) and not tools.cancellation.covers():
                found = look_up(task, tools.cache, self.unstored, tools.look(), requests.digest_of)
            # A preview also cancels a task that another job has run, so look in the cache first.
            if isinstance(found, str) and is_cancelled():
                found = cancelled(task)
            outcome = self._execute(task, found, requests) if isinstance(found, str) else found
        self._report(outcome, has_run=isinstance(found, str))
        return outcome

    def _execute(self, task: Task, reason: str, requests: ResultRequests) -> TaskOutcome:
        with self._lock:  # Log one line for a whole matrix, not one for each combination.
            if task.name not in self._ran:
                self.tools.say(f"running {task.name}: {reason}")
            self._ran.setdefault(task.name, [])
        outcome, files = execute(task, self.tools, requests)
        outcome = self._kept_files.checked(outcome, files, self.tools.look(), requests.digest_of)
        if not any(outcome.scratch.values()):
            self.tools.cache.store(outcome)
        self.tools.listener.finished(outcome)
        return outcome

    def _report(self, outcome: TaskOutcome, has_run: bool) -> None:
        name = outcome.task.name
        with self._lock:
            if has_run:
                self._ran[name].append(outcome)
            self._left[name] -= outcome.task.id in self._ids
            if self._left[name] or (outcome.task.id not in self._ids and not has_run):
                return
            self._reported += name in self._expected
            if runs := self._ran.get(name):
                summary = _summary(runs if name in self._expected else runs[-1:])
                self.tools.say(f"[{self._reported}/{len(self._expected)}] {summary}")


def _summary(runs: list[TaskOutcome]) -> str:
    worst = next((each for each in runs if not each.result), runs[0])
    took = (
        ""
        if worst.missing or worst.cancelled
        else f" in {sum(each.seconds for each in runs):.1f} s"
    )
    what = f"{worst.task.name} ({len(runs)} combinations)" if runs[1:] else worst.task.label
    ending = "finished" if worst.result else "was stopped" if worst.cancelled else worst.status
    return f"{what} {ending}{took}"
