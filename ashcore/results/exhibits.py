"""Defines tables, figures and files: the results that a page shows as blocks."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from ashcore.errors import suggest
from ashcore.results.frames import by_name, column_name, is_frame, select_columns

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element


class _Exhibit:
    caption: str

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and _shown(other) == _shown(self)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.caption!r}>"


def _shown(exhibit: object) -> dict[str, Any]:
    return {name: value for name, value in vars(exhibit).items() if not name.startswith("_")}


class Table(_Exhibit):
    """Rows under named columns; a page numbers it and offers it as CSV.

    A row is a sequence of cells or a mapping by column. `rows` may be a data frame, whose columns
    are taken by name and whose row labels are kept. `formats` maps a column to a Python
    format spec, such as `".1%"` or `","`, for the numbers in the page; the CSV keeps them whole.
    """

    _labels = 0  # This many of the first columns hold a data frame's row labels.
    _note = ""  # The note gives the full size of a data frame that was cut short.
    _is_frame = False  # This is True if ashcore converted a data frame to this table.
    # For a frame cut short, this is the index of the "…" row and the frame's full number of rows.
    _gap: list[int] | None = None
    _specs: list[str] | None = None  # This gives formats by position, when columns share a name.

    def __init__(
        self,
        columns: Iterable[str],
        rows: Iterable[Iterable[Any]],
        caption: str = "",
        *,
        formats: Mapping[str, str] | None = None,
    ) -> None:
        self.columns = [column_name(column) for column in columns]
        if is_frame(rows):  # Iterating over a data frame would give its columns, not its rows.
            self.columns, rows, self._labels = select_columns(self.columns, rows)
        self.rows = [self._cells(row, number) for number, row in enumerate(rows, 1)]
        self.caption = str(caption)
        self.formats = dict(formats or {})
        for column, spec in self.formats.items():
            if column not in self.columns:
                raise ValueError(f"formats: no column '{column}'{suggest(column, self.columns)}")
            format(0, spec)  # Fail on a bad spec now, while the author's line is in the traceback.

    def column(self, name: str) -> list[Any]:
        """Return the cells of one column, from top to bottom."""
        if name not in self.columns:
            raise ValueError(f"the table has no column '{name}'{suggest(name, self.columns)}")
        if self.columns.count(name) > 1:
            raise ValueError(f"the table has several columns called '{name}'; rename them")
        index = self.columns.index(name)
        return [row[index] for row in self.rows]

    def _column_formats(self) -> list[str]:
        return self._specs or [self.formats.get(column, "") for column in self.columns]

    def _cells(self, row: Iterable[Any], number: int) -> list[Any]:
        row = by_name(row, self.columns)
        if isinstance(row, Mapping):
            if missing := [column for column in self.columns if column not in row]:
                raise ValueError(f"row {number} of the table has no '{missing[0]}'")
            return [row[column] for column in self.columns]
        if isinstance(row, str | bytes) or not isinstance(row, Iterable):
            raise ValueError(f"row {number} of the table is {row!r}, not a list of cells")
        cells = list(row)
        if len(cells) != len(self.columns):
            counts = f"{len(cells)} cells for {len(self.columns)} columns"
            raise ValueError(f"row {number} of the table has {counts}")
        return cells


class Figure(_Exhibit):
    """A picture that a page numbers and shows inline.

    `svg` is an xml.etree element, SVG text or a Matplotlib figure; the attribute is always text.
    With `format="png"` a Matplotlib figure is drawn as a bitmap, as its dense marks always are.
    """

    _recipe: Any = None  # The recipe records the call that drew an ashcore chart.

    def __init__(
        self, svg: Element | str | bytes | Any, caption: str = "", *, format: str = "svg"
    ) -> None:
        # Import this late, so that an analysis with no figure never loads the XML parser.
        from ashcore.results.svg import svg_text

        self.svg = svg_text(svg, format)
        self._recipe = getattr(svg, "recipe", None)
        self.caption = str(caption)


class File(_Exhibit):
    """A file to publish with the book. A page shows an image as a figure, and links to the rest.

    `name` is a bare file name, such as `"game.html"`. Text is stored as UTF-8.
    """

    def __init__(self, name: str, data: bytes | str, caption: str = "") -> None:
        if not name.strip(". ") or any(char in '/\\:*?"<>|' or char < " " for char in name):
            raise ValueError(f"{name!r} is not a bare file name, such as 'game.html'")
        if not isinstance(data, str | bytes | bytearray):
            raise ValueError(f"the data of {name} must be bytes or text, not {type(data).__name__}")
        self.name = name
        self.data = data.encode() if isinstance(data, str) else bytes(data)
        self.caption = str(caption)


class Rich(_Exhibit):
    """Holds an object's own rendering: HTML, Markdown, LaTeX, or a Plotly figure as JSON."""

    def __init__(self, form: str, text: str, caption: str = "") -> None:
        self.form = form
        self.text = text
        self.caption = caption
