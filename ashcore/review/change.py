"""Defines `Change`, the record of one difference between two versions of a book."""

from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from ashcore.results import Figure, File
from ashcore.results.decode import Key
from ashcore.review.wording import Line, Part, kept

ChangeKind = Literal[
    # The next kinds of change are found by comparing two sites' pages.
    "text", "code", "table", "figure", "markup", "source", "file", "page", "search", "theme",
    "claim",
    # The next kinds, and also "figure" and "file", are found by comparing two results.
    "value", "cell", "output", "check", "warning",
    # This kind groups all the differences in one task's result that no page shows.
    "result",
]  # fmt: skip
ClaimEvent = Literal["removed", "edited", "false", "true", "added"]


class TableSpot(NamedTuple):
    """A cell's place in the new table. A row that was removed has the index -1."""

    row: int
    column: str  # This is the column's heading, or "*" for the whole row.


@dataclass
class Change:
    """One difference between two books. `lines` are for a person; `old` and `new` for a program."""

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
    # Each changed value in a sentence is a part.
    parts: list["Change"] = field(default_factory=list)

    # `expressions` (a tag's old and new source) and `event` are for a claim or a value in prose.
    expressions: Part = kept("")  # noqa: RUF009 (a tuple cannot be changed)
    event: ClaimEvent | None = None

    # `steps` is the path to a value that differs between two results: the task's id, then keys. For
    # a table cell, it ends with the row and the column.
    steps: Key = ()
    row_label: str = ""

    # The fields below describe a change to a table or a figure that a page shows.
    cells: set[TableSpot] = field(default_factory=set)
    is_renumbering: bool = False  # Only the number of a figure, a section or the like differs.
    shifts_numbers: bool = False  # Something with a number was added, removed or moved.

    @property
    def owner(self) -> str:
        """Return the changed value's dotted key or, for a table cell, the table's key."""
        return ".".join(self.steps[:-2] if self.kind == "cell" else self.steps)


def overlaps(one: str, other: str) -> bool:
    """Return whether two dotted keys are equal or one is inside the other, as `a.b` is in `a`."""
    return f"{one}.".startswith(f"{other}.") or f"{other}.".startswith(f"{one}.")
