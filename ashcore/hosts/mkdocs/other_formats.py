"""Makes MkDocs treat a file that is not Markdown, such as a notebook, as a page."""

import os
import posixpath
from collections.abc import Callable
from fnmatch import fnmatch
from functools import cached_property, partial
from pathlib import Path

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files, InclusionLevel

from ashcore.engine.settings import Settings
from ashcore.hosts.mkdocs.internals import change_class
from ashcore.hosts.mkdocs.navigation import listed_pages
from ashcore.pages.formats import read_page
from ashcore.pages.model.sources import PageSource


class AdoptedFile(File):
    download = ""  # The file itself is published at this address.
    read: Callable[[], PageSource]

    def is_documentation_page(self) -> bool:
        return True

    @cached_property
    def source(self) -> PageSource:
        return self.read()

    @property  # type: ignore[misc]
    def content_string(self) -> str:
        """The Markdown, after empty front matter so that `Note: …` is not read as metadata."""
        text = self.source.markdown
        return f"---\n{{}}\n---\n{text if text.strip() else '<!-- no cells -->'}"


def adopt_files(files: Files, config: MkDocsConfig, settings: Settings, root: Path) -> None:
    """Make pages of the files that the config lists, unless another plugin has done so already."""
    listed = listed_pages(config)
    patterns = [p for each in settings.notebooks for p in (each, each.replace("**/", ""))]
    for file in (each for each in files if each.abs_src_path):
        suffix, is_listed = _suffix(file), file.src_uri in listed
        if file.is_documentation_page():
            is_ours = suffix == ".md" and bool(settings.dialect)
        elif suffix == ".qmd":  # As in Quarto, an underscore marks a file that is only included.
            is_found = settings.dialect == "quarto" or not listed
            is_converted = files.get_file_from_path(f"{file.src_uri[:-4]}.md")
            is_ours = is_listed or (
                is_found and not is_converted and "/_" not in f"/{file.src_uri}"
            )
        else:
            is_ours = suffix == ".ipynb" and (
                is_listed or any(fnmatch(file.src_uri, p) for p in patterns)
            )
        if is_ours:
            _adopt(file, config, settings, root)
    included = {n for each in files if isinstance(each, AdoptedFile) for n in each.source.included}
    for file in files.documentation_pages():
        if f"{settings.docs_folder}/{file.src_uri}" in included and file.src_uri not in listed:
            file.inclusion = InclusionLevel.EXCLUDED
        elif isinstance(file, AdoptedFile) and file.source.is_draft:
            file.inclusion = InclusionLevel.DRAFT
    # A Jupyter Book's first page may have any name, and it is the site's home page.
    first = files.get_file_from_path(next(iter(listed), ""))
    if settings.dialect and first and all(each.dest_uri != "index.html" for each in files):
        _publish_as(first, "index.md", config)


def _adopt(file: File, config: MkDocsConfig, settings: Settings, root: Path) -> None:
    download, is_page = file.dest_uri, file.is_documentation_page()
    file = change_class(file, AdoptedFile)
    file.read = partial(read_page, root, f"{settings.docs_folder}/{file.src_uri}", settings)
    file.download = download if _suffix(file) == ".ipynb" else ""
    if not is_page:
        _publish_as(file, f"{download.rpartition('.')[0]}.md", config)


def _publish_as(file: File, name: str, config: MkDocsConfig) -> None:
    page = File(name, None, config.site_dir, config.use_directory_urls)
    file.dest_uri, file.url = page.dest_uri, page.url
    file.abs_dest_path = os.path.normpath(os.path.join(config.site_dir, page.dest_uri))


def _suffix(file: File) -> str:
    return posixpath.splitext(file.src_uri)[1].lower()
