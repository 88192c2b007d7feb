"""A reader for each format in which a page can be written."""

from collections.abc import Callable

from ashcore.pages.formats.notebook import read_notebook_page
from ashcore.pages.model.sources import PageSource

# A reader takes a file's path and its name in the book. MkDocs reads Markdown files itself.
READERS: dict[str, Callable[[str, str], PageSource]] = {".ipynb": read_notebook_page}
PAGE_SUFFIXES = (".md", *READERS)
