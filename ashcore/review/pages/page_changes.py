"""Finds what a reader would see change between two versions of one page."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from ashcore.review.change import Change
from ashcore.review.pages.blocks import Block
from ashcore.review.pages.exhibits import describe, picture_change, table_changes
from ashcore.review.pages.page import Page
from ashcore.review.pages.prose import text_changes
from ashcore.review.pairing import Pair, pair_up
from ashcore.review.wording import Part, clipped, kept, likeness, listed, marked


def page_changes(old: Page, new: Page) -> list[Change]:
    changes = _Comparison(old, new).of_blocks(old.reading.blocks, new.reading.blocks)
    for change in changes:
        change.page, change.file, change.place = new.name, new.path, change.place or new.name
    return changes


class _Comparison:
    def __init__(self, old: Page, new: Page) -> None:
        self._old, self._new = old, new

    def of_blocks(self, was: Sequence[Block], now: Sequence[Block]) -> list[Change]:
        def alike(a: int, b: int) -> float:
            return self._likeness(was[a], now[b])

        def side_of(pair: Pair) -> tuple[int, str]:
            """Return a key that groups the blocks of one added or removed figure together."""
            a, b = pair
            block = was[a] if a is not None and b is None else now[b or 0]
            is_whole = None in pair and block.title and block.mark
            return (a is None) - (b is None), block.mark if is_whole else repr(pair)

        changes: list[Change] = []
        above = ""
        signatures = [[(b.kind, b.text, b.labels) for b in side] for side in (was, now)]
        pairs = pair_up(signatures[0], signatures[1], alike)
        for (side, _), group in groupby(pairs, side_of):
            run = list(group)
            olds = [was[a] for a, _ in run if a is not None]
            news = [now[b] for _, b in run if b is not None]
            if side:
                changes.append(self._one_sided(olds, news, above))
            elif news[0].kind == "passage":
                changes += self._of_passage(olds[0], news[0], changes)
            else:
                changes += self._of_pair(olds[0], news[0])
            above = next((each.text for each in news if each.kind == "text"), above)
        return _joined(changes)

    def _likeness(self, was: Block, now: Block) -> float:
        if was.kind != now.kind or bool(was.title) != bool(now.title):
            return -1
        written = self._old.reading.origin(was.mark), self._new.reading.origin(now.mark)
        if written[0].expression and written[0].expression == written[1].expression:
            return 0.6 + 0.4 * likeness(was.title or was.text, now.title or now.text)
        if was.kind == "picture":
            return likeness(*(" ".join((each.title, *each.labels)) for each in (was, now)))
        return likeness(was.text, now.text)

    def _of_pair(self, was: Block, now: Block) -> Iterator[Change]:
        found: list[Change] = []
        if now.kind in ("text", "code"):
            found += text_changes(self._old, was, self._new, now)
        elif now.kind == "table":
            found += table_changes(self._old, was, self._new, now)
        elif now.kind == "script" and was.text != now.text:
            found.append(Change("markup", [marked(was.text, now.text)], "In a script or style"))
        elif (was.text, was.labels) != (now.text, now.labels):
            found.append(picture_change(was, now))
        origin = self._new.reading.origin(now.mark)
        for change in found:
            change.keys += [*origin.keys, *self._old_keys([was])]
            if change.kind in ("table", "figure"):
                change.title = describe(now)[:1].upper() + describe(now)[1:]
                change.place = change.place or self._new.place_of(now.text[:200])
            elif change.kind == "code":
                change.title = "Printed output" if origin.kind == "output" else "In a listing"
            change.place = origin.place or change.place
            yield change

    def _old_keys(self, blocks: Sequence[Block]) -> list[str]:
        """Return the result keys that the old blocks show, or [] if the page was downloaded."""
        return _keys(self._old, blocks) if self._old.live else []

    def _one_sided(self, olds: list[Block], news: list[Block], above: str) -> Change:
        block = next((b for b in olds + news if b.kind in ("table", "picture")), (olds + news)[0])
        words = describe(block)
        change = Change("text", [[Part(words, "") if olds else Part("", words)]])
        change.keys = [*_keys(self._new, news), *self._old_keys(olds)]
        change.shifts_numbers = any(s.kind == "number" for b in olds + news for s in b.spans)
        if olds:
            change.title = f"After “{clipped(above)}”" if above else "At the top of the page"
        else:
            origin = self._new.reading.origin(block.mark)
            change.place = origin.place or self._new.place_of(block.text)
        return change

    def _of_passage(self, was: Block, now: Block, said: list[Change]) -> Iterator[Change]:
        """Compare an explorable passage in every combination, and report each change only once."""
        if was.source == now.source and self._old.live:  # Equal file names mean equal contents.
            return
        before, after = self._old.combinations(was), self._new.combinations(now)
        title = "An explorable passage"
        gone = "; ".join(label for label in before if label not in after)
        come = "; ".join(label for label in after if label not in before)
        if gone or come:
            yield Change("text", [[kept("Combinations "), Part(gone, come)]], title)
        found: dict[str, tuple[Change, list[str]]] = {}
        seen = {repr(change.lines) for change in said}
        for label in (each for each in after if each in before and before[each] != after[each]):
            blocks = self._old.blocks_in(before[label]), self._new.blocks_in(after[label])
            for change in self.of_blocks(*blocks):
                if repr(change.lines) not in seen:
                    found.setdefault(repr(change.lines), (change, []))[1].append(label)
        for change, combinations in found.values():
            where = f"with {listed([f'({each})' for each in combinations], 3)}"
            change.title = f"{change.title}, {where}" if change.title else f"W{where[1:]}"
            yield change


def _keys(page: Page, blocks: Sequence[Block]) -> list[str]:
    cells = [each for block in blocks for each in block.with_cells()]
    marks = [s.detail for each in cells for s in each.spans if s.kind in ("value", "claim")]
    marks += [block.mark for block in blocks]
    return [key for mark in marks for key in page.reading.origin(mark).keys]


def _joined(changes: list[Change]) -> list[Change]:
    """Merge consecutive changes in the same code listing or output into one change."""
    joined: list[Change] = []
    for change in changes:
        last = joined[-1] if joined else None
        is_code = last and last.kind == change.kind == "code"
        if last and is_code and (last.place, last.title) == (change.place, change.title):
            last.lines += change.lines
            last.parts += change.parts
        else:
            joined.append(change)
    return joined
