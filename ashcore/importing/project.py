"""Describes another tool's project in the terms of a `mkdocs.yml`."""

import glob
import os
import re
from dataclasses import dataclass, field
from importlib.resources import files as package_files
from pathlib import Path
from typing import Any

from ashcore.errors import InputError, suggest
from ashcore.files.documents import Document, FieldPath, yaml_document
from ashcore.files.text import read_text

NavItem = str | dict[str, Any]


@dataclass
class ForeignProject:
    """`left` has the place and a description of each thing that could not be carried over."""

    folder: Path
    site: dict[str, str] = field(default_factory=dict)  # These are `site_name` and its like.
    settings: dict[str, Any] = field(default_factory=dict)
    nav: list[NavItem] = field(default_factory=list)
    chapters: list[str] = field(default_factory=list)
    output_folders: list[str] = field(default_factory=list)
    left: list[tuple[str, str]] = field(default_factory=list)
    language: str = ""

    def speak(self, code: object) -> None:
        """Take the book's language, if the theme has it. `de-AT` falls back on `de`."""
        known = package_files("material") / "templates/partials/languages"
        codes = (str(code), re.split("[-_]", str(code))[0])
        self.language = next((each for each in codes if (known / f"{each}.html").is_file()), "")

    def load(self, name: str) -> Document:
        document = yaml_document(read_text(self.folder / name, name), name, allows_repeats=True)
        if not isinstance(document.data, dict | list):
            raise InputError(f"{name}: should be a mapping of settings")
        return document

    def chapter(self, written: object, config: Document, path: FieldPath, *suffixes: str) -> str:
        """Add the chapter that a config names, with or without its suffix, and return its path."""
        files = (self.folder / f"{written}{each}" for each in ("", *suffixes))
        if not (file := next((each for each in files if each.is_file()), None)):
            others = (p.relative_to(self.folder).as_posix() for p in self.folder.rglob("*.*"))
            raise config.error(path, f"there is no chapter '{written}'{suggest(written, others)}")
        if not file.resolve().is_relative_to(self.folder.resolve()):
            raise config.error(path, f"the chapter '{written}' is outside the project")
        name = Path(os.path.normpath(file)).relative_to(self.folder).as_posix()
        if file.suffix.lower() not in (".md", ".qmd", ".ipynb"):
            self.left.append(
                (config.place(path), f"the chapter {name}, as no reader has its format")
            )
            return ""
        self.chapters.append(name)
        return name

    def add_to(self, setting: str, page: str) -> None:
        self.settings.setdefault(setting, []).extend([glob.escape(page)] * bool(page))

    def describe(self, **given: object) -> None:
        self.site |= {
            key: " ".join(text.split()) for key, each in given.items() if (text := names(each))
        }

    def cite_from(self, files: object, config: Document, path: FieldPath) -> None:
        for name in map(str, as_list(files)):
            if not name.lower().endswith((".bib", ".bibtex")) or not (self.folder / name).is_file():
                self.left.append(
                    (config.place(path), f"the bibliography {name}, which is no BibTeX file here")
                )
            else:
                self.settings.setdefault("bibliography", []).append(name)

    def note_unused(self, config: Document, path: list[str], used: str) -> None:
        """Note each key of a mapping in the config, apart from the words in `used`."""
        for key in section(config.data, *path).keys() - used.split():
            self.left.append((config.place([*path, key]), "a setting"))


def section(data: Any, *keys: str) -> dict[str, Any]:
    for key in keys:
        data = data.get(key) if isinstance(data, dict) else None
    return data if isinstance(data, dict) else {}


def as_list(value: object) -> list[Any]:
    return value if isinstance(value, list) else [value] * (value is not None)


def names(value: object) -> str:
    """Return a text, or a list of people, as one text."""
    parts = (each.get("name") if isinstance(each, dict) else each for each in as_list(value))
    return ", ".join(
        " ".join(map(str, p.values())) if isinstance(p, dict) else str(p) for p in parts if p
    )


def title_of(page: Path) -> str:
    """Return a page's title, to name the section of the navigation that it opens."""
    found = re.search(
        r"""(?m)^(?:title: *["']?|(?:\s*(?:"source": \[?)?")?# +)([^{"\\\n]+)""",
        read_text(page, page.name),
    )
    return found[1].strip(" '") if found else page.stem
