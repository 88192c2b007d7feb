"""Flattens a page's tree into the blocks that are compared: paragraphs, tables and pictures."""

import hashlib
import itertools
import json
import math
import re
from dataclasses import replace
from typing import Any, assert_never

from ashcore.document import reader
from ashcore.document.grid import full_rows
from ashcore.document.nodes import Node
from ashcore.engine.tasks.matrix import MAX_COMBINATIONS
from ashcore.review.pages.blocks import Block, Origin, Reading, Span
from ashcore.review.pages.drawings import (
    formula_styles,
    formula_text,
    svg_digest,
    svg_file,
    svg_labels,
)
from ashcore.review.pages.own_words import drop_own_words

_STYLE_NAMES = {
    "strong": "bold", "em": "italic", "del": "struck out", "u": "underlined", "code": "code",
    "mark": "highlighted",
}  # fmt: skip
_CONTAINERS = {"bullets": "list", "quote": "quotation", "tabs": "tab"}
_INSIDE = "in a "  # This starts the style of text that is inside a list, a box or the like.
_RAISED = {"sup": "^", "sub": "_"}
# The words in these elements depend on the machine or the day, so fixed words are read instead.
_UNSTEADY = {
    ".ash-gap": "[no value]",
    ".ash-not-run": "[not run] ",
    ".ash-volatile": "[volatile]",
    ".git-revision-date-localized-plugin": "[date]",
    ".md-source-file": "[dates and authors] ",
}
_OWN_SCRIPT = re.compile(r"(\.\./)*assets/ashcore/\w+\.js")
_INPUT = re.compile(r"\w{12}  ")
_LITERAL = re.compile(r"""\d+(?:\.\d+)?|(?<=["'])[\w ]+(?=["'])""")
_RANDOM_ID = re.compile(r"[0-9a-f]{8}(?:-?[0-9a-f]{4}){4}[0-9a-f]{8}")


def read_page(html: str, ignored: str = "", is_other_version: bool = False) -> Reading:
    """Read a whole page, without the elements that the CSS selector `ignored` matches."""
    tree = reader.read_page(html, ({ignored: ""} if ignored else {}) | _UNSTEADY)
    blocks = _blocks_of(tree.content, is_other_version)
    reading = Reading(blocks, generator=tree.generator)
    reading.description = tree.description
    _read_provenance(tree.provenance, reading)
    outside = _Flattener(is_theme=True).blocks_of(tree.theme)
    cells = (each for block in outside for each in block.with_cells())
    reading.around = [each.text for each in cells if each.kind in ("text", "code")]
    return reading


def read_fragment(html: str, is_other_version: bool = False) -> list[Block]:
    return _blocks_of(reader.read_fragment(html, _UNSTEADY), is_other_version)


def _blocks_of(content: Node, is_other_version: bool) -> list[Block]:
    if is_other_version:
        drop_own_words(content)
    return _Flattener().blocks_of(content)


def _read_provenance(text: str, reading: Reading) -> None:
    """Read the page's provenance JSON. If it is damaged, the page seems to have no claims."""
    try:
        data = json.loads(text)
        for index, mark in data["marks"].items():
            kind, expression, place = (str(mark[key]) for key in ("kind", "expression", "place"))
            holds = mark["holds"] if isinstance(mark["holds"], bool) else None
            keys = tuple(map(str, mark["analyses"]))
            turns = (f"turn {turn} of {loop}" for loop, turn in mark.get("turns", ()))
            details = ", ".join([*mark.get("printedAs", ()), *turns])
            reading.origins[index] = Origin(kind, expression, place, holds, keys, details)
        for name, about in data["analyses"].items():
            reading.panels[name] = {key: str(about[key] or "") for key in ("code", "command")}
            reading.panels[name]["JSON"] = str(about.get("json") or "")
            reading.inputs += filter(_INPUT.match, about.get("inputs", ()))
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        reading.origins.clear()


class _Flattener:
    """Splits a node tree into blocks of text, which inherit their other fields from `within`."""

    def __init__(self, within: Block | None = None, is_theme: bool = False) -> None:
        self._blocks: list[Block] = []
        self._within = within or Block("text")
        self._is_theme = is_theme
        self._text = ""
        self._spans: list[Span] = []
        self._open: list[Span] = []

    def blocks_of(self, parent: Node) -> list[Block]:
        for child in parent.children:
            self._take(child)
        self._end_block()
        return self._blocks

    def _take(self, node: Node) -> None:
        if node.is_icon and len(node.plain_text().strip()) < 2:
            return
        match node.kind:
            case "text" | "break":
                self._write(node.text if node.kind == "text" else "\n")
            case "formula":
                start = len(self._text)
                self._write(formula_text(node.xml))
                styles = formula_styles(node.xml)
                self._spans += [Span(start, len(self._text), "style", each) for each in styles]
            case "input":
                shown = f"{node.variant} {node.label or 'checked' * node.is_checked}".rstrip()
                self._write("" if self._is_theme else f"[{shown}]")
            case "drawing" if node.variant == "chart":
                labels = tuple(f"text {line}" for line in node.text.split("\n"))
                self._add("picture", "", labels=labels, source=svg_file(node.xml))
            case "drawing":
                digest = svg_digest(node.xml, self._within.title)
                self._add("picture", digest, labels=svg_labels(node.xml), source=svg_file(node.xml))
            case "image" | "embed":
                self._picture(node)
            case "script":
                self._script(node)
            case "table":
                self._table(node)
            case "passage":
                self._as_block(node)
                files = re.findall(r"assets/ashcore/explore/\w+\.js", node.address)
                self._add("passage", "", labels=_combinations(node), source=" ".join(files))
            case "span" | "style" | "link" | "token":
                self._as_inline(node)
            case (
                "heading" | "paragraph" | "group" | "quote" | "aside" | "code" | "rule" | "figure"
                | "caption" | "equation" | "bullets" | "numbered" | "definitions" | "item" | "term"
                | "definition" | "rows" | "row" | "cell" | "header_cell" | "listing" | "tabs"
                | "footnotes" | "controls" | "widget" | "box" | "panels" | "index"
            ):  # fmt: skip
                self._as_block(node)
            case _:
                assert_never(node.kind)

    def _write(self, text: str) -> None:
        if self._within.kind != "code":
            text = re.sub(r"[ \t\r\n\f]+", " ", text)
            text = text.lstrip(" ") if self._text[-1:] in ("", " ") else text
        self._text += text

    def _end_block(self) -> None:
        spans = [*self._spans, *(span._replace(end=len(self._text)) for span in self._open)]
        if text := self._text.rstrip():
            block = replace(self._within, text=self._text, spans=tuple(sorted(spans)))
            self._blocks.append(block.cut(0, len(text)))
        self._text, self._spans = "", []
        self._open = [span._replace(start=0) for span in self._open]

    def _add(self, kind: Any, text: str, **details: Any) -> None:
        self._end_block()
        self._blocks.append(replace(self._within, kind=kind, text=text, **details))

    def _as_block(self, node: Node) -> None:
        self._end_block()
        outer, self._within = self._within, _inside(self._within, node)
        self._as_inline(node)
        self._end_block()
        self._within = outer

    def _as_inline(self, node: Node) -> None:
        opened = _spans_of(node, len(self._text))
        if container := _container_name(node):
            level = 1 + sum(span.detail.startswith(_INSIDE) for span in self._open)
            detail = f"{_INSIDE}{container}{f' at level {level}' * (level > 1)}"
            opened.append(Span(0, 0, "style", detail))
        self._open += opened
        is_in_caption = node.variant == "download" and self._within.title
        if not is_in_caption:  # A caption's download link, such as "CSV", is not read.
            self._write(_RAISED.get(node.variant, "") if node.kind == "style" else "")
            for child in node.children:
                self._take(child)
        for _ in opened:
            self._spans.append(self._open.pop()._replace(end=len(self._text)))

    def _picture(self, node: Node) -> None:
        if node.variant == "plotly":
            figure = _RANDOM_ID.sub("", node.plain_text()).encode(errors="replace")
            self._add("picture", hashlib.sha256(figure).hexdigest())
            return
        shown = (words for words in (node.label, node.tooltip) if words not in self._within.title)
        self._add("picture", node.address, labels=tuple(f"text {words}" for words in shown))
        self._as_block(node)

    def _script(self, node: Node) -> None:
        text = _RANDOM_ID.sub("", node.text)
        if node.variant == "style":
            self._add("script", re.sub(r"\s+|;\s*(?=\})", "", text))
        elif not _OWN_SCRIPT.fullmatch(node.address):
            # Only a script's numbers and strings are compared, as a minifier may rewrite the rest.
            self._add("script", " ".join([node.address, *_LITERAL.findall(text)]).strip())

    def _table(self, table: Node) -> None:
        self._end_block()
        for caption in table.parts("caption"):
            self._as_block(caption)
        cells = full_rows(table)
        rows = [tuple(map(self._cell, row)) for row in cells]
        has_head = any(
            group.variant == "head" and group.find("row") for group in table.parts("rows")
        )
        if cells and not has_head and any(cell.kind == "cell" for cell in cells[0]):
            rows.insert(0, ())  # The first row is always the header, and this table has none.
        text = "\n".join(" | ".join(cell.text for cell in row) for row in rows)
        self._add("table", text, rows=tuple(rows))

    def _cell(self, node: Node) -> Block:
        text, spans = "", []
        for block in _Flattener(self._within, self._is_theme).blocks_of(node):
            text += " " * bool(text)
            at = len(text)
            spans += [s._replace(start=s.start + at, end=s.end + at) for s in block.spans]
            text += f"[picture {block.text[:12]}]" if block.source else block.text
        return replace(self._within, text=text, spans=tuple(spans))


def _inside(outer: Block, node: Node) -> Block:
    """Return `outer` updated with the node's mark, caption and kind, for its blocks to inherit."""
    if node.mark:
        outer = replace(outer, mark=node.mark)
    if node.kind == "figure" and (captions := node.parts("caption")):
        words = (each.plain_text() for each in captions[0].children if each.kind != "link")
        outer = replace(outer, title=" ".join("".join(words).split()) or " ")
    return replace(outer, kind="code") if node.kind == "code" else outer


def _container_name(node: Node) -> str:
    """Return what a reader would call a node that holds other blocks, or "" for any other node."""
    if node.kind in ("aside", "box"):
        kind = "" if node.variant.startswith("ash-") else node.variant
        return " ".join(filter(None, ("folded" * node.is_folded, kind, "box")))
    if node.kind == "numbered":
        return "numbered list" if node.number == 1 else f"numbered list from {node.number}"
    return _CONTAINERS.get(node.kind, "")


def _spans_of(node: Node, at: int) -> list[Span]:
    spans = []
    if node.kind == "span" and node.mark:
        spans.append(Span(at, at, "claim" if node.variant == "claim" else "value", node.mark))
    if node.run:
        spans.append(Span(at, at, "run", node.run))
    if node.is_number:
        spans.append(Span(at, at, "number", ""))
    elif node.kind == "heading":
        spans.append(Span(at, at, "style", f"heading {node.number}"))
    elif node.kind == "style" and node.variant in _STYLE_NAMES:
        spans.append(Span(at, at, "style", _STYLE_NAMES[node.variant]))
    if node.kind == "link" and node.address and not node.address.startswith("#__code"):
        spans.append(Span(at, at, "link", node.address))
    if node.tooltip:
        spans.append(Span(at, at, "style", f"with the tooltip “{node.tooltip}”"))
    return spans


def _combinations(passage: Node) -> tuple[str, ...]:
    """Name each position of a passage's controls, such as `rate=0.05, fee=0`, in stored order."""
    controls = (each for each in passage.find("widget") if each.variant == "control")
    axes = [[f"{each.label}={value}" for value in each.values] for each in controls]
    if math.prod(map(len, axes)) > MAX_COMBINATIONS:
        return ()
    return tuple(map(", ".join, itertools.product(*axes)))
