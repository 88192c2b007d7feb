"""Replaces the tokens in a page's converted HTML."""

import re
from collections.abc import Callable
from html import escape

from ashcore.pages.marks import TOKEN, LivePage, Mark, read_token

_PARAGRAPH = re.compile(r"(<p(?: [^>]*)?>)((?:(?!</?p[ >]).)*)</p>", re.DOTALL)
# Inside these there can be text but no markup.
_TEXT_ONLY = re.compile(
    r"""(<(script|style|textarea|title|option|svg)\b.*?</\2>|<!--.*?-->
    |</?[A-Za-z](?:"[^"]*"|'[^']*'|[^<>"'])*>)""",
    re.DOTALL | re.VERBOSE,
)
_CLAIM_STATES = {True: "", False: " ash-false", None: " ash-unchecked"}


def swap(
    html: str, page: LivePage, as_html: Callable[[int], str], as_text: Callable[[Mark], str]
) -> str:
    """`as_html` gives a mark's HTML by its index; `as_text` serves where HTML cannot stand."""
    claims: list[int] = []

    def mark_of(token: str) -> tuple[int, Mark]:
        number, index = read_token(token)
        is_ours = number == page.number and index < len(page.marks)
        return (index, page.marks[index]) if is_ours else (-1, Mark("text"))

    def lift_blocks(paragraph: re.Match[str]) -> str:
        """A table or figure cannot stand inside a paragraph."""
        parts, run = [], ""
        for at, piece in enumerate(re.split(f"({TOKEN.pattern})", paragraph[2])):
            if at % 2 and mark_of(piece)[1].is_block:
                parts += [wrapped(run, paragraph[1]), piece]
                run = ""
            else:
                run += piece
        return (
            "".join([*parts, wrapped(run, paragraph[1])]) if parts or run.strip() else paragraph[0]
        )

    def wrapped(run: str, opening: str) -> str:
        rest = TOKEN.sub(lambda t: "" if mark_of(t[0])[1].kind.startswith("claim") else "x", run)
        return f"{opening}{run}</p>" if rest.strip() else run

    def claimed(run: str) -> str:
        """Each run of a claim's text is marked on its own, so markup always nests."""
        if not claims or not run.strip():
            return run
        state = _CLAIM_STATES[page.marks[claims[-1]].holds]
        return f'<span class="ash-claim{state}" data-ash="{claims[-1]}">{run}</span>'

    def replace_in_text(text: str) -> str:
        done, run = [], ""
        for at, piece in enumerate(re.split(f"({TOKEN.pattern})", text)):
            index, mark = mark_of(piece) if at % 2 else (-1, Mark("text"))
            if mark.is_block or mark.kind.startswith("claim"):
                done += [claimed(run), as_html(index) if mark.is_block else ""]
                run = ""
                if mark.kind == "claim":
                    claims.append(index)
                elif mark.kind == "claim_end":
                    del claims[-1:]
            else:
                run += piece if index < 0 else as_html(index)
        return "".join([*done, claimed(run)])

    def replace_in_markup(markup: str) -> str:
        return TOKEN.sub(lambda token: escape(as_text(mark_of(token[0])[1])), markup)

    parts = _TEXT_ONLY.split(_PARAGRAPH.sub(lift_blocks, html))
    del parts[2::3]  # the element's name
    return "".join(
        replace_in_markup(part)
        if at % 2
        else replace_in_text(part)
        if claims or TOKEN.search(part)
        else part
        for at, part in enumerate(parts)
    )
