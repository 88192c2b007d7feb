"""One build of a book, from running its tasks to writing what it publishes."""

import logging
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.exceptions import PluginError
from mkdocs.structure.files import File, Files, InclusionLevel
from mkdocs.structure.nav import Navigation

from ashcore.build.page_tasks import find_page_tasks, named_page_tasks
from ashcore.build.private_files import hold_back_files, hold_back_pages
from ashcore.engine.cache.leftovers import Leftovers
from ashcore.engine.outcome import Input, TaskOutcome
from ashcore.engine.schedule.computing import Compute, Outcomes
from ashcore.engine.settings import Settings
from ashcore.engine.tasks.shared_runs import shared_runs
from ashcore.engine.tasks.task import Task, analysis_files
from ashcore.errors import InputError
from ashcore.hosts.mkdocs.conversion import SiteMarkdown
from ashcore.hosts.mkdocs.edition import Edition
from ashcore.hosts.mkdocs.notebooks import adopt_notebooks
from ashcore.hosts.mkdocs.reading import language_of, root_of, settings_of
from ashcore.pages.book import Book
from ashcore.pages.model.downloads import RESULTS_FOLDER
from ashcore.pages.model.marks import Problem
from ashcore.pages.model.shown import Substitutes
from ashcore.pages.page_code import task_of
from ashcore.pages.parse.scanner import Scan
from ashcore.publish.git import describe_checkout
from ashcore.publish.manifest import published_files
from ashcore.publish.notebook_download import notebook_download
from ashcore.publish.policy import PublishingPolicy
from ashcore.publish.site_files import assets, finish_other_files, write_files

TRIAL = "ashcore trial"

log = logging.getLogger("mkdocs.plugins.ashcore")


def say(message: str) -> None:
    log.info("ashcore: %s", message)


@dataclass
class Trial:
    """Put in `extra` under `TRIAL`, it gives a build its outcomes, and makes it fail on nothing."""

    compute: Compute
    substitutes: Substitutes
    build: "Build | None" = None


class Build:
    def __init__(
        self, config: MkDocsConfig, compute: Compute, serving: bool, site_dir: str
    ) -> None:
        """`site_dir` is where the site will end up. MkDocs may be writing it elsewhere."""
        self.config = config
        self.root = root_of(config)
        self.trial: Trial | None = config.extra.get(TRIAL)
        self.editions: list[Edition] = []
        self.page_tasks: dict[str, Task] = {}  # by page
        self.outcomes: Outcomes = {}
        self._computed: Outcomes = {}  # before stale leftover files were refused
        self.stale_files: dict[str, str] = {}
        self._left_out: list[str] = []  # pages that code wrote
        self._runs: dict[str, Task] = {}  # by page; a translation may have its original's
        self.files_written: dict[str, bytes] = {}
        self._compute = self.trial.compute if self.trial else compute
        self._serving = serving
        self.markdown = SiteMarkdown(config)
        self.used_elsewhere: dict[str, set[str]] = {}
        self._reported: set[Problem | str] = set()
        self._problems: list[Problem] = []
        try:
            self.settings = settings_of(config, site_dir)
        except InputError as error:
            if not serving:
                raise PluginError(str(error)) from None
            self.settings, self._problems = Settings(), [Problem("", str(error))]
        self._policy = PublishingPolicy(self.root, self.settings)
        if self.trial:
            self.trial.build = self
        if analysis_files(self.root):  # first, as one may write a page
            named = named_page_tasks(config, self.markdown, self.settings)
            self._take(self._compute(self.root, self.settings, named, run_pages=False))

    def begin_edition(self) -> Edition:
        probe_for = self.markdown.probe_for
        book = Book(
            self.root,
            self.settings,
            probe_for,
            self._outcome_of_cells,
            self._policy,
            self.trial.substitutes if self.trial else {},
            self._problems,
            language_of(self.config),
        )
        self.editions.append(Edition(self.config, self.settings, book))
        return self.editions[-1]

    def add_pages(self, edition: Edition, files: Files) -> None:
        adopt_notebooks(files, self.config, self.settings)
        edition.add_catalog(files)
        edition.files = files

    def run_pages(self, edition: Edition, nav: Navigation, files: Files) -> None:
        """Only now, with the navigation made, is it settled which pages are drafts."""
        is_built = InclusionLevel.is_in_serve if self._serving else InclusionLevel.is_included
        pages = files.documentation_pages(inclusion=is_built)
        tasks, self.used_elsewhere = find_page_tasks(pages, self.markdown, self.settings)
        if tasks or self._serving:
            self.page_tasks |= {task.file: task for task in tasks}
            self.compute_again()
            self._add_written_files(files)
        else:
            self._take_checked(self.outcomes)
        if self.outcomes and not self._serving:
            self._left_out += hold_back_pages(self.config, nav, files, self._policy, self.outcomes)
        edition.book.take_results(self.outcomes)
        edition.stale_files = self.stale_files
        if not self.outcomes:
            edition.drop_catalog(files)

    def compute_again(self) -> None:
        self._runs = shared_runs(self.page_tasks.values())
        tasks = [*{task.file: task for task in self._runs.values()}.values()]
        self._computed = self._compute(self.root, self.settings, tasks, run_pages=True)
        self._take_checked(self._computed)

    def _take_checked(self, outcomes: Outcomes) -> None:
        leftovers = Leftovers(self.root, self.settings, outcomes)
        self.stale_files = self._policy.not_asked_for(leftovers.stale_files())
        self._take(leftovers.checked_outcomes())

    def has_leftover_changed(self) -> bool:
        """No task has a leftover file's sources among its inputs, so a preview must ask."""
        leftovers = Leftovers(self.root, self.settings, self._computed)
        now = leftovers.checked_outcomes()
        return self._policy.not_asked_for(leftovers.stale_files()) != self.stale_files or any(
            each.failure != self.outcomes.get(id_, each).failure for id_, each in now.items()
        )

    def _take(self, outcomes: Outcomes) -> None:
        self.outcomes = outcomes
        for outcome in outcomes.values():
            for notice in (f"notice for '{outcome.task.name}': {each}" for each in outcome.notices):
                if notice not in self._reported:
                    self._reported.add(notice)
                    say(notice)

    def _outcome_of_cells(self, scan: Scan) -> TaskOutcome | None:
        task = task_of(scan, self.used_elsewhere)
        if task is None:
            return None
        known = self.page_tasks.get(task.file)
        if (
            known != task or self._runs.get(task.file, task).id not in self.outcomes
        ):  # a plugin has changed the page
            self.page_tasks[task.file] = task
            self.compute_again()
        outcome = self.outcomes[self._runs.get(task.file, task).id]
        if outcome.task.problem and not task.problem:  # another task has its name
            return replace(outcome, task=replace(task, problem=outcome.task.problem))
        return outcome

    def _add_written_files(self, files: Files) -> None:
        """A cell may save a picture beside its page, after MkDocs has listed the folder."""
        docs, config = f"{self.settings.docs_folder}/", self.config
        for name in (each.name for outcome in self.outcomes.values() for each in outcome.wrote):
            path = name.removeprefix(docs)
            file = File(path, config.docs_dir, config.site_dir, config.use_directory_urls)
            is_new = path != name and path not in files.src_uris and "/." not in f"/{path}"
            is_excluded = config.exclude_docs and config.exclude_docs.match_file(path)
            if (
                is_new
                and not (is_excluded or file.is_documentation_page())
                and (self.root / name).exists()
            ):
                file.inclusion = InclusionLevel.INCLUDED
                files.append(file)

    def report(self, book: Book) -> None:
        """Log what is new."""
        if self.trial:
            return
        while book.notices:
            say(f"notice: {book.notices.pop(0)}")
        errors, warnings = book.problems(), book.warnings()
        # A strict server exits or hangs on a warning, and then could not show the error.
        muted = self._serving and self.config.strict
        shown_details = set()
        for level, problems in ((logging.WARNING, warnings), (logging.ERROR, errors)):
            for problem in (each for each in dict.fromkeys(problems) if each not in self._reported):
                brief = problem._replace(details="") if problem[1:] in shown_details else problem
                log.log(logging.INFO if muted else level, "%s", brief)
                shown_details.add(problem[1:])
        self._reported = {
            *errors,
            *warnings,
            *(n for n in self._reported if isinstance(n, str) or not self._serving),
        }

    def stop_if_wrong(self) -> None:
        if self.trial or self._serving:
            return
        errors = {problem for each in self.editions for problem in each.book.problems()}
        warnings = {warning for each in self.editions for warning in each.book.warnings()}
        if errors:
            raise PluginError(f"ashcore found {_count(errors, 'error')}")
        if warnings and self.config.strict:
            raise PluginError(f"ashcore gave {_count(warnings, 'warning')} in strict mode")

    def own_files(self) -> dict[str, bytes]:
        """All that ashcore adds to the site, by path."""
        live = [page for edition in self.editions for page in edition.book.pages.values()]
        tasks = self._policy.published(self.outcomes, live)
        products = [each.name for outcome in self.outcomes.values() for each in outcome.wrote]
        products.append(self.settings.site_folder)
        git = None if self._serving else describe_checkout(self.root, products)
        pages = {page.name for page in live if page.uses}
        has_maths = any(
            "<math" in (p.content or "") for e in self.editions for p in e.pages.values()
        )
        files = published_files(tasks, git, pages)
        self._refuse_clashes(files)
        files |= assets(tasks.values(), has_maths)
        for edition in self.editions:
            files |= {
                path: data for each in edition.book.files.values() for path, data in each.items()
            }
            for page in edition.book.pages.values():
                files |= (
                    {page.source.download: notebook_download(page)} if page.source.download else {}
                )
        return files

    def _refuse_clashes(self, paths: Iterable[str]) -> None:
        docs = Path(self.config.docs_dir)
        for path in paths if (docs / RESULTS_FOLDER).is_dir() else ():
            if (docs / path).exists():
                cause = "ashcore publishes a file at the same address; rename this one"
                if not (self.trial or self._serving):
                    raise PluginError(f"{docs.name}/{path}: {cause}")
                say(f"{docs.name}/{path}: {cause}")

    def publish(self) -> None:
        site = Path(self.config.site_dir)
        done = {page.file.dest_uri for each in self.editions for page in each.pages.values()}
        finish_other_files(site, done, self.editions[0].book.finish_file)
        self.files_written = self.own_files()
        write_files(site, self.files_written)
        if not self._serving:  # a preview stays on this machine, and a link may be added to it
            left_out = hold_back_files(self.config, self.editions, self._policy, self.outcomes)
            left_out = sorted({*left_out, *self._left_out})
            if left_out and not self.trial:
                say(
                    "left out of the site, as no page refers to them and they may be private: "
                    f"{', '.join(left_out)}. To publish one, list it in the setting "
                    "publish_files"
                )

    def code_shown(self) -> list[Input]:
        """The files behind `source()`, which no analysis need have read."""
        pages = (page for edition in self.editions for page in edition.book.pages.values())
        return [each for page in pages for each in page.code_read]


def _count(problems: Collection[Problem], noun: str) -> str:
    return f"{len(problems)} {noun}{'s' * (len(problems) != 1)}"
