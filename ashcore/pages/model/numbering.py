"""Numbers a book's chapters, sections, figures and boxes, and finds what each label names."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from markdown.extensions.toc import slugify

from ashcore.errors import suggest
from ashcore.languages.words import Words
from ashcore.pages.model.downloads import slug
from ashcore.pages.model.marks import LivePage, Mark, Problem
from ashcore.pages.model.outline import Heading, Outline
from ashcore.pages.model.plain_maths import as_words
from ashcore.results import File

NOUNS = {
    "table": "Table", "figure": "Figure", "equation": "Equation", "theorem": "Theorem",
    "lemma": "Lemma", "corollary": "Corollary", "proposition": "Proposition",
    "definition": "Definition", "assumption": "Assumption", "example": "Example",
    "remark": "Remark", "algorithm": "Algorithm", "exercise": "Exercise", "proof": "Proof",
    "solution": "Solution", "appendix": "Appendix", "listing": "Listing",
    "conjecture": "Conjecture", "axiom": "Axiom", "criterion": "Criterion", "property": "Property",
    "observation": "Observation", "tip": "Tip", "note": "Note", "warning": "Warning",
    "important": "Important", "caution": "Caution",
}  # fmt: skip
OF_EQUATION = "equation-"  # In MyST, an equation and a section may have the same label.
_HAS_MARKUP = re.compile(r"[*_`$<{\[\U000f0000-\U000f00ff]")
_SHOW_THEIR_NUMBER = ("box", "equation")
_SOLVED = ("exercise", "example")
_PROVED = NOUNS.keys() - {"table", "figure", "proof", "solution", "appendix"}


class Target(NamedTuple):
    """What a cross-reference points to. `kind` is a family, "section", "proof" or the like."""

    kind: str
    url: str
    anchor: str
    number: str = ""
    title: str = ""  # A heading's own words name it if it has no number.
    of: str = ""  # This is the label of what a proof proves, or a solution solves.


class _Labelled(NamedTuple):
    place: str
    identities: list[tuple[Any, ...]]


class Numbering:
    """Numbers `outlines` in order, with what `pages` show. A thing shown twice has one number."""

    def __init__(self, outlines: Iterable[Outline], pages: Mapping[str, LivePage]) -> None:
        self.targets: dict[tuple[Any, ...], Target] = {}
        self.chapters: dict[int, Target] = {}  # The key is a page's number in placeholders.
        self.solutions: dict[str, Target] = {}  # The key is the exercise's label.
        self._labelled: dict[str, _Labelled] = {}
        self._repeated: dict[str, list[Problem]] = {}
        self._outlines: dict[str, Outline] = {}
        self._counts: Counter[tuple[str, str]] = Counter()
        numbers: dict[str, str] = {}
        for outline in outlines:
            source, number = outline.source, ""
            if outline.role:
                above = numbers.get(outline.parent, "")
                kind = "section" if above else outline.role
                count = self._count(above, kind)
                number = letters(count).upper() if kind == "appendix" else str(count)
                numbers[source.shared_path] = number = f"{above}.{number}".lstrip(".")
                self._counts[number, "section"] = sum(
                    len(h.place or ()) == 1 for h in outline.headings
                )
                self.chapters[outline.number] = Target(kind, source.url, "", number)
            self._outlines[source.name] = outline
            self.targets["label", page_label(source.name)] = self.place_in(outline, -1)
            for heading in (each for each in outline.headings if each.line):
                self.targets.setdefault(("label", heading.anchor), self.section(outline, heading))
                self._note_label(source.name, heading.anchor, source.place(heading.line), [])
            if page := pages.get(source.name):
                self._number_marks(page, outline, number.partition(".")[0])

    def _count(self, chapter: str, kind: str) -> int:
        self._counts[chapter, kind] += 1
        return self._counts[chapter, kind]

    def _number_marks(self, page: LivePage, outline: Outline, chapter: str) -> None:
        whole = Target("figure", "", "")
        indexes = {id(mark): index for index, mark in enumerate(page.marks)}
        for mark in (each for each in page.numbered_marks() if each.identities):
            target = self.targets.get(mark.identities[0])
            # Another tool's book may use a label on two pages. Each page then means its own.
            is_apart = target and (target.url != page.source.url or mark.kind in _SHOW_THEIR_NUMBER)
            is_again = is_apart and page.source.is_of_another_tool
            if target is None or (is_again and mark.label):
                title = "" if _HAS_MARKUP.search(mark.caption) else mark.caption
                target = Target(
                    mark.family or mark.text, page.source.url, anchor_of(mark), title=title
                )
                if mark.letter:
                    number = f"{whole.number} ({mark.letter})"
                    target = target._replace(kind=whole.kind, number=number)
                elif mark.family:
                    count = self._count(chapter, mark.family)
                    target = target._replace(number=f"{chapter}.{count}".lstrip("."))
                elif mark.kind == "target":  # A plain label stands for the section that it is in.
                    above = outline.heading_above.get(indexes[id(mark)], -1)
                    target = self.place_in(outline, above)._replace(anchor=mark.label)
                else:
                    target = target._replace(of=mark.content)
                self.targets |= {(page.name, mark.label, mark.line): target} if is_again else {}
                if page.source.is_of_another_tool and mark.label:
                    self.targets.setdefault((page.name, mark.label), target)
            whole = target if mark.family in ("figure", "table") else whole
            if target.kind == "solution":
                self.solutions.setdefault(target.of, target)
            for identity in mark.identities[: 1 if mark.letter else None]:
                self.targets.setdefault(identity, target)
            if mark.label:
                place = page.source.place(mark.line)
                self._note_label(page.name, mark.label, place, mark.identities[1:])

    def _note_label(
        self, page: str, label: str, place: str, identities: list[tuple[Any, ...]]
    ) -> None:
        """Note a label's use. It may be repeated only on another showing of the same result."""
        first = self._labelled.setdefault(label, own := _Labelled(place, identities))
        if first is not own and set(first.identities).isdisjoint(identities):
            cause = f"the label '{label}' is taken, at {first.place}"
            self._repeated.setdefault(page, []).append(Problem(place, cause))

    def section(self, outline: Outline, heading: Heading) -> Target:
        found = Target("section", outline.source.url, heading.anchor, title=heading.words)
        if heading.place is None or not (chapter := self.chapters.get(outline.number)):
            return found
        number = ".".join([chapter.number, *map(str, heading.place)])
        return found._replace(kind="section" if heading.place else chapter.kind, number=number)

    def place_in(self, outline: Outline, heading: int) -> Target:
        """Return the section with this index among a page's headings. -1 is the whole page."""
        words = [*(each.words for each in outline.headings), outline.source.name][0]
        return self.section(outline, [*outline.headings, Heading("", words, ())][heading])

    def _labelled_target(self, mark: Mark, page: LivePage) -> Target | None:
        """Find a label. Quarto and MyST also let a link name a heading of its page by its id."""
        identities = (
            (page.name, mark.label, mark.line),
            (page.name, mark.label),
            mark.identities[0],
            ("label", OF_EQUATION + mark.label),
        )
        found = next(filter(None, map(self.targets.get, identities)), None)
        if found is None and mark.kind == "pointer" and (outline := self._outlines.get(page.name)):
            anchors = [each.anchor for each in outline.headings]
            if (anchor := slugify(mark.label, "-")) in anchors:
                return self.place_in(outline, anchors.index(anchor))
        return found

    def target(self, mark: Mark, page: LivePage) -> Target:
        """Return what a mark refers to, or else its own target. Prefer a copy on this page."""
        wanted = Mark("ref", label=mark.content) if mark.kind == "box" and mark.content else mark
        is_lenient = page.source.is_of_another_tool  # Such a page shows an unknown label as it is.
        unknown = Target(
            "",
            page.source.url,
            wanted.label * is_lenient,
            title=wanted.label.removeprefix("page:") if is_lenient else "?",
        )
        found = self._labelled_target(wanted, page) or unknown
        for shown in page.numbered_marks() if found.kind in ("table", "figure") else ():
            if shown.identities and self.targets.get(shown.identities[0]) is found:
                return found._replace(url=page.source.url, anchor=anchor_of(shown))
        return found

    def name(self, target: Target, words: Words) -> str:
        """Return what a reference to `target` says, such as "Section 4.2"."""
        about = self.targets.get(("label", target.of))
        if about and about.number:
            return with_subject(target.kind, self.name(about, words), words)
        if not target.number:
            return words(NOUNS[target.kind]) if target.kind in NOUNS else target.title
        if target.kind == "chapter":
            return words("Chapter {number}", number=target.number)
        if target.kind == "section":
            return words("Section {number}", number=target.number)
        return words("{noun} {number}", noun=words(NOUNS[target.kind]), number=target.number)

    def problems(self, name: str, page: LivePage | None) -> Iterator[Problem]:
        yield from self._repeated.get(name, ())
        for mark in page.marks if page else ():
            if page and (cause := self._flaw(mark, page)):
                written = "" if mark.kind == "pointer" else f"{mark.expression}: "
                yield Problem(page.source.place(mark.line), written + cause)

    def _flaw(self, mark: Mark, page: LivePage) -> str:
        if mark.kind in ("ref", "pointer") and not self._labelled_target(mark, page):
            if mark.label.startswith("page:"):
                return f"the book has no page '{mark.label.removeprefix('page:')}'"
            if not mark.label:
                return f"no page shows {'.'.join(mark.key)} with a number"
            return f"nothing has the label '{mark.label}'{suggest(mark.label, self._labelled)}"
        if mark.kind == "box" and mark.content:
            kinds = _SOLVED if mark.text == "solution" else _PROVED
            valid = [each for each in self._labelled if self.targets["label", each].kind in kinds]
            if mark.content not in valid:
                what = "no exercise" if mark.text == "solution" else "nothing to prove"
                return f"{what} has the label '{mark.content}'{suggest(mark.content, valid)}"
        return ""


def with_subject(kind: str, subject: str, words: Words) -> str:
    """Return the title of a proof or a solution, such as "Proof of Theorem 4.1"."""
    if kind == "proof":
        return words("Proof of {subject}", subject=subject)
    return words("Solution to {subject}", subject=subject)


def page_label(name: str) -> str:
    """Return the label of the page at this path from the book's root, with or without a suffix."""
    path = re.sub(r"\.(?:md|qmd|ipynb)$", "", name.partition("/")[2])
    return "page:" + re.sub(r"[^\w:.-]+", "-", path.casefold())


def letters(count: int) -> str:
    """Return "a" for 1, "z" for 26 and "aa" for 27."""
    return letters((count - 1) // 26) + chr(ord("a") + (count - 1) % 26) if count else ""


def anchor_of(mark: Mark) -> str:
    """Return the id of a mark's element. A box that nothing can refer to has none."""
    if mark.label or mark.kind == "box":
        return mark.label or (f"solution-{mark.content}" if mark.text == "solution" else "")
    if mark.slot:
        return f"{mark.family}-{slug(mark.key[1:])}-{mark.slot[1]}-{mark.slot[-1]}"
    return f"{mark.family}-{slug(mark.key or mark.identity)}" if mark.family else ""


def fixed_words(mark: Mark) -> str | None:
    """Return a tag's output as plain text, or None if it needs a number that is not yet known."""
    if isinstance(mark.exhibit, File) and mark.kind == "link":
        return mark.exhibit.name
    if mark.kind in ("formula", "equation"):
        return as_words(mark.text)
    is_numbered = mark.family and mark.kind not in ("still", "target")
    if mark.kind in ("ref", "pointer", "citation", "still_caption") or is_numbered:
        return None
    if mark.kind == "gap":
        return f"[{mark.text}]"
    return "" if mark.is_block or mark.kind == "caption" else mark.text
