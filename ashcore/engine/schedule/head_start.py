"""Starts importing a book's packages at once when nothing is cached, as that takes the longest.

The book has not been read yet, so this guesses at its first task. A wrong guess costs only time.
"""

import re
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from ashcore.engine.cache.fingerprints import Fingerprints
from ashcore.engine.cache.places import Places
from ashcore.engine.cache.store import CACHE_FOLDER
from ashcore.engine.settings import Settings
from ashcore.engine.tasks.task import FROZEN_FOLDER, Task, analysis_files

if TYPE_CHECKING:
    from ashcore.engine.schedule.pool import Pool

_CODE = re.compile(r"""(?m)^(run|script): *["']?([\w.:/-]+)""")
_CELL = re.compile(r"(?ms)^```\{(?:python|code-cell)\}[^\n]*\n(.*?)^```")
_IMPORT_IN_NOTEBOOK = re.compile(r'(?:"|\\n)((?:import|from) \w[\w., ]*)(?=\\n|")')


def head_start(root: Path, docs: Path) -> "Pool | None":
    """Return a pool that is already at work, or None if the book may have nothing to run."""
    root = root.resolve()
    has_results = (root / CACHE_FOLDER / "results").exists() or (root / FROZEN_FOLDER).exists()
    if has_results or not (task := _first_task(root, docs)):
        return None
    from ashcore.engine.schedule.pool import Pool, can_fork, server_for

    if not can_fork():
        return None
    pool, places = Pool(), Places(root)
    with suppress(OSError):
        pool.server(
            *server_for(task, places, True), lambda: Fingerprints(places, Settings(), pool.hashes)
        )
    return pool


def _first_task(root: Path, docs: Path) -> Task | None:
    with suppress(OSError, ValueError):
        for file in analysis_files(root):
            found = dict(_CODE.findall((root / file).read_text("utf-8", "replace")))
            return Task("", file, "", run=found.get("run"), script=found.get("script"))
        for page in (p for each in ("md", "qmd", "ipynb") for p in sorted(docs.rglob(f"*.{each}"))):
            pattern = _IMPORT_IN_NOTEBOOK if page.suffix == ".ipynb" else _CELL
            if cells := pattern.findall(page.read_text("utf-8", "replace")):
                folder = page.parent.resolve().relative_to(root).as_posix()
                return Task("", "", "", cwd=folder, cells=[(code, False) for code in cells])
    return None
