"""One change, in the form that both reports print."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from ashcore.results import Figure, File
from ashcore.review.wording import Line

ChangeKind = Literal[
    "text", "code", "table", "figure", "markup", "source", "file", "page", "search", "theme",
    "result",
]  # fmt: skip


class ValueChange(NamedTuple):
    place: str
    expression: str
    old: str
    new: str
    old_sentence: str
    new_sentence: str


@dataclass
class Change:
    kind: ChangeKind
    lines: list[Line]
    title: str = ""  # what it is in, or near, in the book's words
    page: str = ""  # the page's source
    place: str = ""  # the same, with a line where that is known
    file: str = ""  # in the site
    keys: list[str] = field(default_factory=list)  # of the results behind the changed part
    names: list[str] = field(default_factory=list)  # of the values, if they are in no page
    pictures: tuple[Figure | File, ...] = ()
    values: list[ValueChange] = field(default_factory=list)
    cells: set[tuple[int, str]] | None = None  # of a table: each new row's index, and a column
    is_renumbering: bool = False  # only the number of a table or figure differs
    shifts_numbers: bool = False  # a numbered table or figure came or went


@dataclass
class ClaimChange:
    change: Literal["removed", "edited", "false", "true", "added"]
    page: str
    place: str
    old_expression: str
    expression: str
    old: bool | None  # None if it is new, or could not be checked
    new: bool | None
    sentence: str
    keys: list[str] = field(default_factory=list)


def overlaps(one: str, other: str) -> bool:
    """Whether one dotted key is the other, or a part of it."""
    return f"{one}.".startswith(f"{other}.") or f"{other}.".startswith(f"{one}.")
