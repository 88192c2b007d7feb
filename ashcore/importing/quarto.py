"""Reads a Quarto book's or website's `_quarto.yml`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ashcore.engine.cells.options import BOOK_OPTIONS, check_options
from ashcore.files.documents import Document, FieldPath
from ashcore.importing.project import ForeignProject, NavItem, as_list, section, title_of
from ashcore.pages.formats.dialects.quarto import cell_options_in, flattened

_OWN_OPTIONS = " ".join(BOOK_OPTIONS)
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
    entries = book.get("chapters") or [
        section(book, bar).get(key) for bar, key in (("navbar", "left"), ("sidebar", "contents"))
    ]
    project.nav = [*_items(project, entries, config, [kind, "chapters"])]
    known = len(project.chapters)
    if appendices := [*_items(project, book.get("appendices"), config, [kind, "appendices"])]:
        project.nav.append({"Appendices": appendices})
        for page in project.chapters[known:]:
            project.add_to("appendix_pages", page)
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
    project.note_unused(config, ["project"], "type output-dir")
    project.note_unused(
        config,
        [kind],
        _OF_THE_BOOK,
    )
    project.note_unused(config, ["format", "html"], f"number-sections {_OWN_OPTIONS}")
    project.note_unused(config, ["execute"], f"enabled freeze cache {_OWN_OPTIONS}")
    return project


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
        elif isinstance(entry, dict) and (title := entry.get("part") or entry.get("section")):
            head = (
                str(title) if str(title).endswith((".qmd", ".md", ".ipynb")) else entry.get("href")
            )
            pages: list[NavItem] = [project.chapter(head, config, here)] if head else []
            project.add_to("unnumbered_pages", str(pages[0]) if pages else "")
            pages += _items(
                project, entry.get("chapters") or entry.get("contents"), config, [*here, "chapters"]
            )
            yield {title_of(project.folder / str(head)) if head == title else str(title): pages}
        elif written := (
            entry.get("href") or entry.get("file") if isinstance(entry, dict) else entry
        ):
            text = entry.get("text") if isinstance(entry, dict) else None
            page = (
                written
                if "://" in str(written)
                else "---" not in str(written) and project.chapter(written, config, here)
            )
            yield from [{str(text): page} if text else str(page)] * bool(page)
