"""Reads a Quarto book's or website's `_quarto.yml`."""

import re
from collections.abc import Iterator
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

from ashcore.engine.cells.options import BOOK_OPTIONS, check_options
from ashcore.files.documents import Document, FieldPath
from ashcore.importing.project import ForeignProject, NavItem, as_list, section, title_of
from ashcore.pages.formats.dialects.quarto import cell_options_in, flattened

_OWN_OPTIONS = " ".join(BOOK_OPTIONS)
_SUFFIXES = (".qmd", ".ipynb", ".md")
_MENUS = [["navbar", "left"], ["navbar", "right"], ["sidebar", "contents"]]
_OF_THE_BOOK = (
    "title subtitle author description site-url chapters appendices bibliography navbar sidebar"
)


def read_quarto(folder: Path, name: str) -> ForeignProject:
    project = ForeignProject(folder)
    config = project.load(name)
    given = section(config.data, "profile")
    groups = as_list(given.get("group"))
    groups = groups if all(isinstance(each, list) for each in groups) else [groups]
    profiles = [*map(str, as_list(given.get("default")) or [each[0] for each in groups if each])]
    for own in (f"_quarto-{each}.yml" for each in profiles):
        if (folder / own).is_file():
            _merge(section(config.data), section(project.load(own).data))
    data, kind = section(config.data), "website" if "website" in config.data else "book"
    book, html = section(data, kind), section(data, "format", "html")
    project.describe(
        site_name=book.get("title") or folder.name,
        site_author=book.get("author"),
        site_description=book.get("description") or book.get("subtitle"),
        site_url=book.get("site-url"),
    )
    project.speak(data.get("lang"))
    is_numbered = (data | html).get("number-sections", kind == "book")
    by_chapter = section(data, "crossref").get("chapters", is_numbered)
    project.settings |= {"dialect": "quarto", "numbering": "chapter" if by_chapter else "book"}
    project.output_folders = [
        str(section(data, "project").get("output-dir", "_book")),
        "_book",
        "_site",
        "_freeze",
    ]
    if kind == "book" and not book.get("chapters"):
        raise config.error(["book"], "there is no list of 'chapters'")
    menus = [["chapters"]] if book.get("chapters") else _MENUS
    for *outer, key in menus:
        for bar in as_list(section(data, kind).get(outer[0]) if outer else book):
            path = [kind, *outer, key]
            project.nav += _items(project, section(bar).get(key), config, path)
    known = len(project.chapters)
    if appendices := [*_items(project, book.get("appendices"), config, [kind, "appendices"])]:
        project.nav.append({"Appendices": appendices})
        for page in project.chapters[known:]:
            project.add_to("appendix_pages", page)
    if kind == "website":
        _add_unlisted_pages(project, as_list(section(data, "project").get("render")))
    project.cite_from(
        data.get("bibliography") or book.get("bibliography"), config, ["bibliography"]
    )
    if "bibliography" in project.settings:
        style = str(data.get("csl", ""))
        is_here = style and (folder / style).is_file()
        project.settings["citation_style"] = (
            style if is_here else Path(style).stem or "chicago-author-date"
        )
    project.settings["cells"] = check_options(cell_options_in(data))[0]
    variables = (
        section(project.load("_variables.yml").data)
        if (folder / "_variables.yml").is_file()
        else {}
    )
    about = {
        key: value
        for key, value in book.items()
        if isinstance(value, str) and key in ("title", "subtitle", "author")
    }
    project.settings["substitutions"] = about | flattened(variables)
    project.settings["substitutions"] |= {"profile": ",".join(profiles)} if profiles else {}
    project.note_unused(
        config,
        [],
        f"project {kind} lang profile format execute jupyter bibliography csl number-sections"
        f" {_OWN_OPTIONS}",
    )
    project.note_unused(config, ["project"], "type output-dir render")
    project.note_unused(
        config,
        [kind],
        _OF_THE_BOOK,
    )
    project.note_unused(config, ["format", "html"], f"number-sections {_OWN_OPTIONS}")
    project.note_unused(config, ["execute"], f"enabled freeze cache {_OWN_OPTIONS}")
    return project


def _add_unlisted_pages(project: ForeignProject, patterns: list[object]) -> None:
    """A website has every page in its folder, or those that `render` names, in a menu or not."""
    wanted = [each for each in map(str, patterns) if each[0] != "!"] or ["*"]
    unwanted = [each[1:] for each in map(str, patterns) if each[0] == "!"]
    unwanted += [f"{each}/" for each in project.output_folders]

    def is_among(name: str, some: list[str]) -> bool:
        return any(
            fnmatch(name, each.replace("**/", "*")) or name.startswith(f"{each.rstrip('/')}/")
            for each in some
        )

    files = (path for suffix in _SUFFIXES for path in sorted(project.folder.rglob(f"*{suffix}")))
    names = {path.relative_to(project.folder).as_posix(): path.stem for path in files}
    for name, stem in names.items():
        is_hidden = re.search(r"(?:^|/)(?:[._]|node_modules/|site-packages/)", name)
        is_twin = any(name.rpartition(".")[0] == e.rpartition(".")[0] for e in project.chapters)
        is_page = is_among(name, wanted) and not is_among(name, unwanted)
        if is_page and not (is_hidden or is_twin or stem.lower() == "readme"):
            project.chapters.append(name)
            if name.endswith(".ipynb"):
                project.add_to("notebooks", name)


def _merge(data: dict[str, Any], profile: dict[str, Any]) -> None:
    for key, value in profile.items():
        if isinstance(value, dict) and isinstance(data.get(key), dict):
            _merge(data[key], value)
        elif isinstance(value, list) and isinstance(data.get(key), list):
            data[key] += [each for each in value if each not in data[key]]
        else:
            data[key] = value


def _items(
    project: ForeignProject, entries: Any, config: Document, path: FieldPath
) -> Iterator[NavItem]:
    for at, entry in enumerate(as_list(entries)):
        here = [*path, at]
        if isinstance(entry, list):
            yield from _items(project, entry, config, here)
        elif isinstance(entry, dict) and (title := _title_of_group(entry)):
            head = (
                str(title) if str(title).endswith((".qmd", ".md", ".ipynb")) else entry.get("href")
            )
            pages: list[NavItem] = [project.chapter(head, config, here)] if head else []
            project.add_to("unnumbered_pages", str(pages[0]) if pages else "")
            for key in ("chapters", "contents", "menu"):
                pages += _items(project, entry.get(key), config, [*here, key])
            yield {title_of(project.folder / str(head)) if head == title else str(title): pages}
        elif written := (
            entry.get("href") or entry.get("file") if isinstance(entry, dict) else entry
        ):
            text = entry.get("text") or entry.get("icon") if isinstance(entry, dict) else None
            page = (
                written
                if re.match(r"[a-z]+:", str(written))
                else "---" not in str(written)
                and project.chapter(
                    str(written).lstrip("/").removesuffix(".html"), config, here, *_SUFFIXES
                )
            )
            yield from [{str(text): page} if text else str(page)] * bool(page)


def _title_of_group(entry: dict[str, Any]) -> object:
    return entry.get("part") or entry.get("section") or (entry.get("menu") and entry.get("text"))
