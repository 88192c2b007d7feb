"""Defines the paragraphs, tables and pictures into which a page is split for comparing."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple


class Span(NamedTuple):
    start: int
    end: int
    kind: Literal["value", "claim", "number", "link", "style", "run"]
    detail: str  # This is a value's index, an address, a style's name or a matrix's run.


@dataclass(frozen=True)
class Block:
    kind: Literal["text", "code", "table", "picture", "script", "passage"]
    text: str = ""  # For a picture, this is its digest or its address.
    spans: tuple[Span, ...] = ()
    mark: str = ""  # This is the provenance id of the enclosing table, figure or output.
    title: str = ""  # This is the caption of the table or figure that contains the block.
    rows: tuple[tuple["Block", ...], ...] = ()  # A table's first row is its header.
    labels: tuple[str, ...] = ()  # These are a picture's texts, or a passage's slider settings.
    source: str = ""  # This is a picture's SVG, or a slider passage's data file names.

    def cut(self, start: int, end: int) -> "Block":
        spans = (
            span._replace(start=max(span.start, start) - start, end=min(span.end, end) - start)
            for span in self.spans
            if (span.start < end and span.end > start) or start <= span.start == span.end <= end
        )
        return replace(self, text=self.text[start:end], spans=tuple(spans))

    def words_of(self, span: Span) -> str:
        return self.text[span.start : span.end].strip()

    def with_cells(self) -> Iterator["Block"]:
        yield self
        yield from (cell for row in self.rows for cell in row)


class Origin(NamedTuple):
    """Where a value or claim in a page comes from, according to the page's provenance data."""

    kind: str = ""
    expression: str = ""
    place: str = ""
    holds: bool | None = None
    keys: tuple[str, ...] = ()
    details: str = ""  # This has the names that the value is printed by, and its loops' turns.

    @property
    def bare(self) -> str:
        """Return the expression without its white space, so that two can be compared."""
        return "".join(self.expression.split())


@dataclass
class Reading:
    blocks: list[Block]
    # The key is the number of a value or claim in its page, as text: "0", "1" and so on.
    origins: dict[str, Origin] = field(default_factory=dict)
    panels: dict[str, dict[str, str]] = field(default_factory=dict)
    around: list[str] = field(default_factory=list)  # This is the text of the theme's menus.
    generator: str = ""  # This names the site generator and the theme, with their versions.
    description: str = ""
    inputs: list[str] = field(default_factory=list)  # The panels list these files, with digests.

    def origin(self, mark: str) -> Origin:
        return self.origins.get(mark, Origin())
