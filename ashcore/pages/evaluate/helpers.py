"""Provides the names that tags can use: the book's analyses, and functions such as `ref`."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, cast, get_args

from ashcore.engine.frozen.result import FrozenResult
from ashcore.engine.outcome import Input, Result
from ashcore.engine.tasks.task import Task
from ashcore.engine.worker.disk import digest_of
from ashcore.errors import suggest
from ashcore.pages.evaluate.jinja.language import Unavailable
from ashcore.pages.evaluate.presenting import check_label, offers_all_rows, presented, restyled
from ashcore.pages.evaluate.results import Results, Run, find_run, runs_of
from ashcore.pages.evaluate.sources import find_code
from ashcore.pages.model.bibliography import Library
from ashcore.pages.model.latex import undelimited, value_as_latex
from ashcore.pages.model.marks import Family, IndexTerm, LivePage, Mark, NumberedBox
from ashcore.pages.model.shown import ResultPart
from ashcore.pages.model.tags import BOX, BOX_END, FUNCTIONS, GLUED, POINTER, PRINTING, TARGET
from ashcore.results import Figure, File, Table
from ashcore.results.decode import Exhibit, Key, as_text
from ashcore.results.exhibits import Rich
from ashcore.results.withheld import NotFrozen


class Marks(list[Mark]):
    """A list of the things that one tag shows, such as a cell's code and its outputs."""


@dataclass(eq=False)
class Helpers:
    results: Results
    _page: LivePage
    _root: Path
    library: Callable[[], Library | None] | None
    is_whole: Callable[[Task], bool]
    is_printing: bool

    def __post_init__(self) -> None:
        own = {PRINTING: self.is_printing, BOX: self.box, BOX_END: lambda: Mark("box_end")}
        own |= {TARGET: _target, POINTER: _pointer, GLUED: self._glued}
        self.names = {name: getattr(self, name) for name in FUNCTIONS} | own | self.results.by_name
        self.written: set[str] = set()  # These are the keys that tags name, as `b` in `a.b`.
        self.hints = [*self.results.by_name, *FUNCTIONS, PRINTING]  # A misspelling suggests these.

    def is_written(self, key: Key) -> bool:
        """Return whether `key` is public: tags spell it out, or the whole result is published."""
        return self.written.issuperset(key[1:]) or self.is_whole(self._task_of(key))

    def published_key(self, exhibit: Exhibit) -> Key:
        key = self.results.key_of(exhibit)
        return key if self.is_written(key) else self.results.without_unwritten(key, self.written)

    def _task_of(self, key: Key) -> Task:
        return self.results.outcomes[key[0]].task

    def _presented(self, exhibit: Exhibit, shown: Exhibit, *how: Any, **limits: Any) -> Mark:
        mark = presented(shown, self.published_key(exhibit), *how, **limits)
        return replace(mark, identity=self.results.key_of(exhibit))

    def show(self, exhibit: Exhibit) -> Mark:
        """Present a table or figure with a number. An object's own HTML gets no number."""
        family: Family = "table" if isinstance(exhibit, Table) else "figure"
        is_numbered = not isinstance(exhibit, Rich) or exhibit.form == "plotly"
        numbered = family if is_numbered else None
        has_all_rows = self._offers_all_rows(exhibit)
        return self._presented(exhibit, exhibit, numbered, has_all_rows=has_all_rows)

    def _offers_all_rows(self, exhibit: Exhibit) -> bool:
        return offers_all_rows(exhibit, self.is_whole(self._task_of(self.results.key_of(exhibit))))

    def table(
        self,
        table: Any,
        caption: Any = None,
        digits: int | None = None,
        index: bool = True,
        number: bool = True,
        label: str = "",
    ) -> Mark:
        if not isinstance(table, Table | Rich):
            raise TypeError("table() takes a Table, a data frame or a styled frame")
        shown = restyled(table, digits, index) if isinstance(table, Table) else table
        has_labels = bool(index) or isinstance(table, Rich)
        family: Family | None = "table" if number else None
        has_rows = isinstance(table, Table) or self._offers_all_rows(table)
        limits = {"has_row_labels": has_labels, "has_all_rows": has_rows}
        return self._presented(table, shown, family, caption, label, **limits)

    def figure(
        self, figure: Any, caption: Any = None, label: str = "", number: bool = True, alt: str = ""
    ) -> Mark:
        if not isinstance(figure, Figure | File | Rich):
            raise TypeError("figure() takes a figure or an image")
        family: Family | None = "figure" if number else None
        has_rows = self._offers_all_rows(figure)
        mark = self._presented(figure, figure, family, caption, label, has_all_rows=has_rows)
        return replace(mark, text=alt)

    def embed(self, file: Any, height: int = 600) -> Mark:
        if not isinstance(file, File):
            raise TypeError("embed() takes a File")
        key = self.published_key(file)
        mark = Mark("exhibit", exhibit=file, key=key, height=int(height), family="figure")
        return replace(mark, part=ResultPart("value", key), identity=self.results.key_of(file))

    def ref(self, target: Any, bare: bool = False) -> Mark:
        if isinstance(target, str) and target:
            return Mark("ref", label=target, content="number" if bare else "name")
        if not isinstance(target, Exhibit):
            raise TypeError("ref() takes a table, a figure or a label")
        return Mark(
            "ref",
            exhibit=target,
            key=self.results.key_of(target),
            content="number" if bare else "name",
        )

    def box(self, kind: Any = "", /, **given: Any) -> Mark:
        kinds, name = (*get_args(NumberedBox), "proof", "solution"), str(kind).lower()
        if name not in kinds:
            raise ValueError(f"there is no box {kind!r}{suggest(name, kinds)}")
        is_numbered = name not in ("proof", "solution")
        options = ("label", "title") if is_numbered else ("label", "title", "of")
        for unknown in sorted(given.keys() - options):
            raise TypeError(f"this box has no option '{unknown}'{suggest(unknown, options)}")
        label, title, of = (str(given.get(each) or "") for each in ("label", "title", "of"))
        if name == "solution" and not (of or self._page.source.is_of_another_tool):
            raise ValueError(
                'a solution names its exercise, as in {% box "solution", of="exr-1" %}'
            )
        check_label(label)
        family = cast(Family, name) if is_numbered else None
        identity = "box", self._page.name, str(len(self._page.marks))
        made = Mark("box", name, content=of, family=family, label=label, identity=identity)
        return replace(made, caption=title)

    def _glued(self, value: Any, spec: str = "") -> Any:
        """Return a value, or a table or a figure without a number of its own."""
        if not isinstance(value, Exhibit):
            return format(value, spec) if spec else value
        return self._presented(value, value, None, has_all_rows=self._offers_all_rows(value))

    def indexed(self, term: Any, sub: Any = "", sort: Any = "") -> Mark:
        texts = [" ".join(as_text(each).split()) for each in (term, sub, sort)]
        if not texts[0]:
            raise ValueError('indexed() takes a term, as in indexed("interest")')
        return Mark("indexed", content=IndexTerm(*texts))

    def book_index(self) -> Mark:
        return Mark("index")

    def math(self, formula: Any, display: bool = False, label: str = "") -> Mark:
        is_latex = isinstance(formula, Rich) and formula.form == "latex"
        is_written = isinstance(formula, str | int | float)
        text = formula.text if is_latex else formula if is_written else None
        tex = undelimited(text) if isinstance(text, str) else text and value_as_latex(str(text))
        if tex is None:
            raise TypeError("math() takes one formula, as LaTeX text or a SymPy expression")
        check_label(label)
        if display or label:
            return Mark("equation", str(tex), family="equation" if label else None, label=label)
        return Mark("formula", str(tex).removeprefix("\\displaystyle "))

    def bibliography(self, own: bool = False) -> Mark:
        if self.library is None:
            raise ValueError("bibliography() needs a setting such as 'bibliography: refs.bib'")
        return Mark("bibliography", content=own)

    def pick(self, matrix: Any, /, **chosen: Any) -> Any:
        runs = runs_of(matrix, "pick()")
        return runs[find_run(runs, chosen, need_all=True)][1]

    def runs(self, matrix: Any, /, **chosen: Any) -> list[Run]:
        runs = runs_of(matrix, "runs()")
        find_run(runs, chosen, need_all=False)
        return [run for run in runs if all(run[0][name] == v for name, v in chosen.items())]

    def given(self, value: Any) -> Any:
        return value

    def output(self, analysis: Any) -> Mark:
        task, result = self._result(analysis, "output")
        part = ResultPart("output", (task.id,))
        return Mark("output", result.output, keys=(task.name,), part=part)

    def checks(self, analysis: Any) -> Mark:
        task, result = self._result(analysis, "checks")
        part = ResultPart("checks", (task.id,))
        return Mark("checks", content=result.checks, keys=(task.name,), part=part)

    def warnings(self, analysis: Any) -> Mark:
        task, result = self._result(analysis, "warnings")
        self._page.placed_warnings.add(task.name)
        part = ResultPart("warnings", (task.id,))
        return Mark("warnings", content=result.warnings, keys=(task.name,), part=part)

    def source(self, target: Any) -> Mark:
        if isinstance(target, str):
            code = find_code(target, self._root, self._note_read)
            return Mark("listing", content=code)
        task, result = self._result(target, "source")
        if isinstance(result, FrozenResult) and "code" not in result.kinds:
            raise NotFrozen(task.id)
        if result.code is None:
            raise ValueError(f"the function of '{task.name}' has no Python source")
        return Mark("listing", content=result.code, part=ResultPart("code", (task.id,)))

    def _note_read(self, path: Path) -> None:
        self._page.code_read.add(Input("source", str(path), digest_of(str(path), as_source=True)))

    def _result(self, analysis: Any, function: str) -> tuple[Task, Result]:
        key = self.results.key_of(analysis)
        result = self.results.outcomes[key[0]].result if len(key) == 1 else None
        if len(key) == 1 and result is None:
            raise Unavailable(self.results.outcomes[key[0]].status)
        if result is None:
            raise TypeError(f"{function}() takes an analysis, as in {function}(name)")
        return self.results.outcomes[key[0]].task, result


def _target(label: str, family: str, letter: str, title: str) -> Mark:
    kind = cast(Family, family) or None
    return Mark("target", label=label, family=kind, letter=letter, caption=title)


def _pointer(label: str, form: str) -> Mark:
    return Mark("pointer", label=label, content=form)
