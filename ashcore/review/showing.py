"""Shortens long values for reports, and saves the pictures that reports show."""

import base64
import itertools
import mimetypes
import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ashcore.errors import InputError
from ashcore.pages.model.downloads import exhibit_bytes, slug
from ashcore.results import Figure, File, Table
from ashcore.results.decode import Key, as_plain_json, as_text, map_leaves
from ashcore.results.exhibits import Rich
from ashcore.review.wording import Part

ABSENT = "(absent)"

_DATA_VALUE = re.compile(r'data-value="([^"]*)"')
_CONTEXT = 40
_VALUES_LISTED = 8


def brief(value: Any) -> Any:
    return map_leaves(value, lambda leaf, _: _brief_leaf(leaf))


def _brief_leaf(value: Any) -> Any:
    if isinstance(value, File):
        return f"{value.name}, sha256 {as_plain_json(value)['sha256'][:12]}"
    if isinstance(value, Table | Figure):
        return f"a {type(value).__name__.lower()}"
    return f"a piece of {value.form}" if isinstance(value, Rich) else as_plain_json(value)


def rounded_apart(old: Any, new: Any) -> Part:
    """Return two values as text, with floats cut to the fewest digits that tell them apart."""
    for digits in range(4, 18):
        part = Part(_rounded(old, digits), _rounded(new, digits))
        if part.old != part.new:
            return part
    return Part(repr(old), repr(new))  # The values print alike, as 1 and "1" do.


def _rounded(value: Any, digits: int) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{key}: {_rounded(each, digits)}" for key, each in value.items())
    if isinstance(value, list):
        return f"[{', '.join(_rounded(each, digits) for each in value)}]"
    if isinstance(value, float):
        return repr(float(f"{value:.{max(digits, len(f'{abs(value):.0f}'))}g}"))
    return "" if value == ABSENT else as_text(value)


def figure_change(old: str, new: str) -> tuple[str, str]:
    """Return the data values that differ between two charts, or else the first differing markup."""
    pairs = itertools.zip_longest(*map(_DATA_VALUE.findall, (old, new)), fillvalue=ABSENT)
    if moved := [pair for pair in pairs if pair[0] != pair[1]]:
        more = ", …" if len(moved) > _VALUES_LISTED else ""
        before, after = (", ".join(side) for side in zip(*moved[:_VALUES_LISTED], strict=True))
        return f"marks at {before}{more}", f"marks at {after}{more}"
    return excerpts(old, new)


def excerpts(old: str, new: str) -> tuple[str, str]:
    """Return a short excerpt of each text, around the first place where they differ."""
    at = next((at for at, (a, b) in enumerate(itertools.zip_longest(old, new)) if a != b), 0)
    start, end = max(0, at - _CONTEXT), at + _CONTEXT

    def excerpt(text: str) -> str:
        return f"{'…' * (start > 0)}{text[start:end]}{'…' * (end < len(text))}"

    return excerpt(old), excerpt(new)


def picture_suffix(picture: Figure | File) -> str:
    return os.path.splitext(picture.name)[1] if isinstance(picture, File) else ".svg"


def data_url(picture: Figure | File) -> str:
    """Return a picture as a data URL for an `<img>`, in which an SVG cannot run scripts."""
    kind = mimetypes.types_map.get(picture_suffix(picture).lower(), "image/png")
    return f"data:{kind};base64,{base64.b64encode(exhibit_bytes(picture)).decode()}"


def save_pictures(pictures: Sequence[Figure | File], key: Key, folder: Path) -> list[str]:
    """Save the old and the new picture in `folder`, and return their paths."""
    paths = []
    for side, picture in zip(("old", "new"), pictures, strict=False):
        path = folder / f"{slug(key)}.{side}{picture_suffix(picture)}"
        save(path, exhibit_bytes(picture))
        paths.append(path.as_posix())
    return paths


def save(path: Path, content: bytes) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    except OSError as error:
        raise InputError(f"{path}: cannot be written: {error.strerror}") from None
