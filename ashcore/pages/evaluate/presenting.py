"""Applies a page's own caption, label and rounding to a table or figure."""

import copy
import re
from dataclasses import replace
from typing import Any, TypeGuard

from ashcore.pages.model.downloads import is_image
from ashcore.pages.model.marks import Family, Mark
from ashcore.pages.model.shown import ResultPart
from ashcore.results import Figure, File, Table
from ashcore.results.decode import Exhibit, Key
from ashcore.results.exhibits import Rich
from ashcore.results.redaction.cropping import is_from_plotting_library, without_cropped_parts


def presented(
    exhibit: Exhibit,
    key: Key,
    family: Family | None,
    caption: Any = None,
    label: str = "",
    **limits: Any,
) -> Mark:
    """Prepare a table, figure or file for a page. `limits` say which of its rows to publish."""
    if isinstance(exhibit, File) and not is_image(exhibit):
        part = ResultPart("value", key, has_caption=False)
        return Mark("link", exhibit=exhibit, key=key, part=part)
    check_label(label)
    if label and not family:
        raise ValueError(f"'{label}' needs a number for references to show")
    if _is_plotly(exhibit) and not limits.get("has_all_rows", True):
        from ashcore.results.redaction.plotly_rows import without_undrawn_rows

        exhibit = copy.copy(exhibit)
        exhibit.text = without_undrawn_rows(exhibit.text)
    if _is_plot(exhibit) and not limits.get("has_all_rows", True):
        exhibit = copy.copy(exhibit)
        exhibit.svg = without_cropped_parts(exhibit.svg)
    if caption is not None:
        exhibit = copy.copy(exhibit)
        exhibit.caption = str(caption)
    part = ResultPart("value", key, has_caption=caption is None, **limits)
    mark = Mark("exhibit", exhibit=exhibit, key=key, family=family, label=label, part=part)
    return replace(mark, caption="" if caption is None else str(caption))


def offers_all_rows(exhibit: Exhibit, is_whole: bool) -> bool:
    """Return whether the download has every row. For frames and plots, only if `is_whole`."""
    is_frame = isinstance(exhibit, Table) and exhibit._is_frame
    return is_whole or not (is_frame or _is_plotly(exhibit) or _is_plot(exhibit))


def _is_plot(exhibit: Exhibit) -> TypeGuard[Figure]:
    return isinstance(exhibit, Figure) and is_from_plotting_library(exhibit.svg)


def _is_plotly(exhibit: Exhibit) -> TypeGuard[Rich]:
    return isinstance(exhibit, Rich) and exhibit.form == "plotly"


def check_label(label: str) -> None:
    if not re.fullmatch(r"[\w:.-]*", label):
        rule = "a label holds letters, digits and hyphens, as in 'fig-growth'"
        raise ValueError(f"{rule}, not {label!r}")


def restyled(table: Table, digits: int | None, index: bool) -> Table:
    """Return a copy of a table rounded to `digits`. Special formats, such as percent, are kept."""
    skipped = 0 if index else table._labels
    made = Table(table.columns[skipped:], (row[skipped:] for row in table.rows), table.caption)
    specs = made._specs = table._column_formats()[skipped:]
    made._note = table._note
    if digits is not None and (type(digits) is not int or not 0 <= digits <= 100):
        raise ValueError(f"digits should be a whole number from 0 to 100, not {digits!r}")
    for at, spec in enumerate(specs if digits is not None else ()):
        is_rounding = re.fullmatch(r"(\.\d+[fg])?", spec)
        if is_rounding and {type(row[at]) for row in made.rows} - {int, type(None)}:
            specs[at] = f".{digits}f"
    return made
