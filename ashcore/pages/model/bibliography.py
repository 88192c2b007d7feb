"""Reads BibTeX files, and uses Typst to format citations in a CSL style."""

import json
import logging
import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from html import escape, unescape
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from ashcore.engine.settings import Settings
from ashcore.errors import InputError, suggest
from ashcore.files.text import read_text
from ashcore.languages.words import base_language
from ashcore.pages.model.notation import Citation

if TYPE_CHECKING:
    import typst

NOT_INSTALLED = "citations need: pip install 'ashcore[citations]'"

_STYLES = ("apa", "ieee", "gb-7714-2015-numeric", "chicago-author-date", "mla", "nature")
_KEY = re.compile(r"\s*@\w+\s*[{(]\s*([^,\s]+)")
_PARENTS = re.compile(r"""\b(?:crossref|xdata)\s*=\s*["{]\s*([^"}\s]+)""", re.IGNORECASE)
_LINK = re.compile(r'<a [^>]*?href="#([^"]*)"[^>]*>(.*?)</a>', re.DOTALL)
_OWN_ATTRIBUTES = re.compile(r' (?:id|role)="[^"]*"(?=[^<>]*>)')
# This matches "Title: Title", which Typst writes when it repeats a book's title as its volume's.
_SAID_TWICE = re.compile(r"(<em>[^<>]+</em>)<em>: </em>\1")
_TEMPLATE = b"""
#let given = json(bytes(sys.inputs.given))
#set text(lang: given.language)
#for group in given.groups {
  html.elem("article", group.map(((key, locator, form)) => {
    cite(label(key), supplement: locator, form: form)
  }).join())
}
#let style = if given.is_csl { bytes(given.style) } else { given.style }
#bibliography(bytes(given.entries), style: style, title: none)
"""


class Entry(NamedTuple):
    text: str
    place: str
    flaw: str = ""


class Formatted(NamedTuple):
    """Formatted citations and reference entries, as HTML that links to `#KEY` for each work."""

    citations: list[str]
    entries: dict[str, str]  # The references are by key, in the citation style's order.


class Library(NamedTuple):
    entries: dict[str, Entry]
    abbreviations: str
    style: str  # This is a style's name, or the text of a CSL file.
    language: str

    def flaw_of(self, key: str) -> str:
        """Return why the entry with this key cannot be cited, or "" if it can."""
        if key not in self.entries:
            return f"the bibliography has no '{key}'{suggest(key, self.entries)}"
        entry = self.entries[key]
        flaw = entry.flaw or _refusal(self._text_of([key]), key)
        return flaw and f"the entry '{key}' at {entry.place} cannot be read: {flaw}"

    def format(self, citations: Sequence[Citation]) -> Formatted:
        keys = dict.fromkeys(work.key for each in citations for work in each.works)
        return _formatted(self._text_of(keys), self.style, self.language, tuple(citations))

    def _text_of(self, keys: Iterable[str]) -> str:
        needed = list(keys)
        for key in needed:
            parents = _PARENTS.findall(self.entries[key].text)
            needed += [each for each in parents if each in self.entries and each not in needed]
        return "\n".join([self.abbreviations, *(self.entries[key].text for key in needed)])


def is_installed() -> bool:
    return bool(find_spec("typst") and find_spec("bibtexparser"))


def library_files(root: Path, settings: Settings) -> dict[str, Path]:
    """Find the bibliography and style files, looking in the book's root and then under docs/."""
    style = [settings.citation_style] if settings.citation_style.endswith(".csl") else []
    files = {}
    for name in [*settings.bibliography, *style]:
        in_docs = root / settings.docs_folder / name
        files[name] = in_docs if in_docs.exists() and not (root / name).exists() else root / name
    return files


def read_library(root: Path, settings: Settings, language: str) -> Library:
    texts = {name: read_text(path, name) for name, path in library_files(root, settings).items()}
    style = texts.pop(settings.citation_style, settings.citation_style)
    return Library(*_entries(tuple(texts.items())), style, base_language(language))


@lru_cache(maxsize=2)
def _entries(files: tuple[tuple[str, str], ...]) -> tuple[dict[str, Entry], str]:
    from bibtexparser.entrypoint import parse_string

    logging.getLogger("bibtexparser").setLevel(logging.ERROR)
    entries: dict[str, Entry] = {}
    abbreviations = []
    for name, text in files:
        uncommented = re.sub(r"(?m)^[ \t]*%.*", "", text)
        for block in parse_string(uncommented, parse_stack=[]).blocks:
            raw, kind = block.raw or "", type(block).__name__
            if raw.lower().startswith("@string"):
                abbreviations += [raw] if kind != "ParsingFailedBlock" else []
            elif "Comment" not in kind and kind != "Preamble" and (found := _KEY.match(raw)):
                flaw = "its braces, quotes or commas are wrong" * (kind == "ParsingFailedBlock")
                entry = Entry(raw, f"{name}:{(block.start_line or 0) + 1}", flaw)
                first = entries.setdefault(found[1], entry)
                if first.text.split() != raw.split():
                    entries[found[1]] = first._replace(flaw=f"{entry.place} has the same key")
    return entries, "\n".join(abbreviations)


@lru_cache(maxsize=4096)
def _refusal(source: str, key: str) -> str:
    try:
        _compile(source, "apa", "en", [[(key, None, "normal")]])
    except InputError as error:
        return re.sub(r"^failed to parse BibLaTeX \((.*)\)$", r"\1", str(error))
    return ""


def _compile(
    entries: str, style: str, language: str, groups: list[list[tuple[str, str | None, str]]]
) -> str:
    import typst

    given = {"entries": entries, "style": style, "is_csl": "<" in style}
    inputs = {"given": json.dumps({**given, "language": language, "groups": groups})}
    try:
        html = typst.compile(_TEMPLATE, format="html", sys_inputs=inputs, font_paths=_no_fonts())
    except typst.TypstError as error:
        raise InputError(error.message) from None
    assert isinstance(html, bytes)
    return html.decode()


@lru_cache(maxsize=1)
def _no_fonts() -> "typst.Fonts":
    import typst

    return typst.Fonts(include_system_fonts=False, include_embedded_fonts=False)


@lru_cache(maxsize=256)
def _formatted(
    source: str, style: str, language: str, citations: tuple[Citation, ...]
) -> Formatted:
    """Format citations with Typst. Each work is cited once more, to learn its link id and year."""
    keys = [*dict.fromkeys(work.key for each in citations for work in each.works)]
    groups: list[list[tuple[str, str | None, str]]] = [
        [(w.key, w.locator or None, "prose" if each.is_in_text else "normal") for w in each.works]
        for each in citations
    ]
    for key in keys:
        groups.append([(key, None, "year")])
    try:
        html = _compile(source, style, language, groups)
    except InputError as error:
        is_unknown = str(error).startswith("unknown style")
        cause = f"there is no style '{style}'{suggest(style, _STYLES)}" if is_unknown else error
        raise InputError(f"citation_style: {cause}") from None
    if 'role="doc-noteref"' in html:
        raise InputError("citation_style: styles that cite in footnotes are not supported")
    cited = re.findall(r"(?s)<article>(.*?)</article>", html)
    links = [_LINK.search(each) for each in cited[len(citations) :]]
    key_of = {link[1]: key for key, link in zip(keys, links, strict=True) if link}
    years = {key_of[link[1]]: link[2] for link in links if link and 'class="prefix"' not in html}
    items = re.findall(r'(?s)<li id="([^"]*)">(.*?)</li>', _SAID_TWICE.sub(r"\1", html))
    return Formatted(
        [_citation(*pair, key_of, years) for pair in zip(citations, cited, strict=False)],
        {key_of[anchor]: _LINK.sub(r"\2", item) for anchor, item in items},
    )


def _citation(citation: Citation, html: str, key_of: dict[str, str], years: dict[str, str]) -> str:
    """Add what Typst omits from a citation: a "see" prefix, a year-only form, page numbers."""
    works = {work.key: work for work in citation.works}

    def linked(link: re.Match[str]) -> str:
        work, words = works[key_of[link[1]]], link[2]
        if work.hides_author and work.key in years:
            words = ", ".join(filter(None, [years[work.key], escape(work.locator)]))
        prefix = work.prefix and f"{escape(work.prefix)} "
        return f'{prefix}<a href="#{escape(work.key)}">{words}</a>'

    html = _OWN_ATTRIBUTES.sub("", _LINK.sub(linked, html))
    shown = " ".join(unescape(re.sub(r"<[^>]*>", "", html)).split())
    lost = [w.locator for w in citation.works if w.locator not in shown]
    return html + (f"<sup>{escape(', '.join(lost))}</sup>" if lost else "")
