"""Compares two sites' claims, the sentences that a build tests with `{% claim %}`."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple, get_args

from ashcore.review.change import Change, ClaimEvent
from ashcore.review.pages.blocks import Origin
from ashcore.review.pages.page import Page
from ashcore.review.wording import Part, likeness


class Claim(NamedTuple):
    page: str
    origin: Origin
    words: str


# These tests match an old claim with a new one. The most reliable test comes first.
_SAME: tuple[Callable[[Claim, Claim], bool], ...] = (
    lambda a, b: (a.page, a.origin.bare, a.words) == (b.page, b.origin.bare, b.words),
    lambda a, b: (a.page, a.words) == (b.page, b.words),
    lambda a, b: (a.page, a.origin.bare) == (b.page, b.origin.bare),
    lambda a, b: (a.origin.bare, a.words) == (b.origin.bare, b.words),
    lambda a, b: a.page == b.page and likeness(a.words, b.words) > 0.6,
)


def claims_of(page: Page) -> list[Claim]:
    """Return one claim for each claim tag. If a loop repeats a tag, prefer a false claim."""
    words: dict[str, str] = {}
    for blocks in page.blocks_with_claims():
        known = set(words)
        for block in (each for outer in blocks for each in outer.with_cells()):
            spans = [span for span in block.spans if span.kind == "claim"]
            for mark in {span.detail for span in spans} - known:
                own = [span for span in spans if span.detail == mark]
                words[mark] = f"{words.get(mark, '')} {block.text[own[0].start : own[-1].end]}"
    found: dict[tuple[str, str], Claim] = {}
    for mark, origin in page.reading.origins.items():
        tag = origin.place, origin.expression
        is_first = tag not in found or (origin.holds is False and found[tag].origin.holds)
        if origin.kind == "claim" and mark in words and is_first:
            found[tag] = Claim(page.name, origin, words[mark].strip())
    return list(found.values())


def claim_changes(old: Iterable[Claim], new: Iterable[Claim]) -> list[Change]:
    changes = []
    for was, now in _pairs(list(old), list(new)):
        claim = now or was
        assert claim
        before, after = (side.origin if side else Origin() for side in (was, now))
        event: ClaimEvent | None = None
        if not now or not was:
            event = "removed" if was else "false" if after.holds is False else "added"
        elif was.origin.bare != now.origin.bare:
            event = "edited"
        elif before.holds != after.holds and False in (before.holds, after.holds):
            event = "false" if after.holds is False else "true"
        if event:
            # A claim that has become false is quoted as it read while it was still true.
            words = was.words if was and event == "false" else claim.words
            change = Change("claim", [], words, claim.page, claim.origin.place, keys=[*after.keys])
            change.expressions = Part(before.expression, claim.origin.expression)
            change.event, change.old, change.new = event, before.holds, after.holds
            changes.append(change)
    return sorted(changes, key=lambda each: get_args(ClaimEvent).index(each.event))


def _pairs(old: list[Claim], new: list[Claim]) -> Iterator[tuple[Claim | None, Claim | None]]:
    for is_same in _SAME:
        for now in list(new):
            if was := next((each for each in old if is_same(each, now)), None):
                old.remove(was)
                new.remove(now)
                yield was, now
    yield from ((was, None) for was in old)
    yield from ((None, now) for now in new)
