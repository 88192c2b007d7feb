"""Finds markup that a page would show raw: Quarto's and MyST's, and authors' usual slips."""

import re
from collections.abc import Iterator

from markdown import Markdown

from ashcore.pages.model.tags import Tag
from ashcore.pages.parse.fences import FENCE
from ashcore.pages.parse.probe import probe
from ashcore.pages.parse.scanner import Scan

_NAMED = re.compile(r"\s*\{(?!\s*(?i:python)\b)=?[A-Za-z][\w:-]*(?:[ ,][^{}]*)?\}")
_REFERENCE = r"(?<![\w\\])@(?:sec|fig|tbl|eq|thm|exr)-\w+"
_IN_TEXT = re.compile(
    r"""(?mx) ^[ \t]*:{3,}[ ]*(?:\{[^{}\n]*\}|callout-\w+|panel-tabset) | ^\([\w:.-]+\)=$
    | (?<![\w{`])\{[a-z][\w:-]*\}(?=`[^`\n]+`)"""
    f"| {_REFERENCE}"
)
_LABEL = re.compile(
    r"(?:(?<=\$ )|(?<=\$\. )|(?<=\$))\{ *#[\w:.-]+ *\}|(?<![^ \n])\{#(?:eq|fig|tbl)[-:][^{}]*\}"
    r"|(?<=\])\{#fig-[^{}]*\}|(?<=[\])])\{#fig:[^{}]*\}"
)
_OF_LATEX = re.compile(r"\\(?:(?:eq)?ref|label|cite[pt]?)\{[^{}]+\}")
_OUTSIDE_DOLLARS = re.compile(
    r"""(?mx) ^\\(?:(?:re)?newcommand|DeclareMathOperator)(?=[{\\*]) | ^\$\$(?=.*[\\=^_])
    | (?<=[ $])\\[a-zA-Z]{2,}(?=[^$\n`]*\S\$)"""
)
_FOOTNOTE = re.compile(r"(?m)^\[\^[^\]\s]+\]:")
_ADVICE = "is Quarto's or MyST's syntax, which only a .qmd file or the setting 'dialect' turns on"


def foreign_syntax(text: str, tags: list[Tag], markdown: Markdown) -> Iterator[tuple[int, str]]:
    """Yield the offset of each use, with a warning. `tags` are ashcore's own tags and cells."""
    opener = ""
    for fence in FENCE.finditer(text) if "{" in text else ():
        if not opener and (named := _NAMED.match(fence["info"])):
            yield fence.start("fence"), f"`{named[0].strip()}` {_ADVICE}"
        is_end = opener and fence["fence"].startswith(opener) and not fence["info"].strip()
        opener = "" if is_end else opener or fence["fence"]
    for each in _in_prose(_IN_TEXT, text, tags, markdown):
        yield each.start, f"`{each.text.strip()}` {_ADVICE}"


def stray_labels(scan: Scan, markdown: Markdown) -> Iterator[tuple[int, str]]:
    """Yield the offset of each label that names nothing, and so would be shown, with a warning."""
    for each in _in_prose(_LABEL, scan.text, scan.live, markdown):
        line = scan.text[scan.text.rfind("\n", 0, each.start) + 1 : each.start]
        if not (scan.notation_around(each) or line.lstrip().startswith("#")):
            advice = "write {#eq-name} right after $$, or {#fig-name} right after an image"
            if "#tbl" in each.text:
                advice = 'only a computed table has a number, as in table(rows, label="tbl-name")'
            yield each.start, f"`{each.text}` labels nothing; {advice}"
    for each in _in_prose(_OF_LATEX, scan.text, scan.live, markdown):
        if not scan.notation_around(each):
            yield each.start, f'`{each.text}` is shown as it is; write {{{{ ref("…") }}}} or [@key]'
    for each in (
        () if scan.cells else _in_prose(re.compile(_REFERENCE), scan.text, scan.live, markdown)
    ):
        yield each.start, f'`{each.text}` is shown as it is; write {{{{ ref("…") }}}}'
    for each in _in_prose(_OUTSIDE_DOLLARS, scan.text, scan.live, markdown):
        if not scan.notation_around(each):
            yield each.start, f"`{each.text}` is shown as it is; is a dollar missing?"


def repeated_footnotes(scan: Scan, markdown: Markdown) -> Iterator[tuple[int, str]]:
    """Yield the offset of each footnote that replaces an earlier one, with a warning."""
    labels = _FOOTNOTE.findall(scan.text)
    if len(labels) == len(set(labels)) or "footnote" not in markdown.inlinePatterns:
        return
    seen = set()
    for each in _in_prose(_FOOTNOTE, scan.text, scan.live, markdown):
        if each.text in seen:
            yield each.start, f"the footnote `{each.text[:-1]}` is defined twice; rename one"
        seen.add(each.text)


def indented_boxes(scan: Scan) -> Iterator[tuple[int, str]]:
    """Yield the offset of each box whose text is indented as an admonition's is, with a warning."""
    for tag in (each for each in scan.live if each.keyword == "box"):
        margin = scan.text[scan.text.rfind("\n", 0, tag.start) + 1 : tag.start]
        body = re.compile(rf"(?:[ \t]*\n)+{re.escape(margin)}(?: {{4}}|\t)[ \t]*\S")
        if not margin.strip() and body.match(scan.text, tag.end):
            yield tag.start, "this box's text is shown as code; remove its indentation"


def _in_prose(
    pattern: re.Pattern[str], text: str, tags: list[Tag], markdown: Markdown
) -> list[Tag]:
    found = (Tag("unclosed", each.start(), each[0]) for each in pattern.finditer(text))
    asked = [each for each in found if not any(t.start <= each.start < t.end for t in tags)]
    in_order = sorted([*tags, *asked], key=lambda tag: tag.start)
    places = probe(markdown, text, in_order)[0] if asked else {}
    return [each for each in asked if places.get(each) == "prose"]


def in_output(markdown: str) -> Iterator[str]:
    """Yield a warning for the first use in Markdown that a cell has made."""
    if found := _IN_TEXT.search(re.sub(r"(?s)(`+)(?<!\}`).*?\1", "`code`", markdown)):
        yield f"`{found[0].strip()}` is shown as it is, since an output is plain Markdown"
