"""Finding and reading the analysis files of a book."""

import keyword
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ashcore.errors import InputError
from ashcore.files.documents import Document, load_document
from ashcore.files.text import MEGABYTE

ANALYSES_FOLDER = "config/analyses"
DEFAULT_TIMEOUT = 600.0

_SUFFIXES = (".yml", ".yaml", ".json")
# The page language gives these a meaning, and `manifest` is a file of the published results.
# The list is closed: an analysis may take the name of any other page helper, and then wins.
_RESERVED = {
    *("ref", "output", "source", "given", "manifest"),
    *("range", "dict", "namespace", "loop", "self", "caller", "varargs", "kwargs"),
    *("true", "false", "none", "and", "or", "not", "in", "is", "if", "else"),
}


@dataclass(frozen=True)
class Analysis:
    """One analysis file. If it could not be used, `problem` says why and the rest is blank."""

    name: str
    file: str
    problem: str = ""
    run: str | None = None
    script: str | None = None
    arguments: dict[str, Any] = field(default_factory=dict)
    args: list[str] = field(default_factory=list)
    outputs: dict[str, str] = field(default_factory=dict)
    tier: str = "S"
    timeout: float = DEFAULT_TIMEOUT
    inputs: list[str] | None = None
    needs: list[str] = field(default_factory=list)
    volatile: list[str] = field(default_factory=list)
    volatile_output: list[str] = field(default_factory=list)

    @property
    def command(self) -> str:
        return f"ashcore run {self.name} --fresh"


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


def load_analyses(
    files: list[str], read_fields: Callable[[str], dict[str, Any]]
) -> dict[str, Analysis]:
    analyses: dict[str, Analysis] = {}
    file_of: dict[str, str] = {}
    for file in files:
        name = Path(file).stem
        try:
            _check_name(name, file)
            # Letter case does not count, since on some systems their results would share a file.
            if file_of.setdefault(name.casefold(), file) != file:
                raise InputError(
                    f"{file}: {file_of[name.casefold()]} has the same name; rename one"
                )
            analyses[name] = Analysis(name, file, **read_fields(file))
        except InputError as error:
            analyses[name] = Analysis(name, file, problem=str(error))
    return analyses


def _check_name(name: str, file: str) -> None:
    if name.isidentifier() and name.lower() not in _RESERVED:
        return
    better = re.sub(r"\W+", "_", name).strip("_")
    better = re.sub(r"^([\d_]+?)_?([^\d_].*)", r"\2_\1", better)
    if not better.isidentifier() or keyword.iskeyword(better) or better.lower() in _RESERVED:
        better = f"{better}_analysis" if better.isidentifier() else f"analysis_{better}"
    why = "is reserved" if name.isidentifier() else "is not a name that a page can write"
    raise InputError(f"{file}: '{name}' {why}; rename the file to {better}{Path(file).suffix}")
