"""A build for printing. It leaves out what only a site needs, which is most of a build's time."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from jinja2 import Environment, FunctionLoader
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.plugins import BasePlugin, event_priority
from mkdocs.structure.pages import Page

from ashcore.engine.settings import Settings
from ashcore.hosts.mkdocs.internals import is_search
from ashcore.hosts.mkdocs.project import Project
from ashcore.hosts.mkdocs.reading import is_left_alone, language_of
from ashcore.publish.built import is_same_language, is_skipped_in_print

_EMPTY_PAGE = "<html><head></head><body></body></html>"


class PrintProject(Project):
    """Builds a book for printing. It uses a language's own config, as mkdocs.zh.yml, if any."""

    _is_printing = True

    def __init__(self, config_file: Path | None, language: str | None) -> None:
        super().__init__(config_file)
        self._language = language
        for other in self.in_every_language()[1:] if language and not config_file else ():
            if language and other.config_file.stem.casefold().endswith(language.casefold()):
                super().__init__(other.config_file)

    @contextmanager
    def _loaded(self, site: Path | None = None) -> Iterator[MkDocsConfig]:
        with super()._loaded(site) as config:
            indexing = config.plugins.events["page_context"]
            indexing[:] = [e for e in indexing if not is_search(getattr(e, "__self__", None))]
            languages = getattr(config.plugins.get("i18n"), "config", {}).get("languages", ())
            wanted = [each for each in languages if is_same_language(each.locale, self._language)]
            for each in languages if wanted or not self._language else ():
                each.build = each.default or each in wanted
            only = self._language if wanted else None
            config.plugins["ashcore/print"] = _Shortcuts(self.settings, only)
            yield config


class _Shortcuts(BasePlugin):  # type: ignore[no-untyped-call, type-arg]
    def __init__(self, settings: Settings, only_language: str | None) -> None:
        self._settings = settings
        self._only_language = only_language

    @event_priority(500)
    def on_page_markdown(
        self, markdown: str, /, *, page: Page, config: MkDocsConfig, **_: Any
    ) -> str:
        """Blank out unprinted pages to save time, but keep any with claims or labels."""
        language = language_of(config)
        if self._only_language and not is_same_language(language, self._only_language):
            return ""
        is_skipped = is_skipped_in_print(page.file.src_uri, language, self._settings)
        is_static = is_left_alone(page.file, page.meta, self._settings)
        return "" if is_skipped and is_static and "#sec-" not in markdown else markdown

    @event_priority(-500)
    def on_env(self, env: Environment, /, **_: Any) -> Environment:
        return env.overlay(loader=FunctionLoader(lambda _: _EMPTY_PAGE), cache_size=50)
