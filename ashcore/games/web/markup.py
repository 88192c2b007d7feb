"""Inspects the playable page's HTML without a browser, to find its spec and its outside links."""

import json
import re
from typing import Any

from selectolax.lexbor import LexborHTMLParser

_LINKING = {"src", "srcset", "href", "xlink:href", "action", "formaction", "data", "poster"}
_IN_STYLE = re.compile(r"""(?i)(?:url\(\s*["']?|@import\s*["'])([^"')]+)""")
_IN_SCRIPT = re.compile(
    r"""\b(?:from|import|(?:import|fetch|Worker|WebSocket|EventSource)\s*\()\s*["'`]([^"'`]+)"""
)
_COMMENT = re.compile(r"(?ms)^\s*/\*.*?\*/|^\s*//[^\n]*")


def outside_references(html: str) -> list[str]:
    """Return the URLs of other files that the page refers to, except URLs that scripts compute."""
    addresses = []
    for element in LexborHTMLParser(html).css("*"):
        given = {name: value for name, value in element.attributes.items() if value}
        addresses += [value for name, value in given.items() if name in _LINKING]
        addresses += _IN_STYLE.findall(given.get("style", ""))
        if element.tag == "style":
            addresses += _IN_STYLE.findall(element.text())
        elif element.tag == "script" and element.id != "spec":
            addresses += _IN_SCRIPT.findall(_COMMENT.sub("", element.text()))
    return [each for each in addresses if not each.startswith(("data:", "#"))]


def spec_within(html: str) -> Any:
    """Return the spec embedded in the page, or None if the embedded text is not valid JSON."""
    try:
        return json.loads(LexborHTMLParser(html).css("#spec")[0].text())["spec"]
    except (IndexError, json.JSONDecodeError):
        return None
