"""Rewrites Pandoc's tables: those drawn with bars, with a grid, or with dashes alone."""

import re
from itertools import groupby, pairwise

from markdown_it.token import Token
from wcwidth import wcwidth

from ashcore.pages.formats.dialects import markup
from ashcore.pages.formats.dialects.markup import Lines, PageLine
from ashcore.pages.formats.dialects.quarto_syntax import COLUMN_DASHES, IN_CELL, without_attributes
from ashcore.pages.formats.dialects.reader import Reader
from ashcore.pages.model.placeholders import HIDDEN_BAR


def table_of(reader: Reader, token: Token, lines: Lines, letter: str = "") -> Lines:
    at, rows, below = lines[0], lines[: token.meta["rows"]], lines[token.meta["rows"] :]
    body = {"grid_table": _grid, "pipe_table": _piped, "dashed_table": _dashed}[token.type](
        reader, rows
    )
    caption, own = without_attributes(markup.joined(below).partition(":")[2].strip())
    label = own.id if own.id.startswith("tbl-") else ""
    said = reader.inline(caption, below)
    return markup.figure(at, "table", label, said, body, letter) if below else body


def _piped(reader: Reader, rows: Lines) -> Lines:
    """Hide the bars in code and maths, and give the header as many cells as the line below it."""

    def hidden(part: re.Match[str]) -> str:
        is_code = part[0].startswith("`")
        return (
            re.sub(r"(?<!\\)\|", r"\\|", part[0]) if is_code else part[0].replace("|", HIDDEN_BAR)
        )

    texts = [IN_CELL.sub(hidden, row.text) for row in rows]
    inner = (each.strip().removeprefix("|").removesuffix("|") for each in texts[:2])
    head, rule = (re.split(r"(?<!\\)\|", each) for each in inner)
    texts[:2] = (f"|{'|'.join(each)}|" for each in ([*head, *[" "] * len(rule)][: len(rule)], rule))
    return reader.read([row._replace(text=text) for row, text in zip(rows, texts, strict=True)])


def _grid(reader: Reader, lines: Lines) -> Lines:
    edges = [at for at, each in enumerate(lines[0].text) if each == "+"]
    rules = [at for at, line in enumerate(lines) if line.text.startswith("+")]
    if any(_on_screen(line)[at : at + 1] not in ("|", "+") for line in lines for at in edges):
        return reader.unknown(lines[0], "a grid table with joined cells", lines)
    spans = [slice(left + 1, right) for left, right in pairwise(edges)]
    rows = [
        [reader.read(_column(lines[above + 1 : below], span, " ")) for span in spans]
        for above, below in pairwise(rules)
    ]
    heads = [count for count, at in enumerate(rules) if "=" in lines[at].text]
    return markup.table(lines[0], rows, heads[0] if heads else 0)


def _dashed(reader: Reader, lines: Lines) -> Lines:
    """Read a simple table, or a multiline one, whose rows have empty lines between them."""
    rule = next(at for at, line in enumerate(lines) if COLUMN_DASHES.fullmatch(line.text.strip()))
    starts = [each.start() for each in re.finditer("-+", lines[rule].text)]
    spans = [slice(*each) for each in pairwise([0, *starts[1:], None])]
    head = [line for line in lines[:rule] if line.text.strip("- ")]
    body = [line for line in lines[rule + 1 :] if line.text.strip("- ") or not line.text.strip()]
    runs = [
        [*run] for has_text, run in groupby(body, lambda line: bool(line.text.strip())) if has_text
    ]
    groups = [head] * bool(head) + (
        runs if runs[1:] else [[line] for line in body if line.text.strip()]
    )

    def cell(group: Lines, span: slice) -> Lines:
        words = " ".join(line.text.strip() for line in _column(group, span, ""))
        return group[0].inline(reader.inline(words, group))

    return markup.table(lines[0], [[cell(g, span) for span in spans] for g in groups], bool(head))


def _column(lines: Lines, span: slice, padding: str) -> Lines:
    texts = (_on_screen(line)[span].replace("\0", "").removeprefix(padding) for line in lines)
    return [line._replace(text=text.rstrip()) for line, text in zip(lines, texts, strict=True)]


def _on_screen(line: PageLine) -> str:
    """Return a line's text with a filler after each character that takes up two columns."""
    return "".join(each + "\0" * (wcwidth(each) == 2) for each in line.text)
