"""Every use of a private part of Python-Markdown or of the PyMdown extensions.

Each function has a test of its own, so that a release which changes these parts is noticed.
"""

from collections.abc import Callable, Iterable, Sequence
from html import escape
from typing import Any
from xml.etree.ElementTree import Element, ElementTree

from markdown import Markdown
from markdown.preprocessors import Preprocessor
from markdown.util import AtomicString


def lines_parsed(markdown: Markdown) -> Sequence[str]:
    """Return the lines of the last conversion that were left once fenced code was taken out."""
    return getattr(markdown, "lines", ())


def switch_off(preprocessors: Iterable[Preprocessor]) -> None:
    """Make these steps do nothing. They stay registered, since extensions look them up by name."""
    for step in preprocessors:
        vars(step)["run"] = list


def replace_parser(markdown: Markdown, parse: Callable[[Sequence[str]], ElementTree]) -> None:
    """Have `parse` make the element tree from the page's lines, in place of Python-Markdown."""
    switch_off(markdown.preprocessors)
    vars(markdown.parser)["parseDocument"] = parse


def number_footnotes_as_read(markdown: Markdown, root: Element) -> None:
    """Mend `USE_DEFINITION_ORDER: false`, which counts a list's notes after later paragraphs'."""
    if "footnote-reorder" not in markdown.treeprocessors:
        return
    notes = vars(markdown.treeprocessors["footnote-reorder"])["footnotes"]
    order: dict[str, int] = {}
    for link in root.iterfind(".//a[@class='footnote-ref']"):
        name = link.get("href", "").partition(notes.get_separator())[2]
        number = order.setdefault(name, len(order) + 1)
        link.text = notes.getConfig("SUPERSCRIPT_TEXT").format(number)
    notes.footnote_order = [*order]


def skip_highlighting(markdown: Markdown) -> None:
    """Make fences and inline code give a plain `<code>`. Custom fences then run nothing."""
    for extension in markdown.registeredExtensions:
        for fence in getattr(extension, "superfences", ()):
            fence["formatter"] = _as_code
    for pattern in markdown.inlinePatterns:
        for span in getattr(pattern, "formatters", ()):
            span["formatter"] = _as_code_element


def _as_code(src: str = "", **_: Any) -> str:
    return f"<code>{escape(src)}</code>"


def _as_code_element(src: str = "", **_: Any) -> Element:
    element = Element("code")
    element.text = AtomicString(escape(src))
    return element
