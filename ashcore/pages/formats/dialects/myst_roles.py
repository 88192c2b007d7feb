"""Rewrites MyST's roles, such as {ref}`label` and {cite}`key`."""

import re
from html import escape

from ashcore.pages.formats.dialects import markup
from ashcore.pages.formats.dialects.glue import glued
from ashcore.pages.formats.dialects.markup import PageLine
from ashcore.pages.formats.dialects.reader import Reader
from ashcore.pages.model.numbering import OF_EQUATION, page_label

_ELEMENTS = {
    **dict.fromkeys(("sub", "subscript"), "sub"), **dict.fromkeys(("sup", "superscript"), "sup"),
    **dict.fromkeys(("code", "literal", "file", "samp", "command", "program", "envvar"), "code"),
    **dict.fromkeys(("emphasis", "dfn", "title-reference"), "em"),
    **dict.fromkeys(("strong", "guilabel", "menuselection"), "strong"),
    **dict.fromkeys(("del", "delete", "strike"), "del"), **dict.fromkeys(("u", "underline"), "u"),
    "kbd": "kbd",
}  # fmt: skip
# These name a part of a program, whose documentation is on another site.
_OF_CODE = re.compile(r"(?:py:)?(?:func|class|meth|mod|attr|obj|data|exc)")


def role(reader: Reader, at: PageLine, name: str, text: str) -> str:
    text = " ".join(text.split())
    titled = re.fullmatch(r"(.*?)\s*<([^<>]+)>", text)
    words, key = (markup.literal(titled[1]), titled[2]) if titled else ("", text)
    site, _, page = key.partition(":")
    if name == "doc" and (address := reader.settings.other_books.get(site)):
        return f"[{words or markup.literal(page)}](<{address.rstrip('/')}/{page}.html>)"
    match name:
        case "ref" | "any" | "prf:ref" | "term" | "doc":
            label = page_label(reader.path_of(key)) if name == "doc" else key
            label = f"term-{key}" if name == "term" else label
            return markup.link(
                label, "title", words or (markup.literal(key) if name == "term" else "{}")
            )
        case "numref":
            pattern = re.sub(r"&#37;s|&#123;number&#125;", "{}", words)
            pattern = pattern.replace("&#123;name&#125;", markup.pointer(key, "title"))
            return markup.link(key, "number" if words else "name", pattern or "{}")
        case "eq" | "math:numref":
            return markup.link(OF_EQUATION + text, "number", "({})")
        case "math":
            return markup.formula(text, False)
        case "download":
            return f"[{words or f'`{key}`'}](<{reader.address(key)}>)"
        case "index":
            return (index_marks(key) if titled else markup.indexed(text)) + (
                words or markup.literal(text)
            )
        case "abbr" if found := re.fullmatch(r"(.*?) *\((.*)\)", text):
            return f'<abbr title="{escape(found[2])}">{markup.literal(found[1])}</abbr>'
        case "eval":
            return f"`{{python}} {text}`" if reader.runs_cells else markup.NOT_RUN
        case "glue" | "glue:" | "glue:any" | "glue:text" | "glue:md":
            return glued(reader, at, text, "text" if name == "glue:text" else "any")
    if re.fullmatch(r"(?:foot)?cite(?::\w+)?", name):
        return _citation(name.partition(":")[2], text)
    if tag := _ELEMENTS.get(name):
        return f"<{tag}>{markup.literal(text)}</{tag}>"
    if _OF_CODE.fullmatch(name):
        shown = key.rpartition(".")[2] if key.startswith("~") else key
        called = "()" * name.endswith(("func", "meth"))
        return f"<code>{words or markup.literal(shown + called)}</code>"
    reader.warn(at, f"the role {{{name}}} is not supported, so its text is shown as it is")
    return markup.literal(text)


def _citation(form: str, text: str) -> str:
    works = re.findall(r"(?:\{([^{}]*)\})?\s*([^,;{}\s]+)(?:\{([^{}]*)\})?", text)
    if form in ("t", "ts", "ct", "cts", "author", "authors"):
        return ", ".join(
            f"{before} @{{{key}}}{after and f' [{after}]'}".strip() for before, key, after in works
        )
    hidden = "-" * form.startswith("year")
    parts = (
        f"{before} {hidden}@{{{key}}}{after and f', {after}'}".strip()
        for before, key, after in works
    )
    return f"[{'; '.join(parts)}]"


def index_marks(entries: str) -> str:
    """Return the marks for Sphinx's index entries, such as `single: interest; compound`."""
    marks = ""
    for line in filter(None, map(str.strip, entries.split("\n"))):
        found = re.fullmatch(r"!?\s*(?:(single|pair|triple|see|seealso):)?\s*(.*)", line)
        kind, text = found.groups("") if found else ("", line)
        term, _, sub = (each.strip() for each in text.partition(";"))
        if kind:
            marks += markup.indexed(term, sub) + (
                markup.indexed(sub, term) if kind == "pair" else ""
            )
        else:
            marks += "".join(map(markup.indexed, text.split(",")))
    return marks
