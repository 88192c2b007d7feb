"""Collects what a cell prints and displays, in order."""

import ctypes
import io
import itertools
import os
import re
import sys
from contextlib import suppress
from typing import Any

OWN_FORM = "application/x-ashcore"  # A display bundle holds ashcore's own objects under this type.

_MOST_BYTES = 2**20  # The text that one cell prints is cut off at this size.
_TERMINAL_CODE = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
_TIMING = re.compile(
    r"CPU times: |Wall time: |Compiler : |Parser   : |The slowest run took .* longer"
    # This line of the pattern matches `%timeit` reports and tqdm's progress bars.
    r"|.* per loop \(mean ± std|.*\[\d[\d:]+(?:<[\d:?]+)?, .*(?:/s|s/\w+).*\]"
)


class Outputs:
    """Collects a cell's outputs. It redirects stdout and stderr to files, to catch C code's too."""

    def __init__(self, folder: str) -> None:
        self._items: list[Any] = []
        self._named: dict[str, tuple[list[Any], int]] = {}
        self._readers = {}
        for descriptor, stream in enumerate(("stdout", "stderr"), 1):
            path = os.path.join(folder, f"cell.{stream}")
            os.dup2(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_APPEND), descriptor)
            self._readers[stream] = io.FileIO(path)

    def add(self, item: Any, display_id: str | None = None, is_update: bool = False) -> None:
        self._collect_printed()
        if not is_update:
            self._items.append(item)
            self._named[display_id or ""] = self._items, len(self._items) - 1
        elif display_id in self._named:
            items, at = self._named[display_id]
            items[at : at + 1] = [item]

    def display(self, bundle: Any, display_id: str | None = None, is_update: bool = False) -> None:
        """Add the best of an object's representations, which `bundle` holds by media type."""
        from ashcore.results.rich import from_bundle, without_addresses

        text = {"result": without_addresses(bundle.get("text/plain", ""))}
        self.add(bundle.get(OWN_FORM) or from_bundle(bundle) or text, display_id, is_update)

    def clear(self) -> None:
        self._collect_printed()
        self._items = []

    def take(self) -> list[Any]:
        self._collect_printed()
        items, self._items = self._items, []
        return items

    def _collect_printed(self) -> None:
        from ashcore.results.rich import without_addresses

        with suppress(Exception):
            sys.stdout.flush()
            sys.stderr.flush()
            ctypes.CDLL(None).fflush(None)
        for stream, reader in self._readers.items():
            text = reader.read(_MOST_BYTES).decode(errors="replace")
            if reader.tell() < reader.seek(0, os.SEEK_END):
                text += f"\n[cut at the limit of {_MOST_BYTES // 2**20} MB]\n"
            # Keep only the text after a line's last carriage return, as a terminal would show it.
            lines = _TERMINAL_CODE.sub("", text).removesuffix("\n").split("\n") if text else []
            kept = [line.rstrip("\r").rpartition("\r")[2] for line in lines]
            for is_timing, run in itertools.groupby(kept, lambda line: bool(_TIMING.match(line))):
                printed = without_addresses("\n".join(run))
                self._items.append({"timing" if is_timing else stream: printed})


def own_form(value: Any) -> Any:
    """Convert a value to a Table, Figure or File. A false result leaves it to IPython."""
    from ashcore.results import Figure, File, Table
    from ashcore.results.frames import is_a
    from ashcore.results.plots import matplotlib_svg
    from ashcore.results.rich import drawn
    from ashcore.results.shown_frames import shown_frame

    if isinstance(value, Table | Figure | File):
        return value
    if is_a(value, "matplotlib.figure", "Figure"):
        has_content = value.axes or value.lines or value.texts or value.images or value.subfigs
        return has_content and Figure(matplotlib_svg(value, "svg", bbox_inches="tight"))
    if is_a(value, "xml.etree.ElementTree", "Element") and value.tag.endswith("svg"):
        return Figure(value)
    if is_a(value, "plotly.basedatatypes", "BaseFigure") or is_a(value, "altair", "TopLevelMixin"):
        return drawn(value)
    return shown_frame(value)
