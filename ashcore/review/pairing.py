"""Finds which item of an old sequence became which item of a new one."""

import itertools
from collections.abc import Callable, Hashable, Iterator, Sequence
from difflib import SequenceMatcher

# These are an old and a new index. None means that side lacks the item.
Pair = tuple[int | None, int | None]
Row = Sequence[str]

_ALIKE = 0.4
_MOST_COMPARISONS = 40_000


def pair_up(
    old: Sequence[Hashable], new: Sequence[Hashable], likeness: Callable[[int, int], float]
) -> Iterator[Pair]:
    """Pair equal items, and then similar ones. Items with a negative likeness are never paired."""
    if old == new:
        yield from ((at, at) for at in range(len(old)))
        return
    is_long = len(old) * len(new) > 100 * _MOST_COMPARISONS
    for tag, start, end, first, last in SequenceMatcher(None, old, new, is_long).get_opcodes():
        olds, news = range(start, end), range(first, last)
        if tag == "equal":
            yield from zip(olds, news, strict=True)
        else:
            yield from _pair_similar(olds, news, likeness)


def _pair_similar(
    olds: range, news: range, likeness: Callable[[int, int], float]
) -> Iterator[Pair]:
    waiting = [(olds, news)]
    is_affordable = len(olds) * len(news) <= _MOST_COMPARISONS
    scores = {(a, b): likeness(a, b) for a in olds for b in news} if is_affordable else {}
    while waiting:
        olds, news = waiting.pop()
        candidates = itertools.product(olds, news) if scores else ()
        best = max(candidates, key=scores.__getitem__, default=None)
        if best and scores[best] >= _ALIKE and len(olds) + len(news) > 2:
            a, b = best
            waiting += [
                (range(a + 1, olds.stop), range(b + 1, news.stop)),
                (range(a, a + 1), range(b, b + 1)),
                (range(olds.start, a), range(news.start, b)),
            ]
        elif len(olds) == len(news) and all(score >= 0 for score in map(likeness, olds, news)):
            yield from zip(olds, news, strict=True)
        else:
            yield from ((a, None) for a in olds)
            yield from ((None, b) for b in news)


def label_width(old: Sequence[Row], new: Sequence[Row], least: int = 1) -> int:
    """Return how many leading columns identify each row, or 0 if all columns would be needed."""
    columns = min(map(len, [*old, *new]), default=0)
    for width in range(max(least, 1), columns):
        if all(len({tuple(row[:width]) for row in rows}) == len(rows) for rows in (old, new)):
            return width
    return 0


def pair_rows(old: Sequence[Row], new: Sequence[Row], width: int) -> list[Pair]:
    """Pair rows by their first `width` columns. If `width` is 0, pair the most similar rows."""

    def likeness(a: int, b: int) -> float:
        return sum(map(str.__eq__, old[a], new[b])) / max(len(new[b]), 1)

    if not width:
        return list(pair_up([*map(tuple, old)], [*map(tuple, new)], likeness))
    unpaired = {tuple(row[:width]): at for at, row in enumerate(old)}
    pairs: list[Pair] = [(unpaired.pop(tuple(row[:width]), None), at) for at, row in enumerate(new)]
    return [*((at, None) for at in unpaired.values()), *pairs]


def pair_names(old: Sequence[str], new: Sequence[str]) -> list[Pair]:
    """Pair columns by heading. A new heading in the position of a missing one is a renaming."""
    unpaired: dict[int, str] = dict(enumerate(old))
    found: dict[int, int | None] = {}
    for at, name in enumerate(new):
        found[at] = next((index for index, other in unpaired.items() if other == name), None)
        unpaired.pop(found[at], None)  # type: ignore[arg-type]
    for at in found if len(old) == len(new) else ():
        if found[at] is None and unpaired.pop(at, None) is not None:
            found[at] = at
    return [*((was, at) for at, was in found.items()), *((at, None) for at in unpaired)]


def is_reordered(pairs: Sequence[Pair]) -> bool:
    kept = [was for was, now in pairs if was is not None and now is not None]
    return kept != sorted(kept)
