"""Defines `Task`, the engine's unit of work, and finds a book's analysis files."""

import json
import shlex
from dataclasses import dataclass, field, fields
from functools import cached_property
from pathlib import Path
from typing import Any

from ashcore.engine.digests import digest_data
from ashcore.engine.worker.cells.expressions import Expression
from ashcore.files.documents import Document, load_document
from ashcore.files.text import MEGABYTE

ANALYSES_FOLDER = "config/analyses"
FROZEN_FOLDER = "config/frozen"
DEFAULT_TIMEOUT = 600.0
GLUING_PAGE = "glued_in_"  # This starts the name that we give a page whose values others use.

_SUFFIXES = (".yml", ".yaml", ".json")


@dataclass(frozen=True)
class Task:
    """A unit of work: an analysis, one combination of an analysis's matrix, or a page's cells.

    `digest` is the hash of the analysis file, and is empty for a page. If the file is invalid,
    `problem` holds the error and the later fields have their defaults.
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
    max_age: float | None = None  # A result may be reused for this many seconds.
    publish: str | None = None  # This is "shown", "all", or None to follow the book's setting.
    needs: list[str] = field(default_factory=list)
    volatile: list[str] = field(default_factory=list)
    volatile_output: list[str] = field(default_factory=list)
    params: dict[str, Any] = field(default_factory=dict)
    # Each output's options say how to read it, such as a CSV file's separator.
    output_options: dict[str, dict[str, Any]] = field(default_factory=dict)
    # Each cell is its code and a flag that says whether it may raise an error.
    cells: list[tuple[str, bool]] = field(default_factory=list)
    # This maps a cell's number to the width and height of its figures, in inches.
    figure_sizes: dict[str, tuple[float | None, float | None]] = field(default_factory=dict)
    # `wanted` maps each name in the page's tags to the number of cells above each tag that uses it.
    wanted: dict[str, list[int]] = field(default_factory=dict)
    expressions: list[Expression] = field(default_factory=list)  # The tags hold this Python.
    shared_path: str = ""  # A page and all its translations have this path in common.

    @cached_property
    def id(self) -> str:
        """An id that is unique in the book, the same in every build, and safe as a file name."""
        if not self.params:
            return self.name
        return f"{self.name}-{digest_data(sorted(self.params.items()))[:12]}"

    @cached_property
    def key(self) -> str:
        """A digest of the task's definition. A stored result is reused only under the same key."""
        left_out = ("digest", "wanted", "expressions", "shared_path", "publish")
        return digest_data([getattr(self, f.name) for f in fields(self) if f.name not in left_out])

    @property
    def way(self) -> str:
        """The kind of code that the worker runs: "cells", "script" or "function"."""
        return "cells" if self.cells else "script" if self.script else "function"

    @property
    def options_place(self) -> str:
        """A phrase for error messages that says where to set options such as `timeout`."""
        if self.digest:
            return f"in {self.file}"
        is_notebook = self.file.lower().endswith(".ipynb")
        return f"under 'ashcore' in the {'metadata' if is_notebook else 'front matter'}"

    @property
    def label(self) -> str:
        """The task's name with its parameters, such as `growth(rate=0.05, fee=0)`."""
        params = ", ".join(f"{name}={show_value(value)}" for name, value in self.params.items())
        name = self.authors_name if self.name.startswith(GLUING_PAGE) else self.name
        return f"{name}({params})" if params else name

    @property
    def authors_name(self) -> str:
        """The name that the author gave the task, or else its page's file."""
        is_given = self.name.isidentifier() and not self.name.startswith(GLUING_PAGE)
        return self.name if is_given or self.digest else self.file

    @property
    def command(self) -> str:
        name = shlex.quote(self.authors_name)
        settings = (shlex.quote(f"{key}={show_value(v)}") for key, v in self.params.items())
        return f"ashcore run {' --set '.join([name, *settings])} --fresh"


def show_value(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, default=str)


def analysis_files(root: Path) -> list[str]:
    """Return the paths of the book's analysis files, skipping editors' lock and swap files."""
    folder = root / ANALYSES_FOLDER
    names = sorted(path.name for path in folder.iterdir()) if folder.is_dir() else []
    kept = (name for name in names if not name.startswith((".", "~$")))
    return [f"{ANALYSES_FOLDER}/{name}" for name in kept if name.lower().endswith(_SUFFIXES)]


def open_analysis_file(root: Path, file: str) -> Document:
    return load_document(root / file, file, limit=MEGABYTE)
