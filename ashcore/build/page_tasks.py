"""Finds the pages that have cells before any page is converted, so that they run in parallel."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from ashcore.engine.tasks.page_task import shared_runs
from ashcore.engine.tasks.task import Task, analysis_files
from ashcore.pages.model.sources import PageSource
from ashcore.pages.model.tags import CELL, CELL_INFO, own_names
from ashcore.pages.page_code import keys_written, task_of
from ashcore.pages.parse.conversion import SiteMarkdown
from ashcore.pages.parse.scanner import Scan

_HAS_CELLS = re.compile(f"{CELL_INFO}|{CELL}")
_INCLUDE = "--8<--"


class PageFile(NamedTuple):
    """A page that the site generator has found and has not converted yet."""

    path: str  # The path is relative to the docs folder.
    text: str
    read: Callable[[], PageSource | None]  # This reads the page, or returns None if `live: false`.


class PageTasks:
    def __init__(self, root: Path, markdown: SiteMarkdown) -> None:
        self._root = root
        self.by_page: dict[str, Task] = {}
        self._markdown = markdown
        self._keys_used: dict[str, set[str]] = {}
        self._runs: dict[str, Task] = {}

    def find(self, files: Iterable[PageFile], other_texts: Iterable[str] = ()) -> dict[str, Task]:
        """Return a task for each page that has code cells, except cells that a plugin adds later.

        A page's task must store each variable that other pages use, so the tags in `files` and in
        `other_texts` (the text of the remaining pages) are searched for such uses.
        """
        files, sources = list(files), []
        likely = (each for each in files if _HAS_CELLS.search(each.text) or _INCLUDE in each.text)
        for source in filter(None, (each.read() for each in likely)):
            if not source.has_own_markdown:
                source = replace(source, markdown=self._markdown.with_includes(source.markdown))
            sources += [source] if _HAS_CELLS.search(source.markdown) else []
        options = (each.options for each in sources if isinstance(each.options, Mapping))
        named = [str(each["name"]) for each in options if "name" in each]
        names = own_names([*named, *(Path(file).stem for file in analysis_files(self._root))])
        scans = [Scan(source, names, self._markdown.probe_for(source)) for source in sources]
        if any(is_named(scan.source) for scan in scans):
            self._keys_used = keys_written([*(each.text for each in files), *other_texts])
        return {task.file: task for scan in scans if (task := self.of_scan(scan))}

    def of_scan(self, scan: Scan) -> Task | None:
        return task_of(scan, self._keys_used)

    def to_run(self) -> list[Task]:
        """Return the tasks to run. A translation with the same cells shares its original's run."""
        self._runs = shared_runs(self.by_page.values())
        return [*{task.file: task for task in self._runs.values()}.values()]

    def run_of(self, task: Task) -> str:
        """Return the task's id or, if translations share one run, the id of that run."""
        return self._runs.get(task.file, task).id


def is_named(source: PageSource) -> bool:
    """Return whether the page may have given itself a name, by which other pages can use it."""
    return "name" in str(source.options)
