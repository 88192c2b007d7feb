"""Hooks into Python-Markdown to evaluate tags, and makes converters for trial conversions."""

import re
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from functools import cached_property
from html import escape
from typing import Any
from xml.etree.ElementTree import Element

from markdown import Extension, Markdown
from markdown.preprocessors import Preprocessor
from markdown.treeprocessors import Treeprocessor

from ashcore.pages.model.sources import PageSource
from ashcore.pages.parse.markdown_internals import (
    number_footnotes_as_read,
    skip_highlighting,
    switch_off,
)

# Include extensions have priority 32 or more and fences 31.1 or less, so we run between.
_AFTER_INCLUDES = 31.5
_BEFORE_ALL = 10_000
_BEFORE_FOOTNOTES_ARE_SORTED = 19.5
_BEFORE_ATTRIBUTE_LISTS = 9

_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_HEADING_LABELS = re.compile(r" *\{:?((?: *(?:#sec-[\w:.-]++|\.unnumbered|-))+) *\} *$")

# A rewrite takes the converter, a page's text, and that text with includes expanded.
Rewrite = Callable[[Markdown, str, str], str]


class LiveTags(Extension):
    def __init__(self, rewrite: Rewrite) -> None:
        super().__init__()
        self._rewrite = rewrite

    def __deepcopy__(self, _: Any) -> "LiveTags":
        return self

    def extendMarkdown(self, md: Markdown) -> None:
        given = ""

        def remember(text: str) -> str:
            nonlocal given
            given = text
            return text

        md.preprocessors.register(_Step(remember), "ashcore_source", _BEFORE_ALL)
        rewrite = _Step(lambda text: self._rewrite(md, given, text))
        md.preprocessors.register(rewrite, "ashcore", _AFTER_INCLUDES)
        md.treeprocessors.register(_HeadingLabels(), "ashcore", _BEFORE_ATTRIBUTE_LISTS)
        md.treeprocessors.register(_NoteNumbers(md), "ashcore_notes", _BEFORE_FOOTNOTES_ARE_SORTED)


class _NoteNumbers(Treeprocessor):
    def run(self, root: Element) -> None:
        number_footnotes_as_read(self.md, root)


class _HeadingLabels(Treeprocessor):
    """Reads `{#sec-growth}`, `{.unnumbered}` and `{-}`, whether or not the site has attr_list."""

    def run(self, root: Element) -> None:
        for heading in (each for each in root.iter() if each.tag in _HEADINGS):
            holder, name = (heading[-1], "tail") if len(heading) else (heading, "text")
            while found := _HEADING_LABELS.search(text := getattr(holder, name) or ""):
                setattr(holder, name, text[: found.start()])
                for word in found[1].split():
                    heading.set(*(("id", word[1:]) if word[0] == "#" else ("class", "unnumbered")))


class _Step(Preprocessor):
    def __init__(self, change: Callable[[str], str]) -> None:
        super().__init__()
        self._change = change

    def run(self, lines: list[str]) -> list[str]:
        return self._change("\n".join(lines)).split("\n")


class SiteMarkdown:
    """Makes the converters for trial conversions, with the site's extensions and their options.

    An extension that a plugin adds as an object is left out, since it may run or collect things.
    """

    def __init__(self, extensions: Iterable[object], options: Mapping[str, Any]) -> None:
        self._extensions = extensions
        self._options = options
        self._of_other_formats: dict[str, Markdown] = {}

    def probe_for(self, source: PageSource) -> Markdown:
        if not source.has_own_markdown:
            return self._converter_and_includes[0]
        if source.markdown_kind not in self._of_other_formats:
            source.set_up(made := Markdown(), lambda code, _: f"<code>{escape(code)}</code>")
            self._of_other_formats[source.markdown_kind] = made
        return self._of_other_formats[source.markdown_kind]

    def with_includes(self, text: str) -> str:
        lines = text.split("\n")
        for include in self._converter_and_includes[1]:
            with suppress(Exception):  # MkDocs reports the error when it converts the page.
                lines = include(lines)
        return "\n".join(lines)

    @cached_property
    def _converter_and_includes(self) -> tuple[Markdown, list[Callable[[list[str]], list[str]]]]:
        names = [each for each in self._extensions if isinstance(each, str)]
        markdown = Markdown(extensions=names, extension_configs=self._options)
        skip_highlighting(markdown)
        markdown.preprocessors.register(_Step(str), "ashcore", _AFTER_INCLUDES)
        steps = [*markdown.preprocessors][: markdown.preprocessors.get_index_for_name("ashcore")]
        includes = [step.run for step in steps]
        switch_off(steps)  # Includes are expanded beforehand, so the converter must skip them.
        return markdown, includes
