"""Reads a page's headings from its HTML, and numbers its sections."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from difflib import get_close_matches
from fnmatch import fnmatch
from html import unescape
from typing import Literal, NamedTuple

from ashcore.engine.settings import Settings
from ashcore.engine.tasks.page_task import OUTLINE_OPTIONS
from ashcore.errors import suggest
from ashcore.files.documents import fold
from ashcore.pages.model.marks import Problem
from ashcore.pages.model.placeholders import TOKEN, read_token
from ashcore.pages.model.sources import PageSource

Role = Literal["chapter", "appendix", ""]

HEADING = re.compile(r'(?s)<h(?P<level>[1-6])(?P<attributes> [^>]*?\bid="(?P<id>[^"]*)"[^>]*)>')

_CONTENT = re.compile(r"(?s).*?(?=</h[1-6]>)|")
_NOT_WORDS = re.compile(r'(?s)<a class="headerlink".*?</a>|<sup id="fnref.*?</sup>|<[^>]*>')
_UNNUMBERED = re.compile(r'class="[^"]*\bunnumbered\b')
_WRITTEN_LABEL = re.compile(r"\{[^{}\n]*?#(sec-[\w:.-]+)")


class Heading(NamedTuple):
    anchor: str
    words: str
    # Section 4.2.1 has the place (2, 1), and the page's title has (). None means no number.
    place: tuple[int, ...] | None
    line: int = 0  # This is the line of the heading's label, or 0 if the author gave it none.


@dataclass
class _OpenSection:
    level: int
    place: tuple[int, ...] | None
    subsections: int = 0

    def next_place(self) -> tuple[int, ...] | None:
        self.subsections += 1
        return None if self.place is None else (*self.place, self.subsections)


@dataclass
class Outline:
    """The headings of any page. `number` is the one in the page's placeholders."""

    source: PageSource
    number: int
    role: Role = ""
    parent: str = ""  # The page is numbered as a section of the page at this path.
    headings: list[Heading] = field(default_factory=list)
    # This maps the index of each of the page's marks to the index of the heading above it.
    heading_above: dict[int, int] = field(default_factory=dict)

    def read(self, html: str, written_out: Callable[[str], str]) -> None:
        """Find the headings in HTML that still has its tokens, which `written_out` makes text."""
        lines = self._lines_of_labels()
        title = next((each for each in HEADING.finditer(html) if each["level"] == "1"), None)
        if title and _UNNUMBERED.search(title["attributes"]):
            self.role = ""
        top = _OpenSection(0, () if self.role else None)
        opened, has_title, starts = [top], False, []
        for found in HEADING.finditer(html):
            level, place = int(found["level"]), top.place
            opened = [each for each in opened if each.level < level]
            if self.source.markdown_kind == "quarto":  # There, a skipped level counts as 0.
                for skipped in range(max(opened[-1].level, 1) + 1, level):
                    outer = opened[-1].place
                    opened.append(_OpenSection(skipped, None if outer is None else (*outer, 0)))
            if has_title or level > 1:
                place = None if _UNNUMBERED.search(found["attributes"]) else opened[-1].next_place()
                opened.append(_OpenSection(level, place))
            has_title |= level == 1
            content = _CONTENT.match(html, found.end())
            words = written_out(unescape(_NOT_WORDS.sub("", content[0] if content else "")))
            written = lines.get(found["id"], [0])
            line = written.pop(0) if written[1:] else written[0]
            self.headings.append(Heading(unescape(found["id"]), words.strip(), place, line))
            starts.append(found.start())
        above, notes = -1, html.find('<div class="footnote">')
        for token in TOKEN.finditer(html):
            while above + 1 < len(starts) and starts[above + 1] < token.start():
                above += 1
            self.heading_above[read_token(token[0])[1]] = (
                -1 if 0 <= notes < token.start() else above
            )

    def _lines_of_labels(self) -> dict[str, list[int]]:
        lines: dict[str, list[int]] = {}
        text = "" if self.source.is_of_another_tool else self.source.markdown
        for found in _WRITTEN_LABEL.finditer(text) if "#sec-" in text else ():
            lines.setdefault(found[1], []).append(text.count("\n", 0, found.start()) + 1)
        return lines


def role_of(source: PageSource, settings: Settings) -> Role:
    """Return what a page of the navigation is. Its own options come before the book's."""
    options, path = _outline_options(source), source.shared_path
    is_unnumbered = any(fnmatch(path, each) for each in settings.unnumbered_pages)
    if settings.numbering != "chapter" or options.get("numbered", not is_unnumbered) is False:
        return ""
    is_appendix = any(fnmatch(path, each) for each in settings.appendix_pages)
    return "appendix" if options.get("appendix", is_appendix) is True else "chapter"


def option_problems(source: PageSource) -> Iterator[Problem]:
    """Yield an error for each `numbered` or `appendix` that is misspelt or has a wrong value."""
    for key, value in _outline_options(source).items():
        if key in OUTLINE_OPTIONS and not isinstance(value, bool):
            yield Problem(source.name, f"ashcore: '{key}' should be true or false, not {value!r}")
        elif key not in OUTLINE_OPTIONS and get_close_matches(key, OUTLINE_OPTIONS, cutoff=0.7):
            cause = f"unknown key '{key}'{suggest(key, OUTLINE_OPTIONS)}"
            yield Problem(source.name, f"ashcore: {cause}")


def _outline_options(source: PageSource) -> dict[str, object]:
    given = source.options if isinstance(source.options, Mapping) else {}
    return {fold(key): value for key, value in given.items()}
