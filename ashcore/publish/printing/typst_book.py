"""Writes the book's chapters as Typst markup, which calls the functions in book.typ."""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from itertools import pairwise
from typing import assert_never, cast

from ashcore.document.nodes import BlockKind, Node
from ashcore.errors import InputError
from ashcore.publish.printing.code_colours import colour_class
from ashcore.publish.printing.manuscript import Division, Manuscript
from ashcore.publish.printing.text import title_of
from ashcore.publish.printing.typst_maths import formula, inline_formula
from ashcore.publish.printing.typst_source import array, flag, string
from ashcore.publish.printing.typst_tables import LONGEST_WORD, table_source

_STYLES = {
    "em": "emph", "strong": "strong", "code": "mono", "kbd": "key", "sub": "sub", "sup": "super",
    "del": "strike", "mark": "highlight", "u": "underline",
}  # fmt: skip
_CJK = "[\u2e80-\u9fff\uff00-\uffef]"
_BREAK_IN_CJK = re.compile(rf"(?<={_CJK})[ \t]*\n[ \t]*(?={_CJK})")
_SPACE = re.compile(r"[ \t\n]+")
_LONG_WORD = re.compile(rf"[^\s\u2e80-\u9fff\uff00-\uffef]{{{LONGEST_WORD + 1},}}")
_PIECE = re.compile(r"[^\W_]{1,12}[\W_]{0,3}|[\W_]{1,6}")
_NEARBY_CHARACTERS = 2500  # A reference to something further away also gives the page number.
_POINTS_PER_PIXEL = 0.58  # At this scale a chart's text is as large as a table's.
_ICON_PIXELS = 32
_INDENT_POINTS = 20
_NESTED_LABELS = "1aiAI"  # Material numbers a list inside others in these ways.
_LINES_KEPT_TOGETHER, _LINES_OF_A_FIGURE = 14, 30
_LINES_OF_A_PICTURE, _CHARACTERS_PER_LINE = 24, 70
_CHAPTERS_WITH_SECTIONS_LISTED = 12


def typst_source(manuscript: Manuscript, room: float) -> str:
    """Return the markup of the whole book. `room` is the width of the text in points."""
    lists_sections = len(manuscript.divisions) <= _CHAPTERS_WITH_SECTIONS_LISTED
    parts, starts_page = [], True
    for division in manuscript.divisions:
        writer = TypstWriter(division, manuscript.owners, room, lists_sections)
        try:
            parts.append(f"{writer.opening(starts_page)}\n{writer.blocks(division.body)}")
        except InputError as error:
            raise InputError(f"{division.page}: {error}") from None
        starts_page = division.kind != "group"
    return "\n".join(parts)


class TypstWriter:
    """Writes one part or chapter. `ids` has all the ids in the book that a link can lead to."""

    def __init__(
        self, division: Division, ids: Collection[str], room: float, lists_sections: bool
    ) -> None:
        self._division = division
        self._ids = ids
        self._room = room
        self._lists_sections = lists_sections
        self._before_figure: dict[Node, Node] = {}
        self._footnotes_set: set[str] = set()
        self._lists_open = 0
        # This maps each node, and each id, to the number of characters before it in the division.
        self._offsets: dict[Node | str, int] = {division.id: 0}
        offset = 0
        for each in division.nodes():
            self._offsets[each] = self._offsets[each.id] = offset
            offset += len(each.text)

    def opening(self, starts_page: bool) -> str:
        division = self._division
        ids = array([string(each) for each in (division.id, division.heading.id) if each])
        title, heading = string(title_of(division.heading)), self._heading(division.heading)
        given = f"{division.depth}, {ids}, {title}, {heading}, {flag(starts_page)}"
        return f"#{division.kind}({given})"

    def _heading(self, node: Node) -> str:
        """Return a heading's words, and apart from them what the contents must not repeat."""
        once = [e for e in node.walk() if e is not node and (e.id or e.variant == "note")]
        for parent in node.walk():
            parent.children = [each for each in parent.children if each not in once]
        for link in node.find("link"):  # A reference in a heading gets no page number.
            link.variant = "in heading"
        return f"([{self._line(node)}], [{self._line(Node('span', children=once))}])"

    def blocks(self, parent: Node) -> str:
        for before, after in pairwise(parent.children):
            if after.kind == "figure":
                self._before_figure[before] = after
        return "\n\n".join(map(self._block, parent.children))

    def _indented(self, parent: Node) -> str:
        self._room -= _INDENT_POINTS
        made = self.blocks(parent)
        self._room += _INDENT_POINTS
        return _anchor(parent) + made

    def _block(self, node: Node) -> str:
        anchor, kind = _anchor(node), cast(BlockKind, node.kind)
        match kind:
            case "paragraph":
                return f"#{self._paragraph_function(node)}[{self._line(node)}]"
            case "heading":
                rank = max(node.number, 2) - 1
                listed = flag(self._lists_sections and rank == 1)
                given = f"{self._division.depth}, {rank}, {listed}"
                return f"#section({given}, [{anchor}], {self._heading(node)})"
            case "bullets" | "numbered":
                return self._list(node)
            case "item":
                return f"[{self._indented(node)}]"
            case "term":
                return f"#title-line[{anchor}{self._line(node)}]"
            case "definition":
                return f"#pad(left: 1.2em)[{self._indented(node)}]"
            case "quote":
                return f'#aside("quote", false)[{self._indented(node)}]'
            case "aside":
                is_small = _height(node) <= _LINES_KEPT_TOGETHER
                return f"#aside({string(node.variant)}, {flag(is_small)})[{self._indented(node)}]"
            case "box":
                is_small = _height(node) <= _LINES_KEPT_TOGETHER
                return f"#theorem({string(node.variant)}, {flag(is_small)})[{self._indented(node)}]"
            case "panels":
                self._room /= node.number
                panels = array([f"[{self._block(each)}]" for each in node.children])
                self._room *= node.number
                return f"#panels({node.number}, {panels})"
            case "index":
                return f"#book-index[{self.blocks(node)}]"
            case "code":
                return anchor + _code(node)
            case "rule":
                return "#rule"
            case "table":
                return anchor + table_source(node, self._room, self._cell)
            case "figure":
                return self._figure(node)
            case "caption":
                return f"#caption[{self._line(node)}]"
            case "equation":
                number = string("".join(each.plain_text() for each in node.parts("span")))
                return f"#equation([{anchor}], {number}, {formula(node.children[0].xml)})"
            case "group" | "definitions":
                return anchor + self.blocks(node)
            case _:
                assert_never(kind)

    def _paragraph_function(self, node: Node) -> str:
        """Return the book.typ function for a paragraph. `lead-in` keeps it with the next block."""
        if node.variant:
            return "picture" if node.variant == "picture" else f"{node.variant}-line"
        text = node.plain_text()
        if not (text.strip() or node.find("formula")):  # An index mark stays with what follows.
            return "lead-in"
        if (figure := self._before_figure.get(node)) and self._floats(figure):
            return "par"
        is_before_figure = figure and len(text) < 2 * _CHARACTERS_PER_LINE
        return "lead-in" if is_before_figure or text.rstrip().endswith((":", "：")) else "par"

    def _list(self, node: Node) -> str:
        label = node.label or _NESTED_LABELS[min(self._lists_open, len(_NESTED_LABELS) - 1)]
        self._lists_open += (steps := int(node.kind == "numbered" or not self._lists_open))
        items = array([*map(self._block, node.children)])
        self._lists_open -= steps
        start = f"start: {node.number}, " if node.kind == "numbered" else ""
        start += f'numbering: "{label}.", ' if start and not node.variant else ""
        function = node.variant or ("enum" if start else "list")
        is_loose = not node.variant and any(each.parts("paragraph")[1:] for each in node.children)
        listed = f"{_anchor(node)}#{function}({start}{'spacing: 1.4em, ' * is_loose}..{items})"
        return f"#whole[{listed}]" if _height(node) <= _LINES_KEPT_TOGETHER else listed

    def _cell(self, cell: Node) -> str:
        is_one_line = [(each.kind, each.variant) for each in cell.children] == [("paragraph", "")]
        return self._line(cell.children[0]) if is_one_line else self.blocks(cell)

    def _floats(self, figure: Node) -> bool:
        """Return whether a figure may leave its place. Code stays, as does one in a box."""
        is_code = any(each.kind == "code" for each in figure.walk()) and not figure.find("image")
        return (
            figure.variant == "numbered" and figure in self._division.body.children and not is_code
        )

    def _figure(self, figure: Node) -> str:
        """Return a figure. A long one may span pages, but its caption stays with its first part."""
        head, blocks = _anchor(figure), figure.children
        if blocks and blocks[0].kind == "caption":
            head, blocks = f"#caption(above: true)[{head}{self._line(blocks[0])}]", blocks[1:]
        function = f"exhibit({flag(_is_long(figure))})"
        if self._floats(figure):
            own_id = f"float-{self._division.id}-{self._division.body.children.index(figure)}"
            function = f"floating{'-if-short' * _is_long(figure)}({string(own_id)})"
        return f"#{function}[{head}{''.join(map(self._block, blocks))}]"

    def _line(self, node: Node) -> str:
        """Return the markup of inline nodes, with white space collapsed as a browser would."""
        pieces = [*self._inlines(node)]
        texts = [at for at, each in enumerate(pieces) if isinstance(each, str)]
        follows_space = True
        for at in texts:
            text = _SPACE.sub(" ", _BREAK_IN_CJK.sub("", str(pieces[at])))
            pieces[at] = text = text.lstrip(" ") if follows_space else text
            follows_space = text.endswith(" ") or (follows_space and not text)
        last = next((at for at in reversed(texts) if pieces[at]), None)
        if last is not None:
            pieces[last] = str(pieces[last]).rstrip(" ")
        shown = (_breakable(p.replace("\0", "")) if isinstance(p, str) else p[0] for p in pieces)
        return "".join(shown)

    def _inlines(self, parent: Node) -> Iterator[str | tuple[str]]:
        """Yield running text as strings, and Typst markup as tuples of one string."""
        for child in parent.children:
            if child.kind == "text":
                yield child.text
            elif markup := self._without_text(child, parent):
                # The NUL stands in for text, to keep the spaces on both sides of the markup.
                yield from ((markup,), "\0")
            else:
                opening, closing = self._around_text(child)
                yield from ((opening,), *self._inlines(child), (closing,))

    def _without_text(self, node: Node, parent: Node) -> str:
        """Return the markup of an inline node that holds no running text, such as an image."""
        target = node.address[1:]
        match node.kind:
            case "break":
                return "#linebreak()"
            case "formula":
                return f"#{inline_formula(node.xml)}"
            case "image" if node.size[1] <= _ICON_PIXELS and parent.variant != "picture":
                return f"#icon({string(node.address)})"
            case "image":
                width, height = node.size
                across = f"{node.share:.1%}" if node.share else f"{width * _POINTS_PER_PIXEL:.1f}pt"
                size = f"{across}, {height / width:.4f}"
                return f"#drawn({string(node.address)}, {string(node.label)}, {size})"
            case "span" if node.variant in ("places", "cited"):
                function = "pages-of" if node.variant == "places" else "cited-on"
                ids = (each.address[1:] for each in node.find("link") if each.address[0] == "#")
                return f"#{function}({array([*map(string, ids)])})"
            case "link" if node.variant == "note" and target in self._footnotes_set:
                return f"#footnote(label({string(target)}))"
            case "link" if node.variant == "note" and target in self._division.footnotes:
                self._footnotes_set.add(target)
                note = self._cell(self._division.footnotes[target])
                return f"#footnote[{note}]#label({string(target)})"
        return ""

    def _around_text(self, node: Node) -> tuple[str, str]:
        """Return the markup that goes before and after the text of a style, a span or a link."""
        if node.kind == "style":
            return f"#{_STYLES[node.variant]}[", "]"
        if node.kind != "link":
            return ("#value[", "]") if node.variant == "value" else (_anchor(node), "")
        if not node.address.startswith("#"):
            return f"#link({string(node.address)})[", "]"
        here, there = self._offsets.get(node, 0), self._offsets.get(node.address[1:])
        is_far = there is None or abs(there - here) > _NEARBY_CHARACTERS
        return f"#refer({string(node.address[1:])}, {flag(is_far and not node.variant)})[", "]"


def _is_long(figure: Node) -> bool:
    return _height(figure) > _LINES_OF_A_FIGURE or len(figure.find("header_cell")) > 12


def _height(node: Node) -> int:
    """Estimate how many lines a node takes when printed, erring on the high side."""
    for panels in node.parts("panels"):  # Small panels are shorter, and a row of them counts once.
        heights, columns = [*map(_height, panels.children)], panels.number
        return (
            sum(max(heights[at : at + columns]) for at in range(0, len(heights), columns))
            // columns
        )
    kinds = Counter(each.kind for each in node.walk())
    in_cells = sum(len(each.parts("paragraph")) for each in node.find("cell", "header_cell"))
    in_code = sum(each.plain_text().count("\n") for each in node.find("code"))
    rows = kinds["row"] + sum(len(each.xml.findall(".//mtr")) for each in node.find("formula"))
    blocks = kinds["paragraph"] - in_cells + kinds["break"] + kinds["group"] + kinds["equation"]
    wrapped = len(node.plain_text()) // _CHARACTERS_PER_LINE
    return blocks + 3 * rows // 2 + in_code + wrapped + kinds["image"] * _LINES_OF_A_PICTURE


def _anchor(node: Node) -> str:
    return f"#anchor({string(node.id)})" if node.id else ""


def _breakable(text: str) -> str:
    """Return text as Typst markup, with invisible places to break inside very long words."""
    if not text:
        return ""
    parted = _LONG_WORD.sub(lambda word: "\0".join(_PIECE.findall(word[0])), text)
    return "#box()".join(f"#{string(each)}" for each in parted.split("\0"))


def _code(code: Node) -> str:
    runs = [(colour_class(each.variant), each.plain_text()) for each in code.children]
    lines: list[list[list[str]]] = [[]]
    for colour, text in runs:
        for at, part in enumerate(text.replace("\t", "    ").split("\n")):
            lines += [[]] if at else []
            if lines[-1] and (lines[-1][-1][0] == colour or not part.strip()):
                lines[-1][-1][1] += part
            elif part:
                lines[-1].append([colour, part])
    while len(lines) > 1 and not lines[-1]:
        lines.pop()
    written = []
    for line in lines:
        text = "".join(part for _, part in line)
        body = ""
        for colour, part in line:
            body += f"#ink({string(colour)})[{_breakable(part)}]" if colour else _breakable(part)
        written.append(f"({min(len(text) - len(text.lstrip(' ')), 24)}, [{body}])")
    return f"#listing({flag(code.variant == 'output')}, {array(written)})"
