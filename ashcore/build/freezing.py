"""Freezes a book's results, after proving that the pages can be made from them alone."""

import difflib
import re
import tempfile
from collections.abc import Callable, Collection, Iterator, Sequence, Set
from functools import partial
from pathlib import Path

from ashcore.build.checkout import Checkout, is_path_of
from ashcore.build.frozen_check import without_task
from ashcore.build.stale_files import is_about_a_stale_file
from ashcore.engine.cache.reasons import first_few
from ashcore.engine.frozen.checking import describe
from ashcore.engine.frozen.computing import FrozenFirst
from ashcore.engine.frozen.record import (
    NewerFormat,
    Record,
    parse_record,
    record_name,
    record_names,
)
from ashcore.engine.frozen.shelf import Shelf
from ashcore.engine.schedule.computing import RunToEnd, already
from ashcore.engine.schedule.runner import Runner
from ashcore.engine.tasks.task import FROZEN_FOLDER, Task
from ashcore.errors import InputError, suggest
from ashcore.files.writing import write_whole
from ashcore.pages.html.boxes import END_OF_PAGE
from ashcore.pages.html.catalog import CATALOG_PAGE
from ashcore.pages.model.marks import Problem
from ashcore.pages.model.shown import Answer
from ashcore.publish.built import BuiltBook
from ashcore.publish.freezing.records import RecordMaker

_PANEL_DATA = re.compile(f"{re.escape(END_OF_PAGE)}.*?</script>", re.DOTALL)


class CannotFreeze(Exception):
    """Its arguments are the problems that stand in the way."""


class Freezer:
    """Freezes the analyses and pages in `names`, or else all. `checkouts` has one for each config.

    Afterwards `records` has what is frozen, and `skipped` says why each other task is not. Both
    are by the file that defines the task.
    """

    def __init__(
        self, checkouts: Sequence[Checkout], names: Collection[str], say: Callable[[str], None]
    ) -> None:
        self._checkouts, self._names, self._say = checkouts, names, say
        self.root, self._is_path_of = checkouts[0].root, partial(is_path_of, checkouts[0])
        self.records: dict[str, Record] = {}
        self.skipped: dict[str, str] = {}
        self.still_using: list[str] = []  # These tasks are not frozen, and use one that is.
        self._refuse_newer_files()
        self._must_run: set[str] = set()
        while True:
            self._make_records()
            if not (outdated := self._maker.outdated(self.records) - self._must_run):
                break
            self._must_run |= outdated
        for record in self.records.values():  # This notes that the private inputs were here.
            self._shelf.checker.check(record.inputs, record.salt)
        self._shelf.save_digests()

    def _make_records(self) -> None:
        with tempfile.TemporaryDirectory(prefix="ashcore-") as scratch:
            sites = [Path(scratch, str(at)) for at in range(2 * len(self._checkouts))]
            self._books = [*map(self._build, self._checkouts, sites)]
            pairs = zip(self._checkouts, self._books, strict=True)
            printed = [
                c.for_print() for c, b in pairs if any(p.differs_in_print for p in b.live_pages)
            ]
            self._books += map(self._build, printed, sites[len(self._books) :])
            self._built_from = [*self._checkouts, *printed]
            outcomes = (each for book in self._books for each in book.outcomes.values())
            tasks = {(each.task.file, each.task.id): each.task for each in outcomes}
            look = Runner(self.root, self._checkouts[0].settings, self._say).look()
            self._shelf = Shelf(tasks.values(), look, has_all_tasks=True, checks_private=True)
            self._maker = RecordMaker([*zip(self._books, sites, strict=False)], self._shelf)
            self._choose_and_prove()

    def _refuse_newer_files(self) -> None:
        for name in record_names(self.root):
            try:
                parse_record((self.root / name).read_bytes(), name)
            except NewerFormat:
                raise
            except (InputError, OSError):
                pass  # A damaged file is written again.

    def _build(self, checkout: Checkout, site: Path) -> BuiltBook:
        def prefers_to_run(file: str, shelf: Shelf, runner: Runner) -> bool:
            """Take a result from the cache if it is there, and renew one after an upgrade."""
            state, tasks = shelf.state(file), shelf.by_file[file]
            if file in self._must_run or state.absent or not state.record:
                return file in self._must_run
            if shelf.other_packages(state.record) and (not self._names or self._is_named(tasks[0])):
                return all(map(shelf.look.packages.version, state.record.packages))
            return not any(isinstance(runner.lookup(task, shelf.look), str) for task in tasks)

        compute = FrozenFirst(RunToEnd(self._say), self._say, prefers_to_run, is_freezing=True)
        docs = self.root / checkout.settings.docs_folder
        before = {*docs.rglob("*.md")}
        book = checkout.build(compute, site)
        # A page that a cell has just written for the first time is only in the next build.
        return book if before.issuperset(docs.rglob("*.md")) else checkout.build(compute, site)

    def _is_named(self, task: Task) -> bool:
        return any(name == task.name or self._is_path_of(name, task.file) for name in self._names)

    def _asked_for(self) -> set[str]:
        """Return the tasks that were named. A page's name stands for all that the page uses."""
        tasks = [each[0] for each in self._shelf.by_file.values()]
        found = {task.file for task in tasks if not self._names or self._is_named(task)}
        for name in self._names:
            used = set()
            for book in self._books:
                pages = (page for page in book.live_pages if self._is_path_of(name, page.name))
                names = {each for page in pages for each in page.uses}
                used |= {o.task.file for o in book.outcomes.values() if o.task.name in names}
            if not used and not any(
                name == t.name or self._is_path_of(name, t.file) for t in tasks
            ):
                known = [t.name if t.name.isidentifier() else t.file for t in tasks]
                raise InputError(
                    f"'{name}' is no analysis, nor a page that uses one{suggest(name, known)}"
                )
            found |= used
        return found

    def _choose_and_prove(self) -> None:
        asked, maker = self._asked_for(), self._maker
        # This maps each task to those that must be frozen with it. The trial builds add to it.
        needs = {file: maker.files_used(file) for file in maker.runs}
        while True:
            chosen = self._with_related(asked, needs)
            self._stop_at_problems(chosen)
            self.skipped = {file: why for file in sorted(chosen) if (why := maker.obstacle(file))}
            while blocked := [
                f for f in chosen - self.skipped.keys() if needs[f] & self.skipped.keys()
            ]:
                for file in blocked:
                    cause = min(needs[file] & self.skipped.keys())
                    self.skipped[file] = f"it needs {cause}, which cannot be frozen"
            files = sorted(chosen - self.skipped.keys())
            self.records = {file: maker.record(file) for file in files}
            if not self._prove(needs):
                break
        others = (file for file in sorted(needs) if file not in self.records)
        self.still_using = [f for f in others if maker.files_used(f) & self.records.keys()]

    def _with_related(self, asked: Set[str], needs: dict[str, set[str]]) -> set[str]:
        """Add the tasks that these need, and the frozen ones that would go stale without them."""
        frozen = {file: record for file in needs if (record := self._shelf.state(file).record)}
        # No clone can tell that private data has changed, so no result may be left behind by it.
        chosen = {*asked, *(file for file in frozen if self._has_other_data(frozen[file]))}
        while True:
            names = {self._shelf.by_file[file][0].name for file in chosen}
            more = {used for file in chosen for used in needs[file]}
            for file, record in frozen.items():
                in_answers = {name for each in record.answers for name in each["needs"]}
                more |= {file} if needs[file] & chosen or in_answers & names else set()
            if more <= chosen:
                return chosen
            chosen |= more

    def _has_other_data(self, record: Record) -> bool:
        private = [each for each in record.inputs if each.get("private")]
        return bool(self._shelf.checker.check(private, record.salt).changes)

    def _stop_at_problems(self, chosen: Set[str]) -> None:
        """Refuse to freeze for a page with errors, as it may not have asked for all its values."""
        problems: list[Problem] = []
        for book in self._books:
            own = [each for each in book.outcomes.values() if each.task.file in chosen]
            names = {each.task.name for each in own}
            pages = [page for page in book.live_pages if not names.isdisjoint(page.uses)]
            problems += [each for page in pages for each in page.problems]
            problems += filter(is_about_a_stale_file, book.problems)
            used = {name for page in pages for name in page.uses}
            failed = (each for each in own if each.failure and each.task.name not in used)
            problems += [Problem("", o.trouble, o.failure.details) for o in failed if o.failure]
        if problems:
            raise CannotFreeze(*dict.fromkeys(problems))

    def _prove(self, needs: dict[str, set[str]]) -> bool:
        """Build the book from the records alone, and keep only the answers that it needed.

        Return True if an answer turned out to need a task that is not frozen yet.
        """
        taken: dict[str, list[Answer]] = {file: [] for file in self.records}
        for checkout, book in zip(self._built_from, self._books, strict=True):
            files = {each.task.name: each.task.file for each in book.outcomes.values()}
            outcomes = dict(book.outcomes)
            for file in self.records.keys() & files.values():
                record = parse_record(self.records[file].as_bytes(), record_name(file))
                outcomes |= self._shelf.outcomes(file, record)
            trial = checkout.build(already(outcomes))
            if problems := [*_differences(book, trial)]:
                raise CannotFreeze(*problems)
            for answer in (each for page in trial.live_pages for each in page.shows.answers):
                if answer.taken_from and (file := outcomes[answer.taken_from].task.file) in taken:
                    taken[file].append(answer)
                    needs[file] |= {files[name] for name in answer.needs} - {file}
        stamps = {record.task: record.stamp for record in self.records.values()}
        self.records = {f: self._maker.with_answers(f, taken[f], stamps) for f in self.records}
        return any(not needs[file] <= self.records.keys() for file in self.records)

    def write(self) -> Iterator[tuple[str, str]]:
        """Write the files, and yield the name of each with what became of it."""
        for file, record in self.records.items():
            name, content = record_name(file), record.as_bytes()
            if (old := self._shelf.state(file).record) and old.as_bytes() == content:
                absent = first_few([*map(describe, self._shelf.state(file).absent)])
                advice = "Only if nobody has that any more, delete this file and freeze again"
                yield name, "unchanged" + (absent and f", though it lacks {absent}. {advice}")
            else:
                write_whole(self.root / name, content, name)
                yield name, "written"
        for path in (self.root / FROZEN_FOLDER).rglob(".*.partial"):  # A killed run left these.
            path.unlink()
        for name in () if self._names else map(record_name, without_task(self.root, self._books)):
            (self.root / name).unlink()
            yield name, "removed, as its task is gone"


def _differences(book: BuiltBook, trial: BuiltBook) -> Iterator[Problem]:
    advice = "Work the value out in the code, or write the tag more simply"
    known = {each for page in book.live_pages for each in page.unfrozen_asks()}
    for was, now in zip(book.pages, trial.pages, strict=True):
        asks = [
            why
            for each in (now.live.unfrozen_asks() if now.live else ())
            if each not in known
            for why in each[1:]
        ]
        old, new = (_PANEL_DATA.sub("", page.content).split(">") for page in (was, now))
        if asks:
            yield Problem("", f"{asks[0].replace('was not', 'cannot be')}. {advice}")
        elif errors := [
            p for p in (now.live.problems if now.live else ()) if p not in book.problems
        ]:
            yield Problem(errors[0].place, f"this cannot be frozen: {errors[0].cause}. {advice}")
        elif old != new and not was.name.endswith(CATALOG_PAGE):
            lines = [line[:200] for line in difflib.unified_diff(old, new, lineterm="", n=0)][3:9]
            cause = f"this page would not be the same if it were frozen. {advice}"
            yield Problem(was.name, cause, "\n".join(lines))
