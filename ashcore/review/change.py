"""Defines `Change`, the record of one difference between two versions of a book."""

from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from ashcore.results import Figure, File
from ashcore.results.decode import Key
from ashcore.review.wording import Line, Part, kept

ChangeKind = Literal[
    # These are found by comparing two sites.
    "text", "code", "table", "figure", "markup", "source", "file", "page", "search", "theme",
    "claim",
    # These are found by comparing two results, which can also differ in a figure or a file.
    "value", "cell", "output", "check", "warning",
    # This gathers the differences in one result that no page shows.
    "result",
]  # fmt: skip
ClaimEvent = Literal["removed", "edited", "false", "true", "added"]


class TableSpot(NamedTuple):
    """A cell's place in the new table. A row that was removed has the index -1."""

    row: int
    column: str  # This is the column's heading, or "*" for the whole row.


@dataclass
class Change:
    """`lines` describe the change for a person. `old` and `new` give it exactly, for a program."""

    kind: ChangeKind
    lines: list[Line] = field(default_factory=list)
    title: str = ""  # This says what changed: a caption, or a claim's sentence, for example.
    page: str = ""  # This is the path of the page's source file.
    place: str = ""  # This is the page's path with a line number, where the line is known.
    file: str = ""  # This is the path, in the site, of the file that differs.
    keys: list[str] = field(default_factory=list)  # These dotted keys name the results behind it.
    old: Any = None
    new: Any = None
    pictures: tuple[Figure | File, ...] = ()
    parts: list["Change"] = field(default_factory=list)  # A sentence has one for each value in it.

    # These fields are for a claim, or for one value in a sentence.
    expressions: Part = kept("")  # noqa: RUF009 (a tuple cannot be changed)
    event: ClaimEvent | None = None

    # These fields are for a difference between two results.
    steps: Key = ()  # These start with the task's id. A cell's end with its row and its column.
    row_label: str = ""

    # These fields are for a table or a figure in a page.
    cells: set[TableSpot] = field(default_factory=set)
    is_renumbering: bool = False  # Only the number of a table or a figure differs.
    shifts_numbers: bool = False  # A numbered table or figure was added or removed.

    @property
    def owner(self) -> str:
        """Return the dotted key that a page would use. For a cell, that is its table's key."""
        return ".".join(self.steps[:-2] if self.kind == "cell" else self.steps)


def overlaps(one: str, other: str) -> bool:
    """Return whether two dotted keys are equal or one is inside the other, as `a.b` is in `a`."""
    return f"{one}.".startswith(f"{other}.") or f"{other}.".startswith(f"{one}.")
