"""Reads a Jupyter Book's `_config.yml` and `_toc.yml`, or a MyST project's `myst.yml`."""

import glob
import posixpath
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ashcore.files.documents import Document, FieldPath
from ashcore.importing.project import ForeignProject, NavItem, as_list, section, title_of
from ashcore.pages.formats.dialects.myst_directives import options_of_settings

_SUFFIXES = (".md", ".ipynb", ".rst", ".Rmd")
_CHILDREN = ("parts", "chapters", "sections", "subtrees", "entries", "children")


def read_jupyter_book(folder: Path, name: str) -> ForeignProject:
    project = _started(folder)
    has_config = (folder / "_config.yml").is_file()
    config = project.load("_config.yml") if has_config else Document({}, "_config.yml")
    data, sphinx = section(config.data), section(config.data, "sphinx", "config")
    project.describe(
        site_name=data.get("title") or folder.name,
        site_author=data.get("author"),
        site_description=data.get("description"),
        site_url=section(data, "html").get("baseurl"),
    )
    project.speak(sphinx.get("language"))
    project.settings["labels"] = {"Figure": "Fig."}
    _add_contents(project, project.load("_toc.yml"))
    project.cite_from(data.get("bibtex_bibfiles"), config, ["bibtex_bibfiles"])
    execute = section(data, "execute")
    is_off = execute.get("execute_notebooks") in ("off", False)
    if is_off:
        project.left.append(
            (
                config.place(["execute"]),
                "stored outputs. Every cell will run, unless you set eval: false",
            )
        )
    own = {key.removeprefix("nb_"): value for key, value in sphinx.items()}
    given = {
        "execution_allow_errors": execute.get("allow_errors"),
        "output_stderr": execute.get("stderr_output"),
    }
    project.settings["cells"] = options_of_settings(given | own)
    substitutions = section(data, "parse", "myst_substitutions") | section(
        sphinx, "myst_substitutions"
    )
    project.settings["substitutions"] = {str(key): str(text) for key, text in substitutions.items()}
    macros = section(sphinx, "mathjax3_config", "tex", "macros") | section(
        sphinx, "mathjax_config", "TeX", "Macros"
    )
    project.settings["math_macros"] = _macros(macros)
    others = section(sphinx, "intersphinx_mapping").items()
    project.settings["other_books"] = {str(k): str(as_list(v)[0]) for k, v in others if v}
    project.note_unused(
        config,
        [],
        "title author description bibtex_bibfiles execute parse sphinx html only_build_toc_files",
    )
    project.note_unused(config, ["html"], "baseurl")
    project.note_unused(config, ["execute"], "execute_notebooks allow_errors stderr_output cache")
    project.note_unused(config, ["sphinx"], "config")
    project.note_unused(
        config,
        ["sphinx", "config"],
        "myst_substitutions mathjax3_config mathjax_config intersphinx_mapping"
        " language nb_remove_code_source nb_remove_code_outputs nb_output_stderr",
    )
    return _finished(project)


def read_myst(folder: Path, name: str) -> ForeignProject:
    project = _started(folder)
    config = project.load(name)
    data = section(config.data, "project")
    project.describe(
        site_name=data.get("title") or section(config.data, "site").get("title") or folder.name,
        site_author=data.get("authors") or data.get("author"),
        site_description=data.get("description"),
    )
    numbering = data.get("numbering")
    is_numbered = numbering is True or any(
        section(numbering).get(k) for k in ("title", "titles", "headings")
    )
    if "toc" in data:
        project.nav = [*_items(project, data["toc"], config, ["project", "toc"], is_numbered)]
        project.add_to("unnumbered_pages", "".join(project.chapters[:1]))
    elif (folder / "_toc.yml").is_file():
        _add_contents(project, project.load("_toc.yml"))
    else:
        project.nav = [*_items(project, [{"pattern": "**/*"}], config, ["project"], is_numbered)]
    found = [path.relative_to(folder).as_posix() for path in sorted(folder.glob("*.bib"))]
    project.cite_from(data.get("bibliography", found), config, ["project", "bibliography"])
    project.settings["math_macros"] = _macros(section(data, "math"))
    project.settings["cells"] = options_of_settings(section(data, "settings"))
    project.note_unused(config, [], "version project")
    project.note_unused(
        config, ["project"], "id title author authors description toc numbering bibliography math"
    )
    return _finished(project)


def _started(folder: Path) -> ForeignProject:
    return ForeignProject(
        folder, settings={"dialect": "myst", "subpages": {}}, output_folders=["_build"]
    )


def _finished(project: ForeignProject) -> ForeignProject:
    settings = project.settings
    if len({*settings.get("unnumbered_pages", ())}) < len(project.chapters):
        settings["numbering"] = "chapter"
    else:
        settings.pop("unnumbered_pages", None)
    settings |= {"citation_style": "chicago-author-date"} if "bibliography" in settings else {}
    return project


def _macros(given: dict[str, Any]) -> dict[str, str]:
    """Return macros as text. MathJax lists a count of arguments too, and MyST may add a title."""
    texts = (
        each.get("macro") if isinstance(each, dict) else as_list(each)[0]
        for each in given.values()
        if each
    )
    return dict(
        zip((str(name) for name, each in given.items() if each), map(str, texts), strict=True)
    )


def _add_contents(project: ForeignProject, toc: Document) -> None:
    if isinstance(toc.data, dict) and "root" not in toc.data and "file" not in toc.data:
        raise toc.error([], "there is no 'root' page")
    is_numbered = bool(
        section(toc.data, "defaults").get("numbered")
        or section(toc.data, "options").get("numbered")
    )
    entries = toc.data
    if isinstance(entries, dict):
        root = entries.get("root") or entries["file"]
        project.nav.append(project.chapter(root, toc, ["root"], *_SUFFIXES))
        entries = [
            {key: value for key, value in entries.items() if key not in ("root", "file", "title")}
        ]
    project.nav += _items(project, entries, toc, [], is_numbered)
    project.add_to("unnumbered_pages", "".join(project.chapters[:1]))


def _items(
    project: ForeignProject,
    entries: Any,
    toc: Document,
    path: FieldPath,
    is_numbered: bool,
    above: str = "",
) -> Iterator[NavItem]:
    for at, entry in enumerate(as_list(entries)):
        here = [*path, at] if path or isinstance(toc.data, list) else []
        if not isinstance(entry, dict):
            raise toc.error(here, f"should be a mapping, as in 'file: intro', not {entry!r}")
        numbered = bool(
            entry.get("numbered", section(entry, "options").get("numbered", is_numbered))
        )
        written = [entry["file"]] if entry.get("file") else _matching(project, entry)
        pages = [page for each in written if (page := project.chapter(each, toc, here, *_SUFFIXES))]
        for page in () if numbered else pages:
            project.add_to("unnumbered_pages", page)
        parent = above or "".join(project.chapters[:1])
        if (above and numbered) or (pages and _lists_its_pages(project.folder / parent)):
            project.settings["subpages"] |= {page: parent for page in pages if page != parent}
        inner = [
            item
            for key in _CHILDREN
            for item in _items(
                project, entry.get(key), toc, [*here, key], numbered, "".join(pages[-1:]) or above
            )
        ]
        title = entry.get("caption") or entry.get("title") or entry.get("part")
        if entry.get("url"):
            yield {str(title or entry["url"]): str(entry["url"])}
        elif inner and (title or pages):
            yield {str(title or title_of(project.folder / pages[0])): [*pages, *inner]}
        else:
            yield from [{str(title): pages[0]}] if title and len(pages) == 1 else [*pages, *inner]


def _lists_its_pages(page: Path) -> bool:
    return b"{tableofcontents}" in page.read_bytes()


def _matching(project: ForeignProject, entry: dict[str, Any]) -> list[str]:
    pattern = str(entry.get("glob") or entry.get("pattern") or "")
    names = sorted(
        n.replace("\\", "/") for n in glob.glob(pattern, root_dir=project.folder, recursive=True)
    )
    pages = (
        n for n in names if posixpath.splitext(n)[1] in _SUFFIXES and not n.startswith("_build")
    )
    return [name for name in pages if name not in project.chapters]
