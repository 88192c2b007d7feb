"""Holds a book's frozen results, and says which of them are out of date and why."""

import os
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache, cached_property, lru_cache, partial
from pathlib import Path

from ashcore.engine import git
from ashcore.engine.cache.fingerprints import Fingerprints
from ashcore.engine.cache.lookup import lack_of_tags
from ashcore.engine.cache.reasons import first_few
from ashcore.engine.cache.store import CACHE_FOLDER, Cache
from ashcore.engine.frozen.checking import LISTINGS, InputChecker
from ashcore.engine.frozen.digests import PortableDigests
from ashcore.engine.frozen.record import (
    FrozenInput,
    Record,
    definition_of,
    orphans,
    parse_record,
    record_name,
)
from ashcore.engine.frozen.result import FrozenResult
from ashcore.engine.outcome import Input, TaskOutcome
from ashcore.engine.tasks.task import Task
from ashcore.errors import InputError

_MEMO = "frozen-digests"

_parsed = lru_cache(maxsize=512)(parse_record)  # A preview reads the same files after each edit.


@dataclass
class FrozenState:
    """What became of one frozen file. It has a `record`, or else an `error`."""

    record: Record | None = None
    error: InputError | None = None
    reason: str = ""  # This says why the result is out of date.
    absent: list[FrozenInput] = field(default_factory=list)  # These private inputs are not here.


class Shelf:
    """Checks frozen results against `tasks`, which is the whole book only if `has_all_tasks`.

    Without `checks_private`, a change to a private input does not count.
    """

    def __init__(
        self, tasks: Iterable[Task], look: Fingerprints, has_all_tasks: bool, checks_private: bool
    ) -> None:
        self.look, self.root = look, Path(look.places.root)
        self.by_file: dict[str, list[Task]] = {}
        for task in tasks:
            self.by_file.setdefault(task.file, []).append(task)
        self._has_all_tasks, self._checks_private = has_all_tasks, checks_private
        self._cache = Cache(self.root / CACHE_FOLDER)
        self._remembered = self._cache.recall(_MEMO)
        self.checker = InputChecker(PortableDigests(look, dict(self._remembered)))
        self._states: dict[str, FrozenState] = {}
        self._record_of = cache(lambda file: self._read(file).record)
        self._deleted_since = cache(partial(git.deleted_since, self.root))

    def save_digests(self) -> None:
        if self.checker.digests.memo != self._remembered:
            self._cache.remember(_MEMO, self.checker.digests.memo)

    def state(self, file: str) -> FrozenState:
        """Return the state of the frozen result of the task that `file` defines."""
        if file not in self._states:
            state = self._states[file] = self._read(file)
            if state.record:
                state.reason = first_few([*dict.fromkeys(self._changes(file, state.record, state))])
        return self._states[file]

    def all_records(self) -> list[Record]:
        """Return every frozen result, with those that are out of date or whose task is gone."""
        states = map(self._read, [*self.by_file, *orphans(self.root)])
        return [state.record for state in states if state.record]

    def _read(self, file: str) -> FrozenState:
        name = record_name(file)
        self.checker.seen.add(self.look.take("file", name))
        try:
            return FrozenState(_parsed((self.root / name).read_bytes(), name))
        except (FileNotFoundError, NotADirectoryError):
            return FrozenState()
        except OSError as error:
            return FrozenState(error=InputError(f"{name} cannot be read: {error.strerror}"))
        except InputError as error:
            return FrozenState(error=error)

    @cached_property
    def _private_versions(self) -> dict[str, dict[str, str]]:
        """For each private file, map each digest that it was frozen with to a task's file."""
        versions: dict[str, dict[str, str]] = {}
        for file in self.by_file:
            for each in record.inputs if (record := self._record_of(file)) else ():
                if record and each["kind"] == "file" and each.get("private"):
                    versions.setdefault(_identity(each, record), {})[each["digest"]] = file
        return versions

    def _other_versions(self, record: Record, absent: list[FrozenInput]) -> Iterator[str]:
        """After a merge, two results may rest on two versions of a file that is not here."""
        for each in (each for each in absent if each["kind"] == "file" and self._checks_private):
            versions = self._private_versions.get(_identity(each, record), {})
            for other in (file for digest, file in versions.items() if digest != each["digest"]):
                yield f"{other} was frozen with another version of {each['name']}"

    def _rival_files(self, record: Record) -> Iterator[str]:
        """After a merge, two results may hold two versions of one published file."""
        for file in self.by_file if record.files else ():
            theirs = other.files if (other := self._record_of(file)) else {}
            for name in (name for name in record.files if name in theirs):
                if theirs[name] != record.files[name]:
                    yield f"{file} was frozen with another version of {name}"

    def _deleted_files(self, record: Record, absent: list[FrozenInput]) -> Iterator[str]:
        """A file that was committed only after the freeze counts as private, but is not."""
        for name in (each["name"] for each in absent if each["kind"] not in LISTINGS):
            path = os.path.realpath(self.look.places.path(name))
            if path in self._deleted_since(record.frozen) and not git.is_ignored(self.root, path):
                yield f"{name} was deleted from git, and is not in .gitignore as private"

    def _changes(self, file: str, record: Record, state: FrozenState) -> list[str]:
        found = self.checker.check(record.inputs, record.salt)
        state.absent = found.absent
        if not self._checks_private:
            found = self.checker.check(
                [e for e in record.inputs if "private" not in e], record.salt
            )
        reasons = self._changes_of_definition(file, record) + found.changes
        reasons += self._other_versions(record, state.absent)
        reasons += [*self._rival_files(record), *self._deleted_files(record, state.absent)]
        if record.valid_until:
            self.checker.seen.add(self.look.take("period", "", ("0", str(record.valid_until))))
            reasons += ["it is older than 'max_age'"] * (time.time() >= record.valid_until)
        for used, stamp in record.uses.items():
            other = self.state(used)
            if other.reason:
                reasons.append(f"it uses {used}, for which {other.reason}")
            elif not other.record or other.record.stamp != stamp:
                reasons.append(f"it uses {used}, which was frozen apart from it")
        return reasons

    def _changes_of_definition(self, file: str, record: Record) -> list[str]:
        if file not in self.by_file:
            is_gone = self._has_all_tasks or not (self.root / file).exists()
            return ["the task is gone or invalid"] * is_gone
        tasks = self.by_file[file]
        now = definition_of(tasks, self.look.settings)
        parts = [name for name in now if now[name] != record.definition.get(name)]
        words = {"publish": "the setting 'publish'"}
        if parts or any(task.id not in record.runs for task in tasks):
            return [f"{words.get(part, f'its {part}')} changed" for part in parts or ["name"]]
        lack = tasks[0].cells and lack_of_tags(tasks[0], FrozenResult.of(record, tasks[0].id, []))
        return [lack] if lack else []

    def may_be_removed(self, state: FrozenState, has_run_without: Callable[[], bool]) -> bool:
        """Return whether the absent inputs may have been taken away on purpose, as optional ones.

        This checkout must have had them. If a list of files is empty, and the task's other private
        files are gone too, it is more likely that a drive is not mounted, unless the author has run
        the task since.
        """
        if not (state.record and state.absent and all(map(self.checker.has_seen, state.absent))):
            return False
        files = [e for e in state.record.inputs if e.get("private") and e["kind"] != "variable"]
        has_data = any(each not in state.absent for each in files)
        lists = (each for each in files if each["kind"] in LISTINGS)
        is_likely = has_data or all(self.checker.files_listed(e, state.record.salt) for e in lists)
        return self._checks_private and (is_likely or (not state.reason and has_run_without()))

    @cached_property
    def never_here(self) -> list[FrozenInput]:
        """Return the private files that frozen results read, and that this checkout never had."""
        states = map(self.state, [*self.by_file, *orphans(self.root)])
        absent = (each for state in states for each in state.absent if each["kind"] != "variable")
        return [each for each in absent if not self.checker.has_seen(each)]

    def remove_empty_files(self, file: str) -> None:
        """Remove what a failed run left in place of its absent data, as opening a database does."""
        for each in self.state(file).absent:
            path = Path(self.look.places.path(each["name"]))
            if each["kind"] == "file" and path.is_file() and not path.stat().st_size:
                path.unlink()

    def other_packages(self, record: Record) -> list[str]:
        """Describe each package that is installed here in another version than was used."""
        here = {name: self.look.packages.version(name) for name in record.packages}
        others = (name for name in here if here[name] not in ("", record.packages[name]))
        return [f"{name} {record.packages[name]} (here {here[name]})" for name in others]

    def outcomes(self, file: str, record: Record) -> dict[str, TaskOutcome]:
        """Return the outcomes of a frozen task, with those inputs and files that are here."""
        read = (e for e in record.inputs if e["kind"] == "file" and e["digest"])
        inputs, unseen = [], []
        for name, is_outside in ((each["name"], "ways" in each) for each in read):
            kind = "source" if name.endswith(".py") else "file"
            if not is_outside and (found := self.look.take(kind, name)).digest:
                inputs.append(found)
            else:
                unseen.append(name)
        inputs += [Input("package", *each) for each in record.packages.items()]
        inputs += [Input("program", name, f" {v}") for name, v in record.programs.items()]
        # A page may show a file under docs/, so that must be as it was. A task that reads any other
        # has it checked then.
        docs, names = f"{self.look.settings.docs_folder}/", [*record.files]
        for each in record.wrote:
            is_sound = not each["name"].startswith(docs) or self.is_as_written(each, record)
            names += [each["name"]] * is_sound
        wrote = [each for each in map(partial(self.look.take, "file"), names) if each.digest]
        return {
            task.id: TaskOutcome(
                task,
                FrozenResult.of(record, task.id, unseen),
                inputs=[Input("source", file, task.digest)] * bool(task.digest) + inputs,
                wrote=wrote,
                uses=record.runs[task.id]["uses"],
                notices=record.runs[task.id]["notices"],
                computed_at=record.computed_at,
            )
            for task in self.by_file[file]
        }

    def is_as_written(self, written: FrozenInput, record: Record) -> bool:
        return not self.checker.check([written], record.salt).changes


def _identity(file: FrozenInput, record: Record) -> str:
    """Name a private file. Only digests that were made with one salt can be compared."""
    return repr([file["name"], file.get("ways"), record.salt])
