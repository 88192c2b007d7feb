"""Makes the frozen record of each task of a built book."""

import json
import os
import secrets
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

from ashcore.engine.cache.fingerprints import MAX_AGE
from ashcore.engine.cache.places import is_in_book
from ashcore.engine.digests import digest_data
from ashcore.engine.frozen.checking import LISTINGS
from ashcore.engine.frozen.digests import short_digest
from ashcore.engine.frozen.record import Record, definition_of
from ashcore.engine.frozen.result import frozen_in
from ashcore.engine.frozen.shelf import Shelf
from ashcore.engine.frozen.written_files import packed
from ashcore.engine.outcome import TaskOutcome
from ashcore.errors import InputError
from ashcore.pages.html.provenance import as_time
from ashcore.pages.model.shown import Answer, ResultPart
from ashcore.pages.translate.page import texts_produced
from ashcore.publish.built import BuiltBook
from ashcore.publish.freezing.inputs import InputLister
from ashcore.publish.freezing.values import frozen_run
from ashcore.publish.policy import PublishingPolicy


class RecordMaker:
    """`books` has a build for each of a book's config files, with the folder of its site."""

    def __init__(self, books: Sequence[tuple[BuiltBook, Path]], shelf: Shelf) -> None:
        self._books, self._shelf = books, shelf
        self._places, self._settings = shelf.look.places, shelf.look.settings
        self._policy = PublishingPolicy(shelf.root, self._settings)
        self.runs: dict[str, dict[str, TaskOutcome]] = {}  # The keys are a file, and then an id.
        for each in (each for book, _ in books for each in book.outcomes.values()):
            self.runs.setdefault(each.task.file, {}).setdefault(each.task.id, each)
        self._made: dict[str, Record] = {}
        # One salt for the book spares a slow digest for each task that reads the same file.
        earlier = (shelf.state(file).record for file in sorted(self.runs))
        self._salt = next((each.salt for each in earlier if each), secrets.token_hex(16))
        self._lister = InputLister(shelf.checker, self._salt)

    def books_of(self, file: str) -> Iterator[BuiltBook]:
        id_ = next(iter(self.runs[file]))
        books = (book for book, _ in self._books if id_ in book.outcomes)
        return (book for book in books if book.outcomes[id_].task.file == file)

    def files_used(self, file: str) -> set[str]:
        """Return the files that define the tasks whose results or files this task used."""
        outcomes = next(self.books_of(file)).outcomes
        ids = (id_ for run in self.runs[file].values() for id_ in run.uses if id_ in outcomes)
        return {outcomes[id_].task.file for id_ in ids} - {file}

    def obstacle(self, file: str) -> str:
        """Return why a frozen result of this task could go stale unnoticed, or ""."""
        for run in self.runs[file].values():
            if not run.result or not run.traced:
                return run.missing or ". ".join(run.notices) or run.trouble
            read = run.inputs if run.task.max_age is None else []
            has_git = any(e.kind == "system" and ".git" in e.name.split("/") for e in read)
            if has_git or any(each.kind == "period" for each in read):
                what = "git's history" if has_git else "today's date"
                advice = f"write 'max_age: 7d' (or 'forever') {run.task.options_place}"
                return f"it reads {what}. To say how long its result holds, {advice}"
            pages = {page.name for book in self.books_of(file) for page in book.pages}
            for name in pages.intersection(each.name for each in run.wrote if run.task.cells):
                if not self._lister.is_in_git(self._places.path(name)):
                    return (
                        f"its cells write the page {name}, too late for a clone's first build. "
                        "Commit that page, or write it from an analysis file"
                    )
        return ""

    def record(self, file: str) -> Record:
        """Return a task's record, with every answer that might be needed."""
        if file not in self._made:
            runs, books = [*self.runs[file].values()], [*self.books_of(file)]
            pages = [page for book in books for page in book.live_pages]
            name, parts = runs[0].task.name, [p for page in pages for p in page.shows.parts]
            if any(name in page.uses for page in pages):  # A page shows these with any value.
                parts.append(ResultPart("warnings", (runs[0].task.id,)))
            by_id: dict[str, list[ResultPart]] = {}
            for part in parts:
                by_id.setdefault(part.key[0], []).append(part)
            keys_read = {key for book in books for key in book.keys_read}
            is_whole = self._policy.is_whole(runs[0].task)
            self._made[file] = replace(
                self._about(file, runs),
                runs={
                    run.task.id: frozen_run(run, by_id.get(run.task.id, []), keys_read, is_whole)
                    for run in runs
                },
                files={n: packed((self._shelf.root / n).read_bytes()) for n in self._shown(runs)},
            )
            answers = [a for page in pages for a in page.shows.answers if name in a.needs]
            self._made[file] = self.with_answers(file, answers, {})
        return self._made[file]

    def outdated(self, records: Mapping[str, Record]) -> set[str]:
        """Return the tasks that did not run, though a task that they use has a new result."""
        earlier = {file: frozen_in(next(iter(self.runs[file].values()))) for file in records}
        return {f for f, was in earlier.items() if was and was.record.uses != records[f].uses}

    def with_answers(self, file: str, answers: list[Answer], stamps: dict[str, str]) -> Record:
        """Return the record with these answers. Each holds while the tasks in `stamps` do."""
        record, entries = self._made[file], dict[tuple[str, str], dict[str, Any]]()
        for each in sorted(answers, key=lambda answer: (answer.context, answer.tag)):
            needs = {n: stamps[n] for n in sorted(each.needs - {record.task}) if n in stamps}
            new = {"tag": each.tag, "context": each.context, "needs": needs, "turns": []}
            turns = entries.setdefault(each[:2], new)["turns"]
            turns += [None] * (each.turn + 1 - len(turns))
            turns[each.turn] = json.loads(json.dumps(each.value))
        # A translation puts an answer into its language only if the task itself wrote the words.
        said = {text.casefold() for each in answers for text in _texts_in(each.value)}
        texts = said and said & texts_produced([*self.runs[file].values()])
        return replace(record, answers=[*entries.values()], texts=sorted(texts))

    def _about(self, file: str, runs: list[TaskOutcome]) -> Record:
        """Return a record without values. One that still holds keeps its time and its digests."""
        old, uses = self._shelf.state(file), sorted(self.files_used(file))
        stamps = {used: self.record(used).stamp for used in uses}
        if frozen := frozen_in(runs[0]):
            kept = [
                e if e in old.absent else self._lister.refreshed(e) for e in frozen.record.inputs
            ]
            return replace(frozen.record, uses=stamps, inputs=kept)
        lister, checker = self._lister, self._shelf.checker
        own = {each.name for run in runs for each in run.wrote}
        others = [run for used in uses for run in self.runs[used].values()]
        written = own | {each.name for run in others for each in run.wrote}
        products = {self._places.path(name) for name in written}
        inputs = lister.inputs_of(runs, products, written & self._named_files)
        inputs += map(lister.file, self._needed_by_pages(runs))
        definition = definition_of([run.task for run in runs], self._settings)
        states = [[each["name"], checker.states_of(each, self._salt)] for each in inputs]
        results = [run.result and run.result.to_json() for run in runs]
        files = sorted(
            (n, checker.digests.of_file(self._places.path(n))) for n in own if is_in_book(n)
        )
        stamp = digest_data([definition, states, stamps, results, files])
        ends = (float(e.detail[1]) for run in runs for e in run.inputs if e[:2] == MAX_AGE)
        versions = self._policy.inputs_of(runs)[0]
        hidden = sorted(own.intersection(self._named_files).difference(self._shown(runs)))
        docs = f"{self._settings.docs_folder}/"
        unnamed = [name for name in own - self._named_files if name.startswith(docs)]
        new = Record(
            task=runs[0].task.name,
            file=file,
            frozen=as_time(time.time()),
            salt=self._salt,
            stamp=checker.digests.slow(stamp, self._salt),
            definition=definition,
            inputs=inputs,
            packages=dict(sorted(versions["packages"].items())),
            programs=dict(sorted(versions["programs"].items())),
            computed_at=min(filter(None, (run.computed_at for run in runs)), default=0.0),
            valid_until=min((end for end in ends if end < float("inf")), default=None),
            wrote=[lister.file(name) for name in hidden],
            also_wrote=sorted(short_digest(name, self._salt) for name in unnamed),
            uses=stamps,
        )
        if old.record is None or old.reason or _essence(old.record) != _essence(new):
            return new
        is_as_private = [e.get("private") for e in old.record.inputs] == [
            e.get("private") for e in inputs
        ]
        return old.record if is_as_private and self._suits_a_clone(old.record) else new

    def _suits_a_clone(self, record: Record) -> bool:
        """Return whether the record's lists of files allow for those that git tracks by now."""
        checker, sees_all = self._shelf.checker, self._shelf.checker.is_visible
        checker.is_visible = self._lister.is_in_git
        lists = [each for each in record.inputs if each["kind"] in LISTINGS and "ways" not in each]
        changes, checker.is_visible = checker.check(lists, record.salt).changes, sees_all
        return not changes

    @cached_property
    def _named_files(self) -> set[str]:
        """The written files that a record may name. Another's name might come from the data."""
        tasks = [[*runs.values()] for runs in self.runs.values()]
        read = {each.name for runs in tasks for run in runs for each in run.own_files_read}
        named = set()
        for runs in (runs for runs in tasks if any(run.wrote for run in runs)):
            code, names = self._lister.code_of(runs), _files_written(runs)
            named |= {name for name in names if name in read or os.path.basename(name) in code}
            named.update(self._shown(runs))
        return named

    def _shown(self, runs: list[TaskOutcome]) -> list[str]:
        """Return the files that these runs wrote, and that the site publishes whole."""
        return [n for n in _files_written(runs) if self._is_copied(n) or self._is_included(n)]

    def _is_copied(self, name: str) -> bool:
        path = name.removeprefix(f"{self._settings.docs_folder}/")
        return any(
            (path != name and (site / path).is_file()) or any(p.name == name for p in book.pages)
            for book, site in self._books
        )

    def _is_included(self, name: str) -> bool:
        pages = self._pages_reading(name)
        text = (
            " ".join((self._shelf.root / name).read_text("utf-8", "replace").split())
            if pages
            else ""
        )
        return any(text in " ".join(markdown.split()) for markdown in pages)

    def _pages_reading(self, name: str) -> list[str]:
        """Return the Markdown of each page that takes text from this file, as an include does."""
        file, path = os.path.basename(name), self._places.path(name)
        return [
            page.source.markdown
            for book, _ in self._books
            for page in book.pages
            if page.source.file_text.count(file) > page.source.markdown.count(file)
            or (page.live and any(each.name == path for each in page.live.code_read))
        ]

    def _needed_by_pages(self, runs: list[TaskOutcome]) -> Iterator[str]:
        """Yield the written files of which a page shows a part. Those cannot be frozen whole."""
        for name in sorted(set(_files_written(runs)).difference(self._shown(runs))):
            if self._pages_reading(name) and self._lister.is_ignored(self._places.path(name)):
                raise InputError(
                    f"'{runs[0].task.name}' cannot be frozen: a page takes only a part of {name}, "
                    "which git ignores. Commit that file, or show its values with a tag"
                )
            if self._pages_reading(name):
                yield name


def _files_written(runs: Sequence[TaskOutcome]) -> list[str]:
    return sorted({each.name for run in runs for each in run.wrote if is_in_book(each.name)})


def _essence(record: Record) -> object:
    names = [each["name"] for each in record.wrote]
    return (
        record.stamp,
        record.packages,
        record.programs,
        record.valid_until,
        names,
        record.also_wrote,
    )


def _texts_in(answer: Any) -> Iterator[str]:
    if isinstance(answer, str):
        yield answer
    elif isinstance(answer, list):
        yield from (text for each in answer for text in _texts_in(each))
    elif isinstance(answer, dict):
        inside = [answer.get(name) for name in ("value", "joined", "arguments")]
        yield from _texts_in([*inside, *answer.get("options", {}).values()])
