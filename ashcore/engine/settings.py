"""Reads and checks the book's settings, which are under `extra: {ashcore: {…}}` in mkdocs.yml."""

import math
import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from ashcore.errors import InputError, suggest
from ashcore.files.documents import Document, fold
from ashcore.languages.words import Labels, read_labels

_Rule = tuple[str, Callable[[Any], bool]]

_FLAG: _Rule = ("true or false", lambda value: type(value) is bool)
_TOLERANCE: _Rule = (
    "a number, 0 or more",
    lambda value: type(value) in (int, float) and 0 <= value < math.inf,
)
_PATTERNS: _Rule = (
    "a list of patterns",
    lambda value: isinstance(value, list) and all(isinstance(each, str) for each in value),
)
_RULES: dict[str, _Rule] = {
    "typed_numbers": _FLAG,
    "tolerance": _TOLERANCE,
    "absolute_tolerance": _TOLERANCE,
    "workers": ("a whole number, 1 or more", lambda value: type(value) is int and value >= 1),
    "chromium": ("a program's name or path", lambda value: isinstance(value, str)),
    "skip_pages": _PATTERNS,
    "notebooks": _PATTERNS,
    "publish": ("'shown' or 'all'", lambda value: value in ("shown", "all")),
    "publish_files": _PATTERNS,
    "labels": ("a mapping, as in {de: {Figure: Abbildung}}", lambda v: isinstance(v, Mapping)),
    "math": _FLAG,
    "math_macros": (
        "a mapping of names to LaTeX",
        lambda value: (
            isinstance(value, Mapping)
            and all(isinstance(each, str) for pair in value.items() for each in pair)
        ),
    ),
    "bibliography": ("a .bib file, or a list of them", _PATTERNS[1]),
    "citation_style": ("a style's name or a .csl file", lambda value: isinstance(value, str)),
    "print_skip": _PATTERNS,
    "print_paper": ("a4, a5, b5 or letter", lambda value: value in ("a4", "a5", "b5", "letter")),
    "print_fonts": ("a list of folders", _PATTERNS[1]),
}


@dataclass(frozen=True)
class Settings:
    typed_numbers: bool = False
    tolerance: float = 1e-9
    absolute_tolerance: float = 1e-12
    workers: int | None = None
    chromium: str | None = None
    skip_pages: Sequence[str] = ()
    notebooks: Sequence[str] = ()
    publish: str = "shown"
    publish_files: Sequence[str] = ()
    labels: Labels = field(default_factory=dict)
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
        if _RULES.get(key) is _TOLERANCE:
            value = _number(value)
        if key in ("bibliography", "publish_files") and isinstance(value, str):
            value = [value]
        if key == "publish" and isinstance(value, str):
            value = value.strip().lower()
        if key not in _RULES:
            problems.append(f"{place}: unknown setting{suggest(key, _RULES)}")
        elif key in settings:
            problems.append(f"{place}: the setting '{key}' is repeated")
        elif value is not None and not _RULES[key][1](value):
            problems.append(f"{place}: should be {_RULES[key][0]}, not {value!r}")
        elif value is not None:
            is_labels = key == "labels"
            settings[key] = read_labels(value, config, [*within, typed]) if is_labels else value
    if problems:
        raise InputError("\n".join(problems))
    return Settings(**settings)


def _number(value: Any) -> Any:
    """Convert text such as `1e-6` to a float, because MkDocs's YAML parser leaves it as text."""
    try:
        return float(value) if isinstance(value, str) else value
    except ValueError:
        return value
