"""Writes each kind of printed node as XHTML, for the EPUB."""

import copy
import xml.etree.ElementTree as ET
from collections.abc import Iterable
from typing import assert_never, cast

from ashcore.document.nodes import BlockKind, InlineKind, Node, TablePartKind
from ashcore.publish.printing.code_colours import colour_class
from ashcore.publish.printing.text import printable

XHTML_NAMESPACE = "http://www.w3.org/1999/xhtml"
_MATHML_NAMESPACE = "http://www.w3.org/1998/Math/MathML"
_SIZING = ("displaystyle", "scriptlevel")


def element(tag: str, text: str = "", kind: str = "", **attributes: str) -> ET.Element:
    """Return a new element whose class is `kind`."""
    made = ET.Element(tag, {**({"class": kind} if kind else {}), **attributes})
    made.text = printable(text)
    return made


def xhtml_of(node: Node) -> ET.Element:
    made = _empty_element(node)
    made.attrib |= {"id": node.id} if node.id else {}
    for child in node.children:
        if child.kind != "text":
            made.append(xhtml_of(child))
        elif len(made):
            made[-1].tail = child.text
        else:
            made.text = child.text
    return made


def _empty_element(node: Node) -> ET.Element:
    kind, variant = cast(BlockKind | TablePartKind | InlineKind, node.kind), node.variant
    match kind:
        case "heading":
            return element(f"h{node.number}")
        case "paragraph":
            return element("p", kind=variant)
        case "group" | "equation":
            return element("div", kind=variant if kind == "group" else kind)
        case "box":
            return element("div", kind=f"box {variant}")
        case "index":
            return element("div", kind=kind)
        case "panels":
            return element("div", kind=kind, style=f"--columns: {node.number}")
        case "aside" | "figure" | "table" | "span":
            return element(kind, kind=variant)
        case "code":
            return element("pre", kind=variant)
        case "bullets":
            return element("ul", kind=variant)
        case "numbered":
            start = {"start": str(node.number)} if node.number != 1 else {}
            start |= {"type": node.label} if node.label else {}
            return element("ol", "", variant, **start)
        case "definitions" | "term" | "definition" | "item":
            return element({"definitions": "dl", "term": "dt", "definition": "dd"}.get(kind, "li"))
        case "quote" | "caption":
            return element("blockquote" if kind == "quote" else "figcaption")
        case "rule" | "break":
            return element("hr" if kind == "rule" else "br")
        case "rows" | "row":
            return element(f"t{variant or 'r'}")
        case "cell" | "header_cell":
            sizes = zip(("colspan", "rowspan"), node.size, strict=True)
            spans = {name: str(size) for name, size in sizes if size > 1}
            return element("td" if kind == "cell" else "th", "", variant, **spans)
        case "text" | "token":
            return element("span", node.text, colour_class(variant))
        case "style":
            return element(variant)
        case "link":
            role = {"epub:type": "noteref"} if variant == "note" else {}
            return element("a", "", variant, href=node.address, **role)
        case "image":
            width, height = map(str, node.size)
            style = {"style": f"width: {node.share:.0%}"} if node.share else {}
            sized = {"width": width, "height": height, **style}
            return element("img", src=node.address, alt=node.label, **sized)
        case "formula":
            math = copy.deepcopy(node.xml)
            math.set("xmlns", _MATHML_NAMESPACE)
            _as_mathml_3(math.iterfind(".//*"))
            return math
        case _:
            assert_never(kind)


def _as_mathml_3(elements: Iterable[ET.Element]) -> None:
    """Adapt MathML for an EPUB, which has no `rem` unit and allows sizes only on `mstyle`."""
    for each in [*elements]:
        if each.tag == "mtext":
            for markup in each:
                markup.set("xmlns", XHTML_NAMESPACE)
        if (width := each.get("width", "")).endswith("rem"):
            each.set("width", f"{width.removesuffix('rem')}em")
        sizing = {name: each.attrib.pop(name) for name in _SIZING if name in each.attrib}
        if sizing:
            inner = copy.copy(each)
            inner.tail = None
            each.tag, each.attrib, each.text, each[:] = "mstyle", sizing, None, [inner]
            if inner.tag == "mtable" and "displaystyle" in sizing:
                inner.set("displaystyle", sizing["displaystyle"])
