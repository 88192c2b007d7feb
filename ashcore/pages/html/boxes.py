"""HTML for listings, printed output, checks, warnings and errors."""

import re
import textwrap
from collections import Counter
from collections.abc import Iterable, Sequence
from html import escape

from ashcore.engine.outcome import Code
from ashcore.languages.phrasebook import fill
from ashcore.languages.words import Words
from ashcore.pages.model.marks import Mark, Problem
from ashcore.pages.model.shown import MAX_LINES_SHOWN
from ashcore.results import Check, DesignWarning

END_OF_PAGE = '<script type="application/json" class="ash-provenance">'
START_OF_PANEL_DATA = '{"marks": {'  # MkDocs' own search takes that script for the page's text.

_MAGIC = re.compile(r"(?m)^\s*[%!]|= *!|\?$")
_TERMINAL_COLOUR = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")


def block(mark: Mark, words: Words) -> str:
    if mark.kind == "output":
        return printed(mark.text, mark.content, words)
    if mark.kind == "code":
        language = "ipython3" if _MAGIC.search(mark.text) else "python"
        return highlighted(mark.text, language, "ash-code")
    if mark.kind == "listing":
        return listing(mark.content)
    return (check_list if mark.kind == "checks" else design_warnings)(mark.content, words)


def highlighted(text: str, language: str, classes: str = "", title: str = "") -> str:
    from pygments import highlight  # Pygments is imported late, as many pages show no code.
    from pygments.formatters.html import HtmlFormatter
    from pygments.lexers import get_lexer_by_name
    from pygments.util import ClassNotFound

    try:
        lexer = get_lexer_by_name(language)
    except ClassNotFound:
        lexer = get_lexer_by_name("text")
    body = highlight(text, lexer, HtmlFormatter(nowrap=True))
    head = title and f'<span class="filename">{escape(title)}</span>'
    return f'<div class="highlight {classes}">{head}<pre><code>{body}</code></pre></div>'


def listing(code: Code) -> str:
    language = code.file.rpartition(".")[2].replace("mjs", "js")
    return highlighted(textwrap.dedent(code.text).rstrip(), language, "ash-listing", code.file)


def printed(output: str, stream: str | None, words: Words) -> str:
    lines = _TERMINAL_COLOUR.sub("", output).rstrip().split("\n")
    if len(lines) > MAX_LINES_SHOWN:
        note = words("[the first {shown} of {all} lines]", shown=MAX_LINES_SHOWN, all=len(lines))
        lines[MAX_LINES_SHOWN:] = [note]
    text = escape("\n".join(lines) or words("[nothing was printed]"), quote=False)
    block = f'<pre><code class="nohighlight">{text}</code></pre>'
    classes = f" no-copy ash-{stream}" if stream else ""
    return f'<div class="highlight ash-output{classes}">{block}</div>'


def check_list(checks: Sequence[Check], words: Words) -> str:
    items = ""
    for (ok, message), count in Counter((check.ok, check.message) for check in checks).items():
        verdict = "✓" if ok else f"✗ {escape(words('False:'))}"
        text = words("{check} ({n} times)", check=message, n=count) if count > 1 else message
        state = "passed" if ok else "failed"
        items += f'<li class="ash-{state}"><b>{verdict}</b> {escape(text)}</li>'
    if not items:
        return paragraph(words("No checks were made."))
    return f'<ul class="ash-checks">{items}</ul>'


def design_warnings(warnings: Sequence[DesignWarning], words: Words, about: str = "") -> str:
    if not warnings:
        return paragraph(words("There are no design warnings."))
    escaped = (map(escape, each) for each in dict.fromkeys(warnings))
    items = "".join(f"<li>{message} <code>{code}</code></li>" for code, message in escaped)
    title = words("Design warnings") if len(set(warnings)) > 1 else words("Design warning")
    title = words("{warnings} from {analysis}", warnings=title, analysis=about) if about else title
    return admonition("warning", title, f"<ul>{items}</ul>")


def paragraph(text: str, **markup: str) -> str:
    """Return a paragraph of escaped text, with each `{name}` replaced by the HTML in `markup`."""
    return f"<p>{fill(escape(text, quote=False), markup)}</p>"


def errors(problems: Iterable[Problem], title: str) -> str:
    body = "".join(
        f"<p>{f'<code>{escape(place)}</code>: ' if place else ''}{escape(cause)}</p>"
        + (f"<pre><code>{escape(details)}</code></pre>" if details else "")
        for place, cause, details in problems
    )
    return admonition("danger ash-errors", title, body)


def admonition(classes: str, title: str, body: str) -> str:
    heading = f'<p class="admonition-title">{escape(title)}</p>'
    return f'<div class="admonition {classes}">{heading}{body}</div>'
