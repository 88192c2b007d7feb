"""Inspects the playable page's HTML without a browser, to find its spec and its outside links."""

import json
import re
from html.parser import HTMLParser
from typing import Any

_LINKING = {"src", "srcset", "href", "xlink:href", "action", "formaction", "data", "poster"}
_IN_STYLE = re.compile(r"""(?i)(?:url\(\s*["']?|@import\s*["'])([^"')]+)""")
_IN_SCRIPT = re.compile(
    r"""\b(?:from|import|(?:import|fetch|Worker|WebSocket|EventSource)\s*\()\s*["'`]([^"'`]+)"""
)
_COMMENT = re.compile(r"(?ms)^\s*/\*.*?\*/|^\s*//[^\n]*")


class _Page(HTMLParser):
    def __init__(self, html: str) -> None:
        super().__init__()
        self.addresses: list[str] = []
        self.spec_text = ""
        self._inside = ""
        self.feed(html)
        self.close()

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        given = {name: value for name, value in attrs if value}
        self._inside = "spec" if given.get("id") == "spec" else tag
        self.addresses += [value for name, value in given.items() if name in _LINKING]
        self.addresses += _IN_STYLE.findall(given.get("style", ""))

    def handle_endtag(self, tag: str) -> None:
        self._inside = ""

    def handle_data(self, data: str) -> None:
        if self._inside == "spec":
            self.spec_text += data
        elif self._inside == "style":
            self.addresses += _IN_STYLE.findall(data)
        elif self._inside == "script":
            self.addresses += _IN_SCRIPT.findall(_COMMENT.sub("", data))


def outside_references(html: str) -> list[str]:
    """Return the URLs of other files that the page refers to, except URLs that scripts compute."""
    return [each for each in _Page(html).addresses if not each.startswith(("data:", "#"))]


def spec_within(html: str) -> Any:
    """Return the spec embedded in the page, or None if the embedded text is not valid JSON."""
    try:
        return json.loads(_Page(html).spec_text)["spec"]
    except json.JSONDecodeError:
        return None
