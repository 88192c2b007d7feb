"""Writes a page's values as plain text, for titles and for plugins that read its Markdown."""

import re
from collections.abc import Callable

from ashcore.pages.evaluate.jinja.filters import format_cell
from ashcore.pages.html.writer import words_of
from ashcore.pages.model.latex import written
from ashcore.pages.model.marks import LivePage
from ashcore.pages.model.placeholders import TOKEN, read_token
from ashcore.results import Table

_ROWS_WRITTEN_OUT = 100


def written_out(page: LivePage, text: str, protect: Callable[[str], str] = str) -> str:
    return _replace(page, text, lambda index: protect(words_of(page, index)))


def readable_markdown(page: LivePage, markdown: str) -> str:
    converted = {mark.text for mark in page.marks if mark.kind == "caption"}

    def markdown_of(index: int) -> str:
        mark = page.marks[index]
        if mark.kind in ("formula", "equation"):
            dollars = "$" if mark.kind == "formula" else "$$"
            return f"{dollars}{written(mark.text)}{dollars}"
        words = _as_markdown(words_of(page, index))
        if mark.kind in ("code", "output"):
            return f"\n````{'python' * (mark.kind == 'code')}\n{mark.text}\n````\n"
        if mark.kind == "caption":
            return " "
        if mark.kind != "exhibit" or not mark.exhibit:
            return words
        own = "" if mark.caption in converted else _as_markdown(mark.exhibit.caption)
        caption = f"{words}. {own}".strip(". ")
        return f"{caption}\n\n{_grid(mark.exhibit)}" if isinstance(mark.exhibit, Table) else caption

    return _replace(page, markdown, markdown_of)


def _replace(page: LivePage, text: str, write: Callable[[int], str]) -> str:
    def replaced(token: re.Match[str]) -> str:
        number, index = read_token(token[0])
        return write(index) if number == page.number and index < len(page.marks) else token[0]

    return TOKEN.sub(replaced, text)


def _grid(table: Table) -> str:
    specs = table._column_formats()
    cells = (map(format_cell, row, specs) for row in table.rows[:_ROWS_WRITTEN_OUT])
    rows = [table.columns, ["---"] * len(specs), *cells]
    return "\n".join(f"| {' | '.join(map(_as_markdown, row))} |" for row in rows)


def _as_markdown(text: str) -> str:
    one_line = " ".join(text.split("\n")).replace("&", "&amp;").replace("<", "&lt;")
    return re.sub(r"[\\`*_\[\]|#{]", r"\\\g<0>", one_line)
