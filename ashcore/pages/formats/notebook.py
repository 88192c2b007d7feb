"""Reads a Jupyter notebook so that it can be shown as a page."""

import re
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass

from markdown import Markdown

from ashcore.engine.cells.options import Cell, notebook_cells
from ashcore.errors import InputError
from ashcore.files.notebook import Notebook, NotebookCell, read_notebook
from ashcore.pages.formats.jupyter import CELL_BREAK, read_as_jupyter
from ashcore.pages.model.sources import LineOf, PageSource, Problem
from ashcore.pages.model.tags import CELL, Tag, is_ours

_SPACED_NAME = re.compile(r"\{\{ [^\W\d]")


@dataclass(frozen=True)
class NotebookSource(PageSource):
    has_own_markdown = True
    maths_syntax = "jupyter"

    @property
    def options(self) -> object:
        return self.notebook.options

    def place(self, line: int) -> str:
        above = "\n".join(self.markdown.split("\n")[:line]).split(CELL_BREAK)
        return f"{self.name}: cell {len(above)}, line {len(above[-1].splitlines()) or 1}"

    def cells(self, cell_tags: list[Tag], line_of: LineOf) -> list[Cell]:
        return notebook_cells(self.notebook.cells, self.name, self.cell_defaults)

    def own_tags(self, tags: list[Tag], names: Collection[str], line_of: LineOf) -> list[Tag]:
        """Leave out braces such as `{{1, 2}, {3}}`, which are ordinary text in Jupyter."""
        code = (cell.text for cell in self.notebook.cells if cell.kind == "code")
        own = set(tags_naming_something(tags, names, code))
        return [t for t in tags if t in own or (t.kind == "output" and _SPACED_NAME.match(t.text))]

    def sections(self) -> list[tuple[int, int]]:
        breaks = [at for each in re.finditer(CELL_BREAK, self.markdown) for at in each.span()]
        edges = [0, *breaks, len(self.markdown)]
        return list(zip(edges[::2], edges[1::2], strict=True))

    def whole_text(self) -> str:
        return "\n".join([self.markdown, *(cell.text for cell in self.notebook.cells)])

    def set_up(self, markdown: Markdown, highlight: Callable[[str, str], str]) -> None:
        depth = self.url.count("/") - self.download.count("/")
        read_as_jupyter(markdown, highlight, "../" * depth)


def tags_naming_something(
    tags: list[Tag], names: Collection[str], code: Iterable[str]
) -> list[Tag]:
    """Return the statements, and the tags that name one of `names` or a word of the `code`."""
    known = {*names, f"{CELL}(", *re.findall(r"\w+", " ".join(code))}.union(
        *(t.binds() for t in tags)
    )
    values = (t for t in tags if t.kind == "output" and (t.is_inline_code or is_ours(t, known)))
    return sorted([*values, *(t for t in tags if t.kind == "statement")], key=lambda tag: tag.start)


def read_notebook_page(path: str, name: str) -> NotebookSource:
    try:
        notebook = read_notebook(path, name)
    except InputError as error:
        return NotebookSource(
            name, "", read_errors=[Problem("", str(error))], notebook=Notebook([], None)
        )
    return NotebookSource(name, _as_markdown(notebook.cells), notebook=notebook)


def _as_markdown(cells: Iterable[NotebookCell]) -> str:
    """Join the cells as Markdown. A code cell becomes a tag, which no plugin can edit."""
    parts, count = [], 0
    for cell in cells:
        count += cell.kind == "code"
        parts.append(f"{{{{ {CELL}({count}) }}}}\n" if cell.kind == "code" else shown_text(cell))
    return CELL_BREAK.join(parts)


def shown_text(cell: NotebookCell) -> str:
    """Return the Markdown that a cell of text shows. A raw cell shows only if it is HTML."""
    if not {"remove-cell", "remove-input"}.isdisjoint(cell.tags):
        return ""
    if cell.kind != "markdown":
        form = cell.metadata.get("raw_mimetype") or cell.metadata.get("format")
        lines = filter(str.strip, cell.text.split("\n"))
        return "\n".join(["<div>", *lines, "</div>"]) if form in ("text/html", "html") else ""
    text = cell.text
    for name, url in cell.attachments.items():
        for written in (name, name.replace(" ", "%20")):
            text = text.replace(f"attachment:{written}", url)
    return text
