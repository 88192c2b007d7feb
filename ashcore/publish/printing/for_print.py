"""Rearranges a page's tree for paper. Tabs become boxes, for example, and a video becomes a link.

The result holds no screen-only kind of node, and no block inside a paragraph. Its links are paths
from the site's root, which the manuscript resolves once it knows all the chapters.
"""

import re
from dataclasses import dataclass, field
from itertools import groupby
from urllib.parse import quote, urljoin, urlsplit
from xml.etree.ElementTree import Element

from ashcore.document.nodes import BLOCK_KINDS, Kind, Node, with_text_joined
from ashcore.document.reader import read_fragment
from ashcore.errors import InputError
from ashcore.languages.words import Words
from ashcore.pages.model.latex import Typesetter, undelimited
from ashcore.publish.printing.pictures import Picture, Pictures
from ashcore.publish.printing.text import as_nodes, printable

_NOT_PRINTED = (
    "div.ash-html:has(.bk-notebook-logo), img:not([src]), "
    "button, source, .headerlink, .footnote-backref, .ash-screen-only, .linenos, .toc, "
    ".ash-download[data-search-exclude], [src$='#only-dark'], [src$='#gh-dark-mode-only']"
)
# Each of these kinds prints as a plain group of blocks, unless it is part of a list or a figure.
_GROUPS = ("group", "paragraph", "passage", "item", "term", "definition", "caption")


def anchor_id(chapter: str, anchor: str) -> str:
    """Return an id that is unique in the whole book, and valid in both Typst and XML."""
    return f"{chapter}-" + re.sub(r"[^A-Za-z0-9-]", lambda found: f"_{ord(found[0]):x}", anchor)


@dataclass
class PageForPrint:
    """Rearranges one page. The chapter's id, such as `c3`, is put before each of its ids."""

    _chapter: str
    _url: str
    _site_url: str
    _pictures: Pictures
    _words: Words
    _typesetter: Typesetter
    footnotes: dict[str, Node] = field(default_factory=dict)
    screen_only: set[str] = field(default_factory=set)  # The author keeps these ids out of print.
    _ids_taken: set[str] = field(default_factory=set)
    _is_in_link: bool = False

    def body(self, html: str) -> Node:
        body = Node("group", children=self._blocks(read_fragment(html, {_NOT_PRINTED: ""})))
        if not (self.footnotes or "ash-screen-only" in html):
            return body
        whole = read_fragment(html)
        for_paper = read_fragment(html, {".ash-screen-only": ""})
        ids = ({each.id for each in tree.walk()} for tree in (whole, for_paper))
        self.screen_only = {anchor_id(self._chapter, each) for each in next(ids) - next(ids)}
        used, printed = self._notes_used(whole), self._notes_used(for_paper)
        # A note to which no text refers ends the page, as it does on the site.
        body.children += (note for own_id, note in self.footnotes.items() if own_id not in used)
        self.footnotes = {i: note for i, note in self.footnotes.items() if i in printed}
        return body

    def _notes_used(self, tree: Node) -> set[str]:
        links = (each for each in tree.find("link") if each.variant == "note")
        return {anchor_id(self._chapter, each.address.lstrip("#")) for each in links}

    def _blocks(self, parent: Node) -> list[Node]:
        """Return the node's children as blocks. Each run of inline children gets a paragraph."""
        blocks: list[Node] = []
        for is_block, run in groupby(parent.children, _holds_blocks):
            if is_block:
                blocks += (block for each in run for block in self._block(each))
            else:
                blocks += _paragraph(self._inlines(Node("span", children=[*run])))
        return blocks

    def _block(self, node: Node) -> list[Node]:
        match node.kind:
            case "footnotes":
                for item in (i for listed in node.parts("numbered") for i in listed.parts("item")):
                    note = self._with_blocks(item, "aside")
                    self.footnotes[note.id] = note
                return []
            case "group" if node.variant == "scripted":
                return [self._link_to_site(node)] if node.find("script", "embed") else []
            case "embed":
                return [self._link_to_site(node)]
            case "tabs":
                return self._tabs(node)
            case "controls":
                return [self._chosen_values(node)]
            case "listing" | "code":
                return [self._code(node)]
            case "equation" if node.find("formula") or node.variant == "latex":
                own_id, formula = self._id(node), self._formula(node)
                numbers = (each.plain_text() for each in node.walk() if each.is_number)
                shown = [Node("span", "number", as_nodes(each)) for each in numbers]
                return [Node("equation", children=[formula, *shown], id=own_id)]
            case "equation":  # It could not be typeset, so it shows its LaTeX.
                return [self._with_blocks(node, "group")]
            case "heading":
                own_id = self._id(node)
                return [Node("heading", "", self._inlines(node), id=own_id, number=node.number)]
            case "paragraph" if node.variant in ("title", "pointer"):
                return [Node("paragraph", node.variant, self._inlines(node))]
            case "panels":
                return [Node("panels", "", self._blocks(node), number=node.number)]
            case "bullets" | "numbered" | "definitions":
                return [self._list(node)]
            case "table":
                return self._table(node)
            case "figure":
                return [self._figure(node)]
        if node.kind in BLOCK_KINDS and node.kind not in _GROUPS:
            return [self._with_blocks(node, node.kind, node.variant)]
        group = self._with_blocks(node, "group")
        for image in group.find("image") if node.variant == "picture" else ():
            (width, height), image.share = image.size, node.share or image.share
            image.size = (
                (round(node.size[0]), round(node.size[0] * height / width))
                if node.size[0]
                else image.size
            )
        return [group] if group.id and node.variant != "picture" else group.children

    def _with_blocks(self, node: Node, kind: Kind, variant: str = "") -> Node:
        return Node(kind, variant, id=self._id(node), children=self._blocks(node))

    def _title(self, node: Node) -> Node:
        return Node("paragraph", "title", self._inlines(node))

    def _id(self, node: Node) -> str:
        """Return the node's id in the book. If a page repeats an id, only the first one counts."""
        if not node.id or node.id in self._ids_taken:
            return ""
        self._ids_taken.add(node.id)
        return anchor_id(self._chapter, node.id)

    def _list(self, node: Node) -> Node:
        made = Node(
            node.kind, node.variant, id=self._id(node), number=node.number, label=node.label
        )
        items, has_terms = made.children, node.kind == "definitions"
        for each in (c for c in node.children if c.kind not in ("text", "script")):
            if has_terms and each.kind == "term":
                items.append(Node("term", id=self._id(each), children=self._inlines(each)))
            else:
                items.append(self._with_blocks(each, "definition" if has_terms else "item"))
        if has_terms and items:  # An EPUB wants a term first and a definition last.
            items[:0] = [Node("term")] * (items[0].kind != "term")
            items += [Node("definition")] * (items[-1].kind != "definition")
        return made

    def _table(self, node: Node) -> list[Node]:
        table = Node("table", id=self._id(node))
        for name, variants in (("head", ["head"]), ("body", ["body", "foot"])):
            groups = [each for v in variants for each in node.parts("rows") if each.variant == v]
            if rows := [self._row(row) for each in groups for row in each.parts("row")]:
                table.children.append(Node("rows", name, rows))
        titles = [*map(self._title, node.parts("caption"))]
        return [*titles, table] if table.find("cell", "header_cell") else titles

    def _row(self, row: Node) -> Node:
        cells = row.parts("cell", "header_cell")
        made = [Node(c.kind, c.variant, self._blocks(c), size=c.size) for c in cells]
        return Node("row", children=made)

    def _figure(self, node: Node) -> Node:
        captions = node.parts("caption")[:1]
        is_above = captions == [each for each in node.children if each.kind != "text"][:1]
        node.children = [each for each in node.children if each not in captions]
        is_numbered = any(part.is_number for each in captions for part in each.children[:1])
        figure = self._with_blocks(node, "figure", "numbered" * is_numbered)
        for caption in (Node("caption", children=self._inlines(each)) for each in captions):
            if caption.plain_text().strip() or caption.find("formula"):
                figure.children.insert(0 if is_above else len(figure.children), caption)
        return figure

    def _tabs(self, node: Node) -> list[Node]:
        near = [each for child in node.children for each in (child, *child.children)]
        titles, tabs = ([n for n in near if n.variant == each] for each in ("tab title", "tab"))
        pairs = zip(map(self._title, titles), tabs, strict=False)
        return [Node("aside", "tab", [title, *self._blocks(tab)]) for title, tab in pairs]

    def _chosen_values(self, controls: Node) -> Node:
        """Return a remark that says which position of the controls the printed passage shows."""
        chosen = [
            f"{control.children[0].plain_text()} = {each.plain_text()}"
            for control in controls.parts("widget")
            for each in control.walk()
            if each.variant == "chosen"
        ]
        text = self._words(
            "Shown with {values}. On the book's site you can choose other values.",
            values=self._words(", ").join(chosen),
        )
        return Node("paragraph", "remark", as_nodes(text))

    def _code(self, node: Node) -> Node:
        """Return a block of code, under the name of its file if it has one."""
        tokens = [token for each in node.find("code")[-1:] for token in _tokens(each)]
        made = Node("code", node.variant, with_text_joined(tokens))
        if names := [each for each in node.walk() if each.variant == "file name"]:
            title = Node("paragraph", "file", as_nodes(names[0].plain_text()))
            made = Node("group", "listing", [title, made])
        made.id = self._id(node)
        return made

    def _formula(self, node: Node) -> Node:
        if node.variant == "latex":  # The site leaves this formula to its own MathJax or KaTeX.
            text = node.plain_text()
            tex = "".join(each.text for each in node.parts("script")) or undelimited(text) or text
            is_display = node.kind == "equation" or text.startswith("\\[")
            node = read_fragment(self._typesetter.mathml(tex, is_display))
        formula = node.find("formula")[0]
        return Node("formula", text=printable(formula.text), xml=_printable_xml(formula.xml))

    def _link_to_site(self, embed: Node) -> Node:
        notice = self._words("This cannot be printed. It is on the book's site:")
        link = self._written_out("" if embed.address.startswith("data:") else embed.address)
        return Node("aside", "elsewhere", [Node("paragraph", "", [*as_nodes(f"{notice} "), link])])

    def _written_out(self, address: str) -> Node:
        """Return a link whose text is the full address, so that a reader can type it."""
        shown = self._from_root(address)
        if urlsplit(shown).scheme not in ("http", "https"):
            shown = urljoin(self._site_url, shown.lstrip("/")) or "index.html"
            if not self._site_url:
                return Node("style", "code", as_nodes(shown))
        return Node("link", children=as_nodes(shown), address=_quoted(shown))

    def _from_root(self, address: str) -> str:
        try:
            return urljoin(f"/{self._url}", address)
        except ValueError:
            raise InputError(f"'{address}' is not an address") from None

    def _inlines(self, parent: Node) -> list[Node]:
        inlines: list[Node] = []
        for child in (each for each in parent.children if each.kind != "script"):
            own_id = self._id(child) if child.kind != "drawing" else ""
            inlines += [Node("span", id=own_id)] * bool(own_id) + self._inline(child)
        return with_text_joined(inlines)

    def _inline(self, node: Node) -> list[Node]:
        match node.kind, node.variant:
            case "text", _:
                return as_nodes(node.text)
            case ("formula", _) | (_, "latex"):
                return [self._formula(node)]
            case "image", "emoji" if urlsplit(self._from_root(node.address)).netloc:
                return as_nodes(node.label)
            case "image" | "drawing", _:
                return [self._image(node)]
            case "break", _:
                return [Node("break")]
            case "input", "checkbox":
                return as_nodes("☑ " if node.is_checked else "☐ ")
            case "input", _:
                return as_nodes(node.label)
            case "style", "sup" if notes := [n for n in node.find("link") if n.variant == "note"]:
                note = anchor_id(self._chapter, notes[0].address.lstrip("#"))
                return [Node("link", "note", as_nodes(node.plain_text()), address=f"#{note}")]
            case "link", _ if node.address and not self._is_in_link:
                return self._link(node)
            case ("style", _) | ("span", "value" | "places" | "cited"):
                return [Node(node.kind, node.variant, self._inlines(node))]
        return self._inlines(node)

    def _link(self, node: Node) -> list[Node]:
        address = self._from_root(node.address)
        if urlsplit(address).scheme not in ("", "http", "https", "mailto"):
            return self._inlines(node)
        address = f"https:{address}" if address.startswith("//") else address
        variant = node.variant if node.variant in ("citation", "back") else ""
        self._is_in_link = True
        link = Node("link", variant, self._inlines(node), address=_quoted(address))
        self._is_in_link, link.is_number = False, node.is_number
        return [link]

    def _image(self, node: Node) -> Node:
        """Return the picture at its printed size. One that is on the web becomes a link to it."""
        address = self._from_root(node.address)
        picture: Picture | None = None
        if node.kind == "drawing":
            picture = self._pictures.drawing(_printable_xml(node.xml), node.id)
        elif not urlsplit(address).netloc:
            picture = self._pictures.at(address)
        if picture is None:
            link = self._written_out("" if address.startswith("data:") else node.address)
            link = Node("span", children=link.children) if self._is_in_link else link
            return Node("span", "", [*as_nodes(f"[{node.label or self._words('Picture')}] "), link])
        width = (node.kind == "image" and node.size[0]) or picture.width
        size = max(1, round(width)), max(1, round(width * picture.height / picture.width))
        described = printable(" ".join(node.label.split()))
        return Node("image", address=picture.name, label=described, size=size, share=node.share)


def _quoted(address: str) -> str:
    parts = re.sub(r"%(?![0-9A-Fa-f]{2})", "%25", address).split("#", 1)
    return "#".join(quote(each, safe="/:?=&%@+,;~!$'()*") for each in parts)


def _holds_blocks(node: Node) -> bool:
    return node.kind in BLOCK_KINDS or any(map(_holds_blocks, node.children))


def _paragraph(inlines: list[Node]) -> list[Node]:
    """Return a paragraph of these nodes, or nothing if they are only white space."""
    paragraph = Node("paragraph", children=inlines)
    if paragraph.plain_text().strip():
        return [paragraph]
    paragraph.variant = "picture" if paragraph.find("image") else ""
    is_needed = paragraph.find("image", "formula") or any(each.id for each in paragraph.walk())
    return [paragraph] if is_needed else []


def _tokens(code: Node) -> list[Node]:
    """Return highlighted code as a flat list of text nodes and tokens."""
    tokens = []
    for child in (each for each in code.children if each.kind != "script"):
        if code.kind == "token" and child.text.strip():
            tokens.append(Node("token", code.variant, as_nodes(child.text)))
        else:
            tokens += as_nodes("\n" if child.kind == "break" else child.text) + _tokens(child)
    return tokens


def _printable_xml(root: Element) -> Element:
    for each in root.iter():
        each.text, each.tail = (text and printable(text) for text in (each.text, each.tail))
    root.text = None
    return root
