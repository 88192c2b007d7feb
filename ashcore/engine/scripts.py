"""A script's `outputs`: kept apart from an earlier run's, and read as results."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from ashcore.engine.analysis import Analysis
from ashcore.engine.fingerprints import digest_data
from ashcore.errors import InputError
from ashcore.files.csv_table import read_table
from ashcore.files.documents import load_document
from ashcore.files.text import MAX_TEXT_BYTES, read_bytes, read_text
from ashcore.results import Figure, File
from ashcore.results.encode import encode_values

ASIDE_SUFFIX = ".ashcore-previous"


@contextmanager
def leftovers_set_aside(analysis: Analysis, root: Path) -> Iterator[None]:
    """An output that the run does not write is put back, even by the next build after a kill."""
    paths = sorted({root / name for name in analysis.outputs.values()})
    with ExitStack() as stack:
        for path in paths:
            stack.enter_context(_lock(path))
            aside = path.with_name(f".{path.name}{ASIDE_SUFFIX}")
            stack.callback(_put_back, aside, path)
            if path.is_file():
                path.replace(aside)
        yield


def _lock(path: Path) -> Any:
    """Two builds must not write one file at once, whichever cache each uses."""
    from filelock import FileLock  # slow to import, and only scripts need it

    owner = os.getuid() if hasattr(os, "getuid") else ""
    name = f"ashcore-{digest_data([owner, str(path)])[:24]}.lock"
    return FileLock(Path(tempfile.gettempdir(), name))


def _put_back(aside: Path, path: Path) -> None:
    if path.exists():
        aside.unlink(missing_ok=True)
    elif aside.exists():
        aside.replace(path)


def read_outputs(analysis: Analysis, root: Path) -> dict[str, Any]:
    for key, name in analysis.outputs.items():
        if not (root / name).is_file():
            raise InputError(f"{analysis.file}: outputs.{key}: this run did not write {name}")
    return encode_values({key: _read(root / name, name) for key, name in analysis.outputs.items()})


def _read(path: Path, name: str) -> Any:
    match path.suffix.lower():
        case ".json" | ".yml" | ".yaml":
            return load_document(path, name, limit=MAX_TEXT_BYTES).data
        case ".csv" | ".tsv":
            return read_table(path, name)
        case ".txt":
            return read_text(path, name).strip()
    data = read_bytes(path, name)
    try:
        return Figure(data) if path.suffix.lower() == ".svg" else File(path.name, data)
    except ValueError as error:
        raise InputError(f"{name}: {error}") from None
