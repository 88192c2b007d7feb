"""A page as data: its Markdown, with a mark for each thing that a tag produced.

In the Markdown a token stands for each mark. A token is two private-use characters, which Markdown
and highlighters pass through and anchors drop. So no value is ever read as markup.
"""

from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from ashcore.engine.outcome import Input
from ashcore.languages.language import Language
from ashcore.pages.model.notation import MathsRules
from ashcore.pages.model.placeholders import MAX_MARKS, make_token
from ashcore.pages.model.shown import ResultPart, Shown
from ashcore.pages.model.sources import PageSource
from ashcore.results import File
from ashcore.results.decode import Exhibit, Key

Kind = Literal[
    "text", "value", "ref", "link", "claim", "claim_end", "gap",
    "exhibit", "listing", "output", "checks", "warnings", "code", "open", "close", "explore",
    "formula", "equation", "citation", "bibliography", "still", "still_caption", "still_end",
]  # fmt: skip
Family = Literal["table", "figure", "equation"]

_INLINE = ("text", "value", "ref", "link", "claim", "claim_end", "gap", "formula", "citation")


class TooManyMarks(Exception):
    pass


@dataclass(frozen=True)
class Mark:
    kind: Kind
    text: str = (
        ""  # of a `gap`, why nothing is shown; of a figure, its description; a formula's LaTeX
    )
    expression: str = ""
    line: int = 0
    keys: tuple[str, ...] = ()  # the dotted keys behind it, each led by its analysis
    exhibit: Exhibit | None = None
    key: Key = ()  # under which the exhibit is published
    identity: Key = ()  # the exhibit's key in its result, if that may differ
    height: int | None = None  # of a file shown in a frame
    holds: bool | None = None  # of a claim; None if it could not be checked
    content: Any = None  # a listing's code, a list's checks, an output's stream, an `Explorable`
    family: Family | None = None  # the run of numbers that it takes its own from, if it has one
    label: str = ""
    path: str = ""  # in the site, of a file that was translated for this page
    slot: tuple[Any, ...] = ()  # shared by the figures that take turns in an explorable passage
    part: ResultPart | None = None  # what it shows of a result

    def __str__(self) -> str:
        raise TypeError("a link, listing or frame cannot be joined to text; give it its own tag")

    @property
    def is_block(self) -> bool:
        return self.kind not in _INLINE

    @property
    def is_claim_edge(self) -> bool:
        return self.kind in ("claim", "claim_end")

    @property
    def analyses(self) -> list[str]:
        return list(dict.fromkeys(key.partition(".")[0] for key in self.keys))

    @property
    def identities(self) -> list[tuple[Any, ...]]:
        """Marks that share one of these are the same table or figure, with one number."""
        label = ("label", self.label) if self.label else ()
        return [each for each in (label, self.slot, self.identity or self.key) if each]


class Variation(NamedTuple):
    """An explorable passage in one combination."""

    wording: int
    first_mark: int  # from this one on, the wording's marks give way to `marks`
    marks: list[Mark]


@dataclass(frozen=True)
class Explorable:
    axes: dict[str, list[Any]]
    start: int
    variations: list[Variation]  # the last parameter changes fastest
    shown_as: dict[str, str] = field(default_factory=dict)  # its controls' texts, translated

    def places_of_start(self) -> list[int]:
        """The index of each parameter's value in the opening combination."""
        places, rest = [], self.start
        for values in reversed(self.axes.values()):
            rest, place = divmod(rest, len(values))
            places.append(place)
        return places[::-1]


class Problem(NamedTuple):
    place: str
    cause: str
    details: str = ""

    def __str__(self) -> str:
        return "\n".join(filter(None, (": ".join(filter(None, self[:2])), self.details)))


@dataclass
class LivePage:
    source: PageSource
    number: int
    markdown: str = ""
    front_matter: dict[str, str] = field(default_factory=dict)  # the fields that held tags
    marks: list[Mark] = field(default_factory=list)
    shown: list[int] = field(default_factory=list)  # the marks that reached the HTML, in order
    uses: dict[str, int] = field(default_factory=dict)  # each analysis' first line
    keys_read: set[str] = field(default_factory=set)
    shows: Shown = field(default_factory=Shown)
    task: str = ""  # the id of the task that runs its cells
    problems: list[Problem] = field(default_factory=list)
    warnings: list[Problem] = field(default_factory=list)
    placed_warnings: set[str] = field(default_factory=set)
    language: Language = field(default_factory=Language)
    untranslated: dict[str, int] = field(default_factory=dict)  # each text's first line
    code_read: set[Input] = field(default_factory=set)
    maths: MathsRules = field(default_factory=MathsRules)

    @property
    def name(self) -> str:
        return self.source.name

    def add(self, mark: Mark) -> str:
        """The token for a new mark."""
        if len(self.marks) == MAX_MARKS:
            raise TooManyMarks(f"more than {MAX_MARKS:,} values in one page; use a Table")
        self.marks.append(mark)
        return self.token(len(self.marks) - 1)

    def token(self, index: int) -> str:
        return make_token(self.number, index)

    def fail(self, line: int, cause: str, details: str = "") -> None:
        problem = Problem(self.source.place(line), cause, details)
        if problem not in self.problems:  # a loop meets it again
            self.problems.append(problem)

    def translated_files(self) -> dict[str, bytes]:
        """By their paths in the site."""
        passages = [mark.content for mark in self.marks if mark.kind == "explore"]
        marks = [*self.marks, *(m for each in passages for v in each.variations for m in v.marks)]
        return {m.path: m.exhibit.data for m in marks if m.path and isinstance(m.exhibit, File)}

    def shown_marks(self, kind: Kind) -> list[Mark]:
        return [self.marks[index] for index in self.shown if self.marks[index].kind == kind]

    def numbered_marks(self) -> list[Mark]:
        return [self.marks[index] for index in self.shown if self.marks[index].family]
