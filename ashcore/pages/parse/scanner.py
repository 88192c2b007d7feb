"""Decides which of a page's tags are evaluated, and which are only text or code."""

import bisect
import re
from collections.abc import Collection, Iterator
from dataclasses import replace

from markdown import Markdown

from ashcore.engine.cells.options import Cell
from ashcore.pages.model.placeholders import FORMULA_EDGES
from ashcore.pages.model.sources import PageSource
from ashcore.pages.model.tags import (
    CELL,
    Tag,
    find_tags,
    in_raw_blocks,
    is_ours,
)
from ashcore.pages.parse.captions import Caption, captions_of, with_caption_blocks
from ashcore.pages.parse.fences import fence_problems
from ashcore.pages.parse.notation import Dialect, Notation, find_notation
from ashcore.pages.parse.probe import Place, Span, own_line, probe
from ashcore.pages.parse.typed_numbers import TypedNumber, typed_numbers

# These patterns find TeX in sites that load MathJax without a Markdown maths extension.
_IN_PARAGRAPH = r"(?:(?!\n[ \t>]*\n).)"
_LOOKS_LIKE_TEX = re.compile(
    rf"""\\[\\$] | `[^`\n]*`
    | (?P<tex>\$\${_IN_PARAGRAPH}+?\$\$ | ^[ \t]*\$\$[ \t]*\n.*?\n[ \t]*\$\$
      | \$(?![\s$)/,])(?!\{{\{{(?!\s*live\()(?:\s|\w+[.\[|]))
        (?:\\.|(?![$`\\]){_IN_PARAGRAPH})+?(?<!\s)\$(?!\d|\{{\{{)
      | \\\({_IN_PARAGRAPH}+?\\\) | ^[ \t>]*\\\[{_IN_PARAGRAPH}+?\\\]
      | \\begin\{{(?P<environment>[\w*]+)\}}.*?\\end\{{(?P=environment)\}})""",
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)
_DISPLAYED = re.compile(r"\s*(?:\$\$|[ \t>]*\\\[|\\begin)")
_IN_CAPTION = re.compile("[${0}]([^${2}]+)[${2}]".format(*FORMULA_EDGES))
_TEX_GROUP = re.compile(r"\{\{(?!\s.*\s\}\}$|\s*[^\W\d]\w*[.\[(]\S)", re.DOTALL)


class Scan:
    """A page's tags, cells and formulas. Without `markdown`, every tag is taken to be in prose."""

    def __init__(
        self,
        source: PageSource,
        names: Collection[str],
        markdown: Markdown | None,
        find_numbers: bool = False,
        dialect: Dialect | None = None,
    ) -> None:
        self.names, self.checks_numbers = names, find_numbers
        self.captions: list[Caption] = []
        self._read(source, markdown, dialect)
        cells = dict(zip(self.cell_tags, self.cells, strict=False))
        text, captions = with_caption_blocks(self.text, self.live, cells, self.line_of)
        if text != self.text and markdown:
            self.captions = captions
            self._read(replace(source, markdown=text), markdown, dialect)

    def _read(self, source: PageSource, markdown: Markdown | None, dialect: Dialect | None) -> None:
        self.source, self.text, names = source, source.markdown, self.names
        self.tags = find_tags(self.text)
        self.typed_numbers: list[TypedNumber] = []
        self._line_starts = [0, *(found.end() for found in re.finditer("\n", self.text))]
        self.places: dict[Tag, Place] = dict.fromkeys(self.tags, "prose")
        self.notation: list[Notation] = []
        if markdown and dialect:
            self.notation = find_notation(source, self.tags, markdown, dialect)
        has_formulas = any(each.kind in ("formula", "equation") for each in self.notation)
        self.doubtful = [n for n in self.notation if n.kind == "doubtful" and has_formulas]
        self.notation = [each for each in self.notation if each.kind != "doubtful"]
        self._is_typeset = (
            bool(dialect and dialect.maths == "page") or source.maths_syntax == "marked"
        )
        self._tex = self._find_tex() if self.tags or self.checks_numbers else []
        if markdown and (self.tags or self.checks_numbers):
            self._ask(markdown, names)
        self.live = self._live_tags(names)
        swallowed = [t for t in self.tags if self.places[t] == "fenced" and is_ours(t, names)]
        self.fence_problems = fence_problems(self.text, swallowed, markdown) if markdown else []
        raw = [tag for tag in self.live if tag.keyword in ("raw", "endraw")]
        spans = [(a.start, b.end) for a, b in zip(raw[::2], raw[1::2], strict=False)]
        in_raw = [n for n in self.notation for start, end in spans if start < n.start < end]
        self.notation = [each for each in self.notation if not (each.citation and each in in_raw)]
        self.cell_tags = [t for t in self.live if t.kind == "cell" or t.inside.startswith(CELL)]
        self.cells: list[Cell] = source.cells(self.cell_tags, self.line_of)

    def line_of(self, offset: int) -> int:
        at = bisect.bisect(self.captions, offset, key=lambda each: each.start)
        if at and offset < self.captions[at - 1].end and not self.source.has_own_markdown:
            return self.captions[at - 1].line
        return bisect.bisect(self._line_starts, offset)

    def cells_above(self, line: int) -> int:
        return bisect.bisect_left(self.cell_tags, line, key=lambda tag: self.line_of(tag.start))

    def place_of(self, cell: Cell, line: int) -> str:
        """Return where a line of a cell's code, counted from 1, is in the author's file."""
        at = cell.line + line - 1
        if cell.file:
            return f"{cell.file}:{at}"
        return f"{cell.place}, line {at}" if cell.place else self.source.place(at)

    def is_in_maths(self, tag: Tag) -> bool:
        place = self.places[tag]
        return place == "maths" or (place == "prose" and self._looks_like_tex(tag))

    def _find_tex(self) -> list[Span]:
        if self._is_typeset or not ("$" in self.text or "\\" in self.text):
            return []
        found = (f for s in self.source.sections() for f in _LOOKS_LIKE_TEX.finditer(self.text, *s))
        return [each.span() for each in found if each["tex"]]

    def _looks_like_tex(self, tag: Tag) -> bool:
        return any(start < tag.start < end for start, end in self._tex)

    def _ask(self, markdown: Markdown, names: Collection[str]) -> None:
        found = {(n.start, n.start + len(n.text)): n for n in self._numbers()}
        numbers = [*found]
        self.places, in_prose = probe(markdown, self.text, self.tags, numbers)
        self._place_in_formulas()
        statements = {tag for tag in self._live_tags(names) if tag.kind == "statement"}
        if any(own_line(self.text, tag) for tag in statements):
            # A line with only a `{% … %}` tag is removed, so probe again without such lines.
            places, in_prose = probe(markdown, self.text, self.tags, numbers, statements)
            self.places |= places
            self._place_in_formulas()
        for number in map(found.__getitem__, in_prose):
            self.typed_numbers.append(number._replace(line=self.line_of(number.start)))

    def _numbers(self) -> Iterator[TypedNumber]:
        if self.checks_numbers:
            inline = [each for each in self._tex if not _DISPLAYED.match(self.text, each[0])]
            formulas = [(a + 1 + (size := self.text[a] == "\\"), b - 1 - size) for a, b in inline]
            formulas += [each.body for each in self.notation if each.kind == "formula"]
            others = (each for each in self.notation if each.kind not in ("formula", "escape"))
            skipped = [(each.start, each.end) for each in (*self.tags, *self.captions, *others)]  # type: ignore[attr-defined]
            yield from typed_numbers(self.text, [*skipped, *{*self._tex} - {*inline}], formulas)

    def numbers_with_captions(self) -> list[TypedNumber]:
        """Return the typed numbers of the text and its captions, each with the cells above it."""
        found = [*map(self._among_cells, self.typed_numbers)]
        cells = dict(zip(self.cell_tags, self.cells, strict=False))
        for tag in self.live:
            above = self.cells_above(self.line_of(tag.start)) + (tag in cells)
            for text, line, *_ in captions_of(tag, cells.get(tag), self.line_of):
                tags = [each.span() for each in re.finditer(r"\{[{%].*?[%}]\}|`.*?`", text)]
                formulas = [each.span(1) for each in _IN_CAPTION.finditer(text)]
                numbers = typed_numbers(text, tags, formulas)
                found += (
                    n._replace(start=tag.start, line=line, cells_above=above) for n in numbers
                )
        return sorted(found, key=lambda each: each.start)

    def _among_cells(self, number: TypedNumber) -> TypedNumber:
        above, tags = self.cells_above(number.line), self.cell_tags
        up = number.start - tags[above - 1].end if above else 0
        down = tags[above].start - number.start if above < len(tags) else 0
        return number._replace(cells_above=above, gaps=(up, down))

    def _place_in_formulas(self) -> None:
        self.places |= {tag: "maths" for tag in self.tags if self.notation_around(tag)}

    def notation_around(self, tag: Tag) -> Notation | None:
        at = bisect.bisect(self.notation, tag.start, key=lambda each: each.start)
        return self.notation[at - 1] if at and tag.start < self.notation[at - 1].end else None

    def _live_tags(self, names: Collection[str]) -> list[Tag]:
        literal = {tag for tag in self.tags if self.places[tag] != "prose"}
        raw = in_raw_blocks(self.tags, literal)
        live: list[Tag] = []
        depth = 0
        has_cells = any(
            t.kind == "cell" or t.inside.startswith(CELL) for t in {*self.tags} - literal
        )
        for tag in (tag for tag in self.tags if tag not in raw):
            # Indenting a tag inside `for` or `if` is layout, and does not make it a code block.
            is_layout = depth > 0 and self.places[tag] == "code" and own_line(self.text, tag)
            ends_raw = tag.keyword == "endraw" and live and live[-1].keyword == "raw"
            is_tex = tag.kind != "statement" and _TEX_GROUP.match(tag.text)
            is_prose = tag not in literal and not (is_tex and self._looks_like_tex(tag))
            if tag.is_inline_code:
                is_prose, is_layout = has_cells and self.places[tag] in ("prose", "maths"), False
            if is_prose or is_layout or ends_raw or tag.is_explicit:
                live.append(tag)
                depth += tag.opens_block - tag.keyword.startswith("end")
        return self.source.own_tags(live, names, self.line_of)
