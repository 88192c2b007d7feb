"""What the readers of both dialects share: the walk over a text's blocks, includes and cells."""

import os
import posixpath
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import dropwhile, pairwise
from pathlib import Path
from typing import Any, ClassVar

from markdown_it import MarkdownIt
from markdown_it.token import Token

from ashcore.engine.cells.options import CAPTION_OPTIONS, Cell, read_cell
from ashcore.engine.settings import Settings
from ashcore.errors import InputError
from ashcore.files.documents import yaml_document
from ashcore.files.text import read_text
from ashcore.pages.formats.dialects import markup
from ashcore.pages.formats.dialects.markup import Lines, PageLine
from ashcore.pages.formats.dialects.rules import Edit
from ashcore.pages.model.marks import Problem
from ashcore.pages.model.placeholders import JOINED, NOTHING
from ashcore.pages.model.tags import CELL, OUTPUTS

# Whatever stands before a block in a list item, a quotation, a definition or a footnote.
_MARGIN = re.compile(r"(?:[ \t>]|[-*+] |\d+[.)] |[:~] |\[\^[^\]]+\]: )*")
_DEEPEST = 60


@dataclass
class Reader(ABC):
    """Reads one page. `root` is the book's folder, and `name` the page's path from there.

    Afterwards `cells` has its code, and `included` the path of each other file that it took in.
    """

    root: Path
    name: str
    settings: Settings
    bounds: Path  # No file outside this folder is included.
    front_matter: dict[str, Any] = field(default_factory=dict)
    options: dict[str, Any] = field(default_factory=dict)  # These are the page's `ashcore` options.
    cells: list[Cell] = field(default_factory=list)
    errors: list[Problem] = field(default_factory=list)
    warnings: list[Problem] = field(default_factory=list)
    included: list[str] = field(default_factory=list)
    has_title: bool = False
    is_numbered: bool = True
    _including: list[str] = field(default_factory=list)
    _depth: int = 0

    dialect: ClassVar[str]

    @abstractmethod
    def parser(self) -> MarkdownIt:
        """Return the parser that finds the dialect's own blocks and inline markup."""

    @abstractmethod
    def block(self, token: Token, lines: Lines) -> Lines | None:
        """Return what replaces a block, or None to keep it. `lines` are its lines in the text."""

    @abstractmethod
    def take_front_matter(self, at: PageLine) -> Lines:
        """Take the page's options from `front_matter`, and return what it shows, like a title."""

    def finish(self) -> None:  # noqa: B027
        """Report whatever the page opened and never closed."""

    def warn(self, at: PageLine, cause: str) -> None:
        self.warnings.append(Problem(at.place, cause))

    def fail(self, at: PageLine, cause: str) -> None:
        self.errors.append(Problem(at.place, cause))

    @property
    def runs_cells(self) -> bool:
        return bool({**self.settings.cells, **self.options}.get("eval", True))

    def opening(self, lines: Lines) -> Lines:
        """Read the text with which the page starts, which may have front matter."""
        data, rest = self.split_options(lines)
        self.front_matter |= data
        own = self.front_matter.get("ashcore")
        head = self.take_front_matter(lines[0])
        self.options |= own if isinstance(own, dict) else {}
        return head + self.read(rest)

    def split_options(self, lines: Lines) -> tuple[dict[str, Any], Lines]:
        """Return the YAML between two lines of dashes at the start of `lines`, and the rest."""
        start = next((at for at, line in enumerate(lines) if line.text.strip()), 0)
        ends = (at for at, line in enumerate(lines) if re.fullmatch(r"(-{3,}|\.{3})\s*", line.text))
        if next(ends, None) != start or (end := next(ends, None)) is None:
            return {}, lines
        if not lines[start + 1].text.strip() and end > start + 1:  # The dashes are a rule.
            return {}, lines
        return self.yaml(lines[start + 1 : end]), lines[end + 1 :]

    def yaml(self, lines: Lines) -> dict[str, Any]:
        try:
            text = (
                "\n" * (lines[0].number - 1) + "\n".join(line.text for line in lines)
                if lines
                else ""
            )
            data = (
                yaml_document(text, lines[0].file, allows_repeats=True).data if text.strip() else {}
            )
        except InputError as error:
            self.errors.append(Problem("", str(error)))
            return {}
        return data if isinstance(data, dict) else {}

    def read(self, lines: Lines) -> Lines:
        """Return some of the author's text, rewritten."""
        if self._depth == _DEEPEST:
            self.fail(lines[0], f"blocks are nested more than {_DEEPEST} deep")
        if not lines or self._depth == _DEEPEST:
            return []
        self._depth += 1
        made, lines, at, column = [], [*lines], 0, (0, 0)
        for token in self.blocks(lines):
            if token.type == "inline" and token.map:  # That of a definition's term has no length.
                token.map[1] = max(token.map[1], token.map[0] + 1)
            if not token.map or not at <= token.map[0] < min(token.map[1], len(lines)):
                continue
            start, end = token.map
            if token.type == "html_block" and re.match(r"(?s)\s*<!--(?!.*-->)", token.content):
                self.warn(lines[start], "this comment has no closing -->, so its text is shown")
                opener = lines[start]._replace(text=lines[start].text.replace("<!--", "&lt;!--", 1))
                made += lines[at:start] + self.read([opener, *lines[start + 1 : end]])
                at = end
            elif (new := self.block(token, lines[start:end])) is not None:
                made += lines[at:start] + _with_margin(new, lines[start])
                at = end
            elif token.type == "inline":
                column = self._rewrite(token, lines, column)
        self._depth -= 1
        return made + lines[at:]

    def blocks(self, lines: Lines) -> list[Token]:
        """Return the tokens of the blocks. A heading's or a paragraph's has its text too."""
        tokens: list[Token] = []
        parser = self.parser()
        parser.block.parse("".join(f"{line.text}\n" for line in lines), parser, {}, tokens)
        for token, following in pairwise(tokens):
            if token.type in ("heading_open", "paragraph_open"):
                token.content = following.content
        return tokens

    def top_blocks(self, lines: Lines) -> Iterator[tuple[Token, Lines]]:
        for token in self.blocks(lines):
            if token.map and not token.level:
                yield token, lines[slice(*token.map)]

    def _rewrite(self, token: Token, lines: Lines, after: tuple[int, int]) -> tuple[int, int]:
        """Rewrite a paragraph or a table's cell inside `lines`. Return where that ended."""
        assert token.map
        first = token.map[0]
        new = self.inline(token.content, lines[first:], keeps_lines=True)
        for at, (was, now) in enumerate(
            zip(token.content.split("\n"), new.split("\n"), strict=True), first
        ):
            text, column = lines[at].text, after[1] if after[0] == at else 0
            if was.strip() not in text:  # A table's cell has lost the backslash of each `\|`.
                was, now = (each.replace("|", "\\|") for each in (was, now))
            if (found := text.find(was.strip(), column)) >= 0:
                now = now.strip() or (NOTHING if was.strip() else "")
                lines[at] = lines[at]._replace(
                    text=text[:found] + now + text[found + len(was.strip()) :]
                )
                after = at, found + len(now)
        return after

    def inline(self, text: str, origins: Sequence[PageLine], keeps_lines: bool = False) -> str:
        """Rewrite inline Markdown. With `keeps_lines`, the result has as many lines as `text`."""
        edits: list[Edit] = []
        parser, made, at = self.parser(), "", 0
        parser.inline.parse(text, parser, {"edits": edits, "text": text}, [])
        for edit in sorted(edits, key=lambda each: each.start):
            if edit.start >= at:
                origin = origins[min(text.count("\n", 0, edit.start), len(origins) - 1)]
                new, old = edit.rewrite(self, origin), text[edit.start : edit.end]
                if new is None:
                    continue
                lost = keeps_lines * old.count("\n")
                # Without NOTHING, the rest would lose its first space, or might start a list.
                made += (
                    text[at : edit.start] + new.replace("\n", " ") + f"{JOINED}\n{NOTHING}" * lost
                )
                at = edit.end
        return made + text[at:]

    def inside(self, token: Token, lines: Lines) -> Lines:
        """Return the lines between a block's fences. Report a block that has no closing fence."""
        texts = token.content.split("\n")[:-1]
        if len(texts) + 2 > len(lines):
            opener = " ".join(f"{token.markup}{token.info}".split())
            # The other tools end it with the cell or block around it, and books rely on that.
            is_inside = token.level or self._depth > 1 + len(self._including)
            report = self.warn if is_inside or ": cell " in lines[0].file else self.fail
            report(lines[0], f"this {opener} has no closing {token.markup}")
        return [line._replace(text=text) for line, text in zip(lines[1:], texts, strict=False)]

    def heading(
        self, token: Token, at: PageLine, words: str, labels: Sequence[str], is_numbered: bool
    ) -> Lines:
        if token.tag == "h1" and not self.has_title:
            self.has_title, self.is_numbered, is_numbered = True, is_numbered, True
        marks = "".join(map(markup.target, labels)) + ("" if is_numbered else " {-}")
        return at.block(f"{'#' * int(token.tag[1])} {self.inline(words, [at])}{marks}")

    def outputs_of(self, label: str, at: PageLine) -> Lines:
        """Return the outputs of a cell further up, for MyST's `![](#label)`."""
        if all(each.options.get("label") != markup.as_label(label) for each in self.cells):
            return self.unknown(at, "embedding anything but a cell above", at.saying(label))
        return at.block(f"{{{{ {OUTPUTS}({markup.quoted(markup.as_label(label))}) }}}}")

    def cell(
        self, at: PageLine, code: Lines, options: Mapping[str, Any], attributes: str = ""
    ) -> Lines:
        """Add a cell. `options` are its defaults, and its own `#|` lines override them."""
        text, first = "\n".join(line.text for line in code), (code or [at])[0]
        cell = read_cell(text, first.number, options, "", attributes)
        captions = {
            name: self._caption(cell.options[name], first)
            for name in CAPTION_OPTIONS
            if name in cell.options
        }
        label = (
            {"label": markup.as_label(str(cell.options["label"]))}
            if "label" in cell.options
            else {}
        )
        cell = replace(cell, options={**cell.options, **captions, **label})
        is_of_notebook = ": cell " in first.file
        self.cells.append(
            replace(cell, place=first.file) if is_of_notebook else replace(cell, file=first.file)
        )
        return at.saying("", f"{{{{ {CELL}({len(self.cells)}) }}}}", "", "")

    def _caption(self, given: Any, at: PageLine) -> Any:
        if isinstance(given, list):
            return [self._caption(each, at) for each in given]
        return self.inline(given, [at]) if isinstance(given, str) else given

    def path_of(self, written: str) -> str:
        """Return a path from the book's root. A leading slash stands for the docs folder."""
        folder = self.settings.docs_folder if written[:1] == "/" else posixpath.dirname(self.name)
        return posixpath.normpath(f"{folder}/{written.lstrip('/')}")

    def address(self, written: str) -> str:
        """Return a link's or an image's address: relative, and to a chapter's own file."""
        if built := re.fullmatch(r"([^:#?]+)\.html(#.*)?", written):
            own = (f"{built[1]}{each}" for each in (".qmd", ".ipynb", ".md"))
            if file := next((f for f in own if (self.root / self.path_of(f)).is_file()), ""):
                written = file + (built[2] or "")
        if not written.startswith("/") or written.startswith("//"):
            return written
        depth = self.name.count("/") - self.settings.docs_folder.count("/") - 1
        return "../" * depth + written[1:]

    def file_lines(self, written: str, at: PageLine) -> Lines:
        """Return the lines of an included file, or report why there are none."""
        name = self.path_of(written)
        if not Path(os.path.realpath(self.root / name)).is_relative_to(self.bounds.resolve()):
            self.fail(at, f"the included file {written} is outside the book")
            return []
        self.included.append(name)
        try:
            return lines_of(read_text(self.root / name, name), name)
        except InputError as error:
            self.fail(at, f"cannot include {error}")
            return []

    def include(self, written: str, at: PageLine, chosen: Callable[[Lines], Lines] = list) -> Lines:
        name, chain = self.path_of(written), [self.name, *self._including]
        if name in chain:
            self.fail(at, f"the includes go round in a circle: {' → '.join([*chain, name])}")
            return []
        self._including.append(name)
        made = self.read(self.split_options(chosen(self.file_lines(written, at)))[1])
        self._including.pop()
        return made

    def unknown(self, at: PageLine, what: str, kept: Lines) -> Lines:
        self.warn(at, f"{what} is not supported, so its text is shown as it is")
        return markup.listing(at, kept, "text")


def lines_of(text: str, file: str) -> Lines:
    return [PageLine(each, file, number) for number, each in enumerate(text.split("\n"), 1)]


def _with_margin(lines: Lines, first: PageLine) -> Lines:
    """Indent new lines as the block that they replace was, in its list item or quotation."""
    lead = _MARGIN.findall(first.text)[0]
    margin = re.sub(r"[^ \t>]", " ", re.sub(r"\[\^.*?\]: ", "    ", lead))
    if lead == margin:
        return [
            line._replace(text=margin + line.text)
            for line in [*first.saying(""), *lines, *first.saying("")]
        ]
    head, *rest = [*dropwhile(lambda line: not line.text, lines)] or first.saying(NOTHING)
    return [
        head._replace(text=lead + head.text),
        *(line._replace(text=margin + line.text) for line in rest),
    ]
