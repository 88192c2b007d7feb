"""Describes what changed between two versions of a paragraph, a code listing or a table cell."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby

from ashcore.review.change import Change
from ashcore.review.pages.blocks import Block, Origin, Span
from ashcore.review.pages.page import Page
from ashcore.review.pairing import Pair, pair_up
from ashcore.review.wording import Line, Part, clipped, kept, likeness, marked, sentence_ranges

_UNSEEN = (("link", "links to", "nothing"), ("style", "is", "plain"), ("run", "is from", "no run"))


def text_changes(old: Page, was: Block, new: Page, now: Block) -> Iterator[Change]:
    """Yield one change for each sentence that differs, or for each such line of code."""
    before, after = _ranges(was), _ranges(now)
    olds, news = [was.text[a:b] for a, b in before], [now.text[a:b] for a, b in after]
    pairs = pair_up(olds, news, lambda a, b: likeness(olds[a], news[b]))
    for run in ([pair] for pair in pairs) if now.kind == "code" else _runs(pairs, olds, news):
        old_piece = _cut(was, [before[a] for a, _ in run if a is not None])
        new_piece = _cut(now, [after[b] for _, b in run if b is not None])
        if old_piece.text != new_piece.text:
            change = reworded(old, old_piece, new, new_piece)
            change.place = change.place or new.place_of(new_piece.text or now.text)
            yield change
        yield from unseen_changes(old, old_piece, new, new_piece)


def _ranges(block: Block) -> list[tuple[int, int]]:
    if block.kind == "code":
        return [line.span() for line in re.finditer(r"(?m)^.*\S", block.text)]
    return [(0, len(block.text))] if _heading_level(block) else list(sentence_ranges(block.text))


def _heading_level(block: Block) -> str:
    return next((s.detail[-1] for s in block.spans if re.fullmatch(r"heading \d", s.detail)), "")


def _runs(pairs: Iterable[Pair], olds: list[str], news: list[str]) -> Iterator[list[Pair]]:
    """Group sentence pairs, so that a sentence that was split or joined is a single change."""

    def is_kept(pair: Pair) -> bool:
        return pair[0] is not None and pair[1] is not None and olds[pair[0]] == news[pair[1]]

    for _, group in groupby(pairs, is_kept):
        run = list(group)
        yield from [run] if any(None in pair for pair in run) else ([pair] for pair in run)


def _cut(block: Block, ranges: list[tuple[int, int]]) -> Block:
    return block.cut(ranges[0][0], ranges[-1][1]) if ranges else replace(block, text="", spans=())


def reworded(old: Page, was: Block, new: Page, now: Block) -> Change:
    line = marked(was.text, now.text)
    touched = _touched(was, line, 0), _touched(now, line, 1)
    change = Change("code" if "code" in (was.kind, now.kind) else "text", [line])
    for page, block, spans in ((new, now, touched[1]), (old, was, touched[0])):
        marks = [span.detail for kind in ("value", "claim") for span in spans if span.kind == kind]
        origins = [page.reading.origin(mark) for mark in (*marks, block.mark) if mark]
        change.keys += [key for origin in origins for key in origin.keys] if page.live else []
        if page is new and origins:
            change.place = origins[0].place
    for a, b in _value_pairs(old, was, new, now):
        before, after = _origins(old, a, new, b)
        words = was.words_of(a) if a else "", now.words_of(b) if b else ""
        if not (a and b):  # The value seems added or removed, but may only have become empty text.
            known, other = (before, new) if a else (after, old)
            is_on_both = known[:3] in (each[:3] for each in other.reading.origins.values())
            after = known if is_on_both else Origin()
        if after.expression and words[0] != words[1] and was.text and now.text:
            value = Change("value", [[Part(was.text, now.text)]], place=after.place)
            value.old, value.new, value.expressions = *words, kept(after.expression)
            change.parts.append(value)
    change.is_renumbering = _without_numbers(was) == _without_numbers(now)
    if change.is_renumbering and _heading_level(now) == "1":  # The chapter has moved.
        change.is_renumbering, change.shifts_numbers = False, True
    return change


def _origins(old: Page, was: Span | None, new: Page, now: Span | None) -> tuple[Origin, Origin]:
    before = old.reading.origin(was.detail) if was else Origin()
    return before, new.reading.origin(now.detail) if now else Origin()


def _touched(block: Block, line: Line, side: int) -> list[Span]:
    at, ranges = 0, []
    for part in line:
        if part.old != part.new:
            ranges.append((at, at + len(part[side])))
        at += len(part[side])
    return [s for s in block.spans if any(s.start <= end and s.end >= at for at, end in ranges)]


def _without_numbers(block: Block) -> tuple[str, list[str]]:
    text = block.text
    for span in reversed([span for span in block.spans if span.kind == "number"]):
        text = (
            text[: span.start]
            + re.sub(r"\d+|\b[A-Z](?![a-z])", "", block.words_of(span))
            + text[span.end :]
        )
    return text, [span.detail for span in block.spans if span.kind == "link"]


def _value_pairs(
    old: Page, was: Block, new: Page, now: Block
) -> Iterator[tuple[Span | None, Span | None]]:
    before, after = ([span for span in side.spans if span.kind == "value"] for side in (was, now))
    old_expressions = [old.reading.origin(span.detail).expression for span in before]
    expressions = [new.reading.origin(span.detail).expression for span in after]
    for a, b in pair_up(old_expressions, expressions, lambda _, __: 0):
        yield None if a is None else before[a], None if b is None else after[b]


def unseen_changes(old: Page, was: Block, new: Page, now: Block) -> Iterator[Change]:
    """Yield changes that leave the words alone: a link's target, a style or a value's source."""
    if not (was.text and now.text and (was.spans or now.spans)):
        return
    is_same = was.text == now.text
    for a, b in _value_pairs(old, was, new, now):
        before, after = _origins(old, a, new, b)
        words = now.words_of(b) if b else was.words_of(a) if a else ""
        is_shown_alike = was.words_of(a) == words if a and b else is_same
        if is_shown_alike and before.bare != after.bare:
            sources = Part(*(each.expression or "typed text" for each in (before, after)))
            line = [kept(f"“{words}” in “{clipped(now.text, 90)}” comes from "), sources]
            keys = [*after.keys, *(before.keys if old.live else ())]
            yield Change("source", [line], place=after.place or new.place_of(now.text), keys=keys)
    for kind, verb, default in _UNSEEN:
        olds, news = _details(was, kind), _details(now, kind)
        for words in olds | news:
            details = [sorted(side.get(words, ())) for side in (olds, news)]
            if details[0] != details[1] and (is_same or all(details)):
                part = Part(*(", ".join(each) or default for each in details))
                line = [kept(f"“{clipped(words or now.text)}” {verb} "), part]
                origin = new.reading.origin(now.mark)
                place = origin.place or new.place_of(now.text)
                yield Change("markup", [line], place=place, keys=[*origin.keys])


def _details(block: Block, kind: str) -> dict[str, set[str]]:
    found: dict[str, set[str]] = {}
    for span in block.spans:
        if span.kind == kind and not (block.kind == "code" and span.detail == "code"):
            found.setdefault(block.words_of(span), set()).add(span.detail)
    return found
