"""The nodes of a finished page. The PDF, the EPUB and the reviewers' reports all work from them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Literal, get_args
from xml.etree.ElementTree import Element

BlockKind = Literal[
    "heading", "paragraph", "group", "quote", "aside", "code", "rule", "table", "figure", "caption",
    "equation", "bullets", "numbered", "definitions", "item", "term", "definition",
    "box", "panels", "index",
]  # fmt: skip
TablePartKind = Literal["rows", "row", "cell", "header_cell"]
InlineKind = Literal["text", "span", "style", "link", "break", "token", "image", "formula"]

# These kinds work only on a screen. For a PDF or EPUB, `for_print` turns them into those above.
ScreenBlockKind = Literal["listing", "tabs", "footnotes", "passage", "controls", "embed"]
ScreenInlineKind = Literal["drawing", "input", "script", "widget"]

Kind = BlockKind | TablePartKind | InlineKind | ScreenBlockKind | ScreenInlineKind
BLOCK_KINDS = {*get_args(BlockKind), *get_args(ScreenBlockKind)}


@dataclass(eq=False)
class Node:
    """One element of a page. Each kind of node uses only a few of the fields."""

    kind: Kind
    variant: str = ""  # The variant narrows the kind: an aside may be a "warning", a style "em".
    children: list["Node"] = field(default_factory=list)
    text: str = ""  # Only text, scripts, formulas and drawings have text of their own.
    id: str = ""
    address: str = ""  # This is a link's target, or the file that an image or a frame shows.
    label: str = ""  # This is a description, an input's value, a control's name or a list's letter.
    tooltip: str = ""
    mark: str = ""  # This is the key of the node's entry in the page's provenance data.
    run: str = ""  # This JSON tells the panel which run of a matrix the node shows.
    number: int = 1  # This is a heading's level, a list's first number, or a count of columns.
    size: tuple[float, float] = (1, 1)  # This is an image's width in pixels, or a cell's spans.
    share: float = 0  # A picture takes this part of the text's width, if its author said so.
    values: tuple[str, ...] = ()  # These are the values that a reader can choose with a control.
    xml: Element = field(default_factory=lambda: Element("none"))  # This is MathML or SVG.
    is_number: bool = False  # The node shows the number of a section, a figure, a box or the like.
    is_own_wording: bool = False  # Its words are ashcore's, and not the author's.
    is_icon: bool = False
    is_checked: bool = False
    is_folded: bool = False

    def walk(self) -> Iterator["Node"]:
        """Yield this node and every node inside it, in reading order."""
        yield self
        for child in self.children:
            yield from child.walk()

    def find(self, *kinds: Kind) -> list["Node"]:
        """Return the nodes of these kinds, at any depth."""
        return [each for each in self.walk() if each.kind in kinds]

    def parts(self, *kinds: Kind) -> list["Node"]:
        """Return the direct children of these kinds."""
        return [each for each in self.children if each.kind in kinds]

    def plain_text(self) -> str:
        return "".join(each.text for each in self.walk())


def text_node(text: str) -> Node:
    return Node("text", text=text)


def with_text_joined(nodes: Iterable[Node]) -> list[Node]:
    """Return the nodes, with each run of neighbouring text nodes made into one."""
    joined: list[Node] = []
    for node in nodes:
        if node.kind == "text" and joined and joined[-1].kind == "text":
            joined[-1] = text_node(joined[-1].text + node.text)
        elif node.kind != "text" or node.text:
            joined.append(node)
    return joined
