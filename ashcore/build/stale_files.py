"""Finds the pages that show a file which the book's code once wrote, and which is out of date."""

import posixpath
from collections.abc import Iterator, Mapping

from ashcore.pages.model.marks import Problem
from ashcore.pages.model.sources import PageSource
from ashcore.publish.references import addresses_in


def stale_file_problems(
    page: PageSource, html: str, stale: Mapping[str, str], docs_folder: str
) -> Iterator[Problem]:
    """Report each stale file that a page uses. `stale` maps a file's path to why it is stale."""
    folder = f"{docs_folder}/{posixpath.dirname(page.url)}"
    linked = {posixpath.normpath(f"{folder}/{address}") for address in addresses_in(html)}
    for name, why in stale.items():
        file = posixpath.basename(name)
        # Expanding an include removes the included file's name, so compare before and after.
        is_included = page.file_text.count(file) > page.markdown.count(file)
        if name == page.name or name in linked or is_included:
            advice = "To publish it even if it is out of date, list it in the setting publish_files"
            yield Problem(page.name, f"it shows {name}, {why}. {advice}")
