"""The book's index. It is made once every page is read."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from html import escape
from itertools import groupby

from ashcore.pages.html import late
from ashcore.pages.html.maths import PageMaths
from ashcore.pages.model.marks import IndexTerm, LivePage
from ashcore.pages.model.numbering import Numbering, Target
from ashcore.pages.model.outline import Outline


def index_anchor(page: LivePage, index: int) -> str:
    """Return the id of an index mark. It stays the same when other tags are added to the page."""
    return f"ash-index-{sum(each.kind == 'indexed' for each in page.marks[: index + 1])}"


class BookIndex:
    """`entries` maps each term's initial and HTML, and then a subentry or "", to its places."""

    def __init__(self, pages: Iterable[tuple[Outline, LivePage]], numbering: Numbering) -> None:
        self.entries: dict[tuple[str, str], dict[str, list[Target]]] = {}
        marked: list[tuple[IndexTerm, tuple[str, str], Target]] = []
        for outline, page in pages:
            for index, html in _terms_of(page):
                section = numbering.place_in(outline, outline.heading_above.get(index, -1))
                place = section._replace(anchor=index_anchor(page, index))
                marked.append((page.marks[index].content, html, place))
        # A term that is typed with and without a capital is one entry, spelt as it was first.
        spelling = {_uncapitalised(each.term): html[0] for each, html, _ in reversed(marked)}
        sorts = {_uncapitalised(each.term): each.sort for each, *_ in marked if each.sort}

        def order(entry: IndexTerm) -> tuple[str, str, str]:
            term = _uncapitalised(entry.term)
            return _sortable(sorts.get(term, term)), term, _sortable(entry.sub)

        for entry, (_, sub), place in sorted(marked, key=lambda each: order(each[0])):
            first = order(entry)[0][:1].upper()
            term = first if first.isupper() else "", spelling[_uncapitalised(entry.term)]
            self.entries.setdefault(term, {}).setdefault(sub, []).append(place)

    def html(self, url: str) -> str:
        parts = []
        for letter, terms in groupby(self.entries.items(), lambda entry: entry[0][0]):
            parts += [f'<p class="ash-index-letter">{letter}</p>'] * bool(letter)
            items = []
            for (_, term), subentries in terms:
                lines = (self._line(sub, at, url) for sub, at in subentries.items() if sub)
                inner = "".join(f"<li>{line}</li>" for line in lines)
                own = self._line(term, subentries.get("", []), url)
                items.append(f"<li>{own}{inner and f'<ul>{inner}</ul>'}</li>\n")
            parts.append(f"<ul>{''.join(items)}</ul>")
        return f'<div class="ash-index" data-search-exclude>{"".join(parts)}</div>'

    def _line(self, term: str, places: list[Target], url: str) -> str:
        """Return a term with its links. A section's further marks show only in the PDF's pages."""
        links, seen = [], set()
        for place in places:
            is_repeated = (place.url, place.number, place.title) in seen
            seen.add((place.url, place.number, place.title))
            address = escape(late.address_of(place, url))
            words = "" if is_repeated else escape(place.number or place.title)
            hidden = ' tabindex="-1" aria-hidden="true"' * is_repeated
            attributes = f'class="ash-ref" href="{address}" title="{escape(place.title)}"{hidden}'
            link = f"<a {attributes}>{words}</a>"
            links.append(link if is_repeated else f", {link}")
        return f'{term}<span class="ash-index-places">{"".join(links)}</span>'


def _terms_of(page: LivePage) -> Iterator[tuple[int, tuple[str, str]]]:
    """Yield each index mark with its term and subentry as HTML, under the macros above it."""
    maths = PageMaths(page)
    for index in page.shown if page.shown_marks("indexed") else ():
        if (mark := page.marks[index]).kind == "indexed":
            maths.line = mark.line
            yield index, (_term_html(maths, mark.content.term), _term_html(maths, mark.content.sub))
        elif mark.kind in ("formula", "equation"):
            maths.learn_macros(mark.text)


def _term_html(maths: PageMaths, term: str) -> str:
    """Return a term as HTML. It may have formulas, `code` and *emphasis*."""
    parts = re.split(r"(\$.*?\$|`[^`]+`|\*[^*\s][^*]*\*)", term)
    tags = [{"`": "code", "*": "em"}.get(part[:1], "") * (at % 2) for at, part in enumerate(parts)]
    marked = zip(tags, parts, strict=True)
    return "".join(f"<{t}>{escape(p[1:-1])}</{t}>" if t else maths.text(p) for t, p in marked)


def _uncapitalised(term: str) -> str:
    """Return "interest" for "Interest". A formula, a letter or "MAP" stays as it is."""
    return re.sub(
        r"\$.*?\$|(\w{2,})", lambda m: m[0].lower() if m[1] and m[0].istitle() else m[0], term
    )


def _sortable(text: str) -> str:
    """Return a term's letters, digits and spaces in lower case, without accents or fonts."""
    text = re.sub(r"\\(?:math\w+|text\w*|bar|(?:wide)?(?:hat|tilde)|vec|dot)\b", "", text)
    plain = unicodedata.normalize("NFKD", text.casefold())
    return "".join(each for each in plain if each.isalnum() or each == " ").strip()
