"""Finds the pages that show a file which code once wrote, and which is stale or not frozen."""

import posixpath
from collections.abc import Iterator, Mapping

from ashcore.engine.frozen.digests import short_digest
from ashcore.engine.frozen.record import Record
from ashcore.pages.model.marks import Problem
from ashcore.pages.model.sources import PageSource
from ashcore.publish.references import addresses_in

_SHOWS = "it shows"


def is_about_a_stale_file(problem: Problem) -> bool:
    return problem.cause.startswith(_SHOWS)


def stale_file_problems(
    page: PageSource, html: str, stale: Mapping[str, str], docs_folder: str
) -> Iterator[Problem]:
    """Report each stale file that a page uses. `stale` maps a file's path to why it is stale."""
    linked = files_linked(page, html, docs_folder)
    for name, why in stale.items():
        if name == page.name or name in linked or is_included(name, page):
            advice = "To publish it even if it is out of date, list it in the setting publish_files"
            yield Problem(page.name, f"{_SHOWS} {name}, {why}. {advice}")


def unfrozen_files(
    page: PageSource, html: str, records: Mapping[str, Record], docs_folder: str
) -> Iterator[tuple[str, str]]:
    """Yield the id of each frozen task that did not keep a file of its own which the page uses."""
    linked = files_linked(page, html, docs_folder)
    # MkDocs leaves a link to a missing file as it was typed, which is from the page's own folder.
    typed = addresses_in(html) & addresses_in(page.markdown)
    linked |= {posixpath.normpath(f"{posixpath.dirname(page.name)}/{each}") for each in typed}
    for id_, record in records.items():
        inputs = {each["name"] for each in record.inputs}
        named = (each["name"] for each in record.wrote if each["name"] not in inputs)
        used = [name for name in named if name in linked or is_included(name, page)]
        used += [name for name in linked if short_digest(name, record.salt) in record.also_wrote]
        for name in used:
            yield id_, f"{page.name} shows {name}, which was not frozen"


def files_linked(page: PageSource, html: str, docs_folder: str) -> set[str]:
    folder = f"{docs_folder}/{posixpath.dirname(page.url)}"
    return {posixpath.normpath(f"{folder}/{address}") for address in addresses_in(html)}


def is_included(name: str, page: PageSource) -> bool:
    # Expanding an include removes the included file's name, so compare before and after.
    file = posixpath.basename(name)
    return page.file_text.count(file) > page.markdown.count(file)
