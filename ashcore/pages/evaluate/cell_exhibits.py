"""Gives a cell's figures and tables their captions, and joins several into one with panels."""

from collections.abc import Iterator
from dataclasses import replace
from math import ceil

from ashcore.engine.cells.options import CAPTION_OPTIONS, NAMES_ITS_FIGURE, Cell
from ashcore.pages.evaluate.presenting import offers_all_rows, presented
from ashcore.pages.model.downloads import is_image
from ashcore.pages.model.marks import Family, Mark
from ashcore.pages.model.numbering import letters
from ashcore.results import File, Table
from ashcore.results.decode import Exhibit, Key
from ashcore.results.exhibits import Rich

_PREFIXES: dict[Family, str] = {"figure": "fig", "table": "tbl"}


def cell_exhibits(
    cell: Cell, exhibits: dict[Key, Exhibit], is_whole: bool
) -> dict[Key, list[Mark]]:
    """Return the marks to show in place of each output. Panels get the edges of their figure."""
    shown: dict[Key, list[Mark]] = {}
    for family in _PREFIXES:
        own = {key: each for key, each in exhibits.items() if _family(each, cell) == family}
        shown |= _OfOneFamily(cell, family, own, is_whole).marks()
    return shown


def unused_captions(cell: Cell, marks: list[Mark]) -> Iterator[str]:
    """Yield a warning for each option that has more captions than the cell has outputs for."""
    count = sum(mark.kind == "exhibit" for mark in marks)
    for option in sorted((cell.options.keys() - {"code-summary"}) & {*CAPTION_OPTIONS}):
        if isinstance(given := cell.options[option], list) and 0 < count < len(given):
            found = f"'{option}' has {len(given)} captions, and the cell shows {count}"
            yield f"{found}. Put a caption that has a comma in quotes"
        elif not count and any(mark.kind == "output" and mark.content != "error" for mark in marks):
            yield f"'{option}' is not shown, as the cell gives only text"


def unrun_exhibit(cell: Cell) -> list[Mark]:
    """Return an empty figure or table for a cell that is not run, so that references to it hold."""
    label = str(cell.options.get("label", ""))
    if not (label.startswith(("fig-", "tbl-")) or (label and NAMES_ITS_FIGURE in cell.options)):
        return []
    family: Family = "table" if label.startswith("tbl-") else "figure"
    caption = cell.options.get(f"{_PREFIXES[family]}-cap", "")
    said = str(caption[0] if caption and isinstance(caption, list) else caption)
    whole = Mark("panels", content=1, family=family, label=label, caption=said)
    subcaptions = cell.options.get(f"{_PREFIXES[family]}-subcap")
    count = len(subcaptions) if isinstance(subcaptions, list) else 0
    panels = [Mark("target", label=f"{label}-{n}", letter=letters(n)) for n in range(1, count + 1)]
    return [whole, *panels, Mark("text", "[not run]"), Mark("panels_end")]


def _family(output: Exhibit, cell: Cell) -> Family:
    if NAMES_ITS_FIGURE in cell.options and "fig-cap" in cell.options:
        return "figure"
    is_named_table = "tbl-cap" in cell.options or str(cell.options.get("label")).startswith("tbl-")
    is_table = isinstance(output, Table) or (isinstance(output, Rich) and is_named_table)
    return "table" if is_table else "figure"


class _OfOneFamily:
    """Arranges either the figures or the tables of a cell."""

    def __init__(
        self, cell: Cell, family: Family, exhibits: dict[Key, Exhibit], is_whole: bool
    ) -> None:
        self._options, self._family, self._is_whole = cell.options, family, is_whole
        self._exhibits, self._prefix = exhibits, _PREFIXES[family]
        label = str(cell.options.get("label", ""))
        self._label = (
            label
            if label.startswith(f"{self._prefix}-") or NAMES_ITS_FIGURE in cell.options
            else ""
        )
        downloads = {k for k, e in exhibits.items() if isinstance(e, File) and not is_image(e)}
        self._keys = [key for key in exhibits if key not in downloads]
        rows = cell.options.get("layout-nrow")
        self._columns = cell.options.get("layout-ncol") or (rows and ceil(len(self._keys) / rows))

    def marks(self) -> dict[Key, list[Mark]]:
        downloads = self._exhibits.keys() - self._keys
        shown = {key: [self._presented(key, 0, None, None, "")] for key in downloads}
        caption = self._options.get(f"{self._prefix}-cap")
        has_own_captions = all(self._exhibits[key].caption for key in self._keys)
        has_one_name = caption or (self._label and not has_own_captions) or self._subcaptions
        is_one = self._keys[1:] and has_one_name and not isinstance(caption, list)
        members = [
            (self._panel if is_one else self._alone)(*each) for each in enumerate(self._keys)
        ]
        shown |= {key: [each] for key, each in zip(self._keys, members, strict=True)}
        if not (is_one or (self._columns and members[1:])):
            return shown
        # Text that was printed between the panels stays between them, in one column.
        are_adjacent = int(self._keys[-1][-1]) - int(self._keys[0][-1]) < len(self._keys)
        whole = Mark("panels", content=(are_adjacent and self._columns) or 1)
        if is_one and (caption or self._label):
            key = (*self._keys[0][:-1], self._prefix)
            whole = replace(whole, family=self._family, label=self._label, identity=key)
            whole = replace(whole, caption=str(caption or ""))
        shown[self._keys[0]].insert(0, whole)
        shown[self._keys[-1]].append(Mark("panels_end"))
        return shown

    @property
    def _subcaptions(self) -> object:
        return self._options.get(f"{self._prefix}-subcap")

    def _nth(self, option: str, index: int) -> str | None:
        given = self._options.get(option)
        found = (given if isinstance(given, list) else [given])[index : index + 1]
        return str(found[0]) if found and not isinstance(found[0], bool | None) else None

    def _alone(self, index: int, key: Key) -> Mark:
        label, caption = "" if index else self._label, self._nth(f"{self._prefix}-cap", index)
        is_numbered = label or caption or self._exhibits[key].caption
        label = label or (f"{self._label}-{index + 1}" if self._label and is_numbered else "")
        return self._presented(key, index, self._family if is_numbered else None, caption, label)

    def _panel(self, index: int, key: Key) -> Mark:
        mark = self._presented(key, index, None, self._nth(f"{self._prefix}-subcap", index), "")
        if not (self._subcaptions or self._columns):
            return mark
        label = self._label and f"{self._label}-{index + 1}"
        return replace(mark, letter=letters(index + 1), label=label)

    def _presented(
        self, key: Key, index: int, family: Family | None, caption: str | None, label: str
    ) -> Mark:
        has_rows = offers_all_rows(self._exhibits[key], self._is_whole)
        mark = presented(self._exhibits[key], key, family, caption, label, has_all_rows=has_rows)
        described = "" if mark.kind == "link" else self._nth("fig-alt", index) or ""
        width = str(self._options.get("out-width", ""))
        return replace(mark, keys=(".".join(key),), text=described, width=width)
