"""Runs one page's template."""

import keyword
import re
import traceback
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any

from jinja2 import TemplateSyntaxError, nodes

from ashcore.pages.evaluate.cell_exhibits import unused_captions
from ashcore.pages.evaluate.cell_marks import cell_marks
from ashcore.pages.evaluate.evaluator import Evaluator
from ashcore.pages.evaluate.helpers import Helpers, Marks
from ashcore.pages.evaluate.jinja.expressions import steps_written
from ashcore.pages.evaluate.jinja.instrument import Instrumenter
from ashcore.pages.evaluate.jinja.language import RUNTIME, Unavailable, environment
from ashcore.pages.evaluate.notation_marks import NotationMarks
from ashcore.pages.evaluate.python.tags import PythonInTags
from ashcore.pages.evaluate.showing import ShownLog
from ashcore.pages.evaluate.variables import CellVariables
from ashcore.pages.formats.markdown import MarkdownSource
from ashcore.pages.model.marks import LivePage, Problem
from ashcore.pages.model.placeholders import LIVE
from ashcore.pages.model.shown import Unfrozen
from ashcore.pages.model.sources import PageSource
from ashcore.pages.model.tags import (
    CAPTION,
    CELL,
    FUNCTIONS,
    OUTPUTS,
    PRINTING,
    unclosed_blocks,
    with_openers,
)
from ashcore.pages.parse.foreign import in_output
from ashcore.pages.parse.scanner import Scan
from ashcore.pages.parse.template import NOTATION, Template
from ashcore.results.withheld import NotFrozen

_MOST_FAILURES = 3
_TO_TYPE_PLAINLY = "A tag takes plain quotes, commas and brackets"
_TO_SHOW_BRACES = "To show braces, put them in code or {% raw %}, or give the page 'live: false'"


def field_scan(source: PageSource, key: str) -> Scan:
    """Return the tags in one field of a page's front matter."""
    return Scan(MarkdownSource(source.name, str(source.front_matter.get(key))), (), None)


@dataclass
class PageRun:
    """Evaluates all the tags of one page. `body` has the tags that were found in its text."""

    page: LivePage
    body: Scan
    helpers: Helpers
    shown: ShownLog
    records_answers: bool  # This is True if results are frozen, or about to be.

    def evaluate(self, fields: Iterable[str]) -> None:
        """Evaluate the page's body, and `fields`, the front matter entries that contain tags."""
        page = self.page
        self._note_cell_problems()
        page.differs_in_print = any(PRINTING in tag.names() for tag in self.body.live)
        page.markdown = self._evaluate(page, self.body)
        if page.problems and not page.markdown:  # A failed page keeps its title for the menu.
            title = re.search(r"(?m)^# [^{]+?$", self.body.text)
            page.markdown = title[0] if title else ""
        for key in fields:
            scan = field_scan(page.source, key)
            own = LivePage(scan.source, page.number, marks=page.marks)
            own.task, own.keys_read = page.task, page.keys_read
            page.front_matter[key] = self._evaluate(own, scan, key)
            page.problems += [Problem(f"{page.name}: {key}", p.cause) for p in own.problems]
            page.uses = own.uses | page.uses
        self.shown.keep_those_in("".join([page.markdown, *page.front_matter.values()]))
        for name, line in page.uses.items():
            self._note_failures(name, line)

    def _note_cell_problems(self) -> None:
        page, scan = self.page, self.body
        page.problems += scan.source.read_errors
        page.warnings += scan.source.read_warnings
        for cell, tag in zip(scan.cells, scan.cell_tags, strict=False):
            place = cell.place or page.source.place(scan.line_of(tag.start))
            page.problems += [Problem(place, cause) for cause in cell.errors]
            page.warnings += [Problem(place, cause) for cause in cell.warnings]

    def _note_failures(self, name: str, line: int) -> None:
        page, runs = self.page, self.helpers.results.of(name)
        for outcome, failure in [(run, run.failure) for run in runs if run.failure][
            :_MOST_FAILURES
        ]:
            cell, code_line = failure.cell
            if name == page.task and cell:
                place = self.body.place_of(self.body.cells[cell - 1], code_line)
                page.problems.append(Problem(place, failure.cause, failure.details))
            elif name == page.task and outcome.task.problem:
                page.problems.append(Problem("", outcome.task.problem))
            else:
                page.fail(line, outcome.trouble, failure.details)

    def _variables(self, scan: Scan) -> CellVariables | None:
        """Return the cell variables for a template. `scan` is the page's body or a title field."""
        if not self.page.task:
            return None
        results = self.helpers.results
        outcome = results.outcomes[self.page.task]
        others = results.by_name.keys() - {outcome.task.name}
        return CellVariables(outcome, scan.cells_above, others, self.body)

    def _cell_names(self, variables: CellVariables, tree: nodes.Template) -> dict[str, Any]:
        helpers = self.helpers
        outcome = helpers.results.outcomes[self.page.task]
        is_whole = helpers.is_whole(outcome.task)
        runs_none = not self.page.source.cell_defaults.get("eval", True)
        variables.rewrite(tree, set())
        helpers.hints += filter(str.isidentifier, variables.versions)

        def show_cell(number: int) -> Marks:
            cell = self.body.cells[number - 1]
            marks = Marks(cell_marks(self.body.cells, number, outcome, is_whole, runs_none))
            place = self.body.place_of(cell, 0)
            self.page.warnings += [Problem(place, cause) for cause in unused_captions(cell, marks)]
            texts = (m.exhibit.text for m in marks if getattr(m.exhibit, "form", "") == "markdown")  # type: ignore[union-attr]
            self.page.warnings += [Problem(place, why) for each in texts for why in in_output(each)]
            return marks

        def show_outputs(label: str) -> Marks:
            cells = self.body.cells
            at = [each.options.get("label") for each in cells].index(label)
            kept = {name: cells[at].flag(name) for name in ("eval", "warning", "stdout")}
            made = cell_marks(cells, at + 1, outcome, is_whole, runs_none, kept | {"echo": False})
            return Marks(made)

        return {**variables.values, CELL: show_cell, OUTPUTS: show_outputs}

    def _evaluate(self, page: LivePage, scan: Scan, field: str = "") -> str:
        for line, cause in scan.fence_problems:
            page.fail(line, cause)
        for each in scan.doubtful:
            written = scan.text[each.start : each.end]
            remedy = f"write ${written[1:-1].strip()}$ for a formula, or \\$ for a dollar"
            cause = f"`{written}` is shown as text, as it has a space next to a dollar; {remedy}"
            page.warnings.append(Problem(page.source.place(scan.line_of(each.start)), cause))
        for tag in scan.live:
            if tag.kind == "unclosed":
                cause = f"a tag is not closed. {_TO_SHOW_BRACES}"
                is_cell = tag.text.startswith(("`", "~"))
                cause = "this cell has no closing fence" if is_cell else cause
                page.fail(scan.line_of(tag.start), cause)
        for tag in (unclosed := unclosed_blocks(scan.live)):
            cause = f"this {{% {tag.keyword} %}} has no {{% end{tag.keyword} %}}"
            page.fail(scan.line_of(tag.start), cause)
        for tag in (t for t, opener in with_openers(scan.live) if t is opener and t.is_box_edge):
            if tag.keyword == "endbox":
                page.fail(scan.line_of(tag.start), "this {% endbox %} has no {% box %}")
        python, variables = PythonInTags(scan, self.body, field), self._variables(scan)
        for tag, cause in python.syntax_errors.items():
            page.fail(scan.line_of(tag.start), f"{cause}. {_advice_on_syntax(tag.text)}")
        template = Template(scan, python.rewritten(variables.name_for) if variables else {})
        try:
            is_broken = unclosed or python.syntax_errors
            return "" if is_broken else self._run(page, scan, template, variables, python.advice)
        except TemplateSyntaxError as error:
            cause = str(error.message).replace(LIVE, "").replace("\\x00", "").rstrip(".")
            line = _line_of_syntax_error(error, template)
            page.fail(line, python.advice.get(line) or f"{cause}. {_advice_on_syntax(cause)}")
        except NotFrozen as gap:
            self.shown.add(Unfrozen(gap.args[0], _line_of_error(gap), "a value"))
        except Unavailable:
            pass  # The page already gets a box that names the missing analysis.
        except Exception as error:
            page.fail(_line_of_error(error), str(error))
        return ""

    def _run(
        self,
        page: LivePage,
        scan: Scan,
        template: Template,
        variables: CellVariables | None,
        advice: dict[int, str],
    ) -> str:
        jinja, helpers = environment(), self.helpers
        tree = jinja.parse(template.source)
        of_cells = self._cell_names(variables, tree) if variables else {}
        helpers.written |= steps_written(tree)
        instrumenter, make_evaluator = self._machinery(scan, template, tree, variables)
        instrumenter.visit(tree).set_environment(jinja)
        page.uses |= instrumenter.uses
        page.keys_read.update(
            instrumenter.variables_read, *(e.keys for e in instrumenter.expressions)
        )
        for tag in instrumenter.typed_numbers if scan.checks_numbers and page.uses else ():
            cause = f"the number {tag.expression} is typed; write {{{{ given({tag.expression}) }}}}"
            page.warnings.append(Problem(page.source.place(tag.line), cause))
        notation = NotationMarks(page, scan, helpers.library)
        evaluator = make_evaluator(
            page, instrumenter.expressions, helpers, notation, self.shown, advice
        )
        own = {RUNTIME: evaluator, NOTATION: evaluator.notation, CAPTION: evaluator.caption}
        return jinja.from_string(tree).render({**helpers.names, **of_cells, **own})

    def _machinery(
        self, scan: Scan, template: Template, tree: nodes.Template, of_cells: CellVariables | None
    ) -> tuple[Instrumenter, Callable[..., Evaluator]]:
        results = self.helpers.results
        if not self.records_answers:
            return Instrumenter(template, results.by_name, tree), Evaluator
        from ashcore.pages.evaluate.frozen.answers import AnswerCodec
        from ashcore.pages.evaluate.frozen.evaluator import ReplayingEvaluator
        from ashcore.pages.evaluate.frozen.instrument import ReplayInstrumenter
        from ashcore.pages.evaluate.frozen.questions import Questions

        own_task = self.page.task and results.outcomes[self.page.task].task.name
        code = "\n".join(cell.code for cell in self.body.cells)
        variables = {*re.findall(r"(?<![\w.])\w+", code), *self.helpers.hints} - {*keyword.kwlist}
        variables -= {*results.by_name, *FUNCTIONS, PRINTING} - {own_task}
        own = variables | of_cells.unknown if own_task and of_cells else ()
        names = Questions(scan, results.by_name, own_task, own, self.helpers.is_printing)
        made = ReplayInstrumenter(template, results.by_name, tree, names, scan.live)
        codec = AnswerCodec(self.helpers)
        return made, partial(ReplayingEvaluator, _questions=made.questions, _codec=codec)


def _line_of_error(error: Exception) -> int:
    frames = traceback.extract_tb(error.__traceback__)
    lines = [frame.lineno for frame in frames if frame.filename == "<template>"]
    return (lines and lines[-1]) or 1


def _advice_on_syntax(text: str) -> str:
    if re.search(r":,?\.\d+[f%]\s*\}", text):
        return "To round a number, write x | fixed(1)"
    is_typographic = re.search(r"[“”‘’，（）］［–−]|unexpected char '[^ -~]'", text)
    return _TO_TYPE_PLAINLY if is_typographic else _TO_SHOW_BRACES


def _line_of_syntax_error(error: TemplateSyntaxError, template: Template) -> int:
    """Return an error's line, corrected for the newline that `Template` moves inside a tag."""
    lines = template.source.split("\n")
    line = min(error.lineno, len(lines))
    is_at_moved_end = re.match(r"[-+]?%\}", lines[line - 1]) and "end of statement" in str(error)
    return line - 1 if is_at_moved_end else line
