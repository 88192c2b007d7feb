"""Gives the path and the content of each download that a site offers under `results/`."""

import csv
import hashlib
import io
import re
from typing import Any
from urllib.parse import quote

from ashcore.results import Figure, File, Table
from ashcore.results.decode import Exhibit, Key, as_text
from ashcore.results.exhibits import Rich

RESULTS_FOLDER = "results"
MANIFEST_PATH = f"{RESULTS_FOLDER}/manifest.json"

_IMAGE_SUFFIXES = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".avif", ".svg")
# A spreadsheet runs text that starts so, unless it is only a sign or a signed number.
_FORMULA = re.compile(r"(?![+-](?:[\d.,]+%?)?\Z)(?:\s*[=+\-@＝＋－＠]|[\t\r])")
_LONGEST_NAME = 60
_RICH_SUFFIXES = {"html": "html", "markdown": "txt", "latex": "tex", "plotly": "json"}


def is_image(file: File) -> bool:
    return file.name.lower().endswith(_IMAGE_SUFFIXES)


def result_path(analysis: str) -> str:
    return f"{RESULTS_FOLDER}/{analysis}.json"


def slug(key: Key) -> str:
    """Return a key as a safe file name or id. Different keys differ even if case is ignored."""
    dotted = ".".join(key)
    plain = ".".join(re.sub(r"[^\w-]", "-", step) for step in key).lower()[:_LONGEST_NAME]
    if plain == dotted and all(key):
        return plain
    return f"{plain.strip('.')}-{hashlib.sha256(ascii(key).encode()).hexdigest()[:6]}"


def exhibit_path(key: Key, exhibit: Exhibit) -> str:
    stem = f"{RESULTS_FOLDER}/{key[0]}/{slug(key[1:])}"
    if isinstance(exhibit, File):
        return f"{stem}/{exhibit.name}"
    if isinstance(exhibit, Rich):
        return f"{stem}.{_RICH_SUFFIXES[exhibit.form]}"
    return f"{stem}.csv" if isinstance(exhibit, Table) else f"{stem}.svg"


def exhibit_url(key: Key, exhibit: Exhibit) -> str:
    return quote(exhibit_path(key, exhibit))


def exhibit_bytes(exhibit: Exhibit) -> bytes:
    if isinstance(exhibit, File):
        return exhibit.data
    if isinstance(exhibit, Rich):
        return exhibit.text.encode(errors="replace")
    if isinstance(exhibit, Figure):
        return exhibit.svg.encode()
    text = io.StringIO()
    dots = exhibit._gap[0] if exhibit._gap else None
    rows = [exhibit.columns, *(row for at, row in enumerate(exhibit.rows) if at != dots)]
    csv.writer(text).writerows([_csv_cell(cell) for cell in row] for row in rows)
    # Excel needs a byte order mark to read UTF-8. Pure ASCII goes without, to suit other tools.
    content = text.getvalue()
    return content.encode("ascii" if content.isascii() else "utf-8-sig", errors="replace")


def _csv_cell(cell: Any) -> str:
    """Return a cell's text, with an apostrophe in front if a spreadsheet would run it."""
    text = "" if cell is None else as_text(cell)
    return f"'{text}" if isinstance(cell, str | list) and _FORMULA.match(text) else text
