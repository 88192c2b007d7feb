"""Replaces a page's formulas, citations and labelled images with placeholders for their HTML."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from ashcore.pages.model.bibliography import Library
from ashcore.pages.model.latex import without_comments
from ashcore.pages.model.marks import LivePage, Mark, Problem
from ashcore.pages.model.placeholders import HIDDEN_BAR, TOKEN, read_token, with_dollars
from ashcore.pages.model.tags import Tag, in_raw_blocks
from ashcore.pages.parse.notation import Notation
from ashcore.pages.parse.scanner import Scan

# This matches `{{ a.p }}` in a formula, where the author should have written `{{ live(a.p) }}`.
_VALUE = re.compile(r"\{\{(?:\s*[^\W\d]\w*\.[^\W\d]| [^\W\d]\w+(?: \||\[| \}\}))")
_ONLY_VALUES = "a formula can hold values and LaTeX, and nothing else; put a ref() beside it"
_OWN_LABEL = re.compile(r"\\label\{(eq-[\w:.-]+)\}")


@dataclass
class NotationMarks:
    _page: LivePage
    scan: Scan
    _library: Callable[[], Library | None] | None

    def markdown(self, index: int, body: str, keys: tuple[str, ...]) -> str:
        """Return the Markdown that replaces formula or citation number `index`. `body` is its
        LaTeX."""
        found, add = self.scan.notation[index], self._page.add
        line = self.scan.line_of(found.start)
        if found.kind == "image":
            head = add(Mark("still", line=line, family="figure", label=found.label))
            number = Mark("still_caption", line=line, label=found.label)
            return head + found.text + add(number)
        if found.kind == "image_end":
            return add(Mark("still_end"))
        if found.citation:
            if any(found.start < tag.start < found.end for tag in self.scan.tags):
                self._page.fail(line, "a citation cannot hold a tag; put the tag beside it")
            library = self._library() if self._library else None
            flaws = [library.flaw_of(each.key) for each in found.citation.works] if library else []
            for flaw in filter(None, flaws):
                self._page.doubt(line, flaw)
            is_sound = not library or all(library.can_cite(e.key) for e in found.citation.works)
            kind = "citation" if is_sound else "text"
            return add(Mark(kind, found.text, line=line, content=found.citation))  # type: ignore[arg-type]
        if token := TOKEN.search(body):
            if self._page.marks[read_token(token[0])[1]].kind != "gap":
                self._page.fail(line, _ONLY_VALUES)
            return token[0]
        for tag in self._forgotten_values(found):
            cause = f"maths is literal; for the value write {{{{ live({tag.inside}) }}}}"
            self._page.fail(line, _ONLY_VALUES if tag.inside.startswith("ref(") else cause)
        margin = self.scan.text[self.scan.text.rfind("\n", 0, found.start) + 1 : found.start]
        depth = re.sub(r"[^ \t>].*", "", margin).count(">")
        tex = re.sub(rf"\n(?:[ \t]*>){{0,{depth}}}", "\n", body).replace(HIDDEN_BAR, "|")
        written = with_dollars(" ".join(self.scan.text[found.start : found.end].split()))
        head, newline, last = tex.rpartition("\n")
        if re.search(r"\d%", head):
            cause = r"% hides the rest of its line in a formula; write \% for per cent"
            self._page.warnings.append(Problem(self.scan.source.place(line), cause))
        # On the last line a comment would hide the closing dollar, so the sign itself is meant.
        tex = head + newline + re.sub(r"(\\.)|%", lambda sign: sign[1] or r"\%", last)
        if found.kind == "formula":
            return add(Mark("formula", tex, written, line, keys))
        label = found.label or "".join(_OWN_LABEL.findall(without_comments(tex))[:1])
        if len(_OWN_LABEL.findall(without_comments(tex))) + bool(found.label) > 1:
            self._page.doubt(line, "an equation has one number and one label; split it in two")
        if label and re.search(r"\\tag\b", tex):
            self._page.doubt(line, r"the label gives this equation a number, so remove its \tag")
        family = "equation" if label else None
        return add(Mark("equation", tex, written, line, keys, family=family, label=label))  # type: ignore[arg-type]

    def _forgotten_values(self, formula: Notation) -> list[Tag]:
        inside = (tag for tag in self.scan.tags if formula.start <= tag.start < formula.end)
        values = (tag for tag in inside if tag.kind == "output" and not tag.is_explicit)
        found = [tag for tag in values if _VALUE.match(tag.text) or self._names_a_value(tag)]
        return [tag for tag in found if tag not in in_raw_blocks(self.scan.tags)]

    def _names_a_value(self, tag: Tag) -> bool:
        """Return whether this is `{{ n }}` or `{{ a / b }}`, with a name that the page defines."""
        if self.scan.source.has_own_markdown or not re.fullmatch(r"\{\{ .* \}\}", tag.text):
            return False
        words = (word for cell in self.scan.cells for word in re.findall(r"\w+", cell.code))
        bound = (name for each in self.scan.live for name in each.binds())
        return not tag.names().isdisjoint([*words, *bound, *self.scan.names])
