"""Reads a notebook's Markdown by Jupyter's rules, which differ from Python-Markdown's.

markdown-it parses each cell into the tree that Python-Markdown would have made, so that headings,
links and the title are then handled as on any page.
"""

import re
import xml.etree.ElementTree as ET
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cache
from html import escape
from itertools import groupby
from typing import TYPE_CHECKING, Any
from urllib.parse import unquote

from markdown import Markdown
from markdown.extensions.toc import slugify, unique
from markdown.util import AtomicString

from ashcore.pages.formats.lengths import pixels
from ashcore.pages.parse.markdown_internals import replace_parser
from ashcore.pages.parse.open_elements import OpenElements

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

CELL_BREAK = "\n<!-- next cell -->\n"
_RELATIVE_URL = re.compile(
    r"""(\b(?:src|href)=["']?)(?![a-z]+:|[/#"'\U000f8000-\U000ffffd])""", re.IGNORECASE
)
# The extension attr_list would swallow the `{1,}` at the end of a heading or a table's cell.
_PLAIN_BRACE = re.compile(r"(?<!\{)\{(?![{%:]| *(?:[#.][^\W\d]|- *\}|[\w-]{2,}=))")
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

    def tokens_of(text: str) -> Iterator[list["Token"]]:
        for cell in text.split(CELL_BREAK):
            cell = _EQUATION_LABEL.sub(r"\n\1", cell)  # The parser ends a formula at a line's end.
            yield jupyter_parser().parse(_BRACKETS.sub(_with_dollars, cell))

    _read_tokens(tokens_of, markdown, highlight, to_own_folder)


def read_with(
    parser: "MarkdownIt",
    markdown: Markdown,
    highlight: Callable[[str, str], str],
    to_own_folder: str,
    labels: Collection[str],
) -> None:
    """Make `markdown` use `parser` on the whole page, so that any cell can use another's notes.

    No heading gets one of the `labels` as its id.
    """

    def tokens_of(text: str) -> Iterator[list["Token"]]:
        cells = groupby(
            parser.parse(text), lambda token: token.content.strip() == CELL_BREAK.strip()
        )
        return ([*tokens] for is_break, tokens in cells if not is_break)

    _read_tokens(tokens_of, markdown, highlight, to_own_folder, labels)


def _read_tokens(
    tokens_of: Callable[[str], Iterable[list["Token"]]],
    markdown: Markdown,
    highlight: Callable[[str, str], str],
    up: str,
    labels: Collection[str] = (),
) -> None:
    def parse(lines: Sequence[str]) -> ET.ElementTree:
        tree = _Tree(markdown, highlight, up, text := "\n".join(lines))
        for tokens in tokens_of(text):
            tree.add(tokens)
            tree.close_raw_html()
        taken = set(labels)
        for heading in (each for each in tree.root.iter() if re.fullmatch(r"h\d", each.tag)):
            if (slug := slugify("".join(heading.itertext()), "-")) in labels:
                heading.set("id", unique(slug, taken))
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
        self._in_raw_html = OpenElements()
        self._titles = 0
        self._own_anchors = set(re.findall(r"""\b(?:id|name)=["']?([^"'\s>]+)""", text))

    def add(self, tokens: Iterable["Token"]) -> None:
        for token in tokens:
            if token.hidden:
                pass
            elif token.type.startswith("footnote"):
                self._add_of_footnote(token)
            elif token.type == "heading_open":  # From a second `#` on, all go down by one level.
                self._titles += token.tag == "h1"
                level = min(int(token.tag[1]) + (self._titles > 1), 6)
                self._open.append(self._element(f"h{level}", token.attrs))
            elif token.nesting == 1:
                self._open.append(self._element(token.tag, token.attrs))
            elif token.nesting == -1:
                self._open.pop()
            else:
                self._add_leaf(token)
            if token.block and token.nesting < 1 and token.type != "inline":
                self._write("\n")  # This keeps words apart in the search index.

    def _add_of_footnote(self, token: "Token") -> None:
        """Write footnotes as Python-Markdown does, since themes and the PDF know that form."""
        number, again = (token.meta or {}).get("id", 0) + 1, (token.meta or {}).get("subId", 0)
        call = f"fnref{again + 1 if again else ''}:{number}"
        match token.type:
            case "footnote_ref":
                note = {"class": "footnote-ref", "href": f"#fn:{number}"}
                ET.SubElement(self._element("sup", {"id": call}), "a", note).text = str(number)
            case "footnote_anchor":
                back = {"class": "footnote-backref", "href": f"#{call}"}
                ET.SubElement(self._open[-1], "a", back).text = "↩"
            case "footnote_block_open":
                notes = self._element("div", {"class": "footnote"})
                ET.SubElement(notes, "hr")
                self._open.append(ET.SubElement(notes, "ol"))
            case "footnote_open":
                self._open.append(self._element("li", {"id": f"fn:{number}"}))
            case _:
                self._open.pop()

    def close_raw_html(self) -> None:
        """Close the HTML elements that a cell left open, so that none reaches the next cell."""
        if ends := self._in_raw_html.end_tags():
            self._write(f"{self._store(ends)}\n")

    def _add_leaf(self, token: "Token") -> None:
        match token.type:
            case "inline":
                self.add(token.children or ())
            case "text" | "softbreak":
                text = _PLAIN_BRACE.sub("&#123;", token.content.replace("&", "&amp;"))
                self._write(text or "\n" * (token.type != "text"))
            case "code_inline":
                self._element("code").text = AtomicString(escape(token.content, quote=False))
            case "fence" | "code_block":
                self._write(self._store(self._highlight(token.content, token.info.strip())))
            case "html_block" | "html_inline":
                html = self._in_raw_html.without_stray_ends(token.content)
                self._write(self._store(_RELATIVE_URL.sub(rf"\1{self._up}", html)))
            case "image":
                described = "".join(each.content for each in token.children or ())
                # A browser takes the `4in` of an attribute for 4 pixels.
                sizes = {key: pixels(str(token.attrs.get(key))) for key in ("width", "height")}
                in_pixels = {key: round(size) for key, size in sizes.items() if size}
                self._element("img", {**token.attrs, **in_pixels, "alt": described})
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
