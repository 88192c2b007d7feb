"""Finds values, claims and figures that differ between a translated page and its original."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

from ashcore.pages.model.latex import written
from ashcore.pages.model.marks import LivePage, Mark
from ashcore.results.decode import as_text

_NOUNS = {"value": "value", "claim": "claim", "exhibit": "figure", "link": "download"}
_NOUNS |= {"formula": "value", "equation": "equation", "still": "figure", "citation": "citation"}
_NOUNS |= {"explore": "explorable passage", "box": "box", "panels": "figure"}
_NOUNS |= {"ref": "reference", "target": "label"}
_NOUNS |= dict.fromkeys(("output", "checks", "warnings"), "block")
_WORDING = re.compile(r"\s|\\(?:text\w*|mbox)\{[^{}]*\}|[.,]\s*$")


class Drift(NamedTuple):
    change: Literal["dropped", "added", "changed"]
    line: int  # This is a line of the translated page.
    message: str


def drifts(original: LivePage, translation: LivePage) -> Iterator[Drift]:
    """Yield what a translation dropped, added or changed. Order and wording do not count."""
    theirs, ours = _shown(original), _shown(translation)
    pairs = [pair for key in theirs for pair in zip(theirs[key], ours[key], strict=False)]
    lines = sorted((first.line, second.line) for first, second in pairs)
    lost = [mark for identity in theirs for mark in theirs[identity][len(ours[identity]) :]]
    found = []
    for identity, mark in ((i, m) for i in ours for m in ours[i][len(theirs[i]) :]):
        if was := next((each for each in lost if _named(each) == _named(mark)), None):
            lost.remove(was)
            place = original.source.place(was.line)
            how = f"shows {mark.text} here and {was.text}" if mark.text else "differs from that"
            found.append(Drift("changed", mark.line, f"{_named(mark)} {how} at {place}"))
        else:
            rarer = "less often in" if theirs[identity] else "not in"
            message = f"{_named(mark)} is {rarer} {original.source.name}"
            found.append(Drift("added", mark.line, message))
    for mark in lost:
        near = next((here for there, here in reversed(lines) if there <= mark.line), 1)
        place = original.source.place(mark.line)
        found.append(Drift("dropped", near, f"{_named(mark)} of {place} is missing near here"))
    yield from sorted(dict.fromkeys(found), key=lambda each: each.line)


def _shown(page: LivePage) -> defaultdict[Any, list[Mark]]:
    found = defaultdict(list)
    for mark in page.marks:
        is_typed = (mark.kind == "formula" and not mark.keys) or (mark.kind == "ref" and mark.key)
        if mark.kind in _NOUNS and not is_typed:
            found[_identity(mark, page)].append(mark)
    for identity in (each for each in found if each[0] in ("explore", "citation", "ref")):
        del found[identity][1:]
    return found


def _identity(mark: Mark, page: LivePage) -> Any:
    if mark.kind in ("claim", "explore"):
        return mark.kind, re.sub(r"\s", "", mark.expression).replace("'", '"')
    if mark.kind == "citation":
        return mark.kind, frozenset(work.key for work in mark.content.works)
    if mark.kind == "box":
        return mark.kind, mark.text, mark.label, mark.content
    if mark.kind == "equation":
        return mark.kind, mark.label, _WORDING.sub("", mark.text)
    keys = frozenset(key.removeprefix(f"{page.task}.") for key in mark.keys)
    # Compare only a number's digits, so that 1,234.5 may be written as 1 234,5.
    shown = as_text(mark.content) if mark.kind == "value" and mark.content else mark.text
    digits = re.findall(r"\d", shown) if _NOUNS[mark.kind] == "value" else []
    return mark.kind, keys, mark.label, "".join(digits)


def _named(mark: Mark) -> str:
    if mark.kind == "box":
        return f"the {mark.text} `{mark.label or mark.content}`".removesuffix(" ``")
    name = mark.expression or mark.label or written(mark.text)
    return f"the {mark.family or _NOUNS[mark.kind]} `{name}`"
