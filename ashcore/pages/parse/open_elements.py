"""Keeps the HTML of one cell or output from reaching into the rest of the page."""

import re

_HTML_TAG = re.compile(
    r"""<!--.*?(?:-->|\Z) | <(?P<code>script|style|textarea)\b.*?</(?P=code)>
    | <(?P<end>/?)(?P<name>[a-z][\w-]*)(?:\s(?:"[^"]*"|'[^']*'|[^<>"'])*)?(?<!/)>""",
    re.VERBOSE | re.DOTALL | re.IGNORECASE,
)
_NEEDS_NO_END = re.compile(r"area|[bhw]b?r|col|d[dt]|embed|img|input|li|link|meta|p|source|t[dhr]")


class OpenElements:
    def __init__(self) -> None:
        self._names: list[str] = []

    def without_stray_ends(self, html: str) -> str:
        """Return HTML without the end tags that close nothing, and note what it leaves open."""
        return _HTML_TAG.sub(self._kept, html)

    def end_tags(self) -> str:
        names, self._names = self._names, []
        return "".join(f"</{name}>" for name in reversed(names))

    def _kept(self, tag: re.Match[str]) -> str:
        if tag[0].startswith("<!--") and not tag[0].endswith("-->"):
            return f"{tag[0]}-->"
        name, opened = (tag["name"] or "").lower(), self._names
        if not name or _NEEDS_NO_END.fullmatch(name):
            return tag[0]
        if not tag["end"]:
            opened.append(name)
        elif name in opened:
            del opened[-1 - opened[::-1].index(name)]
        else:
            return ""
        return tag[0]


def self_contained(html: str) -> str:
    elements = OpenElements()
    return elements.without_stray_ends(html) + elements.end_tags()
