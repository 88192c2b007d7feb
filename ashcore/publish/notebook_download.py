"""Writes the notebook that a page offers for download, with only the cells that the page shows."""

import json
import re
from typing import Any

from ashcore.files.notebook import NotebookCell
from ashcore.pages.cross_references import CrossReferences
from ashcore.pages.formats.jupyter import CELL_BREAK
from ashcore.pages.html.plain import readable_markdown
from ashcore.pages.model.marks import LivePage
from ashcore.pages.model.placeholders import TOKEN, read_token

_HIDES = re.compile(r"\{%(?! (?:call|endcall|box|endbox)\b)")
_METADATA = {
    "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
    "language_info": {"name": "python"},
}


def notebook_download(page: LivePage, references: CrossReferences) -> bytes:
    """Return the notebook as JSON, without its hidden cells, stored outputs or metadata."""
    cells = page.source.notebook.cells
    read = page.source.markdown.split(CELL_BREAK)
    code = [cell for cell in cells if cell.kind == "code"]
    texts = page.markdown.split(CELL_BREAK)
    shown = []
    for at, text in enumerate(texts):
        marks = [page.marks[read_token(token)[1]] for token in TOKEN.findall(text)]
        is_text = len(texts) == len(cells) and cells[at].kind != "code"
        if (listing := next((m for m in marks if m.kind == "code"), None)) and not is_text:
            shown += code[int(re.sub(r"\D", "", listing.expression)) - 1 :][:1]
        elif text.strip() and not any(mark.kind == "open" for mark in marks):
            # Use the cell's source only if no `{% if %}` or the like can have hidden any of it.
            is_as_written = len(texts) == len(cells) and not _HIDES.search(read[at])
            as_shown = references.finish_file(readable_markdown(page, text), page.source.url)
            shown.append(cells[at] if is_as_written else NotebookCell("markdown", as_shown, [], {}))
    notebook = {"cells": [*map(_as_json, shown)], "metadata": _METADATA}
    text = json.dumps(notebook | {"nbformat": 4, "nbformat_minor": 4}, indent=1, ensure_ascii=False)
    return f"{text}\n".encode(errors="backslashreplace")


def _as_json(cell: NotebookCell) -> dict[str, Any]:
    data = {"cell_type": cell.kind, "metadata": {"tags": cell.tags} if cell.tags else {}}
    attachments = {
        name: dict([url.removeprefix("data:").split(";base64,")])
        for name, url in cell.attachments.items()
        if f"attachment:{name}" in cell.text.replace("%20", " ")
    }
    extra: dict[str, Any] = {"attachments": attachments} if attachments else {}
    extra |= {"execution_count": None, "outputs": []} if cell.kind == "code" else {}
    return data | extra | {"source": cell.text.splitlines(keepends=True)}
