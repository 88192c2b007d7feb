"""Asks the site's own Markdown where each tag stands.

Each tag is replaced by a marker and the page is converted. A marker that comes out inside `<code>`
was in code, whichever extension or rule of indentation put it there.
"""

import itertools
import re
from collections.abc import Collection, Iterator, Sequence
from typing import Literal

from markdown import Markdown

from ashcore.pages.model.placeholders import PROBE_MARKERS
from ashcore.pages.model.tags import CAPTION_START, Tag
from ashcore.pages.parse.markdown_internals import lines_parsed

Place = Literal["prose", "maths", "code", "fenced"]
Span = tuple[int, int]

LITERAL_HTML = re.compile(
    r"""(?P<maths><(?P<box>span|div)\ class="arithmatex">.*?</(?P=box)>
        | <script\ type="math/tex.*?</script>)
    | <!--.*?--> | <(?P<element>code|pre|script|style)[\s>].*?</(?P=element)>
    | <span\ class="filename">.*?</span> | <div\ class="mermaid">.*?</div>""",
    re.VERBOSE | re.DOTALL | re.IGNORECASE,
)
# This temporary marker replaces a typed number. It is all digits, so `linenums="1"` still parses.
_NUMBER_MARKER = "9070{:06}0709"
_NUMBER_MARKERS = re.compile(r"9070\d{6}0709")
# This matches a line of plain prose. `probe` replaces it with "x" so that Markdown converts faster.
_PLAIN_LINE = re.compile(
    r"(?m)^(?!\w++[.):])[^\W\d_](?:[A-Za-z ,.;:!?'\"()*’“”—，。：；、？（）-]++|[^\W\d])*+$"
)
# This matches runs of those "x" paragraphs and of plain headings, which `probe` deletes for speed.
_PLAIN_BLOCKS = re.compile(r"(?<=\n\nx\n\n)(?:(?:x|#{1,6} [A-Za-z ]+)\n\n)+(?=x\n)")
_VALUE = re.compile(r"\{\{(?:\s|\w+[.\[|])")
_FORMULA_AT_END = re.compile(r"(?<![\w\\])\$(?![\s\d{])[^$]*[^\s$(]\$\Z")
_REST_OF_LINE = re.compile(r"[ \t]*(?:\n|\Z)")


def own_line(text: str, tag: Tag) -> Span | None:
    """Return the span of a `{% … %}` tag's whole line if the tag is alone on it, else None."""
    start, rest = text.rfind("\n", 0, tag.start) + 1, _REST_OF_LINE.match(text, tag.end)
    is_alone = tag.kind == "statement" and not text[start : tag.start].strip(" \t>")
    return (start, rest.end()) if rest and is_alone else None


def is_price(text: str, tag: Tag) -> bool:
    """Return whether the tag follows a currency sign, as in `${{ a.cost }}`, and not maths."""
    before = text[max(0, tag.start - 2) : tag.start]
    is_value = tag.kind == "output" and _VALUE.match(tag.text) and not tag.is_explicit
    if not (is_value and before.endswith("$")) or before in ("\\$", "$$"):
        return False
    line = text[text.rfind("\n", 0, tag.start) + 1 : tag.start]
    closes_formula = len(re.findall(r"(?<!\\)\$", line)) % 2 == 0 and _FORMULA_AT_END.search(line)
    return not (closes_formula or tag.inside.startswith(("indexed(", "ref(")))


def probe(
    markdown: Markdown,
    text: str,
    tags: Sequence[Tag],
    numbers: Sequence[Span] = (),
    dropped: Collection[Tag] = (),
) -> tuple[dict[Tag, Place], list[Span]]:
    """Return where each tag lands in the HTML, and which `numbers` are in prose, not code."""
    taken = set(text)
    markers = dict(zip(tags, (c for c in map(chr, PROBE_MARKERS) if c not in taken), strict=False))
    edits = [(*span, _NUMBER_MARKER.format(at)) for at, span in enumerate(numbers)]
    for tag, marker in markers.items():
        if tag.is_box_edge and (line := own_line(text, tag)):  # It ends a block, as a cell does.
            margin = text[line[0] : tag.start]
            edits.append((tag.start, tag.end, f"\n{margin}{marker}\n{margin.rstrip()}"))
        elif tag.is_box_edge and text.startswith(CAPTION_START, tag.end):  # Its title follows.
            margin = text[text.rfind("\n", 0, tag.start) + 1 : tag.start]
            end = f"{text}\n".index("\n", tag.end)
            edits += [
                (tag.start, tag.end, f"\n{margin}{marker}"),
                (end, end, f"\n{margin.rstrip()}"),
            ]
        elif tag in dropped:
            edits.append((*(own_line(text, tag) or (tag.start, tag.end)), ""))
        elif tag.kind == "cell":  # Add a blank line, as fenced code ends a Markdown block.
            end = f"{text}\n".index("\n", tag.end)
            edits += [(tag.start, tag.end, marker), (end, end, f"\n{tag.margin.rstrip()}")]
        elif is_price(text, tag):
            edits.append((tag.start - 1, tag.end, f"&#36;{marker}"))
        else:
            edits.append((tag.start, tag.end, marker))
    marked = "".join(_edited(text, sorted(edits)))
    html = markdown.reset().convert(_PLAIN_BLOCKS.sub("", _PLAIN_LINE.sub("x", marked)))
    literal = [*LITERAL_HTML.finditer(html)]
    in_maths = set("".join(found[0] for found in literal if found["maths"]))
    in_code = set("".join(found[0] for found in literal))
    shown = set(html)
    parsed = set(itertools.chain.from_iterable(lines_parsed(markdown)))

    def place(marker: str) -> Place:
        if marker in in_maths:
            return "maths"
        if marker in parsed:
            return "code" if marker in in_code else "prose"
        return "prose" if marker in shown and marker not in in_code else "fenced"

    prose = LITERAL_HTML.sub(lambda found: found["maths"] or " ", html) if numbers else ""
    in_prose = set(_NUMBER_MARKERS.findall(re.sub(r"</?[A-Za-z][^<>]*>", " ", prose)))
    places = {tag: place(marker) for tag, marker in markers.items() if tag not in dropped}
    return places, [
        span for at, span in enumerate(numbers) if _NUMBER_MARKER.format(at) in in_prose
    ]


def _edited(text: str, edits: list[tuple[int, int, str]]) -> Iterator[str]:
    at = 0
    for start, end, new in edits:
        yield text[at:start] + new
        at = end
    yield text[at:]
