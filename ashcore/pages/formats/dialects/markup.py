"""Writes the boxes, tabs, figures and tags that both dialects become, as lines with an origin."""

import hashlib
import json
import re
from collections.abc import Iterable, Mapping, Sequence
from html import escape
from typing import NamedTuple

from ashcore.pages.model.placeholders import FORMULA_EDGES, HIDDEN_BAR, WITHOUT_PARAGRAPH
from ashcore.pages.model.tags import POINTER, TARGET

DEFINES = re.compile(r"\\(?:(?:new|renew|provide)command|def|DeclareMathOperator)\b")
_IN_FORMULA = re.compile(r"(?P<tag>\{\{ *live\(.*?\) *\}\}|`\{python\} [^`]*`)|\\.|%.*|\|")
NOT_RUN = '<span class="ash-gap">&#91;not run&#93;</span>'


class PageLine(NamedTuple):
    """A line of text. The author wrote it, or what it is made from, on line `number` of `file`."""

    text: str
    file: str  # For a notebook this names the cell too, as in "a.ipynb: cell 3".
    number: int

    @property
    def place(self) -> str:
        is_cell = ": cell " in self.file
        return f"{self.file}, line {self.number}" if is_cell else f"{self.file}:{self.number}"

    def saying(self, *texts: str) -> list["PageLine"]:
        """Return new lines that come from this one."""
        return [self._replace(text=line) for text in texts for line in text.split("\n")]

    def block(self, text: str) -> list["PageLine"]:
        return self.saying("", text, "")

    def inline(self, html: str) -> list["PageLine"]:
        """Return a block of HTML whose text is Markdown, and which gets no paragraph around it."""
        return self.block(WITHOUT_PARAGRAPH + " ".join(html.split("\n")))


Lines = list[PageLine]


def joined(lines: Iterable[PageLine]) -> str:
    return "\n".join(line.text for line in lines).strip("\n")


def quoted(text: str) -> str:
    return json.dumps(" ".join(text.split()), ensure_ascii=False)


def as_label(name: str) -> str:
    """Return a name as a valid label. Neither tool tells capitals from small letters in one."""
    return re.sub(r"[^\w:.-]+", "-", name.strip().casefold())


def own_label(at: PageLine, kind: str) -> str:
    """Return a label for something that has a number, and that the author did not name."""
    return f"{kind}-{hashlib.sha256(at.place.encode()).hexdigest()[:6]}"


def target(label: str, family: str = "", letter: str = "", title: str = "") -> str:
    """Return the tag that places a label. A `title` with markup is left out."""
    title = re.sub(r"`(\w+)`|\*+([\w ]+)\*+", r"\1\2", title)
    given = (
        as_label(label),
        family,
        letter,
        "" if re.search(r"[*_`<{\[\U000f0000-\U000f00ff]", title) else title,
    )
    return f"{{{{ {TARGET}({', '.join(map(quoted, given))}) }}}}"


def pointer(label: str, form: str) -> str:
    """Return a tag for a label's "name", "number", "title", "entry", "lead" or "address"."""
    return f"{{{{ {POINTER}({quoted(as_label(label))}, {quoted(form)}) }}}}"


def link_start(label: str, is_number: bool = True) -> str:
    return f"""<a{' class="ash-ref"' * is_number} href='{pointer(label, "address")}'>"""


def link(label: str, form: str, text: str = "{}") -> str:
    """Return a link to a label. `{}` in `text` stands for that `form` of it."""
    words = text.replace("{}", pointer(label, form))
    return f"{link_start(label, form not in ('title', 'entry'))}{words}</a>"


def _rewritten_in_formula(found: re.Match[str]) -> str:
    """Keep a tag as it was typed, drop a comment, and hide a bar from the tables."""
    if found["tag"]:
        return found[0].replace(HIDDEN_BAR, "|")
    return "" if found[0].startswith("%") else found[0].replace("|", HIDDEN_BAR)


def formula(tex: str, is_display: bool, label: str = "") -> str:
    inline, display, end = FORMULA_EDGES
    # For MathJax, a per cent sign in text starts no comment.
    tex = re.sub(r"\\text\w*\{[^{}\n]*\}", lambda m: re.sub(r"(?<!\\)%", r"\\%", m[0]), tex)
    one_line = " ".join(_IN_FORMULA.sub(_rewritten_in_formula, tex).split())
    named = label and f"{{#{as_label(label)}}}"
    return f"{display if is_display else inline}{one_line or ' '}{end}{named}"


def definitions(at: PageLine, text: str) -> Lines:
    """Return, unseen, those of the formulas in some rewritten text that define commands."""
    formulas = re.findall("[{}{}][^{}]*{}".format(*FORMULA_EDGES, FORMULA_EDGES[2]), text)
    defining = "".join(FORMULA_EDGES[0] + each[1:] for each in formulas if DEFINES.search(each))
    return at.inline(f"<span hidden>{defining}</span>") if defining else []


def literal(text: str) -> str:
    """Return Markdown that shows this text as it is."""
    return re.sub(r"[!-/:-@\[-`{-~]", lambda found: f"&#{ord(found[0])};", text)


def attributes(given: Mapping[str, str]) -> str:
    return "".join(f' {name}="{escape(value)}"' for name, value in given.items() if value)


def element(at: PageLine, tag: str, body: Lines, given: Mapping[str, str]) -> Lines:
    return [*at.block(f"<{tag}{attributes(given)}>"), *body, *at.block(f"</{tag}>")]


def listing(at: PageLine, code: Lines, language: str, title: str = "") -> Lines:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", joined(code)))])
    head = at.inline(f'<p class="ash-file">{literal(title)}</p>') if title else []
    language = "".join(re.findall(r"[\w+#-]+", language)[:1]) or "text"
    return [*head, *at.saying("", fence + language), *code, *at.saying(fence, "")]


def admonition(at: PageLine, kind: str, title: str, body: Lines, fold: str = "") -> Lines:
    """Return a callout. `fold` is "open" or "closed" for one that the reader can fold."""
    if not fold:
        head = at.inline(f'<p class="admonition-title">{title}</p>') if title else []
        return element(at, "div", head + body, {"class": f"admonition {kind}"})
    given = {"class": kind, "open": "open" * (fold == "open")}
    return element(at, "details", at.inline(f"<summary>{title}</summary>") + body, given)


def tabs(at: PageLine, titled: Sequence[tuple[str, Lines]]) -> Lines:
    """Return tabs as the extension pymdownx.tabbed writes them."""
    name, inputs, labels, blocks = own_label(at, "__tabbed"), "", "", []
    for number, (title, body) in enumerate(titled, 1):
        checked = " checked" * (number == 1)
        inputs += f'<input{checked} id="{name}_{number}" name="{name}" type="radio">'
        labels += f'<label for="{name}_{number}">{title}</label>'
        blocks += element(at, "div", body, {"class": "tabbed-block"})
    head = at.inline(f'{inputs}<div class="tabbed-labels">{labels}</div>')
    content = element(at, "div", blocks, {"class": "tabbed-content"})
    given = {"class": "tabbed-set tabbed-alternate", "data-tabs": f"1:{len(titled)}"}
    return element(at, "div", head + content, given)


def columns(at: PageLine, count: int, parts: Sequence[Lines]) -> Lines:
    cells = [line for part in parts for line in element(at, "div", part, {})]
    return element(at, "div", cells, {"class": "ash-panels", "style": f"--columns: {count}"})


def figure(
    at: PageLine, family: str, label: str, caption: str, body: Lines, letter: str = ""
) -> Lines:
    """Return a figure or a table. It has a number if it has a label, or else a panel's letter."""
    lead = (
        f"({letter}) "
        if letter
        else label and f'<b class="ash-number">{pointer(label, "lead")}</b> '
    )
    said = at.inline(f"<figcaption>{lead}{caption}</figcaption>") if lead or caption else []
    head = at.inline(target(label, "" if letter else family, letter, caption)) if label else []
    content = head + (said + body if family != "figure" else body + said)
    return element(at, "figure", content, {"class": "ash-exhibit ash-still", "id": as_label(label)})


def box_start(at: PageLine, kind: str, label: str = "", title: str = "", of: str = "") -> Lines:
    given = {"label": as_label(label), "title": title, "of": as_label(of)}
    options = "".join(f", {name}={quoted(text)}" for name, text in given.items() if text)
    return at.block(f"{{% box {quoted(kind)}{options} %}}")


def box_end(at: PageLine) -> Lines:
    return at.block("{% endbox %}")


def in_format(at: PageLine, in_site: bool, in_print: bool, body: Lines) -> Lines:
    """Return text for the site, for print, for both or for neither. Its cells run in any case."""
    if in_site and in_print:
        return body
    return [*at.block(if_tag(in_site, in_print)), *body, *at.block("{% endif %}")]


def if_tag(in_site: bool, in_print: bool) -> str:
    tests = {(True, True): "true", (True, False): "not printing", (False, True): "printing"}
    return f"{{% if {tests.get((in_site, in_print), 'false')} %}}"


def table(at: PageLine, rows: Sequence[Sequence[Lines]], header_rows: int) -> Lines:
    def group(tag: str, cell_tag: str, own: Sequence[Sequence[Lines]]) -> Lines:
        cells = ([line for cell in row for line in element(at, cell_tag, cell, {})] for row in own)
        lines = [line for each in cells for line in element(at, "tr", each, {})]
        return element(at, tag, lines, {}) if own else []

    parts = group("thead", "th", rows[:header_rows]) + group("tbody", "td", rows[header_rows:])
    return element(at, "div", element(at, "table", parts, {}), {"class": "ash-table ash-of-blocks"})


def indexed(term: str, sub: str = "", sort: str = "") -> str:
    return (
        f"{{{{ indexed({quoted(term)}, {quoted(sub)}, {quoted(sort)}) }}}}" if term.strip() else ""
    )


def raw_html(lines: Lines) -> str:
    """Return HTML as one block, which an empty line or an indent would turn into Markdown."""
    kept = (line.text for line in lines if line.text.strip())
    return "\n".join(["<div>", *kept, "</div>"]) if lines else ""


def video(address: str) -> str:
    address = re.sub(
        r"(?:youtu\.be/|(?:www\.)?youtube\.com/watch\?v=)([\w-]+).*",
        r"www.youtube.com/embed/\1",
        address,
    )
    address = re.sub(r"//vimeo\.com/", "//player.vimeo.com/video/", address)
    if re.search(r"\.(?:mp4|webm|ogv|mov)$", address):
        return f'<video class="ash-video" controls src="{escape(address)}"></video>'
    return (
        f'<iframe class="ash-video" title="Video" src="{escape(address)}" allowfullscreen></iframe>'
    )


def image(described: str, destination: str, options: Mapping[str, object]) -> str:
    """Return an image with the width and the height in `options`. `destination` is in brackets."""
    sizes = " ".join(f'{key}="{options[key]}"' for key in ("width", "height") if options.get(key))
    return f"![{literal(' '.join(described.split()))}]{destination}" + (sizes and f"{{{sizes}}}")
