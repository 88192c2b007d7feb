"""Finds digits that were typed into prose, where a computed value should probably stand."""

import re
from collections.abc import Iterable

_EXEMPT = re.compile(
    r"""
      ^[ \t>\0]*(?:[-*+][ ]+)*\d+[.)][ ]                  # a list marker
    | ^[ \t>]*\#+[ ]*\d+(?:(?:\.\d+)+\.?|[.):]|(?=[ ]+[A-Z]))   # a heading's section number
    | (?:\b(?i:chapters?|sections?|parts?|appendix|steps?)[ ]|§[ ]?)\d+(?:\.\d+)*
    | 第[ ]?\d+(?:\.\d+)*[ ]?[章节節部]
    | !?\[[^\]]*\](?:\([^)]*\)|\[[^\]]*\])                # a link or image
    | ^[ ]*\[[^\]^]+\]:.* | \[\^[^\]]+\]                  # a link's definition, a footnote's label
    | (?a:\b)(?:https?://|www\.)\S+
    | <a\b.*?</a> | </?[A-Za-z][^<>]*> | &\#?\w+;
    | \{:?[ ]*(?:[\#.]|[\w-]+=)[^{}]*\}                   # an attribute list
    | :[\w+-]+: | \+\+\S+\+\+ | --8<--.*
    | [A-Za-z_][A-Za-z_0-9]*[0-9](?:\.\d+)* | (?a:\b[23]D\b | \b[A-Z]{2,}-\d+) # names: p0, SHA-256
    """,
    re.VERBOSE | re.MULTILINE,
)
_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")


def typed_numbers(text: str, skipped: Iterable[tuple[int, int]]) -> list[tuple[int, int]]:
    """Return the spans of typed numbers outside the `skipped` spans. Some may be in code."""

    def blank(match: re.Match[str]) -> str:
        is_emphasis = re.fullmatch(r"_+\d+", match[0])
        return match[0] if is_emphasis else re.sub(r".", " ", match[0])

    kept = list(text)
    for start, end in skipped:
        kept[start:end] = re.sub(r".", "\0", text[start:end])
    return [found.span() for found in _NUMBER.finditer(_EXEMPT.sub(blank, "".join(kept)))]
