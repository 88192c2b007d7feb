"""Reads the cells of a Jupyter notebook, and ignores the outputs that are stored in it."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from ashcore.errors import InputError
from ashcore.files.documents import load_document
from ashcore.files.text import MAX_TEXT_BYTES, FilePath

_LANGUAGE_KEYS = (("kernelspec", "language"), ("language_info", "name"), ("kernelspec", "name"))


class NotebookCell(NamedTuple):
    kind: str  # The kind is "code", "markdown" or "raw".
    text: str
    tags: list[str]
    attachments: dict[str, str]  # This maps the name of each attached picture to a data URL.
    metadata: dict[str, Any] = {}  # noqa: RUF012 (a named tuple's default)
    outputs: tuple[Any, ...] = ()  # These were stored when it was saved, and are never shown.


class Notebook(NamedTuple):
    cells: list[NotebookCell]
    options: object  # These options come from the `ashcore` key of the notebook's metadata.
    metadata: dict[str, Any] = {}  # noqa: RUF012 (a named tuple's default)


def read_notebook(path: FilePath, name: str) -> Notebook:
    # The notebook format allows only UTF-8.
    data = load_document(path, name, limit=4 * MAX_TEXT_BYTES, encoding="utf-8").data
    if isinstance(data, dict) and "worksheets" in data:
        raise InputError(f"{name}: notebook format 3 is too old; open it in Jupyter and save it")
    if not isinstance(data, dict) or not isinstance(data.get("cells"), list):
        raise InputError(f"{name}: not a notebook: it has no list of cells")
    metadata = data["metadata"] if isinstance(data.get("metadata"), dict) else {}
    language = _language(metadata)
    if not language.lower().startswith(("python", "ipython")):
        raise InputError(f"{name}: its kernel is {language}, and only Python notebooks can be run")
    cells = []
    for number, cell in enumerate(data["cells"], 1):
        try:
            cells.append(_cell(cell))
        except (LookupError, TypeError, AttributeError):
            raise InputError(f"{name}: cell {number}: damaged: it needs a type and text") from None
    return Notebook(cells, metadata.get("ashcore"), metadata)


def _language(metadata: dict[str, Any]) -> str:
    for section, key in _LANGUAGE_KEYS:
        fields = metadata.get(section)
        if isinstance(fields, Mapping) and fields.get(key):
            return str(fields[key])
    return "python"


def _cell(cell: Mapping[str, Any]) -> NotebookCell:
    attachments = {
        name: f"data:{kind};base64,{''.join(''.join(data).split())}"
        for name, forms in (cell.get("attachments") or {}).items()
        for kind, data in forms.items()
    }
    tags = [tag.replace("_", "-") for tag in (cell.get("metadata") or {}).get("tags") or ()]
    text = "".join(cell["source"]).replace("\r\n", "\n")
    return NotebookCell(
        cell["cell_type"].lower(),
        text,
        tags,
        attachments,
        dict(cell.get("metadata") or {}),
        tuple(cell.get("outputs") or ()),
    )
