"""HTML for what a textbook sets apart: theorems and their like, and numbered headings."""

import re
from html import escape

from ashcore.pages.html import late
from ashcore.pages.model.marks import LivePage, Mark
from ashcore.pages.model.numbering import NOUNS, with_subject
from ashcore.pages.model.outline import HEADING, Outline
from ashcore.pages.model.placeholders import TOKEN, read_token

_CONTAINERS = re.compile(rf"<(/?)(?:blockquote|li|dd|div|details|pre|td)\b|{TOKEN.pattern}")


def box_start(page: LivePage, index: int, attributes: str, title: str) -> str:
    """Return a box's opening tag and its first line. `title` is HTML."""
    mark, words = page.marks[index], page.language.words
    if mark.family:
        name = f'<b class="ash-number">{late.words(page, index)}</b>'
    elif mark.content:
        link = (
            f'<a class="ash-ref" href="{late.address(page, index)}">{late.words(page, index)}</a>'
        )
        name = f"<b>{escape(with_subject(mark.text, '{}', words)).replace('{}', link)}</b>"
    else:
        name = f"<b>{escape(words(NOUNS[mark.text]))}</b>"
    line = name + (title and escape(words(" ({title})", title="{}")).replace("{}", title))
    attributes = f'class="ash-box" data-box="{mark.text}"{attributes}'
    if mark.text == "solution":
        return f"<details {attributes}><summary>{line}</summary>"
    return f'<div {attributes}><p class="ash-box-title">{line}</p>'


def box_end(page: LivePage, start: int) -> str:
    """Return the end of the box that mark `start` opened, with a link to its solution if any."""
    mark = page.marks[start]
    if mark.text == "solution":
        return "</details>"
    return f"{late.html(page, start) if mark.label else ''}</div>"


def misplaced_edges(page: LivePage, html: str) -> list[Mark]:
    """Return the edges of boxes that do not start and end in one list item, quotation or so on."""
    opened: list[Mark | str] = []
    wrong = []
    for found in _CONTAINERS.finditer(html):
        number, index = read_token(found[0]) if found[0][0] != "<" else (-1, 0)
        mark = page.marks[index] if number == page.number else Mark("text")
        if mark.kind == "box":
            wrong += [mark] * ("<pre" in opened)
            opened.append(mark)
        elif mark.kind == "box_end" and not (opened and isinstance(opened[-1], Mark)):
            wrong.append(mark)
        elif mark.kind == "box_end" or found[1]:
            while found[1] and opened and isinstance(last := opened[-1], Mark):
                wrong.append(last)
                opened.pop()
            del opened[-1:]
        elif found[0][0] == "<":
            opened.append(found[0])
    return wrong + [each for each in opened if isinstance(each, Mark)]


def with_section_numbers(html: str, outline: Outline) -> str:
    """Put the placeholder for its number at the start of each numbered heading."""
    headings = enumerate(outline.headings, 1)

    def numbered(found: re.Match[str]) -> str:
        at, heading = next(headings)
        number = f'<span class="ash-number">{late.section(outline.number, at)}</span> '
        return found[0] + ("" if heading.place is None else number)

    return HEADING.sub(numbered, html) if outline.role else html
