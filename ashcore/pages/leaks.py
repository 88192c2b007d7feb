"""Finds ashcore tags that were never evaluated, and so would be published as raw braces."""

import re
from collections.abc import Collection
from html import unescape
from urllib.parse import unquote_plus

from ashcore.pages.model.marks import Problem
from ashcore.pages.model.tags import OWN_BLOCKS, in_raw_blocks
from ashcore.pages.parse.probe import LITERAL_HTML
from ashcore.pages.parse.scanner import Scan

_TAG = re.compile(r"\{\{(?:(?!\{\{).){1,400}?\}\}|\{%(?:(?!\{%).){1,400}?%\}", re.DOTALL)
_KEYWORD = re.compile(rf"\{{%[-+]?\s*((?:end)?(?:{'|'.join(OWN_BLOCKS)}))\b")
_USE = re.compile(r"(?<![\w.])([^\W\d]\w*)([.\[]\w*|\()")
_IN_ADDRESS = re.compile(r"%7B%7B[\w%.+~/-]{1,400}?%7D%7D")
# A table of contents repeats the headings, and an error message may quote a tag.
_QUOTING = re.compile(r'<div class="(?:toc|admonition danger ash-errors)">.*?</div>', re.DOTALL)
_ESCAPED_BRACE = re.compile(r"(?:\\\{|\{\\|&#0*123;|&#x7[bB];|&l(?:brace|cub);).{0,400}")
_LEAKED = (
    "this tag reached the finished page without being evaluated, probably in text that a plugin, "
    "the theme or the navigation added late. Move it into the page, or put it in code"
)


class LeakCheck:
    """Checks one edition's pages. `names` are the analyses and functions that make a tag ours."""

    def __init__(self) -> None:
        self.names: set[str] = set()
        self._meant_as_text: dict[str, set[str]] = {}
        self._in_any_page: set[str] = set()

    def forget(self, page: str) -> None:
        self._meant_as_text.pop(page, None)

    def allow_written(self, scan: Scan) -> None:
        """Allow the tags that the author put in a raw block, or wrote with escaped braces."""
        escaped = (unescape("{" + t).replace("\\", "") for t in _ESCAPED_BRACE.findall(scan.text))
        raw = (tag.text for tag in in_raw_blocks(scan.tags))
        self._meant_as_text[scan.source.name] = set(tags_in(" ".join([*raw, *escaped]), self.names))

    def allow_in_values(self, page: str, before: str, after: str) -> None:
        """Allow the tags that a computed value put into the page, since a value is always text."""
        self._meant_as_text[page] |= tags_in(after, self.names).keys() - tags_in(before, self.names)

    def in_content(self, page: str, html: str, is_sound: bool) -> list[Problem]:
        """Report unevaluated tags in a page's body, but not if the page failed (not `is_sound`)."""
        self._in_any_page.update(tags_in(html, self.names))
        return self._found(page, html, self._meant_as_text.get(page, ())) if is_sound else []

    def in_theme(self, page: str, html: str) -> list[Problem]:
        """Check a whole HTML file. A tag that is also in some page's body was checked there."""
        return self._found(page, html, self._in_any_page)

    def _found(self, page: str, html: str, allowed: Collection[str]) -> list[Problem]:
        tags = _leaked_tags(html, self.names) if page in self._meant_as_text else {}
        new = [tag for key, tag in tags.items() if key not in allowed]
        self._in_any_page.update(tags)  # Remember these, so a menu's tag is reported only once.
        return [Problem(page, f"{tag}: {_LEAKED}") for tag in new]


def tags_in(text: str, names: Collection[str]) -> dict[str, str]:
    """Return ashcore's tags in `text`, by keyword or name: `{"a": "{{ a.mean }}"}`."""
    found = {}
    for tag in _TAG.findall(text) if "{{" in text or "{%" in text else ():
        uses = [a + b for a, b in _USE.findall(tag) if (a + b if b == "(" else a) in names]
        if ours := [*_KEYWORD.findall(tag), *uses]:
            found[ours[0]] = " ".join(unescape(tag).split())
    return found


def _leaked_tags(html: str, names: Collection[str]) -> dict[str, str]:
    html = _IN_ADDRESS.sub(lambda found: unquote_plus(found[0]), html) if "%7B" in html else html
    if "{{" not in html and "{%" not in html:
        return {}
    return tags_in(_QUOTING.sub(" ", LITERAL_HTML.sub(" ", html)), names)
