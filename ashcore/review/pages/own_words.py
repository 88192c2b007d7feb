"""Takes ashcore's own wording and drawing out of a page, which another version may do otherwise."""

import re

from ashcore.document.nodes import Node, text_node
from ashcore.review.pages.drawings import chart_content

_LABELLED_NUMBER = re.compile(r"\D{0,15}?((?:[A-Z]\.)?\d+(?:\.\d+)*)\D{0,3}")


def drop_own_words(content: Node) -> None:
    """Reduce "Figure 3." to "3", a fixed phrase to its digits, and a chart to what it holds."""
    for node in content.walk():
        node.run = ""
        if node.is_own_wording:
            node.address = "" if node.variant == "download" else node.address
            for each in node.find("text"):
                each.text = " ".join(re.findall(r"\d+", each.text))
        elif node.is_number and (found := _LABELLED_NUMBER.fullmatch(node.plain_text())):
            node.children = [text_node(found[1])]
        elif node.kind == "drawing" and (held := chart_content(node.xml)):
            node.variant, node.text = "chart", held
