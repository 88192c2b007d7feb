"""Reads a Quarto or MyST file, or a notebook whose Markdown is in one of those dialects."""

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass, field, replace
from pathlib import Path

from markdown import Markdown

from ashcore.engine.cells.options import Cell
from ashcore.engine.settings import Settings
from ashcore.errors import InputError
from ashcore.files.notebook import Notebook, read_notebook
from ashcore.files.text import read_text
from ashcore.pages.formats.dialects.commonmark import final_parser
from ashcore.pages.formats.dialects.glue import keys_glued, name_of_page
from ashcore.pages.formats.dialects.markup import Lines, PageLine
from ashcore.pages.formats.dialects.myst import MystReader
from ashcore.pages.formats.dialects.myst_directives import cell_options
from ashcore.pages.formats.dialects.quarto import QuartoReader
from ashcore.pages.formats.dialects.reader import Reader, lines_of
from ashcore.pages.formats.jupyter import CELL_BREAK, read_with
from ashcore.pages.formats.notebook import shown_text, tags_naming_something
from ashcore.pages.model.marks import Problem
from ashcore.pages.model.sources import LineOf, PageSource
from ashcore.pages.model.tags import TARGET, Tag

_LABEL = re.compile(rf'(?:{TARGET}\("|, label="|\{{#)([\w:.-]+)')


@dataclass(frozen=True)
class DialectSource(PageSource):
    reader: Reader = field(kw_only=True, compare=False)
    lines: Lines = field(kw_only=True)
    written: str = field(kw_only=True)

    has_own_markdown = True
    maths_syntax = "marked"
    is_of_another_tool = True

    @property
    def options(self) -> object:
        return self.reader.options | ({} if self.reader.is_numbered else {"numbered": False})

    @property
    def markdown_kind(self) -> str:
        return self.reader.dialect

    @property
    def included(self) -> Collection[str]:
        return self.reader.included

    @property
    def is_draft(self) -> bool:
        return self.reader.front_matter.get("draft") is True

    def place(self, line: int) -> str:
        return self.lines[min(max(line, 1), len(self.lines)) - 1].place if self.lines else self.name

    def cells(self, cell_tags: list[Tag], line_of: LineOf) -> list[Cell]:
        return [
            replace(each, options=self.cell_defaults | dict(each.options))
            for each in self.reader.cells
        ]

    def own_tags(self, tags: list[Tag], names: Collection[str], line_of: LineOf) -> list[Tag]:
        return tags_naming_something(tags, names, (cell.code for cell in self.reader.cells))

    def whole_text(self) -> str:
        return f"{self.markdown}\n{self.written}"

    def set_up(self, markdown: Markdown, highlight: Callable[[str, str], str]) -> None:
        folders = self.name.count("/") - self.reader.settings.docs_folder.count("/") - 1
        up = "../" * (self.url.count("/") - folders)
        labels = set(_LABEL.findall(re.sub(r"(?m)^#.*", "", self.markdown)))
        read_with(final_parser(self.reader.dialect), markdown, highlight, up, labels)


def read_dialect_page(root: Path, name: str, settings: Settings, bounds: Path) -> DialectSource:
    """Read the page at `name` under `root`. It may include files that are under `bounds`."""
    is_quarto = name.lower().endswith(".qmd") or settings.dialect == "quarto"
    reader = (QuartoReader if is_quarto else MystReader)(root, name, settings, bounds)
    lines, written, notebook = list[PageLine](), "", Notebook([], None)
    try:
        if name.lower().endswith(".ipynb"):
            notebook = read_notebook(root / name, name)
            written = "\n".join(cell.text for cell in notebook.cells)
            lines = _of_notebook(reader, notebook)
        else:
            written = read_text(root / name, name)
            lines = reader.opening(lines_of(written, name))
    except InputError as error:
        reader.errors.append(Problem("", str(error)))
    reader.finish()
    if not is_quarto and Path(name).stem == "genindex":  # Sphinx fills a page of this name.
        lines += PageLine("", name, 1).block("{{ book_index() }}")
    if any(keys_glued(cell.code) for cell in reader.cells):
        reader.options.setdefault("name", name_of_page(name))
    lines = lines[next((at for at, line in enumerate(lines) if line.text.strip()), 0) :]
    text = "\n".join(line.text for line in lines)
    return DialectSource(
        name,
        text,
        read_errors=reader.errors,
        read_warnings=reader.warnings,
        reader=reader,
        lines=lines,
        written=written,
        notebook=notebook,
    )


def _of_notebook(reader: Reader, notebook: Notebook) -> Lines:
    """Read each cell by itself. The first may be front matter."""
    made: Lines = []
    reader.options |= notebook.options if isinstance(notebook.options, dict) else {}
    reader.front_matter |= notebook.metadata
    reader.front_matter.pop("title", None)
    for number, cell in enumerate(notebook.cells, 1):
        at = PageLine("", f"{reader.name}: cell {number}", 1)
        is_opening = number == 1 and cell.text.startswith("---")
        lines = lines_of(
            cell.text if cell.kind == "code" or is_opening else shown_text(cell), at.file
        )
        if cell.kind == "code":
            made += reader.cell(at, lines, cell_options(cell.metadata))
        else:
            made += (reader.opening if number == 1 else reader.read)(lines)
        made += at.saying("", CELL_BREAK.strip(), "") * (number < len(notebook.cells))
    return made
