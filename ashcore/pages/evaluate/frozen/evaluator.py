"""Records what each tag gives and, where a frozen result lacks the data, replays that record."""

from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, TypeVar

from ashcore.engine.frozen.result import frozen_in
from ashcore.errors import InputError
from ashcore.pages.evaluate.evaluator import Deferred, Evaluator, definite, verdict_of
from ashcore.pages.evaluate.frozen.answers import AnswerCodec, frozen_answer
from ashcore.pages.evaluate.frozen.questions import Question
from ashcore.pages.evaluate.jinja.instrument import TagExpression
from ashcore.pages.evaluate.jinja.language import Unavailable
from ashcore.pages.model.marks import Mark
from ashcore.pages.model.placeholders import TOKEN
from ashcore.pages.model.shown import Answer, ResultPart, ShownItem, Unfrozen
from ashcore.pages.model.tags import CELL
from ashcore.results.operators import truth_of
from ashcore.results.withheld import NotFrozen, Withheld, opened

_Outcome = TypeVar("_Outcome")


@dataclass(kw_only=True)
class ReplayingEvaluator(Evaluator):
    """In a replayed loop, the variables are `Withheld`, so each tag in it needs an answer too."""

    _questions: dict[int, Question]
    _codec: AnswerCodec
    _turns: Counter[tuple[int, str]] = field(default_factory=Counter)
    # These count only if their tag's value reaches the page. The key is the expression's `id`.
    _waiting: dict[int, ShownItem] = field(default_factory=dict)
    _gaps: dict[str, str] = field(default_factory=dict)  # This maps a placeholder to a task's id.
    _loops: dict[int, Answer] = field(default_factory=dict)

    def _ask(self, index: int, suffix: str = "") -> Answer:
        """Return the answer, still without a value, that tag `index` is about to give."""
        question = self._questions[index]
        turn = self._turns[index, suffix]
        self._turns[index, suffix] += question.varies
        return Answer(question.tag + suffix, question.context, turn, {}, question.needs)

    def _recalled(self, asked: Answer, gap: NotFrozen) -> Answer:
        value = frozen_answer(self._helpers.results, gap.args[0], *asked[:3])
        return asked._replace(value=value, taken_from=gap.args[0])

    def show(self, index: int, compute: Deferred) -> str:
        markdown = super().show(index, compute)
        token = "".join(TOKEN.findall(markdown)[:1])
        found = self._waiting.pop(id(self._expressions[index]), None)
        if isinstance(found, Unfrozen):
            self._gaps[token] = found.task_id
        self._shown.add(found, token)
        return markdown

    def gave_later(self, index: int, compute: Deferred, variable: str, written: str) -> Any:
        if index not in self._questions:
            return self.gave(index, compute(), variable)
        answer = self._ask(index)
        try:
            value = definite(opened(self.held(compute, written, None)))
            key = self._key_shown(index, variable)
            with suppress(InputError):  # The page reports a value that it cannot show.
                is_part = key and self._expressions[index].keys
                answer = answer._replace(value=self._codec.encode(value, is_part and key) or {})
        except NotFrozen as gap:
            answer = self._recalled(answer, gap)
            value, key = self._codec.decode(answer.value)
        if answer.value:
            self._waiting[id(self._expressions[index])] = answer
        return self._give(index, opened(value), key)

    def held(self, compute: Deferred, written: str, shape: Any) -> Any:
        """Evaluate an argument or a variable. What is missing is an error only once it is used."""
        try:
            return definite(compute())
        except NotFrozen as gap:
            is_only_named = written and gap.written == written and not shape
            return gap.value if is_only_named else _gaps_like(shape, gap.args[0])

    def callee(self, value: Any, written: str) -> Any:
        if isinstance(value, Withheld):
            gap = value.error()
            gap.value, gap.written = value, written
            raise gap
        return super().callee(value, written)

    def fragment(self, markdown: str) -> Any:
        lacking = next((self._gaps[t] for t in TOKEN.findall(markdown) if t in self._gaps), None)
        return Withheld(lacking) if lacking else super().fragment(markdown)

    def _verdict(self, index: int, test: Callable[[], bool], suffix: str = "") -> bool:
        answer = self._ask(index, suffix)
        try:
            answer = answer._replace(value={"value": test()})
        except NotFrozen as gap:
            answer = self._recalled(answer, gap)
        self._shown.add(answer)
        return bool(answer.value["value"])

    def test_fails(self, index: int, compute: Deferred) -> bool:
        def test() -> bool:
            return truth_of(definite(compute()))

        return self._noting_gap(
            index, super().test_fails(index, lambda: self._verdict(index, test))
        )

    def claim(self, index: int, test: Deferred, caller: Callable[[], str]) -> str:
        def verdict() -> bool:
            return self._verdict(index, lambda: verdict_of(definite(test())))

        return self._noting_gap(index, super().claim(index, verdict, caller))

    def explore(self, index: int, *arguments: Any, **options: Any) -> str:
        return self._noting_gap(index, super().explore(index, *arguments, **options))

    def loop_fails(self, index: int, compute: Deferred, shape: Any) -> bool:
        def items() -> Any:
            answer = self._ask(index)
            try:
                found = definite(compute())
            except NotFrozen as gap:
                answer = self._recalled(answer, gap)
                found = [_gaps_like(shape, gap.args[0])] * answer.value["turns"]
            self._loops[index] = answer._replace(value={"turns": 0})
            self._shown.add(self._loops[index])
            return found

        return self._noting_gap(index, self.fails(index, items))

    def passes(self, index: int, test: Deferred) -> bool:
        """Apply a loop's `if`, and count the turns that pass. A replayed loop has only those."""
        loop = self._loops[index]
        is_kept = bool(loop.taken_from) or self._verdict(index, lambda: bool(test()), " (filter)")
        loop.value["turns"] += is_kept
        return is_kept

    def _noting_gap(self, index: int, result: _Outcome) -> _Outcome:
        self._shown.add(self._waiting.pop(id(self._expressions[index]), None))
        return result

    def _attempt(self, where: TagExpression, compute: Deferred) -> Any:
        def unless_unfrozen() -> Any:
            try:
                return compute()
            except NotFrozen as gap:
                written = "this cell's output" if where.tag.expression.startswith(CELL) else ""
                written = written or f"`{where.tag.expression}`"
                self._waiting[id(where)] = Unfrozen(gap.args[0], where.tag.line, written)
                raise Unavailable("not frozen") from None

        return super()._attempt(where, unless_unfrozen)

    def _add(self, mark: Mark, where: TagExpression) -> str:
        if mark.part and not self._was_frozen(mark.part):
            raise NotFrozen(mark.part.key[0])
        return super()._add(mark, where)

    def _was_frozen(self, part: ResultPart) -> bool:
        """Return whether a frozen result has all that showing `part` in this way needs."""
        results = self._helpers.results
        if (frozen := frozen_in(results.outcomes[part.key[0]])) is None:
            return True
        if not part.key[1:]:
            return part.kind in frozen.kinds
        kept = results.value_at(part.key)
        lacks = kept._lacks if isinstance(kept, Withheld) else ()
        return part.leaves_out.issuperset(lacks)


def _gaps_like(shape: Any, task_id: str) -> Any:
    return tuple(_gaps_like(each, task_id) for each in shape) if shape else Withheld(task_id)
