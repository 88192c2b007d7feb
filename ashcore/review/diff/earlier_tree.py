"""Makes a copy of the repository as it was at a git ref, plus the git-ignored files it needs."""

import filecmp
import os
import shutil
import sys
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from ashcore.build.checkout import Checkout
from ashcore.engine import git
from ashcore.engine.cache.store import CACHE_FOLDER
from ashcore.engine.frozen.computing import FrozenFirst
from ashcore.engine.outcome import TaskOutcome
from ashcore.engine.schedule.computing import RunToEnd
from ashcore.engine.worker.disk import is_within, names_in
from ashcore.publish.built import BuiltBook

_PATH_KINDS = ("file", "source", "log", "exists", "folder", "link")


class EarlierTree:
    """A copy of the repository as it was at a git ref.

    A book in `/a/b` is copied to `folder/a/b`, so that its code's `../` paths stay inside the copy.
    """

    def __init__(self, root: Path, ref: str, folder: Path) -> None:
        self._today = root
        self._folder = folder
        self._top = git.top_of(root)
        self._ignored = git.ignored_paths(self._top)
        self.commit = git.resolve(root, ref)
        self.root = self._mirror(root)
        git.export(self._top, self.commit, self._mirror(self._top))

    def build(
        self, earlier: Checkout, new: Mapping[str, TaskOutcome], say: Callable[[str], None]
    ) -> BuiltBook:
        """Build the book at the ref. Copy in any git-ignored files that it asks for, and retry."""
        written = (each.name for outcome in new.values() for each in outcome.wrote)
        products = {os.path.normpath(self._today / name) for name in written}
        self.copy_ignored(new, products)
        with self.restoring(products):
            while True:
                # What was frozen then is what was published then, whatever today's private data is.
                run = RunToEnd(say, self._today / CACHE_FOLDER, self.replacements())
                built = earlier.build(FrozenFirst(run, say, checks_private=False))
                if not self.copy_ignored(built.outcomes, products):
                    return built

    def replacements(self) -> dict[str, str]:
        """Map each `sys.path` entry inside the working tree to the same folder in this copy."""
        mirrored = {e: self._mirror(Path(e).resolve()) for e in sys.path if self._is_kept(e)}
        return {entry: str(folder) for entry, folder in mirrored.items() if folder.is_dir()}

    def copy_ignored(self, outcomes: Mapping[str, TaskOutcome], products: Collection[str]) -> bool:
        """Copy in the git-ignored files that these runs used. Return whether any was copied.

        `products` are files that the working tree's code wrote. One is copied only if a task that
        needs it has failed.
        """
        copied = False
        failed = (each for each in outcomes.values() if each.failure)
        needed = {each.name for outcome in failed for each in outcome.inputs}
        names = list(_paths_used(outcomes.values(), self._today))
        for name in names:
            path = os.path.normpath(self._today / name)
            if path in products and name not in needed:
                continue
            for today in map(Path, {path, os.path.realpath(path)}):
                there = self._mirror(today)
                if (
                    os.path.exists(today)
                    and not self._is_kept(str(today))
                    and not os.path.lexists(there)
                ):
                    there.parent.mkdir(parents=True, exist_ok=True)
                    there.mkdir() if today.is_dir() else shutil.copy(today, there)
                    copied = True
        self._copy_times(names)
        return copied

    def _copy_times(self, names: Iterable[str]) -> None:
        """Give the copied files today's modification times, as code may pick the newest file.

        Python modules are left alone, since their times decide whether they are compiled again.
        """
        for today in {(self._today / name).resolve() for name in names if name[-3:] != ".py"}:
            there = self._mirror(today)
            if os.path.exists(today) and there.exists() and there.resolve() == there:
                times = today.stat()
                os.utime(there, ns=(times.st_atime_ns, times.st_mtime_ns))

    @contextmanager
    def restoring(self, products: Iterable[str]) -> Iterator[None]:
        """On exit, restore the files outside the repository that the earlier code overwrote."""
        outside = [p for p in products if not is_within(p, str(self._top)) and os.path.isfile(p)]
        copies = {p: shutil.copy2(p, self._folder / f"copy-{at}") for at, p in enumerate(outside)}
        try:
            yield
        finally:
            for path, copy in copies.items():
                if not (os.path.exists(path) and filecmp.cmp(path, copy, shallow=False)):
                    shutil.copy2(copy, path)

    def read_from_working_tree(self, outcome: TaskOutcome) -> str | None:
        """Return a file that this run read from the working tree instead of the copy, if any."""
        read = (i.name for i in outcome.inputs if i.kind in ("file", "source") and i.digest)
        return next((os.path.relpath(n, self._top) for n in read if self._is_kept(n)), None)

    def _mirror(self, path: Path) -> Path:
        return self._folder / path.relative_to(path.anchor)

    def _is_kept(self, path: str) -> bool:
        """Return whether a path is in the working tree and is not ignored by git."""
        path = os.path.normpath(path)
        is_ignored = any(is_within(path, ignored) for ignored in self._ignored)
        return is_within(path, str(self._top)) and not is_ignored


def _paths_used(outcomes: Iterable[TaskOutcome], root: Path) -> Iterator[str]:
    for outcome in outcomes:
        yield from (os.path.dirname(each.name) for each in outcome.wrote)
        for kind, name, *_ in outcome.inputs:
            if name.startswith("<") or os.path.isabs(name):
                continue
            if kind == "import":
                yield from (f"{name}.py", f"{name}/__init__.py")
            elif kind in _PATH_KINDS:
                yield name
            if kind == "folder":
                yield from (f"{name}/{entry}" for entry in names_in(str(root / name)) or ())
