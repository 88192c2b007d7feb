"""Replaces the placeholders in a page's converted HTML with the values that they stand for."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from html import escape

from ashcore.pages.html.provenance import traced
from ashcore.pages.model.marks import LivePage, Mark
from ashcore.pages.model.placeholders import TOKEN, read_token

_PARAGRAPH = re.compile(r"(<p(?: [^>]*)?>)((?:[^<]|<(?!/?p[ >]))*+)</p>")
# These parts of HTML, such as scripts and attributes, can hold text but no elements.
_TEXT_ONLY = re.compile(
    r"""(<(script|style|textarea|title|option|svg)\b.*?</\2>|<!--.*?-->
    |</?[A-Za-z](?:"[^"]*"|'[^']*'|[^<>"'])*>)""",
    re.DOTALL | re.VERBOSE,
)
_AROUND_TOKENS = re.compile(f"({TOKEN.pattern})")
_CLAIM_CLASSES = {True: "ash-claim", False: "ash-claim ash-false", None: "ash-claim"}


@dataclass
class Swap:
    """Replaces placeholders using `as_html`, or `as_text` where elements are not allowed."""

    _page: LivePage
    _as_html: Callable[[int], str]
    _as_text: Callable[[int], str]
    _open_claims: list[int] = field(default_factory=list)

    def apply(self, html: str, mark_claims: bool = True) -> str:
        self._marks_claims = mark_claims
        parts = _TEXT_ONLY.split(_PARAGRAPH.sub(self._lift_blocks, html))
        del parts[2::3]  # Drop the regex's second group, which is only the element's name.
        for at, part in enumerate(parts):
            if self._open_claims or not part.isascii():
                parts[at] = self._in_markup(part) if at % 2 else self._in_text(part)
        return "".join(parts)

    def _pieces(self, html: str) -> Iterator[tuple[str, Mark | None]]:
        """Split HTML into (placeholder, what it stands for) and (other text, None) pairs."""
        for at, piece in enumerate(_AROUND_TOKENS.split(html)):
            number, index = read_token(piece) if at % 2 else (-1, 0)
            is_ours = number == self._page.number and index < len(self._page.marks)
            yield piece, self._page.marks[index] if is_ours else None

    def _lift_blocks(self, paragraph: re.Match[str]) -> str:
        """Move tables and figures out of a `<p>` element, where HTML does not allow them."""
        if not TOKEN.search(paragraph[2]):
            return paragraph[0]
        done, run, has_text = "", "", False
        for piece, mark in [*self._pieces(paragraph[2]), ("", Mark("output"))]:
            if mark and mark.is_block:
                done += (f"{paragraph[1]}{run}</p>" if has_text else run) + piece
                run, has_text = "", False
            else:
                run += piece
                has_text |= not mark.is_unseen if mark else bool(piece.strip())
        return done

    def _in_markup(self, markup: str) -> str:
        pieces = self._pieces(markup)
        return "".join(escape(self._as_text(read_token(p)[1])) if mark else p for p, mark in pieces)

    def _in_text(self, text: str) -> str:
        done, run = "", ""
        for piece, mark in self._pieces(text):
            if mark is None:
                run += piece
                continue
            index = read_token(piece)[1]
            if not (mark.is_block or mark.is_claim_edge):
                run += self._as_html(index)
                continue
            done, run = done + self._claimed(run), ""
            if mark.is_block:
                done += self._as_html(index)
            elif mark.kind == "claim":
                self._open_claims.append(index)
            else:
                del self._open_claims[-1:]
        return done + self._claimed(run)

    def _claimed(self, run: str) -> str:
        """Wrap text between two HTML tags in the current claim's span, so spans nest validly."""
        if not (self._marks_claims and self._open_claims and run.strip()):
            return run
        index = self._open_claims[-1]
        classes = _CLAIM_CLASSES[self._page.marks[index].holds]
        return f'<span class="{classes}"{traced(index, self._page.marks[index])}>{run}</span>'
