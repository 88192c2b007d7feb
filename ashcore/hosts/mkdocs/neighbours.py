"""Holds the workarounds that let other MkDocs plugins run beside ashcore."""

import re
from collections.abc import Callable, Collection
from pathlib import Path

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.pages import Page

from ashcore.pages.model.placeholders import HIDDEN_BRACE
from ashcore.pages.model.tags import find_tags, is_ours, with_openers

_ANY_TAG = re.compile(r"\{\{.*?\}\}|\{%.*?%\}")
_OUR_IDS = re.compile(r'(?<=<figure class="ash-exhibit" id=")|(?<=["#])(?=ash\d+[-" ])')


def hide_from_macros(markdown: str, config: MkDocsConfig, ours: Collection[str]) -> str:
    """Hide our tags from the mkdocs-macros plugin, which would try to evaluate them as its own."""
    macros = config.plugins.get("macros")
    tags = find_tags(markdown) if macros else []
    if not any(is_ours(tag, ours) for tag in tags):
        return markdown
    theirs = {*getattr(macros, "variables", ()), *getattr(macros, "macros", ()), "page"}
    characters = list(markdown)
    for tag, opener in with_openers(tags):
        if is_ours(opener, ours) or opener.names().isdisjoint(theirs):
            characters[tag.start : tag.end] = tag.text.replace("{", HIDDEN_BRACE)
        else:
            theirs |= tag.binds()
    return "".join(characters)


def show_hidden_tags(markdown: str) -> str:
    return markdown.replace(HIDDEN_BRACE, "{")


def keep_tags_out_of_slugs(config: MkDocsConfig) -> None:
    """Keep tags out of blog posts' URLs, which Material makes from titles not yet evaluated."""
    for plugin in config.plugins.values():
        options = getattr(plugin, "config", None)
        if options and callable(slugify := getattr(options, "post_slugify", None)):
            options.post_slugify = _without_tags(slugify)


def _without_tags(slugify: Callable[[str, str], str]) -> Callable[[str, str], str]:
    def slug(title: str, separator: str) -> str:
        words = " ".join(_ANY_TAG.sub("", title).split()) if _ANY_TAG.search(title) else title
        return slugify(words or "post", separator)

    return slug


def update_print_copy(page: Page, config: MkDocsConfig) -> None:
    """Prefix our ids with the page's key, as the print-site plugin expects when it joins pages."""
    if "print-site" in config.plugins and 'class="ash-' in getattr(page, "html", ""):
        from mkdocs_print_site_plugin.urls import get_page_key

        vars(page)["html"] = _OUR_IDS.sub(f"{get_page_key(page.url)}-", vars(page)["html"])


def language_folder(config: MkDocsConfig) -> str:
    """Return the folder in which static-i18n puts the current language, such as `zh/`."""
    i18n = config.plugins.get("i18n")
    is_default = getattr(i18n, "is_default_language_build", True)
    return "" if is_default else f"{getattr(i18n, 'current_language', '')}/"


def is_translation(path: Path, config: MkDocsConfig) -> bool:
    """Return whether static-i18n treats this path under docs/ as a translated page."""
    i18n = config.plugins.get("i18n")
    others = {*getattr(i18n, "all_languages", ())} - {getattr(i18n, "default_language", "")}
    return path.parts[0] in others or Path(path.stem).suffix[1:] in others
