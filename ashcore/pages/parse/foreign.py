"""Finds Quarto's and MyST's syntax in a page that is read as plain Markdown."""

import re
from collections.abc import Iterator

from markdown import Markdown

from ashcore.pages.model.tags import Tag
from ashcore.pages.parse.fences import FENCE
from ashcore.pages.parse.probe import probe

_NAMED = re.compile(r"\s*\{(?!\s*(?i:python)\b)=?[A-Za-z][\w:-]*(?:[ ,][^{}]*)?\}")
_IN_TEXT = re.compile(
    r"""(?mx) ^[ \t]*:{3,}[ ]*(?:\{[^{}\n]*\}|callout-\w+|panel-tabset) | ^\([\w:.-]+\)=$
    | (?<![\w{`])\{[a-z][\w:-]*\}(?=`[^`\n]+`)
    | (?<![\w\\])@(?:sec|fig|tbl|eq|thm|exr)-\w+"""
)
_ADVICE = "is Quarto's or MyST's syntax, which only a .qmd file or the setting 'dialect' turns on"


def foreign_syntax(text: str, tags: list[Tag], markdown: Markdown) -> Iterator[tuple[int, str]]:
    """Yield the offset of each use, with a warning. `tags` are ashcore's own tags and cells."""
    opener = ""
    for fence in FENCE.finditer(text) if "{" in text else ():
        if not opener and (named := _NAMED.match(fence["info"])):
            yield fence.start("fence"), f"`{named[0].strip()}` {_ADVICE}"
        is_end = opener and fence["fence"].startswith(opener) and not fence["info"].strip()
        opener = "" if is_end else opener or fence["fence"]
    found = (Tag("unclosed", each.start(), each[0]) for each in _IN_TEXT.finditer(text))
    if asked := [each for each in found if not any(t.start <= each.start < t.end for t in tags)]:
        places, _ = probe(markdown, text, sorted([*tags, *asked], key=lambda tag: tag.start))
        for each in (each for each in asked if places.get(each) == "prose"):
            yield each.start, f"`{each.text.strip()}` {_ADVICE}"


def in_output(markdown: str) -> Iterator[str]:
    """Yield a warning for the first use in Markdown that a cell has made."""
    if found := _IN_TEXT.search(re.sub(r"(?s)(`+)(?<!\}`).*?\1", "`code`", markdown)):
        yield f"`{found[0].strip()}` is shown as it is, since an output is plain Markdown"
