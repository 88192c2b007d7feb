"""Reads a book's root folder, settings and pages from MkDocs' configuration."""

import os
import re
from collections.abc import Mapping
from dataclasses import replace
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File
from mkdocs.utils.meta import YAML_RE, get_data

from ashcore.build.page_tasks import PageFile
from ashcore.engine.settings import Settings, read_settings
from ashcore.files.documents import Document
from ashcore.hosts.mkdocs.other_formats import AdoptedFile
from ashcore.pages.formats.markdown import MarkdownSource
from ashcore.pages.model.sources import PageSource


def root_of(config: MkDocsConfig) -> Path:
    return Path(os.path.dirname(config.config_file_path or "")).resolve()


def settings_of(config: MkDocsConfig, site_dir: str = "") -> Settings:
    path = Path(config.config_file_path or "mkdocs.yml")
    text = path.read_text("utf-8-sig", errors="replace") if path.is_file() else ""
    extra = config.get("extra")
    given = extra.get("ashcore") if isinstance(extra, Mapping) else None
    settings, root = read_settings(given, Document(None, path.name, text)), root_of(config)
    docs = _from_root(config["docs_dir"], root)
    site = _from_root(site_dir or config["site_dir"], root)
    loaded = f"{[*map(str, config.get('extra_javascript') or ())]} {config['markdown_extensions']}"
    has_own_maths = bool(re.search("mathjax|katex|arithmatex", loaded, re.IGNORECASE))
    return replace(settings, docs_folder=docs, site_folder=site, has_own_maths=has_own_maths)


def language_of(config: MkDocsConfig) -> str:
    """Return the language code of the edition that is being built."""
    theme, current = config.theme, getattr(config.plugins.get("i18n"), "current_language", None)
    return str(current or theme.get("language") or theme.get("locale") or "en").replace("_", "-")


def _from_root(folder: str, root: Path) -> str:
    path = (root / folder).resolve()
    return Path(os.path.relpath(path, root) if path.anchor == root.anchor else path).as_posix()


def page_name(file: File, settings: Settings) -> str:
    return f"{settings.docs_folder}/{file.src_uri}"


def is_left_alone(file: File, meta: Mapping[str, Any], settings: Settings) -> bool:
    is_off = str(meta.get("live")).lower() in ("false", "no", "off")
    return is_off or any(fnmatch(file.src_uri, pattern) for pattern in settings.skip_pages)


def page_source(
    file: File, meta: Mapping[str, Any], markdown: str, settings: Settings
) -> PageSource:
    source: PageSource = MarkdownSource(page_name(file, settings), "")
    if isinstance(file, AdoptedFile):
        source = replace(file.source, download=file.download)
    return replace(
        source,
        markdown=markdown,
        url=file.url.removeprefix("./"),
        file_text=saved_text(file),
        front_matter=meta,
        book_options=settings.cells,
        language=getattr(file, "locale", ""),  # The static-i18n plugin adds these two attributes.
        shared_path=getattr(file, "norm_src_uri", file.src_uri),
    )


def page_file(file: File, settings: Settings) -> PageFile:
    text = saved_text(file)

    def read() -> PageSource | None:
        body, meta = get_data(text)
        if is_left_alone(file, meta, settings):
            return None
        return page_source(file, meta, false_metadata(text) + body, settings)

    return PageFile(file.src_uri, text, read)


def saved_text(file: File) -> str:
    try:
        return file.content_string
    except (OSError, AssertionError, ValueError):  # MkDocs reports an unreadable file itself.
        return ""


def false_metadata(text: str) -> str:
    """Return opening lines such as `Mean: {{ x }}` that MkDocs would mistake for metadata."""
    head = "" if YAML_RE.match(text) else text[: len(text) - len(get_data(text)[0])]
    return head if "{{" in head or "{%" in head else ""
