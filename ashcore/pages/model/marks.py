"""A page as data: its Markdown, and a `Mark` for each value, table or claim that a tag produced.

In the Markdown, each mark is a placeholder of two private-use characters, called a token. Markdown
and highlighters pass those through unchanged, so no value is ever read as markup.
"""

import copy
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from ashcore.engine.outcome import Input
from ashcore.languages.language import Language
from ashcore.pages.model.downloads import exhibit_bytes
from ashcore.pages.model.notation import MathsRules
from ashcore.pages.model.placeholders import MAX_MARKS, make_token
from ashcore.pages.model.shown import MAX_ROWS_SHOWN, ResultPart, Shown
from ashcore.pages.model.sources import PageSource
from ashcore.pages.model.sources import Problem as Problem
from ashcore.results import Table
from ashcore.results.decode import Exhibit, Key

Kind = Literal[
    "text", "value", "ref", "link", "claim", "claim_end", "gap",
    "exhibit", "listing", "output", "checks", "warnings", "code", "open", "close", "explore",
    "formula", "equation", "citation", "bibliography", "still", "still_caption", "still_end",
    "box", "box_end", "panels", "panels_end", "caption", "caption_end", "indexed", "index",
    "target", "pointer",
]  # fmt: skip
NumberedBox = Literal[
    "theorem", "lemma", "corollary", "proposition", "definition", "assumption", "example", "remark",
    "algorithm", "exercise", "conjecture", "axiom", "criterion", "property", "observation",
]  # fmt: skip
NumberedCallout = Literal["tip", "note", "warning", "important", "caution"]
Family = Literal["table", "figure", "equation", "listing"] | NumberedBox | NumberedCallout

_INLINE = (
    *("text", "value", "ref", "link", "claim", "claim_end", "gap", "formula", "citation"),
    *("caption", "caption_end", "indexed", "target", "pointer"),
)


class TooManyMarks(Exception):
    pass


class Combination(NamedTuple):
    """The run of a matrix that a mark shows."""

    analysis: str
    command: str
    results: str  # This is the site path of the JSON that has the mark's value.


@dataclass(frozen=True)
class Mark:
    """One thing that a tag produced, such as a value, a table, a formula or a claim."""

    kind: Kind
    text: str = ""  # This is a value's text, a figure's description or a formula's LaTeX.
    expression: str = ""
    line: int = 0
    keys: tuple[str, ...] = ()  # These are the result keys that it shows, such as `a.mean`.
    exhibit: Exhibit | None = None
    key: Key = ()  # The table or figure is published under this key.
    identity: Key = ()  # This is the real key, of which `key` may hide private parts.
    height: int | None = None  # This is the height of an embedded frame.
    holds: bool | None = None  # This is a claim's verdict, or None if it could not be tested.
    content: Any = None  # This is extra data for the mark's kind, such as a listing's code.
    family: Family | None = None  # This says what it is numbered among, such as the figures.
    label: str = ""
    caption: str = ""  # The page gave this caption, or this title of a box.
    letter: str = ""  # This names a figure's panel, as the "b" of "Figure 3 (b)".
    width: str = ""  # A picture is shown at this CSS width.
    path: str = ""  # This is the site path of a file's translated copy.
    slot: tuple[Any, ...] = ()  # All slider variants of one figure have the same slot.
    part: ResultPart | None = None  # Showing this mark makes this part of a result public.
    combination: Combination | None = None
    printed_as: tuple[str, ...] = ()  # `ashcore run` prints what the mark shows under these names.
    turns: tuple[tuple[int, int], ...] = ()  # Each loop around the tag gives its line and its turn.

    def __str__(self) -> str:
        raise TypeError("a link, listing or frame cannot be joined to text; give it its own tag")

    @property
    def is_block(self) -> bool:
        return self.kind not in _INLINE

    @property
    def is_claim_edge(self) -> bool:
        return self.kind in ("claim", "claim_end")

    @property
    def is_unseen(self) -> bool:
        return self.is_claim_edge or self.kind in ("indexed", "target")

    def download(self) -> bytes:
        """Return the mark's table, figure or file as a download, with no row that is withheld."""
        exhibit = copy.copy(self.exhibit)
        assert exhibit
        if isinstance(exhibit, Table) and not (self.part and self.part.has_all_rows):
            exhibit.rows = exhibit.rows[:MAX_ROWS_SHOWN]
        return exhibit_bytes(exhibit)

    @property
    def analyses(self) -> list[str]:
        return list(dict.fromkeys(key.partition(".")[0] for key in self.keys))

    @property
    def identities(self) -> list[tuple[Any, ...]]:
        """Return the label, slot and key. Figures with any of these in common get one number."""
        label = ("label", self.label) if self.label else ()
        result = self.identity or self.key
        # One result that is shown under two captions makes two tables or figures.
        titled = ("caption", result, self.exhibit.caption) if self.part and self.exhibit else ()
        return [each for each in (label, self.slot, titled, result) if each]


class IndexTerm(NamedTuple):
    """An entry of the book's index. `sort` stands in for `term` when the entries are ordered."""

    term: str
    sub: str
    sort: str


class Variation(NamedTuple):
    """The text and values of an explorable passage for one combination of parameters."""

    wording: int
    first_mark: int  # This variation's `marks` stand in for the page's marks from this index on.
    marks: list[Mark]


@dataclass(frozen=True)
class Explorable:
    axes: dict[str, list[Any]]
    start: int
    variations: list[Variation]  # These are ordered so that the last parameter changes fastest.
    shown_as: dict[str, str] = field(default_factory=dict)  # This translates the controls' labels.

    def places_of_start(self) -> list[int]:
        """Return the index of each parameter's value in the combination that is shown first."""
        places, rest = [], self.start
        for values in reversed(self.axes.values()):
            rest, place = divmod(rest, len(values))
            places.append(place)
        return places[::-1]


@dataclass
class LivePage:
    source: PageSource
    number: int
    markdown: str = ""
    front_matter: dict[str, str] = field(default_factory=dict)  # Only fields with tags are here.
    marks: list[Mark] = field(default_factory=list)
    shown: list[int] = field(default_factory=list)  # These are indexes of `marks` in the HTML.
    # This maps each analysis that the page uses to the line of its first use.
    uses: dict[str, int] = field(default_factory=dict)
    keys_read: set[str] = field(default_factory=set)
    shows: Shown = field(default_factory=Shown)
    task: str = ""  # This is the id of the task that runs the page's cells.
    problems: list[Problem] = field(default_factory=list)
    warnings: list[Problem] = field(default_factory=list)
    placed_warnings: set[str] = field(default_factory=set)
    language: Language = field(default_factory=Language)
    untranslated: dict[str, int] = field(default_factory=dict)  # Each text maps to its line.
    code_read: set[Input] = field(default_factory=set)
    maths: MathsRules = field(default_factory=MathsRules)
    differs_in_print: bool = False

    @property
    def name(self) -> str:
        return self.source.name

    def add(self, mark: Mark) -> str:
        """Store something that a tag produced, and return its placeholder for the Markdown."""
        if len(self.marks) == MAX_MARKS:
            raise TooManyMarks(f"more than {MAX_MARKS:,} values in one page; use a Table")
        self.marks.append(mark)
        return self.token(len(self.marks) - 1)

    def token(self, index: int) -> str:
        return make_token(self.number, index)

    def fail(self, line: int, cause: str, details: str = "") -> None:
        problem = Problem(self.source.place(line), cause, details)
        if problem not in self.problems:  # A loop would report the same error many times.
            self.problems.append(problem)

    def doubt(self, line: int, cause: str) -> None:
        """Report a fault that Quarto and Jupyter Book only warn of, so that their pages build."""
        if self.source.is_of_another_tool:
            self.warnings.append(Problem(self.source.place(line), cause))
        else:
            self.fail(line, cause)

    def unfrozen_asks(self) -> Iterator[tuple[str, str]]:
        """Yield the id of each frozen task that lacks what a tag asks for, with a message."""
        for each in self.shows.unfrozen:
            place = self.source.place(each.line)
            yield each.task_id, f"{place} asks for {each.expression}, which was not frozen"

    def translated_files(self) -> dict[str, bytes]:
        """Return the contents of the files that were translated for this page, by site path."""
        passages = [mark.content for mark in self.marks if mark.kind == "explore"]
        marks = [*self.marks, *(m for each in passages for v in each.variations for m in v.marks)]
        return {each.path: each.download() for each in marks if each.path}

    def shown_marks(self, kind: Kind) -> list[Mark]:
        return [self.marks[index] for index in self.shown if self.marks[index].kind == kind]

    def numbered_marks(self) -> list[Mark]:
        """Return what a reference can lead to, which includes panels, proofs and solutions."""
        shown = (self.marks[index] for index in self.shown)
        return [
            each for each in shown if each.family or each.letter or each.kind in ("box", "target")
        ]
