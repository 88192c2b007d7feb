"""One build of a book: it runs the tasks and gives their results to the pages.

The site generator's adapter calls `run_analyses`, and then `new_book` and `run_pages` for each
language. It passes each page through that `Book`, and ends with `stop_if_wrong` and `publish`.
"""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

from ashcore.build.messages import Messages
from ashcore.build.page_tasks import PageFile, PageTasks
from ashcore.build.stale_files import unfrozen_files
from ashcore.engine.cache.leftovers import Leftovers
from ashcore.engine.frozen.computing import FrozenFirst
from ashcore.engine.frozen.result import frozen_in
from ashcore.engine.outcome import Outcomes, TaskOutcome
from ashcore.engine.schedule.computing import Compute
from ashcore.engine.settings import Settings
from ashcore.errors import InputError
from ashcore.pages.book import Book, BookSetup
from ashcore.pages.model.marks import LivePage, Problem
from ashcore.pages.model.shown import Substitutes
from ashcore.pages.model.sources import PageSource
from ashcore.pages.parse.conversion import SiteMarkdown
from ashcore.pages.parse.scanner import Scan
from ashcore.publish.excerpts import shown_of
from ashcore.publish.policy import PublishingPolicy


@dataclass
class BuildRequest:
    """Says what a build is for, and which function computes its results.

    Only the purpose "site" stops at an error. A "preview" shows its errors in the pages, and a
    "command" such as `verify` reports them in its own way.
    """

    purpose: Literal["site", "preview", "command"]
    compute: Compute
    substitutes: Substitutes = field(default_factory=dict)
    is_printing: bool = False


class Build:
    def __init__(
        self,
        root: Path,
        settings: Settings,
        request: BuildRequest,
        markdown: SiteMarkdown,
        messages: Messages,
    ) -> None:
        self.root, self.settings, self.purpose = root, settings, request.purpose
        self.markdown, self.messages = markdown, messages
        self.policy = PublishingPolicy(root, settings)
        self.page_tasks = PageTasks(root, markdown)
        self.books: list[Book] = []
        self.problems: list[Problem] = []  # Every page shows these problems of the whole book.
        self.outcomes: Outcomes = {}
        self.stale_files: dict[str, str] = {}  # This maps a file's path to why it is out of date.
        self._compute = request.compute
        shared = self._outcome_of_cells, self.policy, request.substitutes, self.problems
        self._frozen = request.compute if isinstance(request.compute, FrozenFirst) else None
        is_freezing = bool(self._frozen and self._frozen.is_freezing)
        self._setup = BookSetup(root, settings, markdown, *shared, is_freezing)
        self._as_computed: Outcomes = {}

    @property
    def live_pages(self) -> list[LivePage]:
        return [page for book in self.books for page in book.pages.values()]

    @property
    def files_written(self) -> list[str]:
        """Return the paths, from the book's root, of the files that the tasks wrote."""
        return [each.name for outcome in self.outcomes.values() for each in outcome.wrote]

    def run_analyses(self, named_pages: Iterable[PageFile], all_texts: Iterable[str]) -> None:
        """Run the analysis files. Call this before listing pages, as an analysis may write a page.

        `named_pages` are the pages that name themselves so that analyses can use their variables.
        """
        named = [*PageTasks(self.root, self.markdown).find(named_pages, all_texts).values()]
        self.outcomes = self._compute(self.root, self.settings, named, run_pages=False)
        self.messages.give_notices(self.outcomes.values())

    def new_book(self, language: str) -> Book:
        self.books.append(Book(self._setup, language))
        return self.books[-1]

    def run_pages(self, book: Book, pages: Iterable[PageFile]) -> None:
        found = self.page_tasks.find(pages)
        self.page_tasks.by_page |= found
        if found or self.purpose == "preview":
            self.compute_again()
        else:
            self.outcomes, self.stale_files = self._check_leftovers(self.outcomes)
        book.take_results(self.outcomes)

    def compute_again(self) -> None:
        tasks = self.page_tasks.to_run()
        self._as_computed = self._compute(self.root, self.settings, tasks, run_pages=True)
        self.outcomes, self.stale_files = self._check_leftovers(self._as_computed)
        self.messages.give_notices(self.outcomes.values())

    def thaw(self, book: Book, contents: Iterable[tuple[PageSource, str]]) -> list[str]:
        """Run each frozen task that lacks what a page asks for. Return the pages to redo.

        `contents` has each page with its HTML.
        """
        pages = [*book.pages.values()][::-1]
        asked = {id_: why for page in pages for id_, why in [*page.unfrozen_asks()][::-1]}
        frozen = ((id_, frozen_in(each)) for id_, each in self.outcomes.items())
        records = {i: f.record for i, f in frozen if f and (f.record.wrote or f.record.also_wrote)}
        for page, html in contents if records else ():
            asked.update(unfrozen_files(page, html, records, self.settings.docs_folder))
        if not (self._frozen and self._frozen.thaw(asked)):
            return []
        was = self.outcomes
        self.compute_again()
        book.take_results(now := self.outcomes)
        changed = {each.task.name for id_, each in now.items() if was.get(id_) is not each}
        for done in (p for other in self.books if other is not book for p in other.pages.values()):
            # Another language is finished, so it must not disagree with what is published now.
            for id_ in {part.key[0] for part in done.shows.parts if part.key[0] in asked}:
                parts = [part for part in done.shows.parts if part.key[0] == id_]
                if now[id_].result and shown_of(was[id_], parts) != shown_of(now[id_], parts):
                    cause = f"'{id_}' now gives other values than were frozen; run 'ashcore freeze'"
                    self.problems.append(Problem(done.name, cause))
        return [name for name, page in book.pages.items() if not changed.isdisjoint(page.uses)]

    def has_leftover_changed(self) -> bool:
        """Return whether any generated file whose task is gone has become stale or up to date."""
        now, stale_files = self._check_leftovers(self._as_computed)
        was = self.outcomes
        failures = (each.failure != was.get(id_, each).failure for id_, each in now.items())
        return stale_files != self.stale_files or any(failures)

    def _check_leftovers(self, outcomes: Outcomes) -> tuple[Outcomes, dict[str, str]]:
        leftovers = Leftovers(self.root, self.settings, outcomes)
        return leftovers.checked_outcomes(), self.policy.not_asked_for(leftovers.stale_files())

    def _outcome_of_cells(self, scan: Scan) -> TaskOutcome | None:
        tasks = self.page_tasks
        if (task := tasks.of_scan(scan)) is None:
            return None
        if tasks.by_page.get(task.file) != task or tasks.run_of(task) not in self.outcomes:
            tasks.by_page[task.file] = task  # Another plugin has changed the page's cells.
            self.compute_again()
        outcome = self.outcomes[tasks.run_of(task)]
        if outcome.task.problem and not task.problem:  # Another task already has this page's name.
            return replace(outcome, task=replace(task, problem=outcome.task.problem))
        return outcome

    def report(self, book: Book) -> None:
        if self.purpose != "command":
            self.messages.give_problems(book, forget_mended=self.purpose == "preview")

    def stop_if_wrong(self, is_strict: bool) -> None:
        """Raise InputError if a site would be published with errors, or with warnings if strict."""
        if self.purpose != "site":
            return
        if errors := {problem for book in self.books for problem in book.problems()}:
            raise InputError(f"ashcore found {_count(errors, 'error')}")
        if is_strict and (warnings := {each for book in self.books for each in book.warnings()}):
            raise InputError(f"ashcore gave {_count(warnings, 'warning')} in strict mode")


def _count(problems: Collection[Problem], noun: str) -> str:
    return f"{len(problems)} {noun}{'s' * (len(problems) != 1)}"
