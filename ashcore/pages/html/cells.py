"""Writes HTML for code cells, and for rich outputs such as HTML, LaTeX and Plotly figures."""

from html import escape
from typing import Any

from ashcore.languages.words import Words
from ashcore.pages.formats.jupyter import jupyter_parser
from ashcore.pages.html import late
from ashcore.pages.html.maths import PageMaths
from ashcore.pages.model.latex import undelimited
from ashcore.pages.model.marks import Mark
from ashcore.pages.parse.open_elements import self_contained
from ashcore.results.exhibits import Rich

PLOTLY_PATH = "assets/ashcore/plotly.min.js"


def edge_html(mark: Mark, summary: str, words: Words) -> str:
    """Return the opening or closing HTML tag of a code cell or of a collapsible section."""
    if mark.text == "cell":
        sign = f'<p class="ash-running">{escape(words("This cell is running…"))}</p>'
        return (
            f'<div class="ash-cell">{sign if mark.content else ""}'
            if mark.kind == "open"
            else "</div>"
        )
    if mark.kind == "close":
        return "</details>"
    what, is_open = mark.content
    summaries = {"code": words("Code"), "output": words("Output"), "cell": words("Code and output")}
    summary = f"<summary>{summary or escape(summaries[what])}</summary>"
    return f'<details class="ash-fold"{" open" * is_open}>{summary}'


def rich_html(rich: Rich, maths: PageMaths) -> str:
    if rich.form == "plotly":
        figure = rich.text.replace("<", "\\u003c")
        return (
            f'<div class="ash-plotly" data-library="{late.ROOT}{PLOTLY_PATH}" data-search-exclude>'
            f'<script type="application/json">{figure}</script></div>'
        )
    html = rich.text
    if rich.form == "latex":
        tex = undelimited(html)
        html = markdown_html(html, maths) if tex is None else maths.in_output(tex, True)
    elif rich.form == "markdown":
        html = markdown_html(html, maths)
    return f'<div class="ash-rich ash-{rich.form}">{self_contained(html)}</div>'


def markdown_html(text: str, maths: PageMaths) -> str:
    def typeset(tokens: Any) -> None:
        for token in tokens or ():
            if token.type.startswith(("math_", "amsmath")):
                token.content = maths.in_output(token.content, token.type != "math_inline")
                token.type = "html_inline"
            typeset(token.children)

    parser = jupyter_parser()
    typeset(tokens := parser.parse(text))
    return str(parser.renderer.render(tokens, parser.options, {}))
