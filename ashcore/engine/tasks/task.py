"""A unit of work, and where the files that define them are."""

import json
import shlex
from dataclasses import dataclass, field, fields
from functools import cached_property
from pathlib import Path
from typing import Any

from ashcore.engine.digests import digest_data
from ashcore.files.documents import Document, load_document
from ashcore.files.text import MEGABYTE

ANALYSES_FOLDER = "config/analyses"
DEFAULT_TIMEOUT = 600.0

_SUFFIXES = (".yml", ".yaml", ".json")


@dataclass(frozen=True)
class Task:
    """An analysis, one combination of its matrix, or the cells of a page.

    `digest` is that of `file`, or empty if the file holds more than the task and is no input of it.
    If the file could not be used, `problem` says why and the rest is blank.
    """

    name: str
    file: str
    digest: str
    problem: str = ""
    run: str | None = None
    script: str | None = None
    arguments: dict[str, Any] = field(default_factory=dict)
    args: list[str] = field(default_factory=list)
    outputs: dict[str, str] = field(default_factory=dict)
    cwd: str = "."
    tier: str = "S"
    timeout: float = DEFAULT_TIMEOUT
    inputs: list[str] | None = None
    max_age: float | None = None  # in seconds
    publish: str | None = None  # "shown" or "all"; by default, as the book's setting says
    needs: list[str] = field(default_factory=list)
    volatile: list[str] = field(default_factory=list)
    volatile_output: list[str] = field(default_factory=list)
    params: dict[str, Any] = field(default_factory=dict)
    output_options: dict[str, dict[str, Any]] = field(default_factory=dict)  # how to read a CSV
    cells: list[tuple[str, bool]] = field(default_factory=list)  # code, and whether it may raise
    # For each name that a page's tags use, how many cells stand above each such tag.
    wanted: dict[str, list[int]] = field(default_factory=dict)
    twin: str = ""  # the same for a page and its translations

    @cached_property
    def id(self) -> str:
        """Unique in the book, the same in every build, and safe as a file's name."""
        if not self.params:
            return self.name
        return f"{self.name}-{digest_data(sorted(self.params.items()))[:12]}"

    @cached_property
    def key(self) -> str:
        """A digest of its definition. A stored result serves only a task with the same key."""
        return digest_data(
            [
                getattr(self, f.name)
                for f in fields(self)
                if f.name not in ("digest", "wanted", "twin", "publish")
            ]
        )

    @property
    def way(self) -> str:
        """How a worker runs it."""
        return "cells" if self.cells else "script" if self.script else "function"

    @property
    def options_place(self) -> str:
        """Where its author writes keys such as `timeout`, as a message should say it."""
        if self.digest:
            return f"in {self.file}"
        is_notebook = self.file.lower().endswith(".ipynb")
        return f"under 'ashcore' in the {'metadata' if is_notebook else 'front matter'}"

    @property
    def label(self) -> str:
        """Such as `growth(rate=0.05, fee=0)`."""
        params = ", ".join(f"{name}={show_value(value)}" for name, value in self.params.items())
        return f"{self.name}({params})" if params else self.name

    @property
    def command(self) -> str:
        name = self.name if self.name.isidentifier() else shlex.quote(self.file)
        settings = (shlex.quote(f"{key}={show_value(v)}") for key, v in self.params.items())
        return f"ashcore run {' --set '.join([name, *settings])} --fresh"


def show_value(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, default=str)


def analysis_files(root: Path) -> list[str]:
    """Hidden names are editors' lock and swap files."""
    folder = root / ANALYSES_FOLDER
    names = sorted(path.name for path in folder.iterdir()) if folder.is_dir() else []
    return [
        f"{ANALYSES_FOLDER}/{name}"
        for name in names
        if name.lower().endswith(_SUFFIXES) and not name.startswith((".", "~$"))
    ]


def open_analysis_file(root: Path, file: str) -> Document:
    return load_document(root / file, file, limit=MEGABYTE)
