"""Evaluates a page's expressions as its template runs, and records what each one shows."""

import re
import reprlib
from collections.abc import Callable, Iterator, MappingView
from dataclasses import dataclass, field, replace
from datetime import date, time, timedelta
from numbers import Number
from typing import Any
from urllib.parse import quote

from jinja2 import StrictUndefined, Undefined, UndefinedError

from ashcore.engine.worker.cells.glue import variable_for
from ashcore.errors import suggest
from ashcore.pages.evaluate.claims import enclose
from ashcore.pages.evaluate.exploring import explore
from ashcore.pages.evaluate.helpers import Helpers, Marks
from ashcore.pages.evaluate.jinja.instrument import TagExpression
from ashcore.pages.evaluate.jinja.language import Absent, Fragment, Unavailable, describe_missing
from ashcore.pages.evaluate.notation_marks import NotationMarks
from ashcore.pages.evaluate.python.loops import TURN
from ashcore.pages.evaluate.quantities import expression_in_formula, value_in_formula
from ashcore.pages.evaluate.results import Run, find_run, runs_of
from ashcore.pages.evaluate.showing import ShownLog
from ashcore.pages.model.downloads import result_path
from ashcore.pages.model.latex import undelimited
from ashcore.pages.model.marks import Combination, LivePage, Mark, TooManyMarks
from ashcore.pages.model.placeholders import TOKEN, read_token
from ashcore.pages.model.shown import Computed, ResultPart
from ashcore.pages.parse.template import WrittenTag
from ashcore.results.decode import Exhibit, Key, Unshowable, as_text
from ashcore.results.exhibits import Rich
from ashcore.results.findings import as_verdict
from ashcore.results.operators import truth_of
from ashcore.results.withheld import Withheld, known_part

Deferred = Callable[[], Any]

_TEX_ESCAPES = {"\\": r"\backslash ", "^": r"\^{}", "~": r"\~{}", "\n": " ", "<": r"\lt "}
_OF_A_RUN = r"""(?:\b{}|\bpick\([^()]*\))(?:\.|\[["'])(\w+)\b(?!\()"""  # It finds `run.total`.
_short = reprlib.Repr()
_short.maxlist = _short.maxdict = 20
_short.maxstring = _short.maxother = 120


@dataclass
class Evaluator:
    """Evaluates expressions. `Instrumenter` rewrites a page's template to call these methods."""

    _page: LivePage
    _expressions: list[TagExpression]
    _helpers: Helpers
    _notation: NotationMarks
    _shown: ShownLog
    _advice: dict[int, str]  # This has, by line, a sentence to put before an error.
    # For an expression `a[k]`, this maps the expression's index to the values `[a, k]`.
    _sources: dict[int, list[Any]] = field(default_factory=dict)
    _given: dict[int, ResultPart | Computed] = field(default_factory=dict)
    _keys_in_formula: list[str] = field(default_factory=list)
    _compared: dict[str, str] = field(default_factory=dict)
    # This has the last tag that was shown, and those of its captions that are not converted yet.
    _uncaptioned: tuple[WrittenTag, list[str]] = (WrittenTag("", 0), [])
    _turns_begun: dict[int, int] = field(default_factory=dict)  # The key is a loop's index.
    _picking_tags: list[WrittenTag] = field(default_factory=list)  # These show any run's values.
    _last: Any = None
    _run_name: str = ""  # In an explorable passage, this variable holds the run.

    def show(self, index: int, compute: Deferred) -> str:
        where, first = self._expressions[index], len(self._page.marks)
        shown = self._attempt(where, lambda: self._token(compute(), where))
        self._picking_tags += [where.tag] * where.picks_runs
        self._uncaptioned = where.tag, [each.caption for each in self._page.marks[first:]]
        given = self._given.pop(index, None)
        if isinstance(shown, Absent):
            return self._page.add(Mark("gap", shown.why))
        self._shown.add(given, "".join(TOKEN.findall(shown)[:1]))
        for at, mark in enumerate(self._page.marks[first:], first):
            part = mark.part or given
            if mark.keys:
                self._page.marks[at] = self._located(mark, where, part)
            if isinstance(part, ResultPart):
                self._name_combination(at, part.key[0], result_path(part.key[0]))
        is_block = where.tag.needs_empty_lines
        return _as_block(str(shown), where.tag.margin) if is_block else str(shown)

    def begin_turn(self, loop: int, turn: int) -> None:
        self._turns_begun[loop] = turn

    def _located(self, mark: Mark, where: TagExpression, part: object = None) -> Mark:
        """Add the turns of the loops around a mark, and the names of its printed values."""
        # Only the keys of a published part and those that the tags spell out are public.
        printed_name = self._helpers.results.printed_name
        if isinstance(part, ResultPart):
            names = [printed_name(part.key, is_exact=True)]
        else:
            names = [printed_name(key.split(".")) for key in where.keys]
            for each in (*(self._expressions[at] for at in where.loops), where):
                names += re.findall(_OF_A_RUN.format(self._run_name or "(?!)"), each.tag.expression)
        turns = ((self._expressions[at].tag.line, self._turns_begun.get(at)) for at in where.loops)
        begun = tuple((line, turn) for line, turn in turns if turn)
        return replace(mark, printed_as=(*dict.fromkeys(filter(None, names)),), turns=begun)

    def _name_combination(self, at: int, task_id: str, results: str) -> None:
        """Note which run of a matrix a mark shows, unless that is known already."""
        mark, outcome = self._page.marks[at], self._helpers.results.outcomes.get(task_id)
        if outcome and outcome.task.params and mark.keys and not mark.combination:
            run = Combination(outcome.task.name, outcome.task.command, results)
            self._page.marks[at] = replace(mark, combination=run)

    def caption(self, index: int, caller: Callable[[], str]) -> str:
        """Return a Markdown caption between two placeholders, if the last tag showed its owner."""
        (owner, captions), text = self._uncaptioned, self._notation.scan.captions[index].text
        if text not in captions:
            return ""
        captions.remove(text)
        markdown = self._page.add(Mark("caption", text)) + caller()
        self._uncaptioned = owner, captions
        return _as_block(markdown + self._page.add(Mark("caption_end")), owner.margin)

    def holder(self, index: int, holder: Any, *step: Any) -> Any:
        self._sources[index] = [holder, *step]
        return holder

    def step(self, index: int, step: Any) -> Any:
        self._sources[index].append(step)
        return step

    def gave(self, index: int, value: Any, variable: str) -> Any:
        """Record the value that tag `index` shows. `variable` is its key, if a cell defined it."""
        return self._give(index, definite(value), self._key_shown(index, variable))

    def _key_shown(self, index: int, variable: str) -> Key:
        holder, step = self._sources.pop(index, (None, 0))
        above = self._helpers.results.key_of(holder)
        if above and isinstance(holder, dict | list | Withheld):
            if isinstance(step, Number) and isinstance(keys := known_part(holder), dict):
                step = next((each for each in keys if each == step), step)  # 1950 finds 1950.0.
            is_from_end = isinstance(holder, list) and isinstance(step, int) and step < 0
            return (*above, as_text(len(holder) + step if is_from_end else step))
        return tuple(variable.split(".")) if variable else ()

    def _give(self, index: int, value: Any, key: Key) -> Any:
        where = self._expressions[index]
        if isinstance(value, Rich) and value.form == "latex":
            self._given[index] = ResultPart("value", self._helpers.published_key(value))
        elif isinstance(value, Exhibit | Mark | Marks | Fragment | Absent) or not where.keys:
            pass  # These types are recorded elsewhere, and a value with no keys is from no result.
        elif key and self._helpers.is_written(key):
            self._given[index] = ResultPart("value", key)
        else:
            data = as_data(value)
            name = key and self._helpers.results.outcomes[key[0]].task.name
            keys = (".".join([name, *key[1:]]),) if name else where.keys
            computed = self._shown.computed(where.tag.expression, data, keys)
            self._given[index] = computed
            return value if computed.value is data else computed.value
        return value

    def assign(self, index: int, compute: Deferred) -> Any:
        return self._attempt(self._expressions[index], lambda: definite(compute()))

    def fails(self, index: int, compute: Deferred) -> bool:
        self._last = self.assign(index, compute)
        return isinstance(self._last, Absent)

    def test_fails(self, index: int, compute: Deferred) -> bool:
        if not self.fails(index, lambda: truth_of(definite(compute()))):
            self._last = self._recorded(self._expressions[index], self._last)
        return isinstance(self._last, Absent)

    def _recorded(self, where: TagExpression, verdict: bool) -> bool:
        computed = self._shown.computed(where.tag.expression, verdict, where.keys)
        self._shown.add(computed)
        return bool(computed.value)

    def last(self) -> Any:
        return self._last

    def gap(self) -> str:
        return self._page.add(Mark("gap", self._last.why))

    def claim(self, index: int, test: Deferred, caller: Callable[[], str]) -> str:
        where = self._expressions[index]
        self._compared = {}
        self._picking_tags += [where.tag] * where.picks_runs
        verdict = self._attempt(where, lambda: verdict_of(definite(test())))
        holds = None if isinstance(verdict, Absent) else self._recorded(where, verdict)
        if holds is False:
            values = ", ".join(f"{name} is {text}" for name, text in self._compared.items())
            cause = f"the claim `{where.tag.expression}` is false{values and ': '}{values}"
            self._page.fail(where.tag.line, cause)
        mark = Mark("claim", "", where.tag.expression, where.tag.line, where.keys, holds=holds)
        start, body = self._page.add(self._located(mark, where)), caller()
        if holds is None:  # The text of a claim that could not be tested is withheld.
            body = re.sub(r"(?s)\S(.*\S)?", self._page.add(Mark("gap", verdict.why)), body)
        return enclose(body, start, self._page.add(Mark("claim_end")))

    def explore(
        self, index: int, compute: Deferred, margin: str, caller: Callable[..., str]
    ) -> str:
        def opening() -> tuple[list[Run], int]:
            matrix, start = compute()
            runs = runs_of(matrix, "explore")
            if self._run_name:
                raise ValueError("one explorable passage cannot stand inside another")
            return runs, find_run(runs, start, need_all=False)

        def body(*run: Any) -> str:
            first, first_mark = len(self._shown.waiting), len(self._page.marks)
            self._picking_tags.clear()
            self._shown.params = run[0]
            markdown = caller(*run)
            self._shown.params = None
            task_id = "".join(self._helpers.results.key_of(run[1])[:1])
            task = self._helpers.results.outcomes[task_id].task
            # What tags work out is published under the matrix's name, unless each run is whole.
            results = result_path(task_id if self._helpers.is_whole(task) else task.name)
            for at, each in enumerate(self._page.marks[first_mark:], first_mark):
                if not any(_is_part_of(tag, each) for tag in self._picking_tags):
                    self._name_combination(at, task_id, results)
            self._shown.keep_those_in(markdown, first)
            return markdown

        where = self._expressions[index]
        found = self._attempt(where, opening)
        values = [found] if isinstance(found, Absent) else [value for _, value in found[0]]
        absent = [each for each in values if isinstance(each, Absent)]
        if absent:
            return f"{margin}{self._page.add(Mark('gap', absent[0].why))}\n"
        mark = Mark("explore", "".join(where.keys[:1]), *where.tag[:2], where.keys)
        self._run_name = re.findall(r"\w+", where.tag.expression)[1]
        markdown = explore(self._page, mark, found[0], found[1], margin, body)
        self._run_name = ""
        return markdown

    def notation(self, index: int, caller: Callable[[], str]) -> str:
        self._keys_in_formula = []
        body = caller()
        return self._notation.markdown(index, body, tuple(dict.fromkeys(self._keys_in_formula)))

    def note(self, written: str, value: Any) -> Any:
        value = definite(value)
        self._compared |= {} if written.startswith(TURN) else {written: _short.repr(value)}
        return value

    def note_all(self, compared: dict[str, str], verdict: bool) -> bool:
        self._compared |= compared
        return verdict

    def known(self, value: Any, written: str) -> Any:
        value = self.callee(value, written)
        owner = getattr(value, "__self__", None)
        if callable(value) and owner is not None and not isinstance(owner, Helpers):
            name = written.rpartition(".")[2]
            raise UndefinedError(f"{written}: {describe_missing(owner, name, as_value=True)}")
        return value

    def callee(self, value: Any, written: str) -> Any:
        if isinstance(value, Absent | Unshowable):
            raise value.error()
        if isinstance(value, StrictUndefined):
            try:
                str(value)
            except UndefinedError as error:
                raise UndefinedError(f"{written}: {self._reworded(error)}") from None
        return value

    def fragment(self, markdown: str) -> Any:
        marks = self._page.marks
        fragment = Fragment(TOKEN.sub(lambda token: marks[read_token(token[0])[1]].text, markdown))
        fragment.markdown = markdown
        return fragment

    def refuse(self, cause: str) -> None:
        raise UndefinedError(cause)

    def _reworded(self, error: Exception) -> str:
        if unknown := re.fullmatch(r"'(\w+)' is undefined", str(error)):
            if unknown[1].startswith(variable_for("")):
                return "no cell has glued this; its cell may have raised an error first"
            hint = suggest(unknown[1], self._helpers.hints)
            return f"there is no analysis or variable '{unknown[1]}'{hint}"
        return str(error) or type(error).__name__

    def _attempt(self, where: TagExpression, compute: Deferred) -> Any:
        try:
            return compute()
        except Unavailable as absence:
            return Absent(str(absence))
        except TooManyMarks:
            raise
        except Exception as error:
            said = filter(None, [self._advice.get(where.tag.line), self._reworded(error)])
            self._page.fail(where.tag.line, ". In the page: ".join(said))
            return Absent("error")

    def _token(self, value: Any, where: TagExpression) -> str:
        if isinstance(value, Fragment):
            return value.markdown
        if isinstance(value, Absent):
            raise value.error()
        if where.tag.context == "formula":
            self._keys_in_formula += where.keys
            value = self._helpers.math(value) if isinstance(value, Rich) else value
            if isinstance(value, Mark) and value.kind == "formula":
                return expression_in_formula(value.text, *where.tag.around)
        is_formula = isinstance(value, Rich) and value.form == "latex" and undelimited(value.text)
        if is_formula and where.tag.is_in_sentence:
            value = replace(self._helpers.math(value), part=self._helpers.show(value).part)
        if isinstance(value, Exhibit):
            value = self._helpers.show(value)
        if isinstance(value, Mark | Marks):
            marks = [value] if isinstance(value, Mark) else value
            return "".join(self._add(mark, where) for mark in marks)
        text = self._text(value := definite(value), where.tag.expression)
        if where.tag.context == "url":
            return quote(text, safe="/:#?=&%@+,;")
        if where.tag.context == "formula":
            return value_in_formula(text, where.tag.expression, *where.tag.around)
        if where.tag.context == "maths":
            return re.sub(r"[\\^~\n<#$%&_{}]", lambda m: _TEX_ESCAPES.get(m[0], "\\" + m[0]), text)
        mark = Mark("value" if where.keys else "text", text, *where.tag[:2], where.keys)
        mark = replace(mark, content=value) if where.tag.context == "text" else mark
        return self._page.add(mark) if text or where.keys else ""

    def _add(self, mark: Mark, where: TagExpression) -> str:
        keys = (".".join(mark.key),) if mark.key else mark.keys
        keys = where.keys if mark.kind in ("formula", "equation") else keys
        self._page.keys_read.update(keys)
        written = where.tag.expression.removeprefix("_ashcore_")
        if "{{" in mark.caption:  # Each turn of a loop may give it another caption.
            mark = replace(mark, slot=(self._page.name, where.tag.line, len(self._page.marks)))
        token = self._page.add(replace(mark, expression=written, line=where.tag.line, keys=keys))
        self._shown.add(mark.part, token)
        return token

    def _text(self, value: Any, written: str) -> str:
        def refuse_unprintable(part: Any) -> None:
            if isinstance(part, list | tuple):
                for item in part:
                    refuse_unprintable(item)
            elif isinstance(part, dict):
                keys = ", ".join(map(as_text, list(part)[:12]))
                raise ValueError(f"{written} holds a mapping; show one of its keys: {keys}")
            elif isinstance(part, Unshowable):
                raise part.error()
            elif isinstance(part, Exhibit | Mark):
                raise ValueError(f"{written}: show each table, figure or link in a tag of its own")
            elif callable(part) and not isinstance(part, Undefined):
                raise ValueError(f"{written} is a function; call it")

        refuse_unprintable(value)
        return as_text(value)


def _is_part_of(tag: WrittenTag, mark: Mark) -> bool:
    """Return whether a mark may show this tag's value. A formula may hold several tags."""
    if mark.kind in ("formula", "equation") and tag.context == "formula":
        return tag.line >= mark.line
    return (tag.line, tag.expression) == (mark.line, mark.expression)


def _as_block(markdown: str, margin: str | None) -> str:
    """Put empty lines around some Markdown, unless `margin` is None."""
    gap = "" if margin is None else f"\n{margin.rstrip()}\n{margin}"
    return gap + markdown + gap


def definite(value: Any) -> Any:
    """Turn a generator into a list, since a generator is always true and can be read only once."""
    if isinstance(value, StrictUndefined):
        str(value)
    return list(value) if isinstance(value, Iterator | MappingView | range) else value  # type: ignore[arg-type]


def as_data(value: Any) -> Any:
    """Return a value in a form that a result can hold. Anything unusual becomes its text."""
    if isinstance(value, list | tuple):
        return [*map(as_data, value)]
    is_usual = isinstance(value, Number | date | time | timedelta | None)
    return value if is_usual else str(value) if not isinstance(value, Mark) else ""


def verdict_of(value: Any) -> bool:
    truth_of(value)
    return as_verdict(repr(value) if isinstance(value, Exhibit) else value)
