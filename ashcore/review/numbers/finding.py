"""Lists a built book's typed numbers, with nothing in them that rests on private data."""

import re
from collections.abc import Callable, Iterator
from functools import cache
from typing import NamedTuple

from ashcore.engine.cells.results import output_steps
from ashcore.engine.outcome import TaskOutcome
from ashcore.engine.tracing.unseen import script_text
from ashcore.pages.numbers.match import Match
from ashcore.pages.numbers.matching import Status, Verdict
from ashcore.pages.numbers.page import PageNumbers
from ashcore.pages.numbers.values import Value, words_in
from ashcore.pages.numbers.weights import spellings
from ashcore.pages.parse.typed_numbers import TypedNumber
from ashcore.publish.built import BuiltBook, BuiltPage
from ashcore.publish.policy import PublishingPolicy
from ashcore.review.numbers.drift import Earlier


class JudgedNumber(NamedTuple):
    page: str
    place: str
    typed: TypedNumber
    status: Status
    tag: str = ""  # This prints the same text or, for a number that has drifted, the new one.
    now: str = ""  # This is empty if the new value is private.
    candidates: tuple[str, ...] = ()
    source: str = ""  # This names the value, as in "rate" or "the output of the cell at a.md:3".


def typed_numbers_of(
    book: BuiltBook,
    earlier: BuiltBook | None,
    policy: PublishingPolicy,
    is_wanted: Callable[[str], bool] = lambda _: True,
) -> Iterator[JudgedNumber]:
    """Yield the numbers of each wanted page. `earlier` is the book as it was at a commit."""
    olds, privacy = _by_name(earlier) if earlier else {}, _Privacy(book, policy)
    for name, built in (news := _by_name(book)).items():
        if not (is_wanted(name) and (page := built.book.typed_numbers(built.source)).typed):
            continue
        renamed = (old for key, old in olds.items() if key not in news and _is_like(old, built))
        old = olds.get(name) or next(renamed, None)
        committed = Earlier.at_a_commit(old.book.typed_numbers(old.source), page) if old else None
        pasts = [committed, Earlier.in_stored_outputs(page, committed)]
        for verdict in page.verdicts:
            moved = (past.drifted(verdict, page) for past in pasts if past)
            yield privacy.finding(next(filter(None, moved), verdict), page, built)


def _is_like(old: BuiltPage, new: BuiltPage) -> bool:
    was, now = ({*each.source.markdown.split()} for each in (old, new))
    return len(was & now) > 0.7 * len(was | now)


def _by_name(book: BuiltBook) -> dict[str, BuiltPage]:
    """Return the author's pages. Of a page that several editions have, the first counts."""
    own = (page for page in reversed(book.pages) if not page.is_left_alone)
    return dict(sorted({page.name: page for page in own}.items()))


class _Privacy:
    def __init__(self, book: BuiltBook, policy: PublishingPolicy) -> None:
        self._outcomes, self._policy = book.outcomes, policy
        self._is_private = cache(self._rests_on_private_data)
        self._code = cache(self._code_of)

    def finding(self, verdict: Verdict, page: PageNumbers, built: BuiltPage) -> JudgedNumber:
        typed, matches = verdict.typed, verdict.matches
        made = JudgedNumber(built.name, page.source.place(typed.line), typed, verdict.status)
        if not matches:
            return made
        tags = [each.tag(typed) * self._may_name(each, page) for each in matches]
        sources = [self._source(each, page) for each in matches]
        if verdict.status == "ambiguous":
            named = (
                "a private value" if self._would_reveal(match, typed, built) else tag or source
                for match, tag, source in zip(matches, tags, sources, strict=True)
            )
            return made._replace(candidates=tuple(dict.fromkeys(named)))
        if verdict.status == "matches":
            return made._replace(tag=tags[0], source=sources[0])
        is_private = any(self._is_private(each.value.task) for each in matches)
        is_shown = len(matches) == 1 and _is_shown(matches[0].value, verdict.now, built)
        now = "" if is_private and not is_shown else verdict.now
        return made._replace(tag=tags[0] * (len(tags) == 1), now=now, source=" or ".join(sources))

    def _would_reveal(self, match: Match, typed: TypedNumber, built: BuiltPage) -> bool:
        """Return whether naming a candidate would tell a private value that only chance equals."""
        value = match.value
        is_meant = value.expression in spellings(typed.name)
        is_meant = is_meant or bool(value.words & words_in(" ".join(typed.sentence)))
        is_hidden = self._is_private(value.task) and not _is_shown(value, typed.text, built)
        return is_hidden and not is_meant

    def _source(self, match: Match, page: PageNumbers) -> str:
        value = match.value
        if value.printed:
            cell = page.scan.cells[value.cell - 1]
            return f"the output of the cell at {cell.place or page.scan.place_of(cell, 1)}"
        if not value.expression:
            return f"a table in {value.variable or self._outcomes[value.task].task.name}"
        whole = value.variable or self._outcomes[value.task].task.name
        return value.expression if self._may_name(match, page) else f"{whole}[…]"

    def _may_name(self, match: Match, page: PageNumbers) -> bool:
        """Return False if a value's key, such as a person's name, comes from private data."""
        value = match.value
        if value.printed or not self._is_private(value.task):
            return True
        keys = re.findall(
            r"'(.*?)'|\"(.*?)\"|\.(?!loc\[|column\()(\w+)|\[(\d{4,})", value.expression
        )
        known = page.source.whole_text() + self._code(value.task)
        return all("".join(key) in f"{known} eq rows" for key in keys)

    def _rests_on_private_data(self, task: str) -> bool:
        run: TaskOutcome = self._outcomes[task]
        used = (each for each in run.uses if each in self._outcomes)
        is_private = self._policy.rests_on_private_data(run) or any(map(self._is_private, used))
        return is_private and not self._policy.is_whole(run.task)

    def _code_of(self, task: str) -> str:
        names = (each.name for each in self._outcomes[task].inputs if each.kind == "source")
        return "\n".join(
            script_text(str(self._policy.root / name)) for name in names if name[0] != "<"
        )


def _is_shown(value: Value, text: str, built: BuiltPage) -> bool:
    """Return whether the page shows this very value as `text`, and not just equal digits."""
    marks = [built.live.marks[at] for at in built.live.shown] if built.live else []
    if value.printed:
        start = ".".join([value.task, *output_steps(value.cell - 1), ""])
        marks = [m for m in marks if m.kind == "output" and m.keys[0].startswith(start)]
    else:
        marks = [m for m in marks if m.expression.partition("|")[0].strip() == value.expression]
    digits = re.escape((value.printed or text).strip("-−%\\"))
    return any(re.search(rf"(?<![\d.]){digits}(?!\d)", each.text) for each in marks)
