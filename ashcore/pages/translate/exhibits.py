"""Translates the text inside tables, figures and HTML files."""

import copy
import json
import re
import xml.etree.ElementTree as ET
from collections.abc import Callable
from typing import Any

from ashcore import charts
from ashcore.charts.data import named_series
from ashcore.charts.wording import speaker
from ashcore.languages.language import Language
from ashcore.languages.words import Words
from ashcore.results import Figure, File, Table
from ashcore.results.decode import Exhibit, as_text, decode_values
from ashcore.results.svg import svg_text

Say = Callable[[str], str]

_NO_WIDTH = "\u2060"
_BETWEEN_PIECES = re.compile(r"([,.:;] | = |\.$)")
_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b-\x1f]")
_TEXTS_OF_FILE = re.compile(rb"(<script\b[^>]*\bdata-ashcore-texts\b[^>]*>)(.*?)(?=</script)", re.S)
_LANGUAGE_OF_FILE = re.compile(rb'(?<=<html lang=")[^"]*')


def translated(exhibit: Exhibit, say: Say, language: Language) -> Exhibit:
    """Return a copy of a table, figure or file with its text translated, except the caption."""
    made, words = copy.copy(exhibit), language.words
    if isinstance(made, Table):
        name = _kept_apart(say)
        made._specs = made._column_formats()
        made.columns = [name(column) for column in made.columns]
        made.rows = [[_cell(cell, say, words) for cell in row] for row in made.rows]
    elif isinstance(made, Figure):
        made.svg = _redrawn(made, say, words) or _relabelled(made.svg, say, language)
    elif isinstance(made, File) and made.name.lower().endswith((".html", ".htm")):
        made.data = _with_texts(made.data, say, words.language)
    return made


def _cell(cell: Any, say: Say, words: Words) -> Any:
    if isinstance(cell, list):
        parts = [_cell(each, say, words) for each in cell]
        return parts if list in map(type, parts) else words.listed(map(as_text, parts))
    if isinstance(cell, bool):
        return words("True") if cell else words("False")
    return say(cell) if isinstance(cell, str) else cell


def _kept_apart(say: Say) -> Say:
    """Wrap `say` so that two labels with the same translation stay distinct in a chart."""
    owners: dict[str, str] = {}

    def name(text: str) -> str:
        said = say(text)
        while owners.setdefault(said, text) != text:
            said += _NO_WIDTH
        return said

    return name


def _redrawn(figure: Figure, say: Say, words: Words) -> str | None:
    """Redraw a chart with translated labels. Return None if it cannot be reproduced exactly."""
    if not figure._recipe:
        return None
    draw = getattr(charts, figure._recipe["chart"]).__wrapped__
    arguments = decode_values(figure._recipe["arguments"])
    if figure._recipe["chart"] == "histogram":  # A series is stored with labels that it never used.
        arguments["data"] = {
            name: [*sample.values()] if isinstance(sample, dict) else sample
            for name, sample in named_series(arguments["data"]).items()
        }
    try:
        if svg_text(draw(**arguments)) != figure.svg:
            return None
    except (ValueError, TypeError):  # Storing the arguments as JSON may have changed a type.
        return None
    name = _kept_apart(say)
    for key, value in arguments.items():
        if key == "tones":
            arguments[key] = value and {_named(each, name): tone for each, tone in value.items()}
        elif key == "nodes" and isinstance(value, dict):
            arguments[key] = {node: _named(text, say) for node, text in value.items()}
        elif key not in ("value_format", "edges", "nodes", "kinds"):
            arguments[key] = _named(value, say if isinstance(value, str) else name)
    if "edges" in arguments:
        _translate_graph(arguments, say, name)
    before = speaker.set(words)
    try:
        return svg_text(draw(**arguments))
    finally:
        speaker.reset(before)


def _translate_graph(arguments: dict[str, Any], say: Say, name: Say) -> None:
    """Translate a graph's node and edge labels in place. Node ids stay as they are."""
    nodes, edges = arguments.get("nodes", []), arguments["edges"]
    texts = nodes if isinstance(nodes, dict) else {}
    ids = dict.fromkeys([*nodes, *(end for edge in edges for end in edge[:2])])
    arguments["nodes"] = {id_: texts[id_] if id_ in texts else _named(id_, say) for id_ in ids}
    arguments["edges"] = [[*edge[:2], *_named(edge[2:], say)] for edge in edges]
    kinds = arguments.get("kinds") or {}
    arguments["kinds"] = {node: _named(kind, name) for node, kind in kinds.items()}


def _named(value: Any, say: Say) -> Any:
    if isinstance(value, dict):
        return {_named(key, say): _named(each, say) for key, each in value.items()}
    if isinstance(value, list):
        return [_named(each, say) for each in value]
    return say(value) if isinstance(value, str) else value


def _relabelled(svg: str, say: Say, language: Language) -> str:
    """Translate the text elements of an SVG. Tooltips are translated one phrase at a time."""

    def tip(text: str) -> str:
        pieces = _BETWEEN_PIECES.split(text) if language.say(text) == text else [text]
        return "".join(language.words(language.say(piece)) for piece in pieces)

    root = ET.fromstring(svg)
    ways = {"text": say, "tspan": say, "textPath": say, "title": tip, "desc": tip}
    for element in root.iter():
        if element.text and (way := ways.get(element.tag.rpartition("}")[2])):
            element.text = _NOT_IN_XML.sub("", way(element.text))
    return svg_text(root)


def has_outlined_text(figure: Figure) -> bool:
    """Return whether Matplotlib drew the figure's letters as shapes, which cannot be translated."""
    return '<g id="text_1"' in figure.svg and "<text" not in figure.svg


def _with_texts(html: bytes, say: Say, language: str) -> bytes:
    """Translate the JSON texts in an HTML file's `<script data-ashcore-texts>` element."""

    def replaced(found: re.Match[bytes]) -> bytes:
        try:
            texts = {key: say(text) for key, text in json.loads(found[2]).items()}
        except (ValueError, AttributeError):
            raise ValueError("data-ashcore-texts should hold a JSON object of texts") from None
        return found[1] + json.dumps(texts).replace("<", "\\u003c").encode()

    html, count = _TEXTS_OF_FILE.subn(replaced, html)
    tag = re.sub(r"[^a-z\d-]", "", language).encode()
    return _LANGUAGE_OF_FILE.sub(tag, html, 1) if count else html
