"""Finds a fence that has turned cells or tags into a block of code by mistake."""

import re
from collections.abc import Sequence

from markdown import Markdown

from ashcore.pages.model.tags import FENCE_MARGIN, Tag
from ashcore.pages.parse.markdown_internals import lines_parsed

FENCE = re.compile(rf"(?m){FENCE_MARGIN}(?P<fence>`{{3,}}(?=[^`\n]*$)|~{{3,}})(?P<info>.*)")


def fence_problems(
    text: str, swallowed: Sequence[Tag], markdown: Markdown
) -> list[tuple[int, str]]:
    """Return the line and cause of the first broken code fence that hides cells or tags.

    `swallowed` has our cells and tags that the site's Markdown treated as fenced code.
    """
    opener, openers = None, []
    for fence in FENCE.finditer(text) if swallowed else ():
        marks, info = fence["fence"], fence["info"].strip()
        if opener is None:
            openers.append(opener := fence)
        elif marks.startswith(opener["fence"]) and not info:
            opener = None
        elif marks == opener["fence"] and _starts_cell(fence, swallowed):
            cause = (
                f"this fence is not closed before the cell at line {_line(text, fence)}, so that "
                "cell would not run. Close it or, to show the cell as text, use a longer fence"
            )
            return [(_line(text, opener), cause)]
    for opener in (each for each in openers if each.start() < swallowed[-1].start):
        is_ordinary = opener["info"].strip() and not _starts_cell(opener, swallowed)
        if is_ordinary and not _is_read(opener, markdown):
            cause = (
                f"the site's Markdown does not take `{opener['info'].strip()}` for a fence's "
                "language, so the closing fence opens a block of code that hides cells or tags. "
                "Remove the block, or give it a plain language"
            )
            if _hides(text, opener, openers, swallowed):
                return [(_line(text, opener), cause)]
    return []


def _starts_cell(fence: re.Match[str], tags: Sequence[Tag]) -> bool:
    return any(tag.kind == "cell" and tag.start == fence.start("fence") for tag in tags)


def _is_read(opener: re.Match[str], markdown: Markdown) -> bool:
    """Return whether the site's Markdown accepts this line as the start of a fenced block."""
    markdown.reset().convert(f"{opener['fence']}{opener['info']}\nprobe\n{opener['fence']}")
    return "probe" not in lines_parsed(markdown)


def _hides(
    text: str, opener: re.Match[str], openers: list[re.Match[str]], swallowed: Sequence[Tag]
) -> bool:
    """Return whether tags after this block's closing fence were wrongly parsed as fenced code."""
    closer = re.compile(rf"(?m)^[ \t>]*{opener['fence']}[`~]*[ \t]*$").search(text, opener.end())
    later = (f for f in openers if f.start() > opener.start() and not _starts_cell(f, swallowed))
    end = next((each.start() for each in later), len(text))
    return closer is not None and any(closer.end() <= tag.start < end for tag in swallowed)


def _line(text: str, fence: re.Match[str]) -> int:
    return text.count("\n", 0, fence.start()) + 1
