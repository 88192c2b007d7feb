"""Rewrites MyST's directives, such as {note}, {figure} and {code-cell}."""

import csv
import re
import textwrap
from dataclasses import dataclass
from itertools import dropwhile, takewhile
from typing import Any, NamedTuple, get_args

from ashcore.engine.cells.options import NAMES_ITS_FIGURE, check_options, options_of_tags
from ashcore.pages.formats.dialects import markup
from ashcore.pages.formats.dialects.glue import glued
from ashcore.pages.formats.dialects.markup import Lines, PageLine
from ashcore.pages.formats.dialects.myst_roles import index_marks
from ashcore.pages.formats.dialects.reader import Reader
from ashcore.pages.model.marks import NumberedBox
from ashcore.pages.model.numbering import OF_EQUATION, page_label

# This maps each admonition to the kind that a theme has a colour for.
_ADMONITIONS = {
    "note": "note", "tip": "tip", "hint": "tip", "important": "warning", "attention": "warning",
    "caution": "warning", "warning": "warning", "danger": "danger", "error": "danger",
    "seealso": "info", "admonition": "note", "topic": "quote", "card": "quote", "dropdown": "note",
    "grid-item-card": "quote", "toggle": "note", "margin": "quote", "sidebar": "quote",
    "aside": "quote",
}  # fmt: skip
_TITLED_BY_ARGUMENT = (
    "admonition",
    "topic",
    "card",
    "grid-item-card",
    "dropdown",
    "toggle",
    "margin",
    "sidebar",
    "aside",
)
_BOXES = (*get_args(NumberedBox), "proof", "solution")
# The theme's menus take the place of these.
_OF_NAVIGATION = ("contents", "toctree", "toc", "meta", "sectionauthor")


class Directive(NamedTuple):
    at: PageLine
    name: str
    argument: str
    options: dict[str, Any]
    body: Lines

    def option(self, *names: str) -> str:
        return next((str(self.options[n]) for n in names if self.options.get(n) is not None), "")

    @property
    def label(self) -> str:
        return self.option("label", "name")

    @property
    def equation_label(self) -> str:
        return self.label and OF_EQUATION + self.label

    @property
    def content(self) -> Lines:
        """Return the body, which for some directives may start on the opening line."""
        return self.at.saying(self.argument) * bool(self.argument) + self.body


def options_of_settings(given: dict[str, Any]) -> dict[str, Any]:
    """Return the options that MyST-NB's settings for a book, a page or a cell stand for."""
    flags = {"remove_code_source": "echo", "remove_code_outputs": "output"}
    found = {option: not given[name] for name, option in flags.items() if name in given}
    streams = {"output_stderr": "warning", "output_stdout": "stdout"}
    found |= {own: False for name, own in streams.items() if "remove" in str(given.get(name))}
    return found | ({"error": True} if given.get("execution_allow_errors") else {})


def cell_options(metadata: dict[str, Any]) -> dict[str, Any]:
    """Return the options that a cell's tags and its `mystnb` metadata stand for."""
    tags = metadata.get("tags") or []
    tags = re.findall(r"[\w-]+", tags) if isinstance(tags, str) else map(str, tags)
    own = metadata.get("mystnb") or metadata.get("render")
    own = own if isinstance(own, dict) else {}
    figure, image = (
        dict(own[k]) if isinstance(own.get(k), dict) else dict[str, Any]()
        for k in ("figure", "image")
    )
    given = {
        "fig-cap": figure.get("caption") or metadata.get("caption"),
        "label": figure.get("name") or metadata.get("label") or metadata.get("name"),
        "fig-alt": image.get("alt"),
        "code-summary": own.get("code_prompt_show"),
    }
    width = check_options({"out-width": image.get("width") or figure.get("width")})[0]
    found = {key: str(value) for key, value in given.items() if value}
    return (
        options_of_settings(own) | options_of_tags(tags) | found | width | {NAMES_ITS_FIGURE: True}
    )


@dataclass
class Directives:
    _reader: Reader
    _open_boxes: list[tuple[str, PageLine]]

    def of(self, given: Directive) -> Lines:
        at, name, reader = given.at, given.name, self._reader
        kind = re.sub(r"^(?:prf|proof):|-start$|-end$", "", name)
        if name in _ADMONITIONS:
            return self._anchor(given) + self._admonition(given)
        if kind in _BOXES or name.startswith("prf:"):
            return self._box(given, kind)
        match name:
            case "code-cell" | "code-cell-python":
                return self._cell(given)
            case "code-block" | "code" | "sourcecode" | "literalinclude":
                return self._code(given)
            case "raw-cell":
                is_html = "html" in given.option("raw_mimetype", "format")
                return at.block(markup.raw_html(given.body)) * is_html
            case "tableofcontents":
                own = reader.name.removeprefix(f"{reader.settings.docs_folder}/")
                pages = (page for page, above in reader.settings.subpages.items() if above == own)
                labels = (page_label(f"docs/{page}") for page in pages)
                return at.block("\n".join(f"- {markup.link(each, 'entry')}" for each in labels))
            case "math":
                tex = markup.joined(given.content)
                parts = re.split(r"\n\s*\n", tex.strip()) if "\\begin" not in tex else [tex]
                is_aligned = "&" in tex and "\\begin" not in tex
                tex = r" \\ ".join(f"{each}\n" for each in parts)
                tex = rf"\begin{{aligned}}{tex}\end{{aligned}}" if is_aligned else tex
                return at.block(markup.formula(tex, True, given.equation_label))
            case "image":
                return self._anchor(given) + at.block(self._image(given))
            case "figure" | "glue:figure" | "figure-md":
                return self._figure(given)
            case "table" | "list-table" | "csv-table":
                return self._table(given)
            case "tab-set" | "tab-set-code":
                return self._tabs(given)
            case "include":
                return reader.include(given.argument, at, lambda lines: _chosen(lines, given))
            case "index":
                return at.inline(index_marks(markup.joined(given.content))) + self._anchor(given)
            case "only":
                in_site, in_print = (
                    _holds(given.argument, f) for f in (["html"], ["latex", "pdf", "epub"])
                )
                return markup.in_format(at, in_site, in_print, reader.read(given.body))
            case "raw":
                return (
                    at.block(markup.raw_html(given.body))
                    if "html" in given.argument.split()
                    else []
                )
            case "bibliography" | "footbibliography":
                is_own = name == "footbibliography" or "docname" in given.option("filter")
                tag = f"{{{{ bibliography({'own=true' * is_own}) }}}}"
                return at.block(tag) if reader.settings.bibliography else []
            case "epigraph" | "pull-quote" | "highlights":
                dashed = [
                    each._replace(text=re.sub(r"^--+ ", "— ", each.text)) for each in given.content
                ]
                return markup.element(at, "blockquote", reader.read(dashed), {})
            case "glue" | "glue:" | "glue:any" | "glue:md" | "glue:math":
                shown = glued(reader, at, given.argument, "math" if name == "glue:math" else "any")
                if name == "glue:math" and reader.runs_cells:
                    shown = shown.replace(
                        ") }}",
                        f", true, {markup.quoted(markup.as_label(given.equation_label))}) }}}}",
                    )
                return at.block(shown)
            case "embed":
                return reader.outputs_of(given.argument.removeprefix("#"), at)
            case "eval":
                return at.block(reader.inline(f"{{eval}}`{given.argument}`", [at]))
            case "glossary":
                return self._glossary(given)
            case "rubric":
                return at.block(f"**{reader.inline(given.argument, [at])}**")
            case "youtube" | "video" | "iframe":
                site = "https://youtu.be/" * (name == "youtube" and "/" not in given.argument)
                return at.block(markup.video(site + reader.address(given.argument)))
            case "grid":
                items = [reader.read(lines) for _, lines in reader.top_blocks(given.body)]
                count = int([2, *re.findall(r"\d+", given.argument)][-1])
                return markup.columns(at, max(count, 1), items)
            case "div" | "container" | "grid-item" | "tab-item" | "tabbed" | "centered":
                return markup.element(
                    at,
                    "div",
                    reader.read(given.content if name in ("tabbed", "centered") else given.body),
                    {},
                )
        if name in _OF_NAVIGATION:
            return []
        written = at.saying(f"{{{name}}} {given.argument}") + given.body
        return reader.unknown(at, f"the directive {{{name}}}", written)

    def _anchor(self, given: Directive) -> Lines:
        return given.at.inline(markup.target(given.label)) if given.label else []

    def _admonition(self, given: Directive) -> Lines:
        classes, name = given.option("class").split(), given.name
        is_titled = name in _TITLED_BY_ARGUMENT
        title = given.argument if is_titled else name.replace("seealso", "see also").capitalize()
        kind = next(
            (_ADMONITIONS[c] for c in classes if c in _ADMONITIONS and c != "dropdown"),
            _ADMONITIONS[name],
        )
        is_folded = name in ("dropdown", "toggle") or "dropdown" in classes
        is_open = (
            str(given.options.get("open", False)).lower() != "false" or "toggle-shown" in classes
        )
        body = self._reader.read(given.body if is_titled else given.content)
        words = self._reader.inline(title, [given.at]) or "…" * is_folded
        return markup.admonition(
            given.at, kind, words, body, is_folded * ("open" if is_open else "closed")
        )

    def _box(self, given: Directive, kind: str) -> Lines:
        at, reader = given.at, self._reader
        if given.name.endswith("-end"):
            if not self._open_boxes or self._open_boxes.pop()[0] != kind:
                reader.fail(at, f"this {{{given.name}}} has no {{{kind}-start}}")
                return []
            return markup.box_end(at)
        is_untitled = kind in ("proof", "solution")
        title = "" if is_untitled else reader.inline(given.argument, [at])
        body = reader.read(given.content if kind == "proof" else given.body)
        if kind not in _BOXES or (
            "nonumber" in given.options and not given.name.endswith("-start")
        ):
            words = kind.title() + (title and f" ({title})")
            return self._anchor(given) + markup.admonition(at, "note", words, body)
        start = markup.box_start(
            at, kind, given.label, title, given.argument * (kind == "solution")
        )
        if given.name.endswith("-start"):
            self._open_boxes.append((kind, at))
            return start + body
        is_shown = "hidden" not in given.options
        return markup.in_format(at, is_shown, is_shown, start + body + markup.box_end(at))

    def _cell(self, given: Directive) -> Lines:
        reader, at = self._reader, given.at
        code = reader.file_lines(given.option("load"), at) if given.option("load") else given.body
        kernel = reader.front_matter.get("kernelspec")
        language = (
            str(kernel.get("language") or kernel.get("name"))
            if isinstance(kernel, dict)
            else given.argument
        )
        if not re.match(r"(?i)i?py|$", language):
            reader.warn(at, f"this {language} cell is shown, and not run")
            return markup.listing(at, code, language)
        return reader.cell(at, code, cell_options(given.options))

    def _code(self, given: Directive) -> Lines:
        code, language = given.body, given.argument
        if given.name == "literalinclude":
            code = _chosen(self._reader.file_lines(given.argument, given.at), given)
            language = given.option("language") or given.argument.rpartition(".")[2]
        code = [*dropwhile(lambda line: not line.text.strip(), code)]
        at, caption = given.at, given.option("caption")
        listed = markup.listing(at, code, language, given.option("filename"))
        if not caption:
            return self._anchor(given) + listed
        label = given.label or markup.own_label(at, "listing")
        return markup.figure(at, "listing", label, self._reader.inline(caption, [at]), listed)

    def _image(self, given: Directive) -> str:
        address = self._reader.address(given.argument)
        if address.endswith(".*"):  # Sphinx chooses among the formats in which the picture exists.
            found = self._reader.root.glob(self._reader.path_of(given.argument))
            suffixes = [each.suffix for each in sorted(found) if each.suffix != ".pdf"]
            address = address[:-2] + "".join(suffixes[-1:])
        picture = markup.image(given.option("alt"), f"(<{address}>)", given.options)
        return f"[{picture}](<{given.option('target')}>)" if given.option("target") else picture

    def _figure(self, given: Directive) -> Lines:
        reader, at, label = self._reader, given.at, given.label
        blocks = [*reader.top_blocks(given.body)]
        if given.name == "figure-md":
            label, picture = (
                given.argument or label,
                reader.read(blocks.pop(0)[1]) if blocks else [],
            )
        elif given.argument.startswith("#"):
            picture = reader.outputs_of(given.argument[1:], at)
        else:
            is_glued = given.name == "glue:figure"
            picture = at.block(
                glued(reader, at, given.argument, "any") if is_glued else self._image(given)
            )
        has_caption = blocks and blocks[0][0].type == "paragraph_open"
        caption = reader.inline(blocks[0][0].content, blocks.pop(0)[1]) if has_caption else ""
        legend = [line for _, lines in blocks for line in [*reader.read(lines), *at.saying("")]]
        if not caption:  # Sphinx numbers only the figures that have a caption.
            return self._anchor(given) + picture + legend
        return (
            markup.figure(at, "figure", label or markup.own_label(at, "figure"), caption, picture)
            + legend
        )

    def _table(self, given: Directive) -> Lines:
        reader, at = self._reader, given.at
        heads = int("".join(re.findall(r"\d+", given.option("header-rows"))[:1]) or 0)
        if given.name == "table":
            body = reader.read(given.body)
        elif given.name == "list-table":
            rows = [[*map(reader.read, self._items(row))] for row in self._items(given.body)]
            body = markup.table(at, rows, heads)
        else:
            lines = (
                reader.file_lines(given.option("file"), at) if given.option("file") else given.body
            )
            header = [given.option("header")] * bool(given.option("header"))
            texts = csv.reader([*header, *(line.text for line in lines)], skipinitialspace=True)
            rows = [[reader.read(at.saying(cell)) for cell in row] for row in texts if row]
            body = markup.table(at, rows, heads + len(header))
        if not given.argument:
            return self._anchor(given) + body
        caption = reader.inline(given.argument, [at])
        return markup.figure(
            at, "table", given.label or markup.own_label(at, "table"), caption, body
        )

    def _items(self, lines: Lines) -> list[Lines]:
        """Return the items of a bullet list, each without its marker."""
        tokens = (
            t for t in self._reader.blocks(lines) if t.type == "list_item_open" and t.level == 1
        )
        items = [lines[slice(*token.map)] for token in tokens if token.map]
        if not items and markup.joined(lines).strip():
            self._reader.fail(lines[0], "a list-table is a list of rows, each a list of cells")
        return [
            _dedented(
                [each[0]._replace(text=re.sub(r"[-*+]", " ", each[0].text, count=1)), *each[1:]]
            )
            for each in items
        ]

    def _tabs(self, given: Directive) -> Lines:
        titled = []
        for token, lines in self._reader.top_blocks(given.body):
            title = re.sub(r"^\s*\{tab-item\}", "", token.info).strip()
            titled.append((self._reader.inline(title, lines), self._reader.read(lines)))
        return markup.tabs(given.at, titled)

    def _glossary(self, given: Directive) -> Lines:
        made: Lines = []
        is_first = False
        for line in given.body:
            if line.text[:1].strip() and not line.text.startswith(":"):
                made += line.saying("", line.text + markup.target(f"term-{line.text}"))
                is_first = True
            else:
                lead = ": " if is_first and line.text.strip() else "  "
                made.append(line._replace(text=lead + line.text.lstrip(": ")))
                is_first &= lead != ": "
        return self._reader.read(made)


def _dedented(lines: Lines) -> Lines:
    texts = textwrap.dedent("\n".join(line.text for line in lines)).split("\n")
    return [line._replace(text=text) for line, text in zip(lines, texts, strict=True)]


def _holds(condition: str, tags: list[str]) -> bool:
    """Return whether the condition of {only}, such as `html or not latex`, holds for a format."""
    plain = re.sub(r"[()]|format_|builder_", " ", condition)
    options = ([word.split() for word in each.split(" and ")] for each in plain.split(" or "))
    return any(all(w and (w[-1] in tags) != (w[0] == "not") for w in each) for each in options)


def _chosen(lines: Lines, given: Directive) -> Lines:
    """Return the lines of an included file that the directive's options ask for."""
    if name := given.option("pyobject"):
        opening = re.compile(
            rf"(\s*)(?:async def|def|class) {re.escape(name.rpartition('.')[2])}\b"
        )
        lines = [*dropwhile(lambda line: not opening.match(line.text), lines)]
        inner = (
            re.compile(rf"\s*$|\s{{{len(opening.findall(lines[0].text)[0]) + 1}}}|\s*\)")
            if lines
            else opening
        )
        lines = [*lines[:1], *takewhile(lambda line: inner.match(line.text), lines[1:])]
    for option, offset in (("start-after", 1), ("start-at", 0), ("end-before", 0), ("end-at", 1)):
        if text := given.option(option):
            at = next(
                (at + offset for at, line in enumerate(lines) if text in line.text), len(lines)
            )
            lines = lines[at:] if option.startswith("start") else lines[:at]
    ends = map(given.option, ("start-line", "end-line"))
    first, last = (int(each) if re.fullmatch(r"-?\d+", each) else None for each in ends)
    lines = lines[first:last]
    if ranges := re.findall(r"(?=[\d-])(\d*)(-?)(\d*)", given.option("lines")):
        lines = [
            x
            for a, dash, b in ranges
            for x in lines[int(a or 1) - 1 : int(b or len(lines)) if dash else int(a)]
        ]
    return _dedented(lines) if "dedent" in given.options and lines else lines
