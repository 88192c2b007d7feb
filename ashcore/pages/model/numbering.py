"""Numbers the tables, figures and equations in one sequence each through the whole book."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from ashcore.errors import suggest
from ashcore.pages.model.downloads import slug
from ashcore.pages.model.latex import as_words
from ashcore.pages.model.marks import LivePage, Mark, Problem
from ashcore.results import File


class Target(NamedTuple):
    """The numbered table, figure or equation that a cross-reference points to."""

    words: str
    url: str
    anchor: str
    number: str = "?"


class Numbering:
    """Numbers the tables, figures and equations. One that is shown twice keeps its first number."""

    def __init__(self, pages: Iterable[LivePage] = ()) -> None:
        self.targets: dict[tuple[Any, ...], Target] = {}
        self._labelled: dict[str, tuple[str, Mark]] = {}
        self._repeated: list[tuple[LivePage, Problem]] = []
        counts: Counter[str] = Counter()
        for page in pages:
            for mark in page.numbered_marks():
                assert mark.family
                target = self.targets.get(mark.identities[0])
                if target is None:
                    counts[mark.family] += 1
                    number = str(counts[mark.family])
                    target = Target(mark.family, page.source.url, anchor_of(mark), number)
                for identity in mark.identities:
                    self.targets.setdefault(identity, target)
                self._note_label(page, mark)

    def _note_label(self, page: LivePage, mark: Mark) -> None:
        place = page.source.place(mark.line)
        first_place, first = self._labelled.setdefault(mark.label, (place, mark))
        is_another = first is not mark and set(first.identities[1:]).isdisjoint(mark.identities)
        if mark.label and is_another:
            cause = f"the label '{mark.label}' is taken, at {first_place}"
            self._repeated.append((page, Problem(place, cause)))

    def target(self, mark: Mark, page: LivePage) -> Target:
        """Return a reference's target, named in the page's language. Prefer a copy on this page."""
        found = self.targets.get(mark.identities[0], Target("?", page.source.url, ""))
        for shown in page.numbered_marks():
            if self.targets.get(shown.identities[0]) is found:
                found = found._replace(url=page.source.url, anchor=anchor_of(shown))
                break
        words = page.language.words
        nouns = {"table": words("Table"), "figure": words("Figure"), "equation": words("Equation")}
        noun = nouns.get(found.words)
        named = words("{noun} {number}", noun=noun, number=found.number) if noun else found.words
        return found._replace(words=named)

    def problems(self, page: LivePage) -> Iterator[Problem]:
        yield from (problem for owner, problem in self._repeated if owner is page)
        for mark in page.marks:
            if mark.kind == "ref" and mark.identities[0] not in self.targets:
                cause = f"no page shows {'.'.join(mark.key)} with a number"
                if mark.label:
                    hint = suggest(mark.label, filter(None, self._labelled))
                    cause = f"nothing has the label '{mark.label}'{hint}"
                yield Problem(page.source.place(mark.line), f"{mark.expression}: {cause}")


def anchor_of(mark: Mark) -> str:
    if mark.slot and not mark.label:
        return f"{mark.family}-{slug(mark.key[1:])}-{mark.slot[1]}-{mark.slot[-1]}"
    return mark.label or f"{mark.family}-{slug(mark.key)}"


def fixed_words(mark: Mark) -> str | None:
    """Return a tag's output as plain text, or None if it needs a number that is not yet known."""
    if isinstance(mark.exhibit, File) and mark.kind == "link":
        return mark.exhibit.name
    if mark.kind in ("formula", "equation"):
        return as_words(mark.text)
    if mark.kind in ("ref", "citation", "still_caption") or (mark.family and mark.exhibit):
        return None
    if mark.kind == "gap":
        return f"[{mark.text}]"
    return "" if mark.is_block else mark.text
