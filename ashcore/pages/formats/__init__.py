"""A reader for each format in which a page can be written."""

from pathlib import Path

from ashcore.engine.settings import Settings
from ashcore.pages.formats.notebook import read_notebook_page
from ashcore.pages.model.sources import PageSource

OTHER_SUFFIXES = (".ipynb", ".qmd")
PAGE_SUFFIXES = (".md", *OTHER_SUFFIXES)


def read_page(root: Path, name: str, settings: Settings) -> PageSource:
    """Read a page that MkDocs cannot read itself. `name` is its path from `root`."""
    if name.lower().endswith(".ipynb") and not settings.dialect:
        return read_notebook_page(str(root / name), name)
    from ashcore.pages.formats.dialects.source import read_dialect_page  # Few books need it.

    return read_dialect_page(root, name, settings, root)
