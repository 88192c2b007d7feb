"""Reads a Jupyter notebook so that it can be shown as a page."""

import re
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field

from markdown import Markdown

from ashcore.engine.cells.options import Cell, notebook_cells
from ashcore.errors import InputError
from ashcore.files.notebook import Notebook, NotebookCell, read_notebook
from ashcore.pages.formats.jupyter import CELL_BREAK, read_as_jupyter
from ashcore.pages.model.sources import LineOf, PageSource
from ashcore.pages.model.tags import CELL, Tag, is_ours

_SPACED_NAME = re.compile(r"\{\{ [^\W\d]")


@dataclass(frozen=True)
class NotebookSource(PageSource):
    notebook: Notebook = field(kw_only=True)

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
        known = {*names, f"{CELL}(", *re.findall(r"\w+", " ".join(code))}
        values = {t for t in tags if is_ours(t, known) or _SPACED_NAME.match(t.text)}
        return [t for t in tags if t.kind == "statement" or (t.kind == "output" and t in values)]

    def sections(self) -> list[tuple[int, int]]:
        breaks = [at for each in re.finditer(CELL_BREAK, self.markdown) for at in each.span()]
        edges = [0, *breaks, len(self.markdown)]
        return list(zip(edges[::2], edges[1::2], strict=True))

    def whole_text(self) -> str:
        return "\n".join([self.markdown, *(cell.text for cell in self.notebook.cells)])

    def set_up(self, markdown: Markdown, highlight: Callable[[str, str], str]) -> None:
        depth = self.url.count("/") - self.download.count("/")
        read_as_jupyter(markdown, highlight, "../" * depth)


def read_notebook_page(path: str, name: str) -> NotebookSource:
    try:
        notebook = read_notebook(path, name)
    except InputError as error:
        return NotebookSource(name, "", read_error=str(error), notebook=Notebook([], None))
    return NotebookSource(name, _as_markdown(notebook.cells), notebook=notebook)


def _as_markdown(cells: Iterable[NotebookCell]) -> str:
    """Join the cells as Markdown. A code cell becomes a tag, which no plugin can edit."""
    parts, count = [], 0
    for cell in cells:
        count += cell.kind == "code"
        is_removed = not {"remove-cell", "remove-input"}.isdisjoint(cell.tags)
        text = cell.text if cell.kind == "markdown" and not is_removed else ""
        for name, url in cell.attachments.items():
            for written in (name, name.replace(" ", "%20")):
                text = text.replace(f"attachment:{written}", url)
        parts.append(f"{{{{ {CELL}({count}) }}}}" if cell.kind == "code" else text)
    return CELL_BREAK.join(parts)
