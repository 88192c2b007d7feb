"""Reads a Markdown page, whose code cells are fenced blocks marked `{python}`."""

import re
from collections.abc import Collection
from difflib import SequenceMatcher
from functools import cached_property

from ashcore.engine.cells.options import Cell, read_cell
from ashcore.pages.model.sources import LineOf, PageSource
from ashcore.pages.model.tags import CELL_INFO, Tag, find_tags, in_raw_blocks, is_ours, with_openers
from ashcore.pages.parse.captions import without_caption_blocks


class MarkdownSource(PageSource):
    @property
    def options(self) -> object:
        return self.front_matter.get("ashcore")

    def place(self, line: int) -> str:
        return f"{self.name}:{self._origin(line)[0]}"

    def cells(self, cell_tags: list[Tag], line_of: LineOf) -> list[Cell]:
        cells, defaults = [], self.cell_defaults
        for tag in cell_tags:
            margin = re.compile(rf"^[ \t>]{{0,{len(tag.margin)}}}")
            code = "\n".join(margin.sub("", line) for line in tag.text.split("\n")[1:-1])
            fence = re.search(CELL_INFO, tag.text)
            attributes = (fence and fence["attributes"]) or ""
            cells.append(read_cell(code, line_of(tag.start) + 1, defaults, "", attributes))
        return cells

    def own_tags(self, tags: list[Tag], names: Collection[str], line_of: LineOf) -> list[Tag]:
        """Drop an included text's tags if none uses our `names`: they belong to another tool."""
        parts = {tag: self._origin(line_of(tag.start))[1] for tag in tags}
        if not any(parts.values()):
            return tags
        written = find_tags(self.file_text)
        own = {tag.text for tag in set(written) - in_raw_blocks(written)}
        for closer, opener in with_openers(tags):  # Keep or drop a whole block together.
            inside = tags[tags.index(opener) : tags.index(closer) + 1]
            parts |= dict.fromkeys(inside, parts[opener] if parts[closer] else 0)
        # Keep a tag that is also in the saved file, even if a plugin has edited its line.
        kept = {tag for tag in tags if not parts[tag] or (tag.kind == "output" and tag.text in own)}
        while True:
            known = {*names, *(name for tag in kept for name in tag.binds())}
            needed = {name for tag in kept for name in tag.names()}
            ours = {parts[tag] for tag in tags if is_ours(tag, known) or tag.binds() & needed}
            if not (more := {tag for tag in tags if parts[tag] in ours} - kept):
                return [tag for tag in tags if tag in kept]
            kept |= more

    def _origin(self, line: int) -> tuple[int, int]:
        return self._origins[min(max(line, 1), len(self._origins)) - 1]

    @cached_property
    def _origins(self) -> list[tuple[int, int]]:
        """Return (line in the saved file, include number) for each line of `markdown`.

        Included blocks are numbered from 1. The number is 0 for a line of the file itself.
        """
        text = without_caption_blocks(self.markdown)
        saved, lines = (self.file_text or text).split("\n"), text.split("\n")
        # Nothing was included; only the front matter was removed.
        if saved[-len(lines) :] == lines:
            return [(at + 1, 0) for at in range(len(saved) - len(lines), len(saved))]
        head = saved.index("---", 1) + 1 if saved[0] == "---" and "---" in saved[1:] else 0
        origins: list[tuple[int, int]] = []
        blocks = SequenceMatcher(lambda line: not line.strip(), saved[head:], lines, autojunk=False)
        part = 0
        for kind, start, end, first, last in blocks.get_opcodes():
            old = list(range(head + start, min(max(head + end, head + start + 1), len(saved))))
            if kind == "equal":
                origins += [(at + 1, 0) for at in old]
                continue
            old = [at for at in old if saved[at].strip()] or old or [len(saved) - 1]
            part, paragraph = part + 1, 0
            for line in lines[first:last]:
                origins.append((old[min(paragraph, len(old) - 1)] + 1, part))
                # When several includes are adjacent, assume that a blank line starts the next one.
                if len(old) > 1 and not line.strip():
                    part, paragraph = part + 1, paragraph + 1
        return origins
