"""Makes MkDocs treat a file that is not Markdown, such as a notebook, as a page."""

import os
import posixpath
from fnmatch import fnmatch
from functools import cached_property

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files

from ashcore.engine.settings import Settings
from ashcore.hosts.mkdocs.internals import change_class
from ashcore.hosts.mkdocs.navigation import listed_pages
from ashcore.pages.formats import READERS
from ashcore.pages.model.sources import PageSource


class AdoptedFile(File):
    download = ""  # The file itself is published at this address.
    name_in_book = ""

    def is_documentation_page(self) -> bool:
        return True

    @cached_property
    def source(self) -> PageSource:
        return READERS[_suffix(self)](self.abs_src_path or "", self.name_in_book)

    @property  # type: ignore[misc]
    def content_string(self) -> str:
        """The Markdown, after empty front matter so that `Note: …` is not read as metadata."""
        text = self.source.markdown
        return f"---\n{{}}\n---\n{text if text.strip() else '<!-- no cells -->'}"


def adopt_files(files: Files, config: MkDocsConfig, settings: Settings) -> None:
    """Make pages of the files that the config lists, unless another plugin has done so already."""
    listed = listed_pages(config)
    patterns = [p for each in settings.notebooks for p in (each, each.replace("**/", ""))]
    for file in (f for f in files if _suffix(f) in READERS and not f.is_documentation_page()):
        if file.src_uri in listed or any(fnmatch(file.src_uri, each) for each in patterns):
            download = file.dest_uri
            as_markdown = f"{download.rpartition('.')[0]}.md"
            page = File(as_markdown, None, config.site_dir, config.use_directory_urls)
            file = change_class(file, AdoptedFile)
            file.download, file.name_in_book = download, f"{settings.docs_folder}/{file.src_uri}"
            file.dest_uri, file.url = page.dest_uri, page.url
            file.abs_dest_path = os.path.normpath(os.path.join(config.site_dir, page.dest_uri))


def _suffix(file: File) -> str:
    return posixpath.splitext(file.src_uri)[1].lower()
