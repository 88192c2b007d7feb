"""Rewrites Quarto's Markdown as CommonMark with ashcore's tags."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.token import Token

from ashcore.engine.cells.options import BOOK_OPTIONS, read_cell
from ashcore.pages.formats.dialects import markup
from ashcore.pages.formats.dialects.markup import Lines, PageLine
from ashcore.pages.formats.dialects.quarto_divs import Divs
from ashcore.pages.formats.dialects.quarto_html import with_markdown_read
from ashcore.pages.formats.dialects.quarto_syntax import (
    LABEL,
    LIST_MARKER,
    SHORTCODE,
    Attributes,
    arguments_of,
    quarto_parser,
    without_attributes,
)
from ashcore.pages.formats.dialects.quarto_tables import table_of
from ashcore.pages.formats.dialects.reader import Reader

_CELL = re.compile(r"\{\s*(?P<language>[A-Za-z][\w-]*)(?P<attributes>[ ,].*)?\}")
_ENGINES = ("r", "julia", "ojs", "mermaid", "dot", "stata", "sql", "pyodide", "webr", "shinylive")
# These LaTeX commands only shape a printed page, so Quarto's HTML leaves them out too.
_OF_PAPER = re.compile(
    r"(?:new|clear)(?:page|line)|pagebreak|\w+matter|noindent|[hv]space|\w*skip|centering|printindex|appendix"
)


def cell_options_in(config: Mapping[str, Any]) -> dict[str, Any]:
    """Return the defaults for cells in a page's front matter, or in `_quarto.yml`."""
    html = config["format"].get("html") if isinstance(config.get("format"), dict) else None
    parts = (each for each in (config, html, config.get("execute")) if isinstance(each, dict))
    found = {k: v for part in parts for k, v in part.items() if k in (*BOOK_OPTIONS, "enabled")}
    return {"eval" if key == "enabled" else key: value for key, value in found.items()}


@dataclass
class QuartoReader(Reader):
    dialect = "quarto"

    _examples: list[str] = field(default_factory=list)  # These are the labels of `(@label)` items.

    def read(self, lines: Lines) -> Lines:
        """First take out each comment that starts inside a paragraph and goes on past its end."""
        lines = [*lines]
        has_work = any("<!--" in line.text or "#. " in line.text for line in lines)
        tokens = self.blocks(lines) if has_work else []
        for first, end in (each.map for each in tokens if each.type == "inline" and each.map):
            for at in range(first, end):
                text = re.sub(r"^(\s*)#\. ", r"\g<1>1. ", lines[at].text)
                lines[at] = lines[at]._replace(text=text)
                start = re.sub(r"`[^`]*`|<!--.*?-->", lambda m: " " * len(m[0]), text).find("<!--")
                closers = (n for n in range(at + 1, len(lines)) if "-->" in lines[n].text)
                if start >= 0 and (last := next(closers, 0)) >= end:
                    rest = text[:start] + lines[last].text.partition("-->")[2]
                    return self.read(
                        [*lines[:at], lines[at]._replace(text=rest), *lines[last + 1 :]]
                    )
        return super().read(lines)

    def parser(self) -> MarkdownIt:
        return quarto_parser()

    def take_front_matter(self, at: PageLine) -> Lines:
        given = self.front_matter
        self.options |= cell_options_in(given)
        if not given.get("title"):
            return []
        title, own = without_attributes(str(given["title"]))
        is_numbered = "unnumbered" not in own.classes and given.get("number-sections") is not False
        lines = self.heading(Token("", "h1", 0), at, title, [own.id] * bool(own.id), is_numbered)
        for key in ("subtitle", "author", "date", "abstract"):
            parts = given[key] if isinstance(given.get(key), list) else [given.get(key)]
            names = (each.get("name") if isinstance(each, dict) else each for each in parts)
            if text := ", ".join(str(each) for each in names if isinstance(each, str)):
                lines += at.inline(f'<p class="ash-{key}">{self.inline(text, [at])}</p>')
        return lines

    def block(self, token: Token, lines: Lines) -> Lines | None:
        at = lines[0]
        match token.type:
            case "heading_open":
                words, own = without_attributes(token.content)
                labels = [own.id] * bool(own.id)
                # In a book, a chapter without a title takes its first heading, of any level.
                is_book = (self.settings.dialect, self.settings.numbering) == ("quarto", "chapter")
                token.tag = "h1" if is_book and not self.has_title else token.tag
                return self.heading(token, at, words, labels, "unnumbered" not in own.classes)
            case "paragraph_open":
                return self._paragraph(token, at)
            case "html_block":
                return with_markdown_read(self, _without_margin(token, lines))
            case "fence":
                return self._fence(token, at, self.inside(token, lines))
            case "div" if not token.info:
                self.warn(at, f"this {token.markup} closes no div")
                return at.block(markup.literal(token.markup))
            case "div":
                return Divs(self).div(at, Attributes.of(token.info), self.inside(token, lines))
            case "maths" | "amsmath":
                is_made = token.type == "maths"
                return at.block(token.content if is_made else markup.formula(token.content, True))
            case "pipe_table" | "grid_table" | "dashed_table" | "verse" | "lettered_list":
                own_lines = _without_margin(token, lines)
                if token.type == "verse":
                    verse = (self.inline(each.text[2:], [each]) for each in own_lines)
                    return at.block("<br>".join(verse))
                return table_of(self, token, own_lines) if token.meta else self._list(own_lines)
        return None

    def _paragraph(self, token: Token, at: PageLine) -> Lines | None:
        if markup.DEFINES.match(token.content):
            return markup.definitions(at, markup.formula(token.content, False))
        shortcodes = [SHORTCODE.fullmatch(line.strip()) for line in token.content.split("\n")]
        if all(each and each["name"] == "include" for each in shortcodes):
            paths = (arguments_of(each)[0] for each in shortcodes if each)
            return [line for path in paths for line in [*self.include(path, at), *at.saying("")]]
        return None if token.hidden else Divs(self).image(at, token.content)

    def _fence(self, token: Token, at: PageLine, code: Lines) -> Lines | None:
        info = token.info.strip()
        if raw := re.fullmatch(r"\{=(\w+)\}", info):
            return at.block(markup.raw_html(code)) if raw[1].startswith("html") else []
        if cell := _CELL.fullmatch(info):
            if cell["language"].lower() == "python":
                given = cell["attributes"] or ""
                made = self.cell(at, self._with_includes(code), {}, given)
                return markup.in_format(at, *Divs(self).where_shown(Attributes.of(given)), made)
            if cell["language"].lower().partition("-")[0] in _ENGINES:
                other = read_cell(markup.joined(code), 0, {}, "", cell["attributes"] or "")
                is_shown = other.flag("echo") and other.flag("include")
                self.warn(at, f"this {cell['language']} cell is {'shown, and ' * is_shown}not run")
                if not is_shown:
                    return []
            return markup.listing(at, code, cell["language"])
        own = Attributes.of(info.strip("{}"))
        shown = [
            line._replace(text=re.sub(r"^(\s*`{3,} *)\{(\{.*\})\}", r"\1\2", line.text))
            for line in code
        ]
        listed = markup.listing(at, shown, "".join(own.classes[:1]), own.values.get("filename", ""))
        if own.id.startswith("lst-"):
            caption = self.inline(own.values.get("lst-cap", ""), [at])
            listed = markup.figure(at, "listing", own.id, caption, listed)
        return markup.in_format(at, *Divs(self).where_shown(own), listed)

    def _with_includes(self, code: Lines) -> Lines:
        found = [(line, SHORTCODE.fullmatch(line.text.strip())) for line in code]
        parts = (
            self.file_lines(arguments_of(m)[0], at) if m and m["name"] == "include" else [at]
            for at, m in found
        )
        return [line for part in parts for line in part]

    def _list(self, lines: Lines) -> Lines:
        """Number a lettered list's items for CommonMark, and let its style letter them again."""
        made, width, number = [], 0, ""
        for line in lines:
            if marker := LIST_MARKER.match(line.text):
                width = marker.end()
                is_example = marker["count"].startswith("@")
                self._examples += [marker["count"][1:]] * is_example
                number = f"{len(self._examples) if is_example else 1}. "
                made.append(line._replace(text=number + line.text[width:]))
            else:
                indent = " " * len(number)
                made.append(line._replace(text=re.sub(f"^ {{1,{width}}}", indent, line.text)))
        first = re.findall(r"[\w#@]", lines[0].text)[0]
        kind = (
            first if first in "iI" else "a" if first.islower() else "A" if first.isupper() else "1"
        )
        return markup.element(
            lines[0], "div", self.read(made), {"class": "ash-list", "data-type": kind}
        )

    def link(self, address: str, is_empty: bool, at: PageLine) -> tuple[str, str] | None:
        """Return the edges of a link to a label, which may be on any page."""
        if not address.startswith("#") or len(address) == 1:
            return None
        return markup.link_start(address[1:], False), "</a>"

    def inline_reference(self, at: PageLine, found: re.Match[str]) -> str:
        return markup.link(found["label"], "name")

    def inline_references(self, at: PageLine, found: re.Match[str]) -> str:
        """Rewrite `[-@fig-a]`, `[Fig. @fig-a]` or `[@fig-a; @fig-b]`."""
        links = []
        for part in found["text"].split(";"):
            if not (one := re.fullmatch(rf"(?s)\s*(.*?)\s*(-?)@({LABEL})(.*)", part)):
                links.append(f"[{part.strip()}]")
                continue
            form = "number" if one[1] or one[2] else "name"
            links.append(
                markup.link(one[3], form, f"{one[1]}\xa0{{}}".lstrip("\xa0"))
                + self.inline(one[4], [at])
            )
        return ", ".join(links)

    def conditional_span(self, at: PageLine, text: str, own: Attributes) -> str:
        start = markup.if_tag(*Divs(self).where_shown(own))
        return f"{start}{self.inline(text, [at])}{{% endif %}}"

    def inline_example(self, at: PageLine, found: re.Match[str]) -> str | None:
        if found[1] in self._examples:
            return str(self._examples.index(found[1]) + 1)
        if not self.settings.bibliography:
            self.warn(at, f"{found[0]} names no example above")
        return None

    def inline_shown_shortcode(self, at: PageLine, found: re.Match[str]) -> str:
        return markup.literal(found[0][1:-1])

    def inline_shortcode(self, at: PageLine, found: re.Match[str]) -> str:
        name, (first, *_) = found["name"], arguments_of(found)
        if name in ("meta", "var"):
            known = {
                **self.settings.substitutions,
                **flattened(self.front_matter if name == "meta" else {}),
            }
            if first in known:
                return self.inline(known[first], [at])
            self.warn(at, f"{found[0]} names no value")
        elif name == "video":
            return markup.video(self.address(first))
        elif name == "kbd":
            return f"<kbd>{markup.literal(first)}</kbd>"
        elif name == "pagebreak":
            return ""
        else:
            alone = " here; give it a paragraph of its own" * (name == "include")
            self.warn(at, f"the shortcode '{name}' is not supported{alone}")
        return markup.literal(found[0])

    def inline_raw(self, at: PageLine, found: re.Match[str]) -> str:
        return found["text"] if found["format"].startswith("html") else ""

    def inline_inline_code(self, at: PageLine, found: re.Match[str]) -> str | None:
        if found["language"] == "python" and found["brace"] and not self.runs_cells:
            return markup.NOT_RUN
        if found["language"] != "python" and (found["brace"] or found["language"] == "r"):
            self.warn(at, f"this inline {found['language']} code is shown, and not run")
        return None

    def inline_tex(self, at: PageLine, found: re.Match[str]) -> str:
        if found["name"] == "index" and found["argument"]:
            sort, _, entry = found["argument"].partition("|")[0].rpartition("@")
            term, _, sub = entry.partition("!")
            return markup.indexed(term, sub, sort)
        if _OF_PAPER.fullmatch(found["name"]):
            return ""
        self.warn(at, f"the LaTeX `{found[0]}` is not supported outside a formula")
        return markup.literal(found[0])

    def inline_space(self, at: PageLine, found: re.Match[str]) -> str:
        return "&nbsp;"


def flattened(data: Mapping[str, Any], above: str = "") -> dict[str, str]:
    """Return nested values by dotted key, as `{"a.b": "1"}`."""
    found: dict[str, str] = {}
    for key, value in data.items():
        is_nested = isinstance(value, Mapping)
        found |= flattened(value, f"{above}{key}.") if is_nested else {f"{above}{key}": str(value)}
    return found


def _without_margin(token: Token, lines: Lines) -> Lines:
    return [a._replace(text=b) for a, b in zip(lines, token.content.split("\n"), strict=False)]
