"""Decides which of a page's tags are live."""

import bisect
import re
from collections.abc import Collection
from functools import cached_property

from markdown import Markdown

from ashcore.engine.cells.options import Cell, notebook_cells, read_cell
from ashcore.engine.tasks.page_task import cell_defaults
from ashcore.pages.model.sources import PageSource
from ashcore.pages.model.tags import (
    CELL,
    CELL_INFO,
    Tag,
    find_tags,
    in_raw_blocks,
    is_ours,
    with_openers,
)
from ashcore.pages.parse.fences import fence_problems
from ashcore.pages.parse.notation import Dialect, Notation, find_notation
from ashcore.pages.parse.probe import Place, Span, own_line, probe
from ashcore.pages.parse.typed_numbers import typed_numbers

# A site may load MathJax and no maths extension, so its Markdown calls `$\frac{{n}}{2}$` prose.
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
_TEX_GROUP = re.compile(r"\{\{(?!\s.*\s\}\}$|\s*[^\W\d]\w*[.\[(]\S)", re.DOTALL)
_SPACED_NAME = re.compile(r"\{\{ [^\W\d]")


class Scan:
    """`names` are those that make a tag ashcore's. With no `markdown`, all the text is prose."""

    def __init__(
        self,
        source: PageSource,
        names: Collection[str],
        markdown: Markdown | None,
        find_numbers: bool = False,
        dialect: Dialect | None = None,
    ) -> None:
        self.source, self.text = source, source.markdown
        self.tags = find_tags(self.text)
        self.checks_numbers = find_numbers
        self.typed_numbers: list[Span] = []
        self._line_starts = [0, *(found.end() for found in re.finditer("\n", self.text))]
        self.places: dict[Tag, Place] = dict.fromkeys(self.tags, "prose")
        self.notation: list[Notation] = []
        if markdown and dialect:
            self.notation = find_notation(self.text, self.tags, markdown, dialect)
        self._is_typeset = bool(dialect and dialect.maths == "page")
        if markdown and self.tags:
            self._ask(markdown, names)
        self.live = self._live_tags(names)
        swallowed = [t for t in self.tags if self.places[t] == "fenced" and is_ours(t, names)]
        self.fence_problems = fence_problems(self.text, swallowed, markdown) if markdown else []
        raw = [tag for tag in self.live if tag.keyword in ("raw", "endraw")]
        spans = [(a.start, b.end) for a, b in zip(raw[::2], raw[1::2], strict=False)]
        self.notation = [
            each
            for each in self.notation
            if not (each.citation and any(start < each.start < end for start, end in spans))
        ]

    def line_of(self, offset: int) -> int:
        return bisect.bisect(self._line_starts, offset)

    @cached_property
    def cells(self) -> list[Cell]:
        defaults = cell_defaults(self.source.options)
        if self.source.notebook:
            return notebook_cells(self.source.notebook.cells, self.source.name, defaults)
        cells = []
        for tag in self.cell_tags:
            lines = tag.text.split("\n")[1:-1]
            margin = re.compile(rf"^[ \t>]{{0,{len(tag.margin)}}}")
            code = "\n".join(margin.sub("", line) for line in lines)
            fence = re.search(CELL_INFO, tag.text)
            attributes = (fence and fence["attributes"]) or ""
            cells.append(read_cell(code, self.line_of(tag.start) + 1, defaults, "", attributes))
        return cells

    @cached_property
    def cell_tags(self) -> list[Tag]:
        return [tag for tag in self.live if tag.kind == "cell" or tag.inside.startswith(CELL)]

    def cells_above(self, line: int) -> int:
        return bisect.bisect_left(self.cell_tags, line, key=lambda tag: self.line_of(tag.start))

    def place_of(self, cell: Cell, line: int) -> str:
        """Of a line of its code, counted from 1."""
        at = cell.line + line - 1
        return f"{cell.place}, line {at}" if cell.place else self.source.place(at)

    def is_in_maths(self, tag: Tag) -> bool:
        place = self.places[tag]
        return place == "maths" or (place == "prose" and self._looks_like_tex(tag))

    @cached_property
    def _tex(self) -> list[Span]:
        if self._is_typeset or not ("$" in self.text or "\\" in self.text):
            return []
        return [found.span() for found in _LOOKS_LIKE_TEX.finditer(self.text) if found["tex"]]

    def _looks_like_tex(self, tag: Tag) -> bool:
        return any(start < tag.start < end for start, end in self._tex)

    def _ask(self, markdown: Markdown, names: Collection[str]) -> None:
        skipped = [*((tag.start, tag.end) for tag in self.tags), *self._tex]
        skipped += [(each.start, each.end) for each in self.notation]
        numbers = typed_numbers(self.text, skipped) if self.checks_numbers else []
        self.places, self.typed_numbers = probe(markdown, self.text, self.tags, numbers)
        self._place_in_formulas()
        statements = {tag for tag in self._live_tags(names) if tag.kind == "statement"}
        if any(own_line(self.text, tag) for tag in statements):
            # Without those lines, the ones around them may parse differently.
            places, self.typed_numbers = probe(markdown, self.text, self.tags, numbers, statements)
            self.places |= places
            self._place_in_formulas()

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
        for tag in (tag for tag in self.tags if tag not in raw):
            # Within a block of tags, indenting a statement is layout and not a code block.
            is_layout = depth > 0 and self.places[tag] == "code" and own_line(self.text, tag)
            ends_raw = tag.keyword == "endraw" and live and live[-1].keyword == "raw"
            is_tex = tag.kind != "statement" and _TEX_GROUP.match(tag.text)
            is_prose = tag not in literal and not (is_tex and self._looks_like_tex(tag))
            if is_prose or is_layout or ends_raw or tag.is_explicit:
                live.append(tag)
                depth += tag.opens_block - tag.keyword.startswith("end")
        if self.source.notebook:
            return self._without_stray_braces(live, names)
        return self._without_foreign_text(live, names)

    def _without_stray_braces(self, tags: list[Tag], names: Collection[str]) -> list[Tag]:
        """A notebook was written for Jupyter, where `{{1, 2}, {3}}` is just text."""
        code = (cell.code for cell in self.cells)
        known = {*names, f"{CELL}(", *re.findall(r"\w+", " ".join(code))}
        return [
            tag
            for tag in tags
            if tag.kind == "statement"
            or (tag.kind == "output" and (is_ours(tag, known) or _SPACED_NAME.match(tag.text)))
        ]

    def _without_foreign_text(self, tags: list[Tag], names: Collection[str]) -> list[Tag]:
        """Included text that names nothing of ours is in some other template language."""
        parts = {tag: self.source.included_part(self.line_of(tag.start)) for tag in tags}
        if not any(parts.values()):
            return tags
        written = find_tags(self.source.file_text)
        own = {tag.text for tag in set(written) - in_raw_blocks(written)}
        for closer, opener in with_openers(tags):  # a block stands or falls as a whole
            inside = tags[tags.index(opener) : tags.index(closer) + 1]
            parts |= dict.fromkeys(inside, parts[opener] if parts[closer] else 0)
        # A plugin may have edited a line on which the author wrote a tag.
        kept = {tag for tag in tags if not parts[tag] or (tag.kind == "output" and tag.text in own)}
        while True:
            known = {*names, *(name for tag in kept for name in tag.binds())}
            needed = {name for tag in kept for name in tag.names()}
            ours = {parts[tag] for tag in tags if is_ours(tag, known) or tag.binds() & needed}
            if not (more := {tag for tag in tags if parts[tag] in ours} - kept):
                return [tag for tag in tags if tag in kept]
            kept |= more
