"""Judges the runs of tasks that have frozen results: warns of each, or refuses it and says why."""

import posixpath
import shlex
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

from ashcore.engine.frozen.checking import describe, was_looked_for
from ashcore.engine.frozen.record import record_name
from ashcore.engine.frozen.shelf import FrozenState, Shelf
from ashcore.engine.outcome import Failure, Outcomes, Pending, TaskOutcome
from ashcore.engine.schedule.files import file_dependencies
from ashcore.engine.schedule.runner import with_dependants
from ashcore.engine.tasks.task import Task


@dataclass
class RunJudge:
    """Tasks are named by their files, except in `waiting_for`."""

    shelf: Shelf
    reasons: Mapping[str, str]  # These say why each frozen result is out of date.
    needed: Mapping[str, str]  # These say why a task runs although its frozen result holds.
    removed: Collection[str]  # These tasks may do without their absent inputs.
    waiting_for: Mapping[str, Collection[str]]  # This maps an id to those whose files it needs.

    def judged(self, ran: Outcomes, frozen: Outcomes) -> Outcomes:
        """Return the outcomes that ran, failing those that lacked what their frozen run had."""
        writers = file_dependencies({**frozen, **ran}, with_made_folders=False) if ran else {}
        judged, refused = dict(ran), set()
        for id_, outcome in ran.items():
            file = outcome.task.file
            if more := writers.get(id_, {}).keys() - set(outcome.uses):
                judged[id_] = replace(outcome, uses=sorted({*outcome.uses, *more}))
            if isinstance(outcome, Pending) or outcome.task.problem:
                continue
            if not self.shelf.state(file).record:
                if cause := self._refusal_of_unfrozen(outcome):
                    judged[id_] = _failed(outcome, cause)
                    refused.add(id_)
            elif lacking := self._lacking(outcome, self.shelf.state(file)):
                judged[id_] = _failed(outcome, self._refusal(outcome.task, lacking))
                refused.add(id_)
            elif file in self.reasons and outcome.result:
                advice = f"Run '{freeze_command(outcome.task)}'"
                cause = f"its frozen result is out of date: {self.reasons[file]}. {advice}"
                judged[id_] = replace(judged[id_], warning=cause)
        uses = {id_: [*each.uses, *self.waiting_for.get(id_, ())] for id_, each in judged.items()}
        for id_ in with_dependants(refused, uses) - refused:
            outcome = judged[id_]
            first = ran[min(refused.intersection(uses[id_]) or refused)].task
            why = self.reasons.get(outcome.task.file)
            stale = f"its frozen result is out of date: {why}. To run, " if why else ""
            if not isinstance(outcome, Pending):
                cause = f"{stale}it needs '{first.label}', which cannot run here"
                judged[id_] = _failed(outcome, cause)
        return judged

    def _lacking(self, outcome: TaskOutcome, state: FrozenState) -> str:
        """Return what a run lacked. Code that does without its data must not give a result."""
        assert state.record
        cause = outcome.failure.cause if outcome.failure else ""
        is_missed = any(posixpath.basename(each["name"]) in cause for each in state.absent)
        is_deliberate = outcome.task.file in self.removed and not is_missed
        sought = [
            e for e in state.absent if not is_deliberate and was_looked_for(e, outcome.inputs)
        ]
        if absent := sought or ([] if outcome.result or is_deliberate else state.absent):
            return f"{describe(absent[0])}, which is private and not here"
        if "ModuleNotFoundError" in cause:
            version = self.shelf.look.packages.version
            if packages := [name for name in state.record.packages if not version(name)]:
                return f"the packages {', '.join(packages)}, which are not installed"
        return outcome.missing.removeprefix("it needs ")

    def _refusal_of_unfrozen(self, outcome: TaskOutcome) -> str:
        """Say so if a task that nobody froze looked for the private data of another."""
        sought = (each for each in self.shelf.never_here if was_looked_for(each, outcome.inputs))
        if not (absent := next(sought, None)):
            return ""
        return (
            f"it is not frozen, and cannot run without {describe(absent)}, which is private and "
            f"not here. Someone who has that must run '{freeze_command(outcome.task)}'"
        )

    def _refusal(self, task: Task, lacking: str) -> str:
        cannot = f"cannot run without {lacking}"
        if task.file in self.reasons:
            return (
                f"its frozen result is out of date: {self.reasons[task.file]}. It {cannot}. "
                f"Someone who has that must run '{freeze_command(task)}', and commit "
                f"{record_name(task.file)}. If it can do without, delete that file"
            )
        if task.file in self.needed:
            why = self.needed[task.file]
            return f"{why}, but it {cannot}. Someone who has that must run 'ashcore freeze'"
        return f"it is frozen, and {cannot}"


def freeze_command(task: Task) -> str:
    return f"ashcore freeze {task.name if task.name.isidentifier() else shlex.quote(task.file)}"


def _failed(outcome: TaskOutcome, cause: str) -> TaskOutcome:
    return replace(outcome, result=None, missing="", failure=Failure(cause))
