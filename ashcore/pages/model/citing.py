"""Reads a book's bibliography when a page first needs it, and again after it is edited."""

from collections.abc import Collection
from pathlib import Path

from ashcore.engine.outcome import Input
from ashcore.engine.settings import Settings
from ashcore.engine.worker.disk import digest_of
from ashcore.errors import InputError
from ashcore.pages.model import bibliography
from ashcore.pages.model.marks import Problem


class Citing:
    def __init__(self, root: Path, settings: Settings, language: str) -> None:
        self.problems: list[Problem] = []
        self.warnings: list[Problem] = []
        self._arguments = root, settings, language
        self._paths = [str(path) for path in bibliography.library_files(root, settings).values()]
        self._library: bibliography.Library | None = None
        self._read: set[Input] = set()
        self._is_used = False

    def begin_page(self) -> None:
        self._is_used = False

    def files_read(self) -> set[Input]:
        """Return the bibliography's files if the current page has used them."""
        return self._read if self._is_used else set()

    def keys(self) -> Collection[str]:
        library = self.library()
        return library.entries if library else ()

    def library(self) -> bibliography.Library | None:
        """Return the bibliography, or None with the reason in `problems` or `warnings`."""
        if not self._is_used:
            self._is_used = True
            was = self._read
            self._read = {Input("source", p, digest_of(p, as_source=True)) for p in self._paths}
            if self._read != was:
                self._load()
        return self._library

    def _load(self) -> None:
        self._library, self.problems = None, []
        if missing := bibliography.what_is_missing():
            self.warnings = [Problem("", missing)]
            return
        try:
            self._library = bibliography.read_library(*self._arguments)
        except InputError as error:
            self.problems = [Problem("", str(error))]
