"""Finds Quarto's own markup: fenced divs, Pandoc's tables and lists, references and shortcodes."""

import re
import shlex
from functools import cache, partial
from typing import NamedTuple, cast

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline

from ashcore.pages.formats.dialects.commonmark import base_parser
from ashcore.pages.formats.dialects.rules import (
    ENDS_A_PARAGRAPH,
    ENVIRONMENTS,
    Edit,
    add_inline,
    add_shared_rules,
    note,
)

BOXES = {
    "thm": "theorem", "lem": "lemma", "cor": "corollary", "prp": "proposition", "cnj": "conjecture",
    "def": "definition", "exm": "example", "exr": "exercise", "rem": "remark", "alg": "algorithm",
    "sol": "solution",
}  # fmt: skip
_PREFIXES = "|".join(("sec", "fig", "tbl", "eq", "lst", "tip", "nte", "wrn", "imp", "cau", *BOXES))
LABEL = rf"(?i:{_PREFIXES})-\w+(?:[:.-]\w+)*"
SHORTCODE = re.compile(r"(?s)\{\{<\s*(?P<name>[\w-]+)(?P<arguments>.*?)>\}\}")
LIST_MARKER = re.compile(r"\(?(?P<count>#|@[\w-]*|[a-z]|[ivx]+|[A-Z]|[IVX]+|(?<=\()\d+)[.)] +")

IN_CELL = re.compile(r"`[^`]+`|\$[^$\s](?:[^$]*[^$\s])?\$(?!\d)")  # A bar in these ends no cell.

_CONDITIONAL_END = re.compile(r"\](\{[^{}]*\.(?:content-visible|content-hidden|hidden)\b[^{}]*\})")
COLUMN_DASHES = re.compile(r"-{2,}(?: +-+)+")
_FENCE = re.compile(r"(`{3,}|~{3,})([^`]*)")
_DIV = re.compile(r"(:{3,})\s*(.*?)\s*:*")
_ATTRIBUTE = re.compile(r"""([\w:.-]+) *= *("[^"]*"|'[^']*'|[^\s,]*)|([^\s,]+)""")
_MATHS = r"(?s)\$(?![\s$])(?P<tex>(?>\\text\w*\{[^{}]*\}|\\.|[^$\\])+?)(?<!\s)\$(?!\d)"


class Attributes(NamedTuple):
    id: str
    classes: list[str]
    values: dict[str, str]

    @classmethod
    def of(cls, text: str) -> "Attributes":
        """Read `{#id .class key="value"}`, or the bare class with which a div may start."""
        parts = _ATTRIBUTE.findall(text.strip().removeprefix("{").removesuffix("}"))
        words = ["unnumbered" if word == "-" else word for *_, word in parts if word]
        values = {key: value[1:-1] if value[:1] in ("'", '"') else value for key, value, _ in parts}
        classes = [word.lstrip(".") for word in words if word[0] != "#"]
        return cls("".join([w[1:] for w in words if w[0] == "#"][:1]), classes, values)


def without_attributes(text: str) -> tuple[str, Attributes]:
    """Split a heading or a caption from the attributes at its end."""
    found = re.search(r"(?<![\]){`])\{\s*(?:[#.-]|[\w-]+=)[^{}]*\}\s*$", text)
    return (
        (text[: found.start()].rstrip(), Attributes.of(found[0]))
        if found
        else (text, Attributes.of(""))
    )


def arguments_of(shortcode: re.Match[str]) -> list[str]:
    try:
        return shlex.split(shortcode["arguments"]) or [""]
    except ValueError:
        return shortcode["arguments"].split()


def _line(state: StateBlock, at: int) -> str:
    return state.src[state.bMarks[at] + state.tShift[at] : state.eMarks[at]].rstrip()


def _push(state: StateBlock, kind: str, first: int, end: int, inner: tuple[int, int]) -> bool:
    token = state.push(kind, "", 0)
    token.map, state.line = [first, end], end
    token.content = state.getLines(*inner, state.sCount[first], True)
    return True


def _div(state: StateBlock, first: int, last: int, silent: bool) -> bool:
    """Take a div to its own closing colons. Unlike a code fence, it may hold others of its kind."""
    opener = _DIV.fullmatch(_line(state, first))
    if state.is_code_block(first) or not opener:
        return False
    if silent:
        return True
    depth, fence, at = bool(opener[2]) + 0, "", first
    while depth and (at := at + 1) < last:
        text = re.sub(r"^(?:[-*+]|\d+[.)]) +", "", _line(state, at))
        if fence:
            fence = "" if re.fullmatch(f"{fence}+", text) else fence
        elif found := _FENCE.fullmatch(text):
            fence = found[1]
        elif found := _DIV.fullmatch(text):
            depth += 1 if found[2] else -1
    _push(state, "div", first, min(at + 1, last), (first + 1, max(at, first + 1)))
    state.tokens[-1].markup, state.tokens[-1].info = opener.groups()
    return True


def _run_of_lines(state: StateBlock, first: int, last: int, pattern: str) -> int:
    at = first
    while at < last and state.sCount[at] >= state.blkIndent and re.match(pattern, _line(state, at)):
        at += 1
    return at


def _table(state: StateBlock, first: int, last: int, silent: bool) -> bool:
    """Take a grid table or a pipe table, with the caption below it."""
    is_grid = re.fullmatch(r"\+[-=:+]+\+", _line(state, first))
    below = _line(state, first + 1) if first + 1 < last else ""
    is_piped = (
        "|" in _line(state, first) and "|" in below and re.fullmatch(r"[-:|+ ]*-[-:|+ ]*", below)
    )
    if state.is_code_block(first) or not (is_grid or is_piped):
        return False
    rows = _run_of_lines(state, first, last, r"[+|]" if is_grid else r".*\||\{%")
    texts = [_line(state, at) for at in range(first, rows)]
    has_caption = _end_of_caption(state, rows, last) > rows
    parts = (part for text in texts for part in IN_CELL.findall(text))
    has_bar_in_code = any("|" in (p.replace("\\|", "") if p[0] == "`" else p) for p in parts)
    is_ragged = len({each[1:-1].count("|") for each in texts[:2]}) > 1
    if not (is_grid or has_caption or has_bar_in_code or is_ragged):
        return False
    return _push_table(state, "grid_table" if is_grid else "pipe_table", first, rows, last)


def _dashed_table(state: StateBlock, first: int, last: int, silent: bool) -> bool:
    """Take a table whose columns are marked by runs of dashes."""
    has_top = re.fullmatch(r"-{3,}", _line(state, first))
    end = _run_of_lines(state, first, last, r"(?!:::).")
    lines = range(first, end if has_top else min(first + 2, end))
    rule = next((at for at in lines if COLUMN_DASHES.fullmatch(_line(state, at))), end)
    if state.is_code_block(first) or rule >= end - 1:
        return False
    if has_top or rule == first:  # Such a table ends with dashes, and may hold empty lines.
        ends = (at for at in range(rule + 1, last) if re.fullmatch(r"-{2}[- ]*", _line(state, at)))
        if not (end := next(ends, -1) + 1):
            return False
    return _push_table(state, "dashed_table", first, end, last)


def _end_of_caption(state: StateBlock, rows_end: int, last: int) -> int:
    start = state.skipEmptyLines(rows_end)
    has_caption = start < last and re.match(r"(?:[Tt]able)?:(?!:)", _line(state, start))
    return _run_of_lines(state, start, last, r"(?!:::).") if has_caption else rows_end


def _push_table(state: StateBlock, kind: str, first: int, rows_end: int, last: int) -> bool:
    end = _end_of_caption(state, rows_end, last)
    _push(state, kind, first, end, (first, end))
    state.tokens[-1].meta["rows"] = rows_end - first
    if kind == "dashed_table":  # Its header may be centred, so an indent is part of the table.
        state.tokens[-1].content = state.getLines(first, end, state.blkIndent, True)
    return True


def _line_block(state: StateBlock, first: int, last: int, silent: bool) -> bool:
    end = _run_of_lines(state, first, last, r"\|(?: [^|]*)?$")
    return (
        end > first
        and not state.is_code_block(first)
        and _push(state, "verse", first, end, (first, end))
    )


def _lettered_list(state: StateBlock, first: int, last: int, silent: bool) -> bool:
    """Take a list whose items start as `a.`, `(i)` or `#.` do."""
    marker = LIST_MARKER.match(_line(state, first))
    is_initial = marker and re.fullmatch(r"[A-Z]\. |p\. ", marker[0])  # As in "B. Russell".
    if state.is_code_block(first) or not marker or is_initial:
        return False
    if silent:  # Only in another list may this one start directly below a line of text.
        return bool(state.blkIndent) and state.sCount[first] >= state.blkIndent
    end = first + 1
    while end < last:
        at = state.skipEmptyLines(end)
        is_item = (
            at < last
            and state.sCount[at] == state.sCount[first]
            and LIST_MARKER.match(_line(state, at))
        )
        starts_block = at < last and re.match(r"[-*+] |\d+[.)] |:::|```|#", _line(state, at))
        is_lazy = at == end and (state.sCount[at] >= state.blkIndent or not starts_block)
        if at >= last or not (is_item or is_lazy or state.sCount[at] > state.sCount[first]):
            break
        end = at + 1
    return _push(state, "lettered_list", first, end, (first, end))


def _conditional_span(state: StateInline, silent: bool) -> bool:
    """Take `[text]{.content-hidden}` and its like. Their text may hold any markup."""
    start, text = state.pos, state.src
    if silent or text[start] != "[" or not _CONDITIONAL_END.search(text, start):
        return False
    end = state.md.helpers.parseLinkLabel(state, start, False)
    if end < 0 or not (found := _CONDITIONAL_END.match(text, end)):
        return False
    inside, own = text[start + 1 : end], Attributes.of(found[1])
    note(state, silent, Edit(start, found.end(), lambda r, at: r.conditional_span(at, inside, own)))
    state.pos = found.end()
    return True


def _by_method(name: str, reader: object, at: object, found: re.Match[str]) -> str | None:
    return cast(str | None, getattr(reader, name)(at, found))


@cache
def quarto_parser() -> MarkdownIt:
    parser = base_parser("quarto")
    blocks = parser.block.ruler
    blocks.before("table", "div", _div, {"alt": ENDS_A_PARAGRAPH})
    blocks.before("table", "pandoc_table", _table)
    blocks.before("table", "dashed_table", _dashed_table)
    blocks.before("list", "verse", _line_block)
    blocks.before("list", "lettered_list", _lettered_list, {"alt": ["paragraph"]})
    parser.inline.ruler.before("escape", "conditional_span", _conditional_span)
    rules = {
        "shown_shortcode": r"\{\{\{<.*?>\}\}\}",
        "shortcode": SHORTCODE.pattern,
        "references": rf"\[(?P<text>[^\[\]@]*?-?@{LABEL}[^\[\]]*)\](?![(\[{{])",
        "reference": rf"(?<!\w)@(?P<label>{LABEL})",
        "example": rf"(?<=\()@(?!{LABEL})([\w-]+)(?=\))",
        "raw": r"(?P<ticks>`+)(?P<text>[^`]+)(?P=ticks)\{=(?P<format>\w+)\}",
        "inline_code": r"`\{?(?P<language>python|r|julia|ojs)(?P<brace>\})? +(?P<code>[^`]+)`",
        "tex": rf"\\(?!begin\{{{ENVIRONMENTS}\}})(?P<name>[a-zA-Z]+)"
        r"(?:\[[^\]]*\])?(?:\{(?P<argument>(?:[^{}]|\{[^{}]*\})*)\})*",
        "space": r"\\ ",
    }
    for name, pattern in rules.items():
        add_inline(parser, name, pattern, partial(_by_method, f"inline_{name}"))
    add_shared_rules(parser, _MATHS)
    return parser
