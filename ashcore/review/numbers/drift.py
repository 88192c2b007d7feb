"""Finds the typed numbers that equal what a value was, and no longer what it is."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from typing import Any

from ashcore.pages.numbers.match import Match
from ashcore.pages.numbers.matching import CLEAR_LEAD, SURE, Verdict, is_beside, verdict_on
from ashcore.pages.numbers.page import PageNumbers
from ashcore.pages.numbers.printed import shows_the_same, text_of_html
from ashcore.pages.numbers.values import Value, ValueIndex

_PREVIEW = re.compile(r"\.(?:head|tail|sample)\(")
_LIKELY = SURE - 0.4  # That a value has moved is itself a sign that it was computed.


class Earlier:
    """A page's values as they were. `cells` maps a cell's number now to its number then."""

    def __init__(
        self, indexes: Sequence[ValueIndex], cells: Mapping[int, int], codes: Sequence[str]
    ) -> None:
        self._indexes, self._then, self._codes = indexes, cells, codes
        self._now = {then: now for now, then in cells.items()}

    @classmethod
    def at_a_commit(cls, was: PageNumbers, page: PageNumbers) -> "Earlier":
        cells = {0: 0}
        for _, a, b, c, d in SequenceMatcher(None, page.codes, was.codes, False).get_opcodes():
            cells |= {a + 1 + at: c + 1 + at for at in range(b - a) if b - a == d - c}
        return cls(was.indexes, cells, was.codes)

    @classmethod
    def in_stored_outputs(cls, page: PageNumbers, committed: "Earlier | None") -> "Earlier | None":
        """The outputs are taken to come from the `committed` code, if that is known."""
        stored = [each.outputs for each in page.source.notebook.cells if each.kind == "code"]
        if not any(stored) or len(stored) != len(page.codes):
            return None
        texts = ["\n".join(_texts(each)) for each in stored]
        codes = [
            committed._codes[then - 1] if committed and (then := committed._then.get(at)) else code
            for at, code in enumerate(page.codes, 1)
        ]
        cells = {at: at for at in range(len(stored) + 1)}
        return cls([ValueIndex(page.printed(texts))], cells, codes)

    def drifted(self, verdict: Verdict, page: PageNumbers) -> Verdict | None:
        typed = verdict.typed
        if typed.is_supposed:
            return None
        above = next(self._then[at] for at in range(typed.cells_above, -1, -1) if at in self._then)
        then = verdict_on(
            typed._replace(cells_above=above), self._indexes, page.uses, page.literals_near(typed)
        )
        if not then.matches or (best := then.matches[0]).weight < _LIKELY or best.is_doubtful:
            return None
        if typed.digits < (3 if typed.is_rough else 2) and then.status != "matches":
            return None
        # Each likely source must have moved, and no value of today may explain the number as well.
        likely = [each for each in then.matches if each.weight > best.weight - 0.5]
        moved = [each._replace(value=now) for each in likely if (now := self._today(each, page))]
        texts = [each.text(typed, each.value.number) for each in moved]
        is_explained = then.status != "matches" and any(
            each.weight > best.weight - 0.5 for each in verdict.matches
        )
        still = (each for each in verdict.matches if each.is_input(typed))
        is_explained = is_explained or (not best.is_input(typed) and any(still))
        if not any(is_beside(typed, each.value) for each in moved):
            is_explained |= any(is_beside(typed, each.value) for each in verdict.matches)
        if len(moved) < len(likely) or typed.text in texts or is_explained:
            return None
        if _is_rescaled(best.value.number, moved[0].value.number):
            return None
        # Which of several sources was meant is unknown, so each one's new value is given.
        rivals = (m for m in then.matches[len(likely) :] if m.weight > best.weight - CLEAR_LEAD)
        moved += [each._replace(value=now) for each in rivals if (now := self._today(each, page))]
        by_text = {each.text(typed, each.value.number): each for each in reversed(moved)}
        others = [text for text in by_text if text not in (typed.text, texts[0])]
        sources = [by_text[text] for text in (texts[0], *others)]
        return Verdict(typed, "drifted", sources, " or ".join([texts[0], *others]))

    def _today(self, match: Match, page: PageNumbers) -> Value | None:
        was = match.value
        cell = self._now.get(was.cell, -1)
        if was.printed and not (
            cell > 0 and shows_the_same(self._codes[was.cell - 1], page.codes[cell - 1])
        ):
            return None
        key = (cell, *was.key[1:]) if was.printed else was.key
        found = [each for index in page.indexes for each in index.by_key.get(key, ())]
        if not found and (in_row := page.indexes[0].by_row.get((cell, *was.row))):
            found = [in_row]  # The output has gained or lost a row.
        current = [each for each in found if each.cell <= cell < each.until]
        now = next(iter(current or (found if len(found) == 1 else [])), None)
        if now and was.among > 1 and self._was_elsewhere(now, was):
            return None
        return None if was.printed and self._shows_other_rows(was, cell, page) else now

    def _shows_other_rows(self, was: Value, cell: int, page: PageNumbers) -> bool:
        """Return whether a preview of a table has mostly changed, so that a place says nothing."""
        if was.among <= 2 or not _PREVIEW.search(self._codes[was.cell - 1]):
            return False
        today = page.indexes[0].by_key
        printed = (each[0] for each in self._indexes[0].by_key.values())
        stands = [
            any(now.number == each.number for now in today.get((cell, *each.key[1:]), ()))
            for each in printed
            if each.printed and each.cell == was.cell
        ]
        return sum(stands) < 0.75 * len(stands)

    def _was_elsewhere(self, now: Value, was: Value) -> bool:
        """Return whether items have only changed places, so that a place says nothing."""
        size = abs(now.number)
        equal = (each for index in self._indexes for each in index.between(size, size))
        others = (each for each in equal if each.key != was.key)
        kind = was.cell, was.variable, bool(was.printed)
        return any((each.cell, each.variable, bool(each.printed)) == kind for each in others)


def _is_rescaled(was: float, now: float) -> bool:
    """Return whether a share is now shown as a percentage, or the reverse."""
    return any(math.isclose(now, was * factor, rel_tol=0.005) for factor in (100, 0.01))


def _texts(outputs: Sequence[Mapping[str, Any]]) -> Iterator[str]:
    for output in (each for each in outputs if isinstance(each, Mapping)):
        data = output["data"] if isinstance(output.get("data"), Mapping) else {}
        kinds = [k for k in ("text/html", "text/latex", "text/markdown", "text/plain") if k in data]
        if output.get("name") == "stdout":
            yield "".join(output.get("text") or "")
        elif kinds and (kinds[1:] or not any(kind.startswith("image/") for kind in data)):
            text = "".join(data[kinds[0]])
            yield text_of_html(text) if kinds[0] == "text/html" else text
