"""Makes a notebook under `docs/` a page."""

import os
import posixpath
from collections.abc import Iterator
from fnmatch import fnmatch
from functools import cached_property
from typing import Any

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files

from ashcore.engine.settings import Settings
from ashcore.errors import InputError
from ashcore.files.notebook import Notebook, read_notebook
from ashcore.pages.formats.jupyter import notebook_text


class NotebookFile(File):
    download = ""  # where the file itself is published
    place = ""

    def is_documentation_page(self) -> bool:
        return True

    @cached_property
    def notebook(self) -> Notebook:
        try:
            return read_notebook(self.abs_src_path or "", self.place)
        except InputError as error:
            return Notebook([], None, str(error))

    @property  # type: ignore[misc]
    def content_string(self) -> str:
        """The empty front matter keeps a first line such as `Note: …` from being taken for some."""
        text = notebook_text(self.notebook.cells)
        return f"---\n{{}}\n---\n{text if text.strip() else '<!-- no cells -->'}"


def adopt_notebooks(files: Files, config: MkDocsConfig, settings: Settings) -> None:
    """One that another plugin has made a page already stays that plugin's."""
    listed = listed_pages(config)
    for file in files:
        if file.src_uri.lower().endswith(".ipynb") and not file.is_documentation_page():
            patterns = (p for each in settings.notebooks for p in (each, each.replace("**/", "")))
            if file.src_uri in listed or any(fnmatch(file.src_uri, each) for each in patterns):
                as_notebook(file, config, settings)


def as_notebook(file: File, config: MkDocsConfig, settings: Settings) -> NotebookFile:
    """Changed in place, so that it keeps whatever other plugins have made of it."""
    download = file.dest_uri
    page = File(
        f"{download.rpartition('.')[0]}.md", None, config.site_dir, config.use_directory_urls
    )
    file.__class__ = NotebookFile
    assert isinstance(file, NotebookFile)
    file.download, file.place = download, f"{settings.docs_folder}/{file.src_uri}"
    file.dest_uri, file.url = page.dest_uri, page.url
    file.abs_dest_path = os.path.normpath(os.path.join(config.site_dir, page.dest_uri))
    return file


def listed_pages(config: MkDocsConfig) -> set[str]:
    """Return the paths that the config's own `nav` names."""
    return {posixpath.normpath(path.lstrip("/")) for path in _paths_in(config.nav)}


def _paths_in(nav: Any) -> Iterator[str]:
    if isinstance(nav, str):
        yield nav
    for item in nav.values() if isinstance(nav, dict) else nav if isinstance(nav, list) else ():
        yield from _paths_in(item)
