"""Cleans text for the PDF and the EPUB, and turns headings into plain titles."""

import re

from ashcore.document.nodes import Node, text_node
from ashcore.pages.model.plain_maths import as_words

_NOT_PRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufeff\ufffe\uffff]")


def printable(text: str) -> str:
    """Remove the control characters, which XML and PDF files do not allow."""
    return _NOT_PRINTABLE.sub("", text)


def as_nodes(text: str) -> list[Node]:
    """Return the children for a node that holds only this text."""
    return [text_node(printable(text))]


def title_of(heading: Node) -> str:
    """Return a heading as one line of plain text, with each formula written as words."""
    parts = (as_words(tex) if (tex := n.xml.get("alttext")) else n.text for n in heading.walk())
    return re.sub(r"\s+", " ", "".join(parts))
