"""Takes part in a page's Markdown conversion, and lends the site's extensions to the probe."""

from collections.abc import Callable
from contextlib import suppress
from functools import cache
from html import escape
from typing import Any
from xml.etree.ElementTree import Element

from markdown import Extension, Markdown
from markdown.preprocessors import Preprocessor
from markdown.util import AtomicString
from mkdocs.config.defaults import MkDocsConfig

from ashcore.pages.formats.jupyter import read_as_jupyter
from ashcore.pages.model.sources import PageSource

# Includes run at 32 or above. Fences and white space are handled from 31.1 down.
_AFTER_INCLUDES = 31.5
_BEFORE_ALL = 10_000

# Takes the converter, the text that it was given, and that text with its includes.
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


class _Step(Preprocessor):
    def __init__(self, change: Callable[[str], str]) -> None:
        super().__init__()
        self._change = change

    def run(self, lines: list[str]) -> list[str]:
        return self._change("\n".join(lines)).split("\n")


class SiteMarkdown:
    """Converters with the site's extensions, made once and only if they are needed."""

    def __init__(self, config: MkDocsConfig) -> None:
        self._config = config
        self._converter = cache(self._make)

    def probe_for(self, source: PageSource) -> Markdown:
        return self._converter(bool(source.notebook))[0]

    def with_includes(self, text: str) -> str:
        lines = text.split("\n")
        for include in self._converter(False)[1]:
            with suppress(Exception):  # MkDocs reports it when it converts the page
                lines = include(lines)
        return "\n".join(lines)

    def _make(self, as_jupyter: bool) -> tuple[Markdown, list[Callable[[list[str]], list[str]]]]:
        if as_jupyter:
            return read_as_jupyter(Markdown(), lambda code, _: _as_code(code)), []
        markdown = _without_effects(self._config)
        markdown.preprocessors.register(_Step(str), "ashcore", _AFTER_INCLUDES)
        steps = [*markdown.preprocessors][: markdown.preprocessors.get_index_for_name("ashcore")]
        includes = [step.run for step in steps]
        for step in steps:
            vars(step)["run"] = list  # a probed text has its includes already
        return markdown, includes


def _without_effects(config: MkDocsConfig) -> Markdown:
    """The site's Markdown, less what costs time or has effects and does not decide what is code.

    Extensions that plugins add as objects are left out, since they run or collect things.
    """
    names = [each for each in config.markdown_extensions if isinstance(each, str)]
    markdown = Markdown(extensions=names, extension_configs=config.mdx_configs)
    fences = [
        each for step in markdown.registeredExtensions for each in getattr(step, "superfences", ())
    ]
    spans = [each for step in markdown.inlinePatterns for each in getattr(step, "formatters", ())]
    for kind in fences:
        kind["formatter"] = _as_code
    for kind in spans:
        kind["formatter"] = _as_code_element
    return markdown


def _as_code(src: str = "", **_: Any) -> str:
    return f"<code>{escape(src)}</code>"


def _as_code_element(src: str = "", **_: Any) -> Element:
    element = Element("code")
    element.text = AtomicString(escape(src))
    return element
