"""Placeholders for what is not known while a page is converted.

A page is converted before the later ones are read, so its figure numbers and the addresses of its
references are filled in afterwards. Placeholders are plain letters and digits, so they survive in
whatever copy another plugin keeps: JSON, a feed, or minified HTML.
"""

import re
from collections.abc import Callable
from html import escape

from ashcore.pages.model.marks import LivePage
from ashcore.pages.model.numbering import Target

PREFIX = "ashlate"
ROOT = f"{PREFIX}r0x"  # This becomes the relative path to the site's root, such as `../../`.

_OF_MARK = re.compile(rf"{PREFIX}([wan])(\d+)x(\d+)x")
_OF_HTML = re.compile(rf"{PREFIX}h(\d+)x(\d+)x")
_OF_CHARACTER = re.compile(rf"{PREFIX}c(\d+)x")
_MARKUP = re.compile(r'[<>"]|&(?=#?\w+;)')


def words(page: LivePage, index: int) -> str:
    return f"{PREFIX}w{page.number}x{index}x"


def address(page: LivePage, index: int) -> str:
    return f"{PREFIX}a{page.number}x{index}x"


def number(page: LivePage, index: int) -> str:
    return f"{PREFIX}n{page.number}x{index}x"


def html(page: LivePage, index: int) -> str:
    """Return the placeholder for a citation's HTML, or for the list of references."""
    return f"{PREFIX}h{page.number}x{index}x"


def files(index: int) -> str:
    """Return the placeholder for the names of an explorable passage's data files."""
    return f"{PREFIX}f{index}x"


def for_title(text: str) -> str:
    """Replace `<`, `>` and `"` in a title with placeholders, since themes unescape titles."""
    return escape(_MARKUP.sub(lambda found: f"{PREFIX}c{ord(found[0])}x", text), quote=False)


def link(from_url: str, url: str) -> str:
    """Turn `url`, a path from the site's root, into a link relative to the page at `from_url`."""
    return "../" * from_url.count("/") + url or "."


def fill_numbers(text: str, url: str, find: Callable[[int, int], Target | None]) -> str:
    def filled(found: re.Match[str]) -> str:
        target = find(int(found[2]), int(found[3]))
        if target is None:
            return found[0]
        if found[1] != "a":
            return escape(target.words if found[1] == "w" else target.number)
        return escape(f"{'' if target.url == url else link(url, target.url)}#{target.anchor}")

    return _OF_MARK.sub(filled, text)


def fill_html(text: str, find: Callable[[int, int], str | None]) -> str:
    def filled(found: re.Match[str]) -> str:
        made = find(int(found[1]), int(found[2]))
        return found[0] if made is None else made

    return _OF_HTML.sub(filled, text)


def fill_for_file(text: str, url: str) -> str:
    text = text.replace(ROOT, "../" * url.count("/"))
    return _OF_CHARACTER.sub(lambda found: escape(chr(int(found[1]) % 128)), text)
