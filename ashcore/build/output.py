"""Finishes a generated site: adds ashcore's files, and takes out the private ones."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from ashcore.build.build import Build
from ashcore.build.private_files import HostSite, hold_back_files
from ashcore.engine.git import describe_checkout
from ashcore.errors import InputError
from ashcore.pages.model.downloads import RESULTS_FOLDER
from ashcore.publish.built import BuiltPage
from ashcore.publish.manifest import published_files
from ashcore.publish.notebook_download import notebook_download
from ashcore.publish.site_files import assets, finish_other_files, write_files


def publish(build: Build, site: HostSite, pages_left_out: Iterable[str]) -> dict[str, bytes]:
    """Finish the site, and return the files that were added to it."""
    finish = build.books[0].references.finish_file
    finish_other_files(site.folder, {page.path for page in site.pages}, finish)
    files = own_files(build, site.pages)
    write_files(site.folder, files)
    if build.purpose != "preview":  # A preview stays on this machine, so it keeps private files.
        left_out = sorted({*hold_back_files(build, site), *pages_left_out})
        if left_out and build.purpose == "site":
            build.messages.say(
                "left out of the site, as no page refers to them and they may be private: "
                f"{', '.join(left_out)}. To publish one, list it in the setting publish_files"
            )
    return files


def own_files(build: Build, pages: Sequence[BuiltPage]) -> dict[str, bytes]:
    """Return every file that ashcore adds to the site, by its path there."""
    live = build.live_pages
    tasks = build.policy.published(build.outcomes, live)
    products = [*build.files_written, build.settings.site_folder]
    git = None if build.purpose == "preview" else describe_checkout(build.root, products)
    files = published_files(tasks, git, {page.name for page in live if page.uses})
    _refuse_clashes(build, files)
    files |= assets(tasks.values(), has_maths=any("<math" in page.content for page in pages))
    for book in build.books:
        files |= {path: data for each in book.files.values() for path, data in each.items()}
        for page in (each for each in book.pages.values() if each.source.download):
            files[page.source.download] = notebook_download(page, book.references)
    return files


def _refuse_clashes(build: Build, paths: Iterable[str]) -> None:
    docs = Path(build.root, build.settings.docs_folder)
    for path in paths if (docs / RESULTS_FOLDER).is_dir() else ():
        if (docs / path).exists():
            cause = "ashcore publishes a file at the same address; rename this one"
            if build.purpose == "site":
                raise InputError(f"{docs.name}/{path}: {cause}")
            build.messages.say(f"{docs.name}/{path}: {cause}")
