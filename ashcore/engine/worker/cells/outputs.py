"""Collects what a cell prints and displays, in order."""

import ctypes
import io
import itertools
import os
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from .terminal import lines_on_screen

OWN_FORM = "application/x-ashcore"  # A display bundle holds ashcore's own objects under this type.

_MOST_BYTES = 2**20  # The text that one cell prints is cut off at this size.
_REDRAWS = re.compile(rb"\r|\x1b\[\d*A")  # A progress bar does this at moments that vary.
_TIMING = re.compile(
    r"CPU times: |Wall time: |Compiler : |Parser   : |The slowest run took .* longer"
    # This line of the pattern matches `%timeit` reports and tqdm's progress bars.
    r"|.* per loop \(mean ± std|.*\[\d[\d:]+(?:<[\d:?]+)?, .*(?:/s|s/\w+).*\]"
)


class _ErrorStream(io.FileIO):
    """Standard error. It notes where each message stands among what standard output was given."""

    def __init__(self) -> None:
        super().__init__(2, "w", closefd=False)
        self.turns: list[tuple[int, int]] = []  # Each has both streams' sizes before a message.

    def write(self, data: Any, /) -> int:
        if bytes(data).strip() and not (self.turns and _REDRAWS.search(data)):
            with suppress(Exception):
                sys.stdout.flush()
            printed, warned = (os.fstat(descriptor).st_size for descriptor in (1, 2))
            if not self.turns or self.turns[-1][0] != printed:
                self.turns.append((printed, warned))
        return super().write(data)


class Outputs:
    """Collects a cell's outputs. It redirects stdout and stderr to files, to catch C code's too."""

    def __init__(self, folder: str) -> None:
        self._items: list[Any] = []
        self._named: dict[str, list[tuple[list[Any], Any]]] = {}
        self._stable_ids: dict[str, str] = {}
        self._clears_before_next = False
        self._readers = {}
        for descriptor, stream in enumerate(("stdout", "stderr"), 1):
            path = os.path.join(folder, f"cell.{stream}")
            os.dup2(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_APPEND), descriptor)
            self._readers[stream] = io.FileIO(path)
        self._errors = _ErrorStream()
        sys.stderr = io.TextIOWrapper(self._errors, "utf-8", "backslashreplace", write_through=True)

    def add(self, item: Any, display_id: str | None = None, is_update: bool = False) -> None:
        self._collect_printed()
        places = self._named.setdefault(display_id, []) if display_id else []
        for items, at in places:
            items[at : at + 1] = [item]
        if not is_update:
            self._append(item)
            places.append((self._items, len(self._items) - 1))

    def display(
        self, bundle: Any, metadata: Any, display_id: str | None = None, is_update: bool = False
    ) -> None:
        """Add the best of an object's representations, which `bundle` holds by media type."""
        from ashcore.results.rich import from_bundle, without_addresses

        text = {"result": without_addresses(bundle.get("text/plain", ""))}
        made = bundle.get(OWN_FORM) or from_bundle(bundle, metadata or {}, self._stable_ids)
        self.add(made or text, display_id, is_update)

    def clear(self, waits: bool = False) -> None:
        """Drop the cell's outputs so far. With `waits`, do so only if another one follows."""
        self._collect_printed()
        self._clears_before_next = waits
        self._items = self._items if waits else []

    def take(self) -> list[Any]:
        self._collect_printed()
        items = self._items
        self.clear()
        return items

    def _append(self, item: Any) -> None:
        if self._clears_before_next:
            self._items, self._clears_before_next = [], False
        self._items.append(item)

    def _collect_printed(self) -> None:
        from ashcore.results.rich import without_addresses

        with suppress(Exception):
            sys.stdout.flush()
            sys.stderr.flush()
            ctypes.CDLL(None).fflush(None)
        for stream, parts in itertools.groupby(self._printed(), lambda part: part[0]):
            lines = lines_on_screen(b"".join(data for _, data in parts).decode(errors="replace"))
            for is_timing, run in itertools.groupby(lines, lambda line: bool(_TIMING.match(line))):
                self._append({"timing" if is_timing else stream: without_addresses("\n".join(run))})

    def _printed(self) -> Iterator[tuple[str, bytes]]:
        """Yield what each stream was given since the last call, in order."""
        turns, self._errors.turns = self._errors.turns, []
        ends = {name: os.fstat(each.fileno()).st_size for name, each in self._readers.items()}
        limits = {name: each.tell() + _MOST_BYTES for name, each in self._readers.items()}
        printed = [*(size for size, _ in turns), ends["stdout"]]
        warned = [*(size for _, size in turns[1:]), ends["stderr"], ends["stderr"]]
        for sizes in zip(printed, warned, strict=False):
            for (name, reader), size in zip(self._readers.items(), sizes, strict=True):
                if data := reader.read(max(min(size, limits[name]) - reader.tell(), 0)):
                    yield name, data
        for name, reader in self._readers.items():
            if ends[name] > limits[name]:
                reader.seek(ends[name])
                yield name, f"\n[cut at the limit of {_MOST_BYTES // 2**20} MB]\n".encode()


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
