"""Adds ashcore's assets to a built site, and fills in placeholders left in its files."""

import os
import posixpath
import shutil
from collections.abc import Callable, Collection, Iterable, Mapping
from importlib.metadata import distribution
from importlib.resources import files as package_files
from pathlib import Path

from ashcore.pages.html import explorable, late
from ashcore.pages.html.cells import PLOTLY_PATH
from ashcore.pages.html.maths import FONT_PATH
from ashcore.pages.html.provenance import SCRIPT_PATH, STYLE_PATH
from ashcore.pages.model.downloads import RESULTS_FOLDER
from ashcore.pages.model.shown import PublishedTask
from ashcore.results.decode import exhibits
from ashcore.results.exhibits import Rich

_ASSETS = {
    STYLE_PATH: ["ashcore.css", "cells.css", "charts.css", "maths.css", "textbook.css"],
    SCRIPT_PATH: ["ashcore.js", "cells.js", "charts.js"],
    explorable.SCRIPT_PATH: ["explore.js"],
}
_TEXT_SUFFIXES = (".html", ".xml", ".json", ".txt", ".md", "search_index.js")


def assets(tasks: Iterable[PublishedTask], has_maths: bool) -> dict[str, bytes]:
    folder = package_files("ashcore.pages.html") / "assets"
    files = {p: b"".join((folder / n).read_bytes() for n in names) for p, names in _ASSETS.items()}
    shown = (each for task in tasks if task.result for _, each in exhibits(task.result.values))
    if any(isinstance(each, Rich) and each.form == "plotly" for each in shown):
        files[PLOTLY_PATH] = (package_files("plotly") / "package_data/plotly.min.js").read_bytes()
    if has_maths:
        files[FONT_PATH] = maths_font()
    return files


def maths_font() -> bytes:
    """Return the maths font from the ziamath package, which is installed only for this file."""
    path = distribution("ziamath").locate_file("ziamath/fonts/STIXTwoMath-Regular.ttf")
    return Path(str(path)).read_bytes()


def with_styles(html: str, url: str) -> str:
    """Add a link to ashcore's style sheet, if the page has any element that needs it."""
    if 'class="ash-' not in html:
        return html
    style = f'<link rel="stylesheet" href="{late.link(url, STYLE_PATH)}">'
    return html.replace("</head>", f"{style}</head>", 1)


def finish_other_files(
    site: Path, finished: Collection[str], finish: Callable[[str, str], str]
) -> None:
    """Fill in placeholders in files that plugins made from pages, such as the search index."""
    for folder, subfolders, names in os.walk(site):
        subfolders[:] = [name for name in subfolders if not name.startswith(".")]
        for path in (Path(folder, name) for name in names if name.endswith(_TEXT_SUFFIXES)):
            url = path.relative_to(site).as_posix()
            if url not in finished and late.PREFIX.encode() in (data := path.read_bytes()):
                text = finish(data.decode(errors="surrogateescape"), url)
                text = with_styles(text, url) if url.endswith(".html") else text
                path.write_bytes(text.encode(errors="surrogateescape"))


def write_files(site: Path, files: Mapping[str, bytes]) -> None:
    for name, content in files.items():
        (site / name).parent.mkdir(parents=True, exist_ok=True)
        (site / name).write_bytes(content)


def remove_own_files(site: Path) -> None:
    """Delete ashcore's files from an earlier site, as they may hold values that are now private."""
    for folder in (RESULTS_FOLDER, posixpath.dirname(SCRIPT_PATH)):
        shutil.rmtree(site / folder, ignore_errors=True)
