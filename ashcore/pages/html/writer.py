"""Writes the HTML for each value, table, figure and formula in one page."""

import copy
import re
from collections.abc import Callable
from dataclasses import replace
from html import escape, unescape
from urllib.parse import quote

from ashcore.pages.html import boxes, late, provenance, textbook
from ashcore.pages.html.cells import edge_html
from ashcore.pages.html.exhibits import (
    caption_lead,
    download_link,
    exhibit_parts,
    figure_html,
    panels_html,
)
from ashcore.pages.html.explorable import explorable_html
from ashcore.pages.html.lists.book_index import index_anchor
from ashcore.pages.html.lists.references import citation_anchor
from ashcore.pages.html.maths import PageMaths
from ashcore.pages.html.spacing import without_stray_spaces
from ashcore.pages.html.swap import Swap
from ashcore.pages.model.downloads import exhibit_url
from ashcore.pages.model.marks import Explorable, LivePage
from ashcore.pages.model.numbering import anchor_of, fixed_words
from ashcore.pages.model.placeholders import TOKEN, read_token
from ashcore.results.exhibits import Rich

_NOTATION = ("formula", "equation", "citation", "bibliography")
_IMAGE_PARTS = ("still", "still_caption", "still_end")
_TEXTBOOK_PARTS = ("box", "box_end", "panels", "panels_end", "indexed", "index", "target")
_MISPLACED = (
    "a box's {% box %} and {% endbox %} must have the same indentation as the text around them"
)


def words_of(page: LivePage, index: int) -> str:
    words = fixed_words(page.marks[index])
    return late.words(page, index) if words is None else words


class PageWriter:
    """Writes what a page's tags produced as HTML. `mend_links` corrects links that code wrote.

    With `quoted_at`, it writes an excerpt for the page at that URL, without ids or provenance.
    """

    def __init__(
        self, page: LivePage, quoted_at: str | None = None, mend_links: Callable[[str], str] = str
    ) -> None:
        self._mend_links = mend_links
        self.shown: list[int] = []
        # This maps each slider passage's index to its HTML for every position of the sliders.
        self.passages: dict[int, list[str]] = {}
        self._page = page
        self._is_quoted = quoted_at is not None
        self._url = page.source.url if quoted_at is None else quoted_at
        self._anchors: set[str] = set()
        self._scope = f"ash{f'{page.number}q' * self._is_quoted}"
        self._pictures = 0
        self._maths = PageMaths(page)
        self._wordings: dict[int, list[str]] = {}
        self._captions: dict[int, str] = {}  # This has Markdown captions, by their owner's index.
        self._in_notes: list[int] = []  # These formulas of footnotes are not typeset yet.
        self._typeset_early: dict[int, str] = {}
        self._endings: list[str] = []  # This has the closing HTML of each open box or figure.

    def write(self, html: str) -> str:
        page = self._page
        if page.language.words.has_no_spaces:
            html = without_stray_spaces(html, page)
        kinds = {mark.kind for mark in page.marks}
        if {"box", "box_end"} & kinds and not ("gap" in kinds or page.problems or self._is_quoted):
            for edge in textbook.misplaced_edges(page, html)[:1]:
                page.fail(edge.line, _MISPLACED)
        html = self._without_wordings(html)
        in_notes = map(read_token, TOKEN.findall(html.partition('<div class="footnote">')[2]))
        indexes = (at for number, at in in_notes if number == page.number and at < len(page.marks))
        self._in_notes = sorted(at for at in indexes if page.marks[at].kind == "formula")
        html = self._swapped(self._without_captions(html) if "caption" in kinds else html)
        unclosed, self._endings = self._endings[::-1], []
        return html + "".join(unclosed)

    def _swapped(self, html: str) -> str:
        swap = Swap(self._page, self._mark_html, lambda index: words_of(self._page, index))
        return swap.apply(html, mark_claims=not self._is_quoted)

    def _without_captions(self, html: str) -> str:
        """Cut each Markdown caption out of the HTML, and give it to the mark that it describes."""
        page, owners = self._page, []
        for index, mark in enumerate(page.marks):
            owners += [index] if mark.caption else []
            if mark.kind == "caption":
                start, shown = index, [*owners]
            elif mark.kind == "caption_end":
                before, _, rest = html.partition(page.token(start))
                caption, is_found, after = rest.partition(page.token(index))
                line, text = page.marks[shown[-1]].line, page.marks[start].text
                same = [
                    i for i in shown if (page.marks[i].line, page.marks[i].caption) == (line, text)
                ]
                self._captions[same[0]] = caption
                owners = [each for each in owners if each != same[0]]
                html = before + after if is_found else html
        return html.replace("<p></p>", "")

    def _caption(self, index: int) -> str:
        """Return a mark's caption as HTML. One that an analysis returned is text with formulas."""
        mark = self._page.marks[index]
        if index in self._captions:
            return self._swapped(self._captions[index])
        return self._maths.text(mark.exhibit.caption if mark.exhibit else mark.caption)

    def _lead(self, index: int) -> str:
        mark, words = self._page.marks[index], self._page.language.words
        if mark.letter:
            return f"({mark.letter}) "
        return caption_lead(late.words(self._page, index), words) if mark.family else ""

    def _without_wordings(self, html: str) -> str:
        """Cut each slider passage's alternative texts out of the HTML, into `_wordings`."""
        edges: dict[int, list[int]] = {}
        for index, mark in enumerate(self._page.marks):
            if mark.kind == "explore":
                edges.setdefault(id(mark.content), []).append(index)
        for indexes in edges.values():
            tokens = "|".join(map(self._page.token, indexes))
            parts = re.split(rf"<p>(?:{tokens})</p>|{tokens}", html)
            if len(parts) == len(indexes) + 1:
                self._wordings[indexes[0]] = parts[1:-1]
                html = f"{parts[0]}{self._page.token(indexes[0])}{parts[-1]}"
        return html

    def _mark_html(self, index: int) -> str:
        # A footnote ends the page, but its formulas use the macros of where it is written.
        while self._in_notes and self._in_notes[0] <= index:
            earlier = self._in_notes.pop(0)
            self._typeset_early[earlier] = self._mark_html(earlier)
        if index in self._typeset_early:
            return self._typeset_early[index]
        self.shown.append(index)
        mark, page = self._page.marks[index], self._page
        traced = "" if self._is_quoted else provenance.traced(index, mark)
        self._maths.line = mark.line
        if mark.kind in (*_NOTATION, *_IMAGE_PARTS):
            return self._notation_html(index, traced if mark.keys else "")
        if mark.kind in _TEXTBOOK_PARTS:
            return self._textbook_html(index)
        words = escape(words_of(page, index), quote=False)
        if mark.kind == "gap":
            return f'<span class="ash-gap">{words}</span>'
        if mark.kind == "ref":
            return f'<a class="ash-ref" href="{late.address(page, index)}">{words}</a>'
        if mark.kind in ("open", "close"):
            return edge_html(mark, self._caption(index), page.language.words)
        if mark.kind == "explore":
            return self._passage_html(index, mark.content) if index in self._wordings else ""
        if mark.exhibit:
            return self._exhibit_html(index, traced)
        if mark.is_block:
            html = boxes.block(mark, page.language.words)
            return f'<div class="ash-block"{traced}>{html}</div>' if mark.keys else html
        return f'<span class="ash-value"{traced}>{words}</span>' if mark.keys and words else words

    def _exhibit_html(self, index: int, traced: str) -> str:
        mark, words = self._page.marks[index], words_of(self._page, index)
        assert mark.exhibit
        url = late.link(self._url, quote(mark.path) or exhibit_url(mark.key, mark.exhibit))
        if mark.kind == "link":
            return download_link(url, words)
        self._pictures += 1
        attributes, scope = self._id(anchor_of(mark)) + traced, f"{self._scope}{self._pictures}"
        if index in self._captions:  # A screen reader gets the caption's words, without markup.
            plain = TOKEN.sub(self._in_description, self._captions[index])
            mark = replace(mark, text=mark.text or unescape(re.sub(r"<[^>]*>", "", plain)))
        caption, language = self._lead(index) + self._caption(index), self._page.language
        parts = exhibit_parts(mark, url, scope, self._maths, language.words)
        body = self._mend_links(parts.body) if isinstance(mark.exhibit, Rich) else parts.body
        return figure_html(mark, body, caption + parts.after_caption, attributes)

    def _in_description(self, token: re.Match[str]) -> str:
        """Return a token's words. A reference has none, lest a new number change the picture."""
        index = read_token(token[0])[1]
        return "" if self._page.marks[index].kind == "ref" else words_of(self._page, index)

    def _textbook_html(self, index: int) -> str:
        mark, page = self._page.marks[index], self._page
        match mark.kind:
            case "box":
                self._endings.append(textbook.box_end(page, index))
                own_id = self._id(anchor_of(mark))
                return textbook.box_start(page, index, own_id, self._caption(index))
            case "panels":
                caption = self._lead(index) + self._caption(index)
                start, end = panels_html(mark, caption, self._id(anchor_of(mark)))
                self._endings.append(end)
                return start
            case "indexed":
                for text in mark.content[:2]:  # A faulty formula is reported here, at its line.
                    self._maths.text(text)
                return f'<span class="ash-indexed"{self._id(index_anchor(page, index))}></span>'
            case "target":  # A figure has its id already.
                return (
                    ""
                    if mark.family or mark.letter
                    else f'<span class="ash-indexed"{self._id(mark.label)}></span>'
                )
            case "index":
                return late.html(page, index)
        return self._endings.pop() if self._endings else ""

    def _id(self, anchor: str) -> str:
        is_first = anchor and anchor not in self._anchors and not self._is_quoted
        self._anchors.add(anchor)
        return f' id="{escape(anchor)}"' if is_first else ""

    def _notation_html(self, index: int, traced: str) -> str:
        mark, page = self._page.marks[index], self._page
        own_id = self._id(anchor_of(mark)) if mark.family else ""
        match mark.kind:
            case "citation":
                own_id = self._id(citation_anchor(index))
                return f'<span class="ash-citation"{own_id}>{late.html(page, index)}</span>'
            case "bibliography":
                return late.html(page, index)
            case "still":
                return f'<figure class="ash-exhibit ash-still"{own_id}>'
            case "still_caption":
                return f"<figcaption>{caption_lead(late.words(page, index), page.language.words)}"
            case "still_end":
                return "</figcaption></figure>"
        number = late.number(page, index) if mark.family else ""
        return self._maths.formula(mark.text, mark.kind == "equation", own_id + traced, number)

    def _passage_html(self, index: int, passage: Explorable) -> str:
        texts, shown = [], {}
        for variation in passage.variations:
            page = copy.copy(self._page)
            page.marks = [*self._page.marks[: variation.first_mark], *variation.marks]
            writer = PageWriter(page, self._url if self._is_quoted else None)
            writer._maths = self._maths
            writer._scope = f"{self._scope}{index}e"
            texts.append(writer.write(self._wordings[index][variation.wording]))
            shown[variation.wording] = writer.shown
        self.shown += [each for _, indexes in sorted(shown.items()) for each in indexes]
        if self._is_quoted:
            return texts[passage.start]
        self.passages[index] = texts
        name = self._page.marks[index].text + str(len(self.passages)) * (len(self.passages) > 1)
        return explorable_html(passage, texts, name, index)
