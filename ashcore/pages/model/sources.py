"""Defines what every page format must provide. `ashcore.pages.formats` has the subclasses."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import ClassVar, Literal, NamedTuple

from markdown import Markdown

from ashcore.engine.cells.options import Cell, check_options
from ashcore.files.notebook import Notebook
from ashcore.pages.model.tags import Tag

LineOf = Callable[[int], int]  # This gives the line number for an offset in the page's Markdown.
_NO_NOTEBOOK = Notebook([], None)


class Problem(NamedTuple):
    place: str
    cause: str
    details: str = ""

    def __str__(self) -> str:
        return "\n".join(filter(None, (": ".join(filter(None, self[:2])), self.details)))


@dataclass(frozen=True)
class PageSource(ABC):
    """A page as Markdown that is ready to convert, with the way back to its own file's lines."""

    name: str  # This is the path of the page's file, from the book's root.
    markdown: str  # Other plugins and includes have already changed this text.
    url: str = ""
    file_text: str = ""  # This is the text as the author saved it.
    front_matter: Mapping[str, object] = field(default_factory=dict)
    download: str = ""  # This is the address at which readers can download the page's own file.
    language: str = ""  # This is empty unless the page's language differs from its edition's.
    shared_path: str = ""  # A page and all its translations have this path in common.
    read_errors: Sequence[Problem] = ()
    read_warnings: Sequence[Problem] = ()
    book_options: Mapping[str, object] = field(default_factory=dict)  # These are for all its cells.
    notebook: Notebook = _NO_NOTEBOOK  # It has no cells unless the file is a notebook.

    # This is True for a format, like a notebook, that the site's Markdown extensions do not parse.
    has_own_markdown: ClassVar[bool] = False
    maths_syntax: ClassVar[Literal["page", "jupyter", "marked"]] = "page"
    is_of_another_tool: ClassVar[bool] = False  # This is True for a page of Quarto or MyST.

    @property
    @abstractmethod
    def options(self) -> object:
        """Return the options that the author wrote for this page under the key `ashcore`."""

    @abstractmethod
    def place(self, line: int) -> str:
        """Say where a line of `markdown` is in the author's file, as in `docs/a.md:12`."""

    @abstractmethod
    def cells(self, cell_tags: list[Tag], line_of: LineOf) -> list[Cell]:
        """Return the page's code cells, one for each of the tags that stand for them."""

    @abstractmethod
    def own_tags(self, tags: list[Tag], names: Collection[str], line_of: LineOf) -> list[Tag]:
        """Return the tags that are meant for ashcore. `names` has its analyses and functions."""

    @property
    def cell_defaults(self) -> dict[str, object]:
        own = check_options(self.options)[0] if isinstance(self.options, Mapping) else {}
        return {**self.book_options, **own}

    @property
    def included(self) -> Collection[str]:
        """Return the files that the format's own reader took in, by path from the book's root."""
        return ()

    @property
    def is_draft(self) -> bool:
        return False

    @property
    def markdown_kind(self) -> str:
        """Return a name for the rules that `set_up` gives a converter."""
        return self.maths_syntax

    def sections(self) -> list[tuple[int, int]]:
        """Return the start and end of each part of `markdown`. No formula spans two parts."""
        return [(0, len(self.markdown))]

    def whole_text(self) -> str:
        """Return all that the author wrote, including the parts that the page leaves out."""
        return self.markdown

    def set_up(self, markdown: Markdown, highlight: Callable[[str, str], str]) -> None:  # noqa: B027
        """Make a converter follow this format's rules, if the format has its own Markdown."""
