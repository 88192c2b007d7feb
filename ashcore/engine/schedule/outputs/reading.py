"""Reads the files that a script lists under `outputs` as values."""

from pathlib import Path
from typing import Any

from ashcore.engine.tasks.task import Task
from ashcore.errors import InputError
from ashcore.files.csv_table import read_table
from ashcore.files.documents import load_document
from ashcore.files.text import MAX_TEXT_BYTES, read_bytes, read_text
from ashcore.results import Figure, File
from ashcore.results.encode import encode_values


def read_outputs(analysis: Task, root: Path) -> dict[str, Any]:
    for key, name in analysis.outputs.items():
        if not (root / name).is_file():
            raise InputError(f"{analysis.file}: outputs.{key}: this run did not write {name}")
    outputs, options = analysis.outputs.items(), analysis.output_options
    return encode_values({key: _read(root / name, name, options[key]) for key, name in outputs})


def _read(path: Path, name: str, options: dict[str, Any]) -> Any:
    match path.suffix.lower():
        case ".json" | ".yml" | ".yaml":
            return load_document(path, name, limit=MAX_TEXT_BYTES).data
        case ".csv" | ".tsv":
            return read_table(path, name, **options)
        case ".txt":
            return read_text(path, name, **options).strip()
    data = read_bytes(path, name)
    try:
        return Figure(data) if path.suffix.lower() == ".svg" else File(path.name, data)
    except ValueError as error:
        raise InputError(f"{name}: {error}") from None
