"""Gives a build the frozen results that are up to date, and runs only the other tasks.

To thaw a task is to set its frozen result aside and run it. That is done when the result is out of
date, when a page asks for a value that was not frozen, or when a running task needs all of it.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import product
from pathlib import Path
from typing import NamedTuple

from ashcore.engine.frozen.checking import loss_of, was_looked_for
from ashcore.engine.frozen.judging import RunJudge
from ashcore.engine.frozen.record import Record
from ashcore.engine.frozen.result import frozen_in
from ashcore.engine.frozen.shelf import FrozenState, Shelf
from ashcore.engine.frozen.written_files import (
    SavedFiles,
    is_as_frozen,
    note_origins,
    restore_files,
)
from ashcore.engine.outcome import Failure, Outcomes, Pending, TaskOutcome
from ashcore.engine.schedule.computing import RunSome
from ashcore.engine.schedule.runner import Runner
from ashcore.engine.settings import Settings
from ashcore.engine.tasks.task import FROZEN_FOLDER, Task


class _Thawed(NamedTuple):
    record: Record
    why: str
    is_stale: bool  # This is False if the record holds, and another task needs more than it has.


@dataclass(eq=False)
class FrozenFirst:
    """A `Compute` that passes to `run` only the tasks that have no usable frozen result.

    `prefers_to_run` may thaw any task for a purpose of its own, such as verifying it. After a call,
    `reasons` says by file why each frozen result is out of date.
    """

    run: RunSome
    say: Callable[[str], None]
    prefers_to_run: Callable[[str, Shelf, Runner], bool] = lambda *_: False
    checks_private: bool = True
    is_freezing: bool = False
    shelf: Shelf | None = field(default=None, init=False)
    reasons: dict[str, str] = field(default_factory=dict, init=False)

    def __post_init__(self) -> None:
        self._thawed: dict[str, _Thawed] = {}
        self._removed: set[str] = set()  # These run without inputs that this checkout once had.
        self._on_trial: set[str] = set()  # These have no other reason to run.
        self._resting_on_trials: set[str] = set()  # These use one of those, which has succeeded.
        self._needs_them: dict[str, Record] = {}  # These were tried so, and failed.
        self._waiting_for: dict[str, set[str]] = {}  # This maps an id to those it needs files of.
        self._given: dict[str, TaskOutcome] = {}
        self._saved: dict[str, SavedFiles] = {}
        self._said: set[str] = set()
        self._folder: Path | None = None
        self._has_news = False

    def __call__(
        self, root: Path, settings: Settings, of_pages: Sequence[Task], /, *, run_pages: bool
    ) -> Outcomes:
        run = partial(self.run, root, settings, of_pages, run_pages=run_pages)
        self._folder, self._has_news = root / FROZEN_FOLDER, False
        if not self._folder.is_dir():
            self.shelf = None
            return run()
        runner = self._runner = Runner(root, settings, self.say, tasks=of_pages)
        tasks = [task for task in runner.analyses.values() if not task.problem]
        shelf = self.shelf = Shelf(tasks, runner.look(), run_pages, self.checks_private)
        states = {file: shelf.state(file) for file in shelf.by_file}
        usable = self._usable(states, shelf, runner)
        restore_files(shelf.look.places, usable.values())
        note_origins(shelf.look.places, shelf.all_records())
        damaged = {} if self.is_freezing else self._damaged(states, shelf)
        runner.save_indexes()
        while True:
            frozen = {
                i: o for f, each in usable.items() for i, o in shelf.outcomes(f, each).items()
            }
            for file, state in states.items():
                if state.record and state.absent and file not in (*usable, *self._saved):
                    self._saved[file] = SavedFiles(shelf.look.places, state.record)
            ran = run(skip={*frozen, *damaged})
            for each in (each for each in ran.values() if each.failure):
                shelf.remove_empty_files(each.task.file)
            if back := self._failed_trials(ran, states):
                usable |= back
                self._settle_files({i: o for i, o in ran.items() if o.task.file in back})
                restore_files(shelf.look.places, back.values())
                note_origins(shelf.look.places, back.values())
                continue
            if self._thaw_users_of_trials(ran, usable):
                continue
            if not (needed := self._needed_whole(ran, usable, shelf)):
                break
            self._thawed |= {
                file: _Thawed(usable.pop(file), why, False) for file, why in needed.items()
            }
        shelf.save_digests()
        if run_pages:
            self._report(usable, shelf)
        needed = {file: each.why for file, each in self._thawed.items()}
        judge = RunJudge(shelf, self.reasons, needed, self._removed, self._waiting_for)
        self._settle_files(judged := judge.judged(ran, frozen))
        outcomes = {**judged, **frozen, **damaged}
        order = {id_: outcomes[id_] for id_ in runner.analyses if id_ in outcomes} | outcomes
        # A preview tells what changed by which objects are new, so keep those that are the same.
        self._given = {i: _or_same(each, self._given.get(i)) for i, each in order.items()}
        return dict(self._given)

    def _settle_files(self, outcomes: Outcomes) -> None:
        for file in [*self._saved]:
            runs = [each for each in outcomes.values() if each.task.file == file]
            if runs and not any(isinstance(each, Pending) for each in runs):
                self._saved.pop(file).settle(runs)

    def _usable(
        self, states: Mapping[str, FrozenState], shelf: Shelf, runner: Runner
    ) -> dict[str, Record]:
        held = {file: state.record for file, state in states.items() if state.record}
        self._thawed = {f: t for f, t in self._thawed.items() if held.get(f, t.record) == t.record}
        self.reasons = {file: why for file, (_, why, is_stale) in self._thawed.items() if is_stale}
        self.reasons |= {file: state.reason for file, state in states.items() if state.reason}

        def is_cached(file: str) -> bool:
            return not any(
                isinstance(runner.lookup(t, shelf.look), str) for t in shelf.by_file[file]
            )

        untried = (file for file in held if self._needs_them.get(file) != held[file])
        self._removed = {
            f for f in untried if shelf.may_be_removed(states[f], partial(is_cached, f))
        }
        self._on_trial = self._removed - self.reasons.keys() - self._thawed.keys()
        self._resting_on_trials = set()
        self.reasons |= {f: loss_of(states[f].absent[0]) for f in self._on_trial}
        fresh = (file for file in held if file not in self.reasons and file not in self._thawed)
        return {file: held[file] for file in fresh if not self.prefers_to_run(file, shelf, runner)}

    def _failed_trials(self, ran: Outcomes, states: Mapping[str, FrozenState]) -> dict[str, Record]:
        """Return the frozen results to use after all, as their absent inputs were not optional."""
        ended = (each for each in ran.values() if not (each.result or isinstance(each, Pending)))
        files = self._on_trial & {each.task.file for each in ended}
        back = {file: record for file in files if (record := states[file].record)}
        self._on_trial -= files
        self._needs_them |= back
        self.reasons = {file: why for file, why in self.reasons.items() if file not in back}
        return back

    def _thaw_users_of_trials(self, ran: Outcomes, usable: dict[str, Record]) -> bool:
        """Set aside each result that rests on one now proved stale. Return whether any does."""
        stale = {each.task.file for each in ran.values() if each.result} & self._on_trial
        stale |= self._resting_on_trials
        users = {file: min(used) for file, each in usable.items() if (used := stale & {*each.uses})}
        for file, other in users.items():
            del usable[file]
            self._resting_on_trials.add(file)
            self.reasons[file] = f"it uses {other}, for which {self.reasons[other]}"
        return bool(users)

    def _damaged(self, states: Mapping[str, FrozenState], shelf: Shelf) -> Outcomes:
        return {
            task.id: TaskOutcome(task, failure=Failure(str(state.error), bad_input=True))
            for file, state in states.items()
            for task in (shelf.by_file[file] if state.error else ())
        }

    def _needed_whole(
        self, ran: Outcomes, usable: Mapping[str, Record], shelf: Shelf
    ) -> dict[str, str]:
        """Return the frozen tasks that must run as others need or overwrite what they made."""
        needed = {}
        for (file, record), outcome in product(usable.items(), ran.values()):
            user = f"'{outcome.task.name}' runs, and"
            if not outcome.results_used.isdisjoint(record.runs):
                needed[file] = f"{user} uses its whole result"
            for name in sorted(record.files.keys() & {each.name for each in outcome.wrote}):
                if not is_as_frozen(shelf.look.places, record, name):
                    needed[file] = f"{user} overwrites its {name}"
            for each in record.wrote:
                if was_looked_for(each, outcome.inputs) and not shelf.is_as_written(each, record):
                    needed[file] = f"{user} needs it to write {each['name']}"
                    self._waiting_for.setdefault(outcome.task.id, set()).update(record.runs)
        return needed

    def _report(self, usable: Mapping[str, Record], shelf: Shelf) -> None:
        noun = "analysis" if len(usable) == 1 else "analyses"
        lines = [f"using the frozen results of {len(usable)} {noun}"] * bool(usable)
        for file, record in usable.items():
            if lost := [*filter(shelf.checker.has_seen, shelf.state(file).absent)]:
                lines.append(f"notice: '{record.task}' stays frozen, though {loss_of(lost[0])}")
            if others := shelf.other_packages(record):
                lines.append(f"notice: '{record.task}' was frozen with {', '.join(others)}")
        for line in (each for each in lines if each not in self._said):
            self._said.add(line)
            self.say(line)

    def thaw(self, asked: Mapping[str, str]) -> bool:
        """Set frozen results aside, given why by task id. Return whether any was still in use."""
        before = len(self._thawed)
        for id_, why in asked.items():
            if frozen := frozen_in(self._given[id_]):
                self._thawed.setdefault(
                    self._given[id_].task.file, _Thawed(frozen.record, why, True)
                )
        return len(self._thawed) > before

    def state_of(self, task: Task) -> tuple[str, str] | None:
        """Return "frozen", "stale" or "invalid" with a remark, or None if it was never frozen."""
        state = self.shelf.state(task.file) if self.shelf else None
        if state and state.error:
            return "invalid", str(state.error)
        if not (self.shelf and state and state.record):
            return None
        if task.file in self.reasons:
            return "stale", f"its frozen result is out of date: {self.reasons[task.file]}"
        if task.file in self._thawed:
            return "stale", self._thawed[task.file].why
        others = ", ".join(self.shelf.other_packages(state.record))
        return "frozen", f"frozen on {state.record.frozen}{others and ', with '}{others}"

    def retry_failed(self) -> None:
        """Go back to the frozen result of each thawed task that failed, as pages were edited."""
        for file in {each.task.file for each in self._given.values() if each.failure}:
            self._has_news |= self._thawed.pop(file, None) is not None

    def has_news(self) -> bool:
        """Return whether a frozen file, or an input of one, has changed since the last call."""
        if self.shelf is None:
            return bool(self._folder and self._folder.is_dir())
        return self._has_news or bool(self._runner.look().changed(self.shelf.checker.seen))


def _or_same(new: TaskOutcome, old: TaskOutcome | None) -> TaskOutcome:
    return old if old is not None and new == old else new
