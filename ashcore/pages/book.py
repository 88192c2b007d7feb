"""All the computed pages of a book in one language: their errors, numbering and finished HTML.

The caller uses `evaluate`, `number_headings` and `write` for each page in turn, then `number` once,
and then `finish`.
"""

import json
import re
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Protocol
from urllib.parse import quote

from ashcore.engine.outcome import TaskOutcome
from ashcore.engine.settings import Settings
from ashcore.engine.tasks.task import Task
from ashcore.languages.language import Language, Languages
from ashcore.pages.cross_references import CrossReferences
from ashcore.pages.evaluate.helpers import Helpers
from ashcore.pages.evaluate.render import PageRun
from ashcore.pages.evaluate.results import Results
from ashcore.pages.evaluate.showing import ShownLog
from ashcore.pages.html import boxes, late
from ashcore.pages.html.catalog import absence_box, catalog_html, warnings_box
from ashcore.pages.html.exhibits import notebook_link
from ashcore.pages.html.explorable import as_files
from ashcore.pages.html.output_links import with_site_links
from ashcore.pages.html.plain import written_out
from ashcore.pages.html.provenance import provenance_html
from ashcore.pages.html.textbook import with_section_numbers
from ashcore.pages.html.writer import PageWriter
from ashcore.pages.leaks import LeakCheck, tags_in
from ashcore.pages.model.citing import Citing
from ashcore.pages.model.marks import LivePage, Problem
from ashcore.pages.model.notation import MathsRules
from ashcore.pages.model.outline import Outline, option_problems, role_of
from ashcore.pages.model.shown import PublishedTask, Substitutes
from ashcore.pages.model.sources import PageSource
from ashcore.pages.model.tags import in_raw_blocks, is_ours, own_names
from ashcore.pages.page_code import LIVE_FIELDS
from ashcore.pages.parse.conversion import SiteMarkdown
from ashcore.pages.parse.foreign import (
    foreign_syntax,
    indented_boxes,
    repeated_footnotes,
    stray_labels,
)
from ashcore.pages.parse.notation import Dialect
from ashcore.pages.parse.scanner import Scan

if TYPE_CHECKING:
    from ashcore.pages.numbers.page import PageNumbers
    from ashcore.pages.numbers.values import ValueIndex

_AFTER_TITLE = re.compile(r"\A(?:(?!<h[2-6]).)*?</h1>|\A", re.DOTALL)


class Policy(Protocol):
    """Decides what may leave the machine. `ashcore.publish.policy` implements it."""

    def is_whole(self, task: Task) -> bool: ...

    def published(
        self, outcomes: Mapping[str, TaskOutcome], pages: Iterable[LivePage]
    ) -> dict[str, PublishedTask]: ...


class BookSetup(NamedTuple):
    """What all the languages of one build share. `problems` belong to no single page."""

    root: Path
    settings: Settings
    markdown: SiteMarkdown
    run_cells: Callable[[Scan], TaskOutcome | None]
    policy: Policy
    substitutes: Substitutes
    problems: list[Problem]
    is_freezing: bool


class Book:
    def __init__(self, setup: BookSetup, language: str) -> None:
        root, settings = setup.root, setup.settings
        self._setup, self._settings = setup, settings
        self.language = language
        self.results = Results({})
        self._result_numbers: ValueIndex | None = None
        self.names: set[str] = set()
        self.pages: dict[str, LivePage] = {}
        self.outlines: dict[str, Outline] = {}  # Pages with nothing to evaluate have one too.
        self.files: dict[str, dict[str, bytes]] = {}  # These are each page's extra site files.
        self.notices: list[Problem] = []
        self.catalog_url = ""
        self._languages = Languages(root, settings.labels)
        self.words = self._languages.of(language).words
        self._citing = Citing(root, settings, language)
        self.references = CrossReferences(self._citing.library, self.words)
        sets_outputs = settings.math or not settings.has_own_maths
        self._maths = MathsRules(settings.math, sets_outputs, settings.math_macros)
        self._numbers: dict[str, int] = {}
        self._passages: dict[str, dict[int, list[str]]] = {}
        self._leaks = LeakCheck()
        self._problems_in_html: dict[str, list[Problem]] = {}
        self._general: list[Problem] = []
        self._placed_warnings: set[str] = set()
        self._shared: object = None
        self._late_problems: dict[str, list[Problem]] = {}
        self._late_warnings: list[Problem] = []

    def take_results(self, outcomes: Mapping[str, TaskOutcome]) -> None:
        self.results, self._result_numbers = Results(outcomes), None
        self.names = self._leaks.names = own_names(self.results.by_name)

    def published(self) -> dict[str, PublishedTask]:
        return self._setup.policy.published(self.results.outcomes, self.pages.values())

    def _published_for(self, page: LivePage) -> dict[str, PublishedTask]:
        """Return the publishable results of the tasks that this page uses, directly or not."""
        outcomes = self.results.outcomes
        used = {each.task.id: each for name in page.uses for each in self.results.of(name)}
        waiting = [*used.values()]
        for user in waiting:
            further = {i: outcomes[i] for i in user.uses if i in outcomes and i not in used}
            used |= further
            waiting += further.values()
        return self._setup.policy.published(used, [page])

    def forget(self, name: str) -> None:
        for kept in (self.pages, self.outlines, self.files, self._passages, self._problems_in_html):
            kept.pop(name, None)
        self._leaks.forget(name)

    def evaluate(self, source: PageSource) -> LivePage | None:
        """Evaluate a page's tags and cells. Return None if the page has nothing to evaluate."""
        self._citing.begin_page()
        probe, dialect = self._setup.markdown.probe_for(source), self._dialect(source)
        scan = Scan(source, self.names, probe, self._settings.typed_numbers, dialect)
        self._leaks.allow_written(scan)
        fields = [
            key
            for key in LIVE_FIELDS
            if isinstance(text := source.front_matter.get(key), str)
            and (tags_in(text, self.names) or (scan.cells and "{{" in text))
        ]
        page = LivePage(scan.source, self._number_of(source))
        page.maths, page.language = self._maths, self.language_of(source)
        self._note_tags_in_maths(scan, page)
        if not source.is_of_another_tool:
            found = [*foreign_syntax(scan.text, scan.live, probe)] if scan.cells else []
            found += stray_labels(scan, probe) if self._settings.math else ()
            found += [*repeated_footnotes(scan, probe), *indented_boxes(scan)]
            page.warnings += [Problem(source.place(scan.line_of(at)), why) for at, why in found]
        has_problems = (
            page.problems or page.warnings or scan.fence_problems or source.is_of_another_tool
        )
        if not (scan.live or scan.notation or fields or has_problems or source.download):
            return None
        if outcome := self._setup.run_cells(scan):
            if outcome is not self.results.outcomes.get(outcome.task.id):
                self.results.add(outcome)
            page.task = outcome.task.id
            page.uses[page.task] = scan.line_of(scan.cell_tags[0].start) if scan.cell_tags else 1
        library = self._citing.library if self._settings.bibliography else None
        setup = self._setup
        is_whole, is_printing = setup.policy.is_whole, self._settings.is_printing
        helpers = Helpers(self.results, page, setup.root, library, is_whole, is_printing)
        records_answers = setup.is_freezing or self.results.has_frozen
        PageRun(page, scan, helpers, ShownLog(page, setup.substitutes), records_answers).evaluate(
            fields
        )
        if scan.typed_numbers and page.uses:
            page.warnings += self._numbers_in(scan, page).warnings()
        if raised := [m for m in page.marks if m.kind == "output" and m.content == "error"]:
            cause = f"{len(raised)} of its cells raised an exception, which is allowed and shown"
            self.notices.append(Problem(source.place(raised[0].line), cause))
        if page.language.changes_text:
            from ashcore.pages.translate.page import PageTranslator

            PageTranslator(page, self.results).translate()
        page.code_read |= self._citing.files_read()
        self.pages[source.name] = self.references.pages[page.number] = page
        return page

    def typed_numbers(self, source: PageSource) -> "PageNumbers":
        """Return what is known of the numbers that were typed into a page of the built book."""
        probe = self._setup.markdown.probe_for(source)
        scan = Scan(source, self.names, probe, True, self._dialect(source))
        return self._numbers_in(scan, self.pages.get(source.name))

    def _numbers_in(self, scan: Scan, page: LivePage | None) -> "PageNumbers":
        from ashcore.pages.numbers.page import PageNumbers, index_of_results  # Few builds need it.

        self._result_numbers = self._result_numbers or index_of_results(self.results)
        return PageNumbers(scan, page, self.results, self._result_numbers)

    def _number_of(self, source: PageSource) -> int:
        return self._numbers.setdefault(source.name, len(self._numbers))

    def language_of(self, source: PageSource) -> Language:
        return self._languages.of(source.language or self.language)

    def _dialect(self, source: PageSource) -> Dialect:
        keys = self._citing.keys if self._settings.bibliography else None
        if source.is_of_another_tool:
            return Dialect(source.maths_syntax, False, keys)
        is_on = self._maths.in_outputs if source.maths_syntax == "jupyter" else self._maths.in_text
        return Dialect(source.maths_syntax if is_on else "", self._maths.in_text, keys)

    def _note_tags_in_maths(self, scan: Scan, page: LivePage) -> None:
        for tag in set(scan.tags) - set(scan.live) - in_raw_blocks(scan.tags):
            if scan.places[tag] == "maths" and tags_in(tag.text, self.names):
                line = scan.line_of(tag.start)
                if tag.kind == "output":
                    cause = f"maths is literal; for the value write {{{{ live({tag.inside}) }}}}"
                    self.notices.append(Problem(page.source.place(line), cause))
                elif is_ours(tag, ()):
                    page.fail(line, "this tag is inside maths; write a price's dollar as \\$")

    def number_headings(self, source: PageSource, html: str, is_listed: bool) -> str:
        """Read any page's headings, and return its HTML with placeholders for their numbers.

        `is_listed` says that the navigation has the page, without which it is no chapter.
        """
        role = role_of(source, self._settings) if is_listed else ""
        parent = self._settings.subpages.get(source.shared_path, "")
        outline = self.outlines[source.name] = Outline(
            source, self._number_of(source), role, parent
        )
        page = self.pages.get(source.name)
        outline.read(html, partial(written_out, page) if page else str)
        self.add_problems(source.name, option_problems(source))
        return with_section_numbers(html, outline)

    def write(self, page: LivePage, html: str) -> str:
        """Replace the placeholders in a page's HTML with values. Figure numbers come later."""
        file, docs = self._setup.root / page.name, self._setup.root / self._settings.docs_folder
        writer = PageWriter(page, None, lambda h: with_site_links(h, file, docs, page.source.url))
        written = writer.write(html)
        page.shown, self._passages[page.source.name] = writer.shown, writer.passages
        self._leaks.allow_in_values(page.name, html, written)
        if page.source.download:
            download = late.link(page.source.url, quote(page.source.download))
            written += notebook_link(download, page.language.words)
        tasks = self._published_for(page)
        return written + provenance_html(page, tasks, self.catalog_url, page.language.words)

    def passages_of(self, name: str) -> list[str]:
        """Return the HTML of a page's slider-driven passages, for every position of the sliders."""
        return [text for texts in self._passages.get(name, {}).values() for text in texts]

    def catalog(self) -> str:
        return catalog_html(self.published(), self.catalog_url, self._languages.of(self.language))

    def number(self, order: Iterable[str]) -> bool:
        """Number the whole book. Return True if no number, citation or book-wide error changed."""
        pages = self.pages.values()
        outlines = [self.outlines[name] for name in dict.fromkeys(order) if name in self.outlines]
        self.references.renumber(outlines, self.pages)
        find_problems = self.references.numbering.problems
        # Broken references are not reported if any page failed, as that page may hold the target.
        is_sound = not any(page.problems or page.shown_marks("gap") for page in pages)
        is_sound &= all(each.result for each in self.results.outcomes.values())
        names = self.outlines if is_sound else ()
        found = {n: [*find_problems(n, self.pages.get(n))] for n in names}
        lenient = [n for n in names if self.outlines[n].source.is_of_another_tool]
        self._late_warnings = [each for name in lenient for each in found.pop(name)]
        self._late_problems = found
        self._general = self.book_problems()
        self._placed_warnings = {name for page in pages for name in page.placed_warnings}
        was = self._shared
        errors = (
            self._general,
            {name: found for name, found in self._late_problems.items() if found},
        )
        self._shared = self.references.shared(), errors, self._placed_warnings
        return was == self._shared

    def finish(self, name: str, url: str, html: str) -> str:
        """Return a page's HTML with figure numbers filled in and a box for each error."""
        page = self.pages.get(name)
        self.add_problems(name, self._leaks.in_content(name, html, not (page and page.problems)))
        notices = []
        if self._general:
            notices.append(boxes.errors(self._general, "The book has errors outside this page"))
        if page:
            ending = self._unplaced_warnings(page)
            ending += self.references.citations.ending(page.source.url)
            html = html.replace(boxes.END_OF_PAGE, ending + boxes.END_OF_PAGE)
            for used in page.uses:
                notices.append(absence_box(self.results.of(used), page.language.words))
            html = self._with_passage_files(page, html)
        in_html = dict.fromkeys(self._problems_in_html[name])
        found_late = [*self._late_problems.get(name, ()), *in_html]
        if problems := [*(page.problems if page else ()), *found_late]:
            notices.append(boxes.errors(problems, "This page has errors"))
        html = _AFTER_TITLE.sub(lambda title: title[0] + "".join(notices), html, 1)
        return self.references.fill_numbers(html, url)

    def _with_passage_files(self, page: LivePage, html: str) -> str:
        def finished(text: str) -> str:
            return self.references.finish_file(text, page.source.url)

        files = self.files[page.source.name] = page.translated_files()
        for index, texts in self._passages.get(page.source.name, {}).items():
            made = [*as_files(texts, finished)]
            files |= {path: content for _, path, content in made}
            html = html.replace(late.files(index), escape(json.dumps([each[:2] for each in made])))
        return html

    def add_problems(self, name: str, problems: Iterable[Problem]) -> None:
        self._problems_in_html.setdefault(name, []).extend(problems)

    def check_themed_page(self, name: str, html: str) -> None:
        self.add_problems(name, self._leaks.in_theme(name, html))

    def book_problems(self) -> list[Problem]:
        """Return the errors that belong to no single page."""
        failed = [outcome for outcome in self.results.outcomes.values() if outcome.failure]
        used = {name for page in self.pages.values() for name in page.uses} if failed else ()
        of_citations = [*self._citing.problems, *self.references.citations.problems]
        of_languages = [Problem("", cause) for cause in self._languages.errors]
        return [*self._setup.problems, *of_citations, *of_languages] + [
            Problem("", outcome.trouble, outcome.failure.details)
            for outcome in failed
            if outcome.failure and outcome.task.name not in used
        ]

    def problems(self) -> list[Problem]:
        of_pages = [page.problems for page in self.pages.values()]
        asks = (why for page in self.pages.values() for _, why in page.unfrozen_asks())
        of_pages += [[Problem("", why) for why in asks]]
        of_pages += [*self._late_problems.values(), *self._problems_in_html.values()]
        return self.book_problems() + [problem for problems in of_pages for problem in problems]

    def warnings(self) -> list[Problem]:
        return [
            *(
                Problem(o.task.file, o.warning or o.trouble)
                for o in self.results.outcomes.values()
                if o.warning or o.status == "not run"
            ),
            *self._citing.warnings,
            *self._late_warnings,
            *(warning for page in self.pages.values() for warning in page.warnings),
        ]

    def _unplaced_warnings(self, page: LivePage) -> str:
        return "".join(
            warnings_box(result.warnings, page.language, about=name)
            for name in page.uses
            if (result := self.results.of(name)[0].result)
            and result.warnings
            and name not in self._placed_warnings
        )
