"""Reads a notebook's Markdown by Jupyter's rules, which differ from Python-Markdown's.

markdown-it parses each cell into the tree that Python-Markdown would have made, so that headings,
links and the title are then handled as on any page.
"""

import re
import xml.etree.ElementTree as ET
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from html import escape
from typing import TYPE_CHECKING, Any
from urllib.parse import unquote

from markdown import Markdown
from markdown.extensions.toc import slugify
from markdown.util import AtomicString

from ashcore.pages.parse.markdown_internals import replace_parser

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

CELL_BREAK = "\n<!-- next cell -->\n"
_RELATIVE_URL = re.compile(r"""(\b(?:src|href)=["']?)(?![a-z]+:|[/#"'])""", re.IGNORECASE)
_HTML_TAG = re.compile(
    r"""<!--.*?--> | <(?P<code>script|style|textarea)\b.*?</(?P=code)>
    | <(?P<end>/?)(?P<name>[a-z][\w-]*)(?:\s(?:"[^"]*"|'[^']*'|[^<>"'])*)?(?<!/)>""",
    re.VERBOSE | re.DOTALL | re.IGNORECASE,
)
_NEEDS_NO_END = re.compile(r"area|[bhw]b?r|col|d[dt]|embed|img|input|li|link|meta|p|source|t[dhr]")
_EQUATION_LABEL = re.compile(r"(?<=\$\$)[ \t]*(\{#eq-)")
_BRACKETS = re.compile(r"`+[^`]*`+|\\\\\((.+?)\\\\\)|\\\\\[(.+?)\\\\\]", re.DOTALL)


@cache
def jupyter_parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt  # Most books have no notebook, so this is imported late.
    from mdit_py_plugins.amsmath import amsmath_plugin
    from mdit_py_plugins.dollarmath import dollarmath_plugin

    parser = MarkdownIt("gfm-like")
    parser.linkify.set({"fuzzy_link": False})  # type: ignore[union-attr]
    vars(parser)["validateLink"] = lambda _: True  # Allow data URLs, which attachments use.
    parser.use(dollarmath_plugin, double_inline=True, allow_labels=False, allow_digits=False)
    return parser.use(amsmath_plugin)


def read_as_jupyter(
    markdown: Markdown, highlight: Callable[[str, str], str], to_own_folder: str
) -> None:
    """Make `markdown` parse as Jupyter does. `to_own_folder` is put before relative links."""

    def parse(lines: Sequence[str]) -> ET.ElementTree:
        tree = _Tree(markdown, highlight, to_own_folder, text := "\n".join(lines))
        for cell in text.split(CELL_BREAK):
            cell = _EQUATION_LABEL.sub(r"\n\1", cell)  # The parser ends a formula at a line's end.
            tree.add(jupyter_parser().parse(_BRACKETS.sub(_with_dollars, cell)))
            tree.close_raw_html()
        return ET.ElementTree(tree.root)

    replace_parser(markdown, parse)


def _with_dollars(found: re.Match[str]) -> str:
    return f"${found[1]}$" if found[1] else f"$${found[2]}$$" if found[2] else found[0]


class _Tree:
    def __init__(
        self, markdown: Markdown, highlight: Callable[[str, str], str], up: str, text: str
    ) -> None:
        self.root = ET.Element("div")
        self._open = [self.root]
        self._store = markdown.htmlStash.store
        self._highlight = highlight
        self._up = up
        self._open_in_raw_html: list[str] = []
        self._own_anchors = set(re.findall(r"""\b(?:id|name)=["']?([^"'\s>]+)""", text))

    def add(self, tokens: Iterable["Token"]) -> None:
        for token in (each for each in tokens if not each.hidden):
            if token.nesting == 1:
                self._open.append(self._element(token.tag, token.attrs))
            elif token.nesting == -1:
                self._open.pop()
            else:
                self._add_leaf(token)

    def close_raw_html(self) -> None:
        """Close the HTML elements that a cell left open, so that none reaches the next cell."""
        while self._open_in_raw_html:
            self._write(self._store(f"</{self._open_in_raw_html.pop()}>"))

    def _without_stray_end(self, tag: re.Match[str]) -> str:
        """Return the HTML tag, or "" for an end tag with no start tag. Track open elements."""
        name, opened = (tag["name"] or "").lower(), self._open_in_raw_html
        if not name or _NEEDS_NO_END.fullmatch(name):
            return tag[0]
        if not tag["end"]:
            opened.append(name)
        elif name in opened:
            del opened[-1 - opened[::-1].index(name)]
        else:
            return ""
        return tag[0]

    def _add_leaf(self, token: "Token") -> None:
        match token.type:
            case "inline":
                self.add(token.children or ())
            case "text" | "softbreak":
                self._write(token.content.replace("&", "&amp;") or "\n" * (token.type != "text"))
            case "code_inline":
                self._element("code").text = AtomicString(escape(token.content, quote=False))
            case "fence" | "code_block":
                self._write(self._store(self._highlight(token.content, token.info.strip())))
            case "html_block" | "html_inline":
                html = _HTML_TAG.sub(self._without_stray_end, token.content)
                self._write(self._store(_RELATIVE_URL.sub(rf"\1{self._up}", html)))
            case "image":
                self._element("img", {**token.attrs, "alt": token.content})
            case "math_inline":
                self._formula("span", rf"\({token.content}\)")
            case "math_inline_double":
                self._formula("span", rf"\[{token.content}\]")
            case "math_block" | "amsmath":
                self._formula("div", rf"\[{token.content}\]")
            case _:
                self._element(token.tag)

    def _formula(self, tag: str, tex: str) -> None:
        self._element(tag, {"class": "arithmatex"}).text = AtomicString(tex.replace("&", "&amp;"))

    def _element(self, tag: str, attributes: dict[str, Any] | None = None) -> ET.Element:
        texts = {name: str(value) for name, value in (attributes or {}).items()}
        element = ET.SubElement(self._open[-1], tag, texts)
        address = unquote(element.get("href", ""))
        if address.startswith("#") and address[1:] not in self._own_anchors:
            element.set("href", f"#{slugify(address, '-')}")  # Match MkDocs' heading ids.
        return element

    def _write(self, text: str) -> None:
        parent = self._open[-1]
        if len(parent):
            parent[-1].tail = AtomicString((parent[-1].tail or "") + text)
        else:
            parent.text = AtomicString((parent.text or "") + text)
