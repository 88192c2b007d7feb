"""Works out the files of a book that is made from another tool's project."""

import os
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from ashcore.engine.settings import read_settings
from ashcore.errors import InputError
from ashcore.files.documents import Document
from ashcore.importing.jupyter_book import read_jupyter_book, read_myst
from ashcore.importing.project import ForeignProject
from ashcore.importing.quarto import read_quarto
from ashcore.pages.formats import PAGE_SUFFIXES
from ashcore.pages.formats.dialects.source import DialectSource, read_dialect_page

_CONFIGS = {
    "_quarto.yml": read_quarto,
    "_quarto.yaml": read_quarto,
    "myst.yml": read_myst,
    "_toc.yml": read_jupyter_book,
}
_NEVER_NEEDED = ("__pycache__", "node_modules", "_extensions", "renv")
# A folder with one of these is a virtual environment, or a site that Quarto or Sphinx built.
_OF_MADE_FOLDERS = ("pyvenv.cfg", "site_libs", "searchindex.js")
_ABOVE = re.compile(r"""["'(](\.\./[^"'()\s{}*]+)""")


class ImportedBook(NamedTuple):
    config: str
    copies: dict[str, Path]  # This maps a path in the new book to the file that is copied there.
    chapters: int
    report: list[str]  # Each line tells of a kind of thing that was not carried over.


def imported_book(folder: Path, starter_config: str) -> ImportedBook:
    """Read the project in `folder`, or in its only subfolder that has one, and change nothing."""
    project = _read_project(folder.resolve())
    given = {key: value for key, value in {"math": True, **project.settings}.items() if value}
    given["cells"] = {"eval": True, **given.get("cells", {})}
    settings = read_settings(given, Document(None, "the project's settings"))
    settings = replace(settings, docs_folder=project.folder.name)
    above = project.folder.parent  # Chapters may include from there if it is their repository.
    bounds = above if above == folder.resolve() or (above / ".git").exists() else project.folder
    pages = [
        read_dialect_page(above, f"{settings.docs_folder}/{name}", settings, bounds)
        for name in project.chapters
    ]

    def own(text: object) -> str:
        return str(text).replace(f"{settings.docs_folder}/", "", 1)

    if errors := [own(each) for page in pages for each in page.read_errors]:
        raise InputError("\n".join(errors))
    included = {
        os.path.relpath(name, settings.docs_folder).replace(os.sep, "/")
        for page in pages
        for name in page.reader.included
    }
    copies = {f"docs/{name}": project.folder / name for name in _files_of(project, pages, included)}
    copies |= _files_above(project, pages)
    beside = (project.folder / name for name in settings.bibliography)
    included |= {
        name
        for name, path in zip(settings.bibliography, beside, strict=True)
        if path.resolve().is_relative_to(above)
    }
    copies |= {name[3:]: project.folder / name for name in included if name.startswith("../")}
    left = [
        *project.left,
        *((own(place), cause) for page in pages for place, cause in _warnings(page)),
    ]
    return ImportedBook(
        _config(project, given, starter_config), copies, len(pages), [*_report(left)]
    )


def _read_project(folder: Path) -> ForeignProject:
    for pattern in ("", "*/"):
        found = {
            path.parent: path.name
            for name in reversed(_CONFIGS)
            for path in sorted(folder.glob(pattern + name))
        }
        if len(found) > 1:
            names = ", ".join(each.name for each in found)
            raise InputError(f"{folder} has several projects; name one of {names}")
        for home, name in found.items():
            return _CONFIGS[name](home, name)
    raise InputError(f"{folder} has no _quarto.yml, _toc.yml or myst.yml")


def _files_of(
    project: ForeignProject, pages: list[DialectSource], included: set[str]
) -> Iterator[str]:
    """Yield the chapters and whatever their code might read, without other pages or old output."""
    text = "\n".join(page.written for page in pages)
    for folder, subfolders, names in os.walk(project.folder):
        here = Path(folder).relative_to(project.folder)
        subfolders[:] = [
            name
            for name in subfolders
            if not (
                name.startswith(".")
                or name in _NEVER_NEEDED
                or any(Path(folder, name, each).exists() for each in _OF_MADE_FOLDERS)
            )
            if (here / name).as_posix() not in project.output_folders
        ]
        for name in (each for each in names if each == ".gitignore" or not each.startswith(".")):
            path = (here / name).as_posix()
            is_needed = (
                path in project.chapters
                or path in included
                or (name.endswith(".ipynb") and name in text)
            )
            if Path(folder, name).is_file() and (
                is_needed or not name.lower().endswith(PAGE_SUFFIXES)
            ):
                yield path


def _files_above(project: ForeignProject, pages: list[DialectSource]) -> dict[str, Path]:
    """Return the files beside the project that its pages name, such as `../data/a.csv`."""
    found: dict[str, Path] = {}
    top = project.folder.parent
    is_in_repository = not (project.folder / ".git").exists()
    for page in pages if is_in_repository else ():
        for written in _ABOVE.findall(page.written):
            path = Path(os.path.normpath((top / page.name).parent / written))
            if (
                top in path.parents
                and not path.is_relative_to(project.folder)
                and "/." not in f"/{path.relative_to(top).as_posix()}"
            ):
                files = [path] if path.is_file() else path.rglob("*")
                found |= {
                    each.relative_to(top).as_posix(): each for each in files if each.is_file()
                }
    return found


def _warnings(page: DialectSource) -> Iterator[tuple[str, str]]:
    yield from (each[:2] for each in page.read_warnings)
    for cell in page.reader.cells:
        yield from (
            (cell.place or f"{cell.file}:{cell.line}", cause)
            for cause in (*cell.warnings, *cell.errors)
        )


def _report(left: list[tuple[str, str]]) -> Iterator[str]:
    settings = sorted(place for place, cause in left if cause == "a setting")
    for file, places in groupby(settings, lambda place: place.partition(":")[0]):
        keys = [place.rpartition(": ")[2] for place in places]
        yield f"{len(keys)} × a setting in {file}: {', '.join(keys)}"
    first = {cause: place for place, cause in reversed(left)}
    for cause, count in Counter(cause for _, cause in left if cause != "a setting").most_common():
        yield f"{count} × {cause}, first at {first[cause]}"


def _config(project: ForeignProject, settings: dict[str, Any], starter: str) -> str:
    own: dict[str, Any] = {
        **project.site,
        "use_directory_urls": False,  # Pages keep their addresses, on which links and scripts rely.
        "nav": [each for each in project.nav if each],
        "plugins": ["search", "ashcore"],
    }
    text = ""
    for key, value in {**own, "extra": {"ashcore": settings}}.items():
        text += "" if isinstance(value, str | bool) else "\n"
        text += yaml.safe_dump({key: value}, allow_unicode=True, sort_keys=False, width=100)
    language = project.language and f"  language: {project.language}\n"
    rest = starter.partition("theme:\n")[2]
    return f"{text}\ntheme:\n{language}{rest}"
