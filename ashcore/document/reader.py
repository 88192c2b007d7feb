"""Reads HTML into nodes with a browser's parser. Each element that shows becomes one node.

The HTML may come from someone else's site, so damaged or very deep markup must not raise an error.
"""

import json
import re
from collections.abc import Collection, Mapping
from typing import NamedTuple
from xml.etree.ElementTree import Element

from selectolax.lexbor import LexborHTMLParser, LexborNode

from ashcore.document.html_kinds import (
    BY_SELECTOR,
    BY_TAG,
    ICON_CLASSES,
    NUMBER_CLASSES,
    OWN_WORDING,
)
from ashcore.document.nodes import Kind, Node, text_node
from ashcore.pages.formats.lengths import pixels

# Each CSS selector maps to the text that is read in place of the elements that it matches.
Replacements = Mapping[str, str]

_CONTENT = ("article.md-content__inner", "[role=main]", "main", "article", "body")
_PROVENANCE = "script.ash-provenance"
# The style sheet of a scikit-learn model hides its message for viewers that have no styles.
_NEVER_SHOWN = f"{_PROVENANCE}, template, .sk-text-repr-fallback > b"
_HIDING = re.compile(r"display:\s*none|visibility:\s*hidden")
_ALIGNMENT = re.compile(r"text-align:\s*(right|center)")
_COLUMNS, _PERCENT = re.compile(r"--columns: ?([1-9]\d?)"), re.compile(r"\d*\.?\d+%")
_DEEPEST = 200  # An element that is nested deeper than this is read as plain text.


class PageTree(NamedTuple):
    """A whole page of a site, with the author's content apart from the theme's menus."""

    content: Node
    theme: Node
    provenance: str  # This is the JSON that says where each of the page's values comes from.
    generator: str  # This names the site generator and the theme, with their versions.
    description: str = ""  # Search engines and previews of links show this.


def read_page(html: str, replacements: Replacements) -> PageTree:
    tree = LexborHTMLParser(html)
    data = tree.css(_PROVENANCE)
    content = data[0].parent if len(data) == 1 else None
    content = content or next(filter(None, map(tree.css_first, _CONTENT)), None)
    if content is None or tree.root is None:
        return PageTree(Node("group"), Node("group"), "", "")
    reader = _HtmlReader(tree, replacements)
    reader.replaced[content.mem_id] = ""  # The theme is read without the content inside it.
    generator = tree.css_first("meta[name=generator]")
    description = tree.css_first("meta[name=description]")
    return PageTree(
        Node("group", children=reader.children(content, 0)),
        Node("group", children=reader.children(tree.root, 0)),
        data[0].text() if len(data) == 1 else "",
        _attribute(generator, "content") if generator else "",
        _attribute(description, "content") if description else "",
    )


def read_fragment(html: str, replacements: Replacements | None = None) -> Node:
    """Return a group with the nodes of some HTML that has no theme around it."""
    tree = LexborHTMLParser(f"<!DOCTYPE html><body>{html}")
    reader = _HtmlReader(tree, replacements or {})
    return Node("group", children=reader.children(tree.body, 0) if tree.body else [])


def read_attributes(html: str, selector: str, names: Collection[str]) -> list[str]:
    """Return a line such as `option value=1` for each element that the CSS selector matches."""
    return [
        " ".join(
            [each.tag or "", *(f"{n}={_attribute(each, n)}" for n in names if n in each.attributes)]
        )
        for each in LexborHTMLParser(html).css(selector)
    ]


class _HtmlReader:
    def __init__(self, tree: LexborHTMLParser, replacements: Replacements) -> None:
        self.replaced: dict[int, str] = {}
        self._kinds: dict[int, tuple[Kind, str]] = {}
        self._own_wording = {each.mem_id for each in tree.css(OWN_WORDING)}
        for selector, text in reversed({_NEVER_SHOWN: "", **replacements}.items()):
            self.replaced |= {each.mem_id: text for each in tree.css(selector)}
        for selector, kind in reversed(BY_SELECTOR.items()):
            self._kinds |= {each.mem_id: kind for each in tree.css(selector)}

    def children(self, parent: LexborNode, depth: int) -> list[Node]:
        nodes = []
        for child in parent.iter(include_text=True):
            if child.is_text_node or (child.is_element_node and depth >= _DEEPEST):
                nodes.append(text_node(child.text()))
            elif not child.is_element_node or _is_hidden(child):
                continue
            elif child.mem_id in self.replaced:
                nodes.append(text_node(self.replaced[child.mem_id]))
            else:
                nodes.append(self._node(child, depth + 1))
        return nodes

    def _node(self, element: LexborNode, depth: int) -> Node:
        given, tag = element.attributes, element.tag or ""
        kind, variant = self._kinds.get(element.mem_id) or BY_TAG.get(tag) or ("widget", "")
        classes = (given.get("class") or "").split()
        addresses = (given.get(name) for name in ("href", "src", "data", "data-files"))
        node = Node(
            kind,
            variant,
            id=given.get("id") or (given.get("name") if tag == "a" else "") or "",
            address=next(filter(None, addresses), "").strip(),
            tooltip=_attribute(element, "title"),
            mark=_attribute(element, "data-ash"),
            run=given.get("data-ash-run") or "",
            is_own_wording=element.mem_id in self._own_wording,
            is_number=not NUMBER_CLASSES.isdisjoint(classes),
            is_icon=not ICON_CLASSES.isdisjoint(classes),
        )
        if kind in ("formula", "drawing", "script"):
            node.text = element.text()
            node.xml = _as_xml(element, depth)
        else:
            node.children = self.children(element, depth)
        _read_details(node, element, classes)
        return node


def _read_details(node: Node, element: LexborNode, classes: list[str]) -> None:
    """Fill in the fields that only one kind of node has."""
    match node.kind:
        case "heading":
            node.number = int((element.tag or "h1")[1])
        case "numbered":
            node.number = _whole_number(element, "start")
            kind = _attribute(element.parent or element, "data-type") or _attribute(element, "type")
            node.label = kind if kind in ("1", "a", "A", "i", "I") else ""
        case "aside":
            node.variant = next((each for each in classes if each != "admonition"), "")
            node.is_folded = element.tag == "details" and "open" not in element.attributes
        case "box":
            node.variant, node.is_folded = _attribute(element, "data-box"), element.tag == "details"
        case "panels":
            node.number = int((_COLUMNS.findall(_attribute(element, "style")) or [1])[0])
        case "group" if node.variant == "picture":
            _read_width(node, _attribute(element, "style").removeprefix("width: "))
        case "token":
            node.variant = " ".join(classes)
        case "cell" | "header_cell":
            style = f"{_attribute(element, 'style')} text-align:{_attribute(element, 'align')}"
            node.variant = node.variant or "".join(_ALIGNMENT.findall(style)[:1])
            across, down = (max(_whole_number(element, f"{s}span"), 1) for s in ("col", "row"))
            node.size = across, down
        case "image":
            node.label = _attribute(element, "alt") or _attribute(element, "aria-label")
            _read_width(node, _attribute(element, "width"))
        case "embed":
            node.label = _attribute(element, "srcdoc")
        case "drawing":  # The drawing's own style sheet expects the id of the box around it.
            node.label = _attribute(element, "aria-label") or node.xml.findtext("desc", "")
            box = element.parent
            node.id = (box.id or "") if box and "ash-picture" in _attribute(box, "class") else ""
        case "input":
            node.variant = _attribute(element, "type") or node.variant
            node.label = _attribute(element, "value")
            node.is_checked = "checked" in element.attributes
        case "widget" if node.variant == "control":
            node.label = _attribute(element, "data-name").rpartition(".")[2]
            node.values = _json_list(_attribute(element, "data-values"))


def _read_width(node: Node, width: str) -> None:
    node.share = min(float(width[:-1]) / 100, 1) if _PERCENT.fullmatch(width) else 0
    node.size = pixels(width) or 0, 0


def _as_xml(element: LexborNode, depth: int) -> Element:
    xml = Element(element.tag or "", {name: v or "" for name, v in element.attributes.items()})
    for child in element.iter(include_text=True):
        if child.is_element_node and depth < _DEEPEST:
            xml.append(_as_xml(child, depth + 1))
        elif child.is_element_node or child.is_text_node:
            if len(xml):
                xml[-1].tail = (xml[-1].tail or "") + child.text()
            else:
                xml.text = (xml.text or "") + child.text()
    return xml


def _attribute(element: LexborNode, name: str) -> str:
    return " ".join((element.attributes.get(name) or "").split())


def _is_hidden(element: LexborNode) -> bool:
    return "hidden" in element.attributes or bool(_HIDING.search(_attribute(element, "style")))


def _whole_number(element: LexborNode, name: str) -> int:
    written = _attribute(element, name)
    return int(written) if written.isdecimal() and len(written) < 10 else 1


def _json_list(text: str) -> tuple[str, ...]:
    try:
        data = json.loads(text)
    except (ValueError, RecursionError):
        return ()
    return tuple(map(str, data)) if isinstance(data, list) else ()
