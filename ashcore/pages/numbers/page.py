"""Gives a verdict on each number that was typed into one page."""

import math
import re
from collections.abc import Iterator, Sequence
from functools import cached_property

from ashcore.engine.cells.results import CellResults, has_history
from ashcore.pages.evaluate.results import Results
from ashcore.pages.model.marks import LivePage, Problem
from ashcore.pages.numbers.match import Match, tag_as_given
from ashcore.pages.numbers.matching import Verdict, verdict_on
from ashcore.pages.numbers.printed import (
    functions_with_effects,
    left_by_loops,
    literals_in,
    names_set,
    of_output,
    text_of_outputs,
)
from ashcore.pages.numbers.values import Value, ValueIndex, of_result, of_variables
from ashcore.pages.numbers.weights import is_another_letter, is_usual_level, spellings
from ashcore.pages.parse.scanner import Scan
from ashcore.pages.parse.typed_numbers import TypedNumber

_OF_THE_AUTHOR = re.compile(
    r"(?i)\b(?:we|our|here|set|let|with|us(?:e|es|ing)|take|sample)\b|我们|这里|取|设"
)
_ESTIMATING = re.compile(r"(?i)estimat|approximat|估计|近似")
_TURNS_OF_A_LOOP = 8  # This is a guess at how many values a loop's variable has had.


def index_of_results(results: Results) -> ValueIndex:
    """Return the numbers of the analyses, which any page can show."""
    values: list[Value] = []
    for task, result in ((each.task, each.result) for each in results.outcomes.values()):
        if result and task.name.isidentifier() and not has_history(result.values):
            chosen = "".join(f", {name}={value!r}" for name, value in task.params.items())
            values += of_result(
                result.values, f"pick({task.name}{chosen})" if chosen else task.name, task.id
            )
    return ValueIndex(values)


class PageNumbers:
    def __init__(
        self, scan: Scan, page: LivePage | None, results: Results, of_book: ValueIndex
    ) -> None:
        self.source, self.scan = scan.source, scan
        self.task = page.task if page else ""
        self.codes = [cell.code for cell in scan.cells]
        typed = scan.numbers_with_captions()
        last = {each.text: each.cells_above for each in typed}
        self.typed = [each._replace(cells_above_last=last[each.text]) for each in typed]
        self.uses = {
            each.task.id for name in (page.uses if page else ()) for each in results.of(name)
        }
        self.uses |= page.keys_read if page else set()
        result = results.outcomes[self.task].result if self.task else None
        self._cells, self._of_book = CellResults.of(result.values if result else {}), of_book

    @cached_property
    def indexes(self) -> list[ValueIndex]:
        printed = self.printed([text_of_outputs(each) for each in self._cells.outputs])
        left = [*map(left_by_loops, self.codes)]
        variables = (
            each._replace(among=max(each.among, _TURNS_OF_A_LOOP), is_left_over=True)
            if each.variable in left[each.cell - 1]
            else each
            for each in map(self._with_repeat, of_variables(self._cells, self.task))
        )
        return [ValueIndex([*variables, *printed]), self._of_book]

    def _with_repeat(self, value: Value) -> Value:
        if value.expression != value.variable:
            return value
        cells = self._cells_setting.get(value.variable, ())
        again = next((cell for cell in cells if value.cell < cell < value.until), math.inf)
        return value._replace(set_again=again)

    @cached_property
    def _cells_setting(self) -> dict[str, list[int]]:
        found: dict[str, list[int]] = {}
        for cell, code in enumerate(self.codes, 1):
            for name in names_set(code):
                found.setdefault(name, []).append(cell)
        return found

    def printed(self, outputs: Sequence[str]) -> Iterator[Value]:
        """Yield the numbers in the text of each cell's outputs."""
        for cell, text in enumerate(outputs[: len(self.codes)], 1):
            for each in of_output(text, self.codes, cell, self.task):
                is_safe = self._functions_with_effects.isdisjoint(
                    re.findall(r"\w+", each.expression)
                )
                yield each if is_safe else each._replace(expression="")

    @cached_property
    def _functions_with_effects(self) -> set[str]:
        return functions_with_effects(self.codes)

    @cached_property
    def verdicts(self) -> list[Verdict]:
        found = (
            verdict_on(each, self.indexes, self.uses, self.literals_near(each))
            for each in self.typed
        )
        return [self._contradiction(each) or each for each in found]

    def literals_near(self, typed: TypedNumber) -> set[float]:
        near = self._literals[max(typed.cells_above - 3, 0) : typed.cells_above + 3]
        return set().union(*near)

    @cached_property
    def _literals(self) -> list[set[float]]:
        return [*map(literals_in, self.codes)]

    def _contradiction(self, verdict: Verdict) -> Verdict | None:
        """Return that `n = 3` has drifted, if the variable has another value there."""
        typed = verdict.typed
        names = spellings(typed.name)
        versions = [each for name in names for each in self.indexes[0].by_key.get((name,), ())]
        current = [each for each in versions if each.cell <= typed.cells_above < each.until]
        if not (current := current or (versions if len(versions) == 1 else [])):
            return None
        match = Match(current[0], typed.power_of_ten, False, False)
        ways = (match, match._replace(power=0), match._replace(is_rounded_to_digits=True))
        if any(way.text(typed, each.number) == typed.text for way in ways for each in versions):
            return None
        if self._is_about_the_variable(typed, current[0]):
            is_share = match.power == -2 and abs(current[0].number) > 1
            match = match._replace(power=0) if is_share else match
            return Verdict(typed, "drifted", [match], match.text(typed, current[0].number))
        return None

    def _is_about_the_variable(self, typed: TypedNumber, value: Value) -> bool:
        name = re.escape(value.variable)
        given = re.findall(rf"\b{name} *(?:: *\w+ *)?= *(-?[\d_]*\.?\d+)", "\n".join(self.codes))
        stated = {float(each.replace("_", "")) for each in given}
        in_code = stated | self.literals_near(typed)
        if value.among > 1 or typed.is_supposed or float(typed.value) in in_code:
            return False
        # The sentence may give the name two values, or use it for a level, as with alpha.
        if re.search(rf"{name}\W*=", f"{typed.before.rpartition(typed.name)[0]} {typed.after}"):
            return False
        if is_usual_level(typed) and not (0 < value.number <= 0.2 or 0.8 <= value.number < 1):
            return False
        # An estimate need not be what the code is given, nor an early value what is set much later.
        is_set_later = value.cell > typed.cells_above and typed.is_far_from(value.cell)
        if is_set_later or (value.number in stated and _ESTIMATING.search(typed.before)):
            return False
        distance = abs(typed.cells_above - value.cell)
        if len(value.variable) > 1:
            return distance <= 6
        is_ours = _OF_THE_AUTHOR.search(typed.before) or not re.search(r"\w\w", typed.before)
        return distance <= 1 and bool(is_ours) and not is_another_letter(typed, value)

    def warnings(self) -> Iterator[Problem]:
        """Warn of each number in Markdown's prose, and elsewhere of those that are computed."""
        in_prose = {each.start for each in self.scan.typed_numbers if not each.is_in_maths}
        for verdict in self.verdicts:
            typed, tag = verdict.typed, verdict.tag
            is_plain = typed.start in in_prose and not self.source.has_own_markdown
            if tag and all(key in self.scan.text for key in re.findall(r"'(.*?)'", tag)):
                remedy = f"write {tag}"
            elif is_plain or verdict.status in ("matches", "drifted"):
                remedy = f"compute it, use ref(), or write {tag_as_given(typed)}"
            else:
                continue
            yield Problem(
                self.source.place(typed.line), f"the number {typed.text} is typed; {remedy}"
            )
