"""Reads and checks the book's settings, which are under `extra: {ashcore: {…}}` in mkdocs.yml."""

import os
import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from math import inf
from typing import Any

from ashcore.engine.cells.options import BOOK_OPTIONS, check_options
from ashcore.errors import InputError, suggest
from ashcore.files.documents import Document, fold
from ashcore.languages.words import Labels, read_labels


def _is_text_list(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(each, str) for each in value)


def _is_text_mapping(value: Any) -> bool:
    return isinstance(value, Mapping) and _is_text_list([*value, *value.values()])


def _bytes_in(size: object) -> float | None:
    """Return the bytes in a size such as "1.5 GB", or None. A bare number counts megabytes."""
    found = re.fullmatch(r"(?i)\s*(\d+(?:\.\d+)?)\s*(?:([kmgt])(?:i?b)?)?\s*", str(size))
    return float(found[1]) * 1024.0 ** " kmgt".index((found[2] or "m").lower()) if found else None


_FLAG = ("true or false", lambda value: type(value) is bool)
_TOLERANCE = ("a number, 0 or more", lambda size: type(size) in (int, float) and 0 <= size < inf)
_PATTERNS = ("a list of patterns", _is_text_list)
_RULES: dict[str, tuple[str, Callable[[Any], bool]]] = {
    "typed_numbers": _FLAG,
    "tolerance": _TOLERANCE,
    "absolute_tolerance": _TOLERANCE,
    "workers": ("a whole number, 1 or more", lambda value: type(value) is int and value >= 1),
    "checkpoint_memory": ("a size, as in 500 MB or 4 GB, or 0", lambda v: _bytes_in(v) is not None),
    "chromium": ("a program's name or path", lambda value: isinstance(value, str)),
    "skip_pages": _PATTERNS,
    "notebooks": _PATTERNS,
    "publish": ("'shown' or 'all'", lambda value: value in ("shown", "all")),
    "publish_files": _PATTERNS,
    "labels": ("a mapping, as in {de: {Figure: Abbildung}}", lambda v: isinstance(v, Mapping)),
    "numbering": ("'book' or 'chapter'", lambda value: value in ("book", "chapter")),
    "unnumbered_pages": _PATTERNS,
    "appendix_pages": _PATTERNS,
    "subpages": ("a mapping of pages to the pages that they are sections of", _is_text_mapping),
    "dialect": ("'myst' or 'quarto'", lambda value: value in ("myst", "quarto")),
    "substitutions": ("a mapping of names to text", _is_text_mapping),
    "other_books": ("a mapping of names to addresses", _is_text_mapping),
    "cells": ("a mapping, as in {echo: false}", lambda value: isinstance(value, Mapping)),
    "math": _FLAG,
    "math_macros": ("a mapping of names to LaTeX", _is_text_mapping),
    "bibliography": ("a .bib file, or a list of them", _is_text_list),
    "citation_style": ("a style's name or a .csl file", lambda value: isinstance(value, str)),
    "print_skip": _PATTERNS,
    "print_paper": ("a4, a5, b5 or letter", lambda value: value in ("a4", "a5", "b5", "letter")),
    "print_fonts": ("a list of folders", _is_text_list),
}


@dataclass(frozen=True)
class Settings:
    typed_numbers: bool = False
    tolerance: float = 1e-9
    absolute_tolerance: float = 1e-12
    workers: int | None = None
    checkpoint_memory: float | None = None  # This is in bytes.
    chromium: str | None = None
    skip_pages: Sequence[str] = ()
    notebooks: Sequence[str] = ()
    publish: str = "shown"
    publish_files: Sequence[str] = ()
    labels: Labels = field(default_factory=dict)
    numbering: str = "book"
    unnumbered_pages: Sequence[str] = ()
    appendix_pages: Sequence[str] = ()
    subpages: Mapping[str, str] = field(default_factory=dict)
    dialect: str = ""
    substitutions: Mapping[str, str] = field(default_factory=dict)
    other_books: Mapping[str, str] = field(default_factory=dict)
    cells: Mapping[str, Any] = field(default_factory=dict)
    math: bool = False
    math_macros: Mapping[str, str] = field(default_factory=dict)
    bibliography: Sequence[str] = ()
    citation_style: str = "apa"
    print_skip: Sequence[str] = ()
    print_paper: str = "a4"
    print_fonts: Sequence[str] = ()
    # The fields below come from the rest of mkdocs.yml, and not from ashcore's settings.
    has_own_maths: bool = False
    docs_folder: str = "docs"
    site_folder: str = "site"
    is_printing: bool = False  # The command that makes a PDF or an EPUB sets this one.

    @property
    def worker_count(self) -> int:
        if hasattr(os, "sched_getaffinity"):
            return self.workers or len(os.sched_getaffinity(0))
        return self.workers or os.cpu_count() or 1


def read_settings(given: object, config: Document) -> Settings:
    """Return the checked settings. This avoids pydantic, whose import would slow every build."""
    within = ["extra", "ashcore"]
    if not isinstance(given, Mapping | None):
        raise config.error(within, f"should be a mapping of settings, not {given!r}")
    settings: dict[str, Any] = {}
    problems = []
    for typed, value in (given or {}).items():
        key, place = fold(typed), config.place([*within, str(typed)])
        if _RULES.get(key) is _TOLERANCE and isinstance(value, str):
            with suppress(ValueError):  # MkDocs's YAML parser leaves `1e-6` as text.
                value = float(value)
        if key in ("bibliography", "publish_files") and isinstance(value, str):
            value = [value]
        if key in ("publish", "numbering", "dialect") and isinstance(value, str):
            value = value.strip().lower()
        if key not in _RULES:
            problems.append(f"{place}: unknown setting{suggest(key, _RULES)}")
        elif key in settings:
            problems.append(f"{place}: the setting '{key}' is repeated")
        elif value is not None and not _RULES[key][1](value):
            problems.append(f"{place}: should be {_RULES[key][0]}, not {value!r}")
        elif value is not None and key == "labels":
            settings[key] = read_labels(value, config, [*within, typed])
        elif value is not None and key == "cells":
            settings[key], errors, unknown = check_options(value)
            errors += [f"'{n}' is for one cell" for n in settings[key] if n not in BOOK_OPTIONS]
            problems += [
                f"{place}: {e.replace('is ignored', 'is unknown')}" for e in errors + unknown
            ]
        elif value is not None:
            settings[key] = _bytes_in(value) if key == "checkpoint_memory" else value
    if problems:
        raise InputError("\n".join(problems))
    return Settings(**settings)
