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

_OF_PAGE = re.compile(rf"{PREFIX}([wanhs])(\d+)x(\d+)x")
_OF_CHARACTER = re.compile(rf"{PREFIX}c(\d+)x")
_MARKUP = re.compile(r'[<>"]|&(?=#?\w+;)')


def words(page: LivePage, index: int) -> str:
    return f"{PREFIX}w{page.number}x{index}x"


def address(page: LivePage, index: int) -> str:
    return f"{PREFIX}a{page.number}x{index}x"


def number(page: LivePage, index: int) -> str:
    return f"{PREFIX}n{page.number}x{index}x"


def html(page: LivePage, index: int) -> str:
    """Return the placeholder for a citation, the references, the index or a link to a solution."""
    return f"{PREFIX}h{page.number}x{index}x"


def section(page_number: int, heading: int) -> str:
    """Return the placeholder for a heading's number. 0 is the title, and 1 the first heading."""
    return f"{PREFIX}s{page_number}x{heading}x"


def files(index: int) -> str:
    """Return the placeholder for the names of an explorable passage's data files."""
    return f"{PREFIX}f{index}x"


def for_title(text: str) -> str:
    """Replace `<`, `>` and `"` in a title with placeholders, since themes unescape titles."""
    return escape(_MARKUP.sub(lambda found: f"{PREFIX}c{ord(found[0])}x", text), quote=False)


def link(from_url: str, url: str) -> str:
    """Turn `url`, a path from the site's root, into a link relative to the page at `from_url`."""
    return "../" * from_url.count("/") + url or "."


def address_of(target: Target, url: str) -> str:
    """Return a link to `target` from the page at `url`."""
    page = link(url, target.url) if target.url != url or not target.anchor else ""
    return f"{page}#{target.anchor}" if target.anchor else page


def fill(text: str, find: Callable[[str, int, int], str | None]) -> str:
    """Replace placeholders with what `find` gives for their letter, page number and index."""

    def filled(found: re.Match[str]) -> str:
        made = find(found[1], int(found[2]), int(found[3]))
        return found[0] if made is None else made

    return _OF_PAGE.sub(filled, text)


def fill_for_file(text: str, url: str) -> str:
    text = text.replace(ROOT, "../" * url.count("/"))
    return _OF_CHARACTER.sub(lambda found: escape(chr(int(found[1]) % 128)), text)
