"""Removes line breaks that a browser would show as stray spaces in Chinese or Japanese text."""

import re

from ashcore.pages.model.marks import LivePage
from ashcore.pages.model.placeholders import TOKEN, read_token

_WIDE = r"[\u2014\u201c\u201d\u2026\u3000-\u30ff\u3400-\u9fff\uff00-\uff60]"
_PIECE = rf"(?:{_WIDE}|{TOKEN.pattern})"
_RUN = rf"(?s)<(pre|code|script|textarea)\b.*?</\1>|{_PIECE}+(?:\n *{_PIECE}+)+"


def without_stray_spaces(html: str, page: LivePage) -> str:
    """Remove a line break next to a value or a claim, except one that separates two values."""

    def is_word(token: str) -> bool:
        number, index = read_token(token)
        marks = page.marks[index : index + 1] if number == page.number else []
        return not any(mark.is_unseen for mark in marks)

    def joined(run: re.Match[str]) -> str:
        if run[1]:
            return run[0]
        text, *lines = re.split(r"\n *", run[0])
        for line in lines:
            tokens = [each for each in (text[-2:], line[:2]) if TOKEN.fullmatch(each)]
            is_stray = tokens and sum(map(is_word, tokens)) < 2
            text += line if is_stray else f"\n{line}"
        return text

    return re.sub(_RUN, joined, html)
