"""Checks the files in which a task caches its own results, as `joblib.Memory` or a pickle does.

A run that reads such a file back skips the code and the data that the file came from, so its
numbers would go stale unseen. The cache therefore records what each file was made from.
"""

import os
import re
import threading
import time
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

from ashcore.engine.cache.code_so_far import CELLS, Frame, Parts, has_changed, parts_that_ran
from ashcore.engine.cache.fingerprints import Fingerprints, listing_digest, valid_until
from ashcore.engine.cache.own_caches import cached_names
from ashcore.engine.cache.places import Places, is_machine_file
from ashcore.engine.cache.reasons import explain
from ashcore.engine.cache.store import CACHE_FOLDER, KEPT_FOLDER, Cache, inputs_from_json
from ashcore.engine.digests import digest_data
from ashcore.engine.outcome import DigestOfResult, Failure, Input, TaskOutcome
from ashcore.engine.tasks.task import Task
from ashcore.engine.worker import disk

_JOBLIB_RESULT = re.compile(r"(.*[/\\]joblib)[/\\].+[/\\][0-9a-f]{32}[/\\]output\.pkl")
_JOBLIBS_NOTES = ("func_code.py", "metadata.json", ".gitignore")  # These files hold no results.
_KINDS_OF_SOURCE = ("file", "log", "folder", "pattern", "variable", "result")


class WrittenFile(NamedTuple):
    """Describes a file that a run wrote, and how far the run had got when it wrote the file."""

    digest: str
    is_replaced: bool  # This is False for a file that was changed in place, as a database is.
    reads_before: int
    cell: int | None
    stack: list[Frame]


@dataclass
class FileUses:
    """Lists the files that one run read, wrote and looked for, by their absolute paths."""

    read: list[Input] = field(default_factory=list)  # The inputs are in the order of reading.
    # Each opened file maps to its digest, or to None if the run then rewrote the file.
    opened: dict[str, str | None] = field(default_factory=dict)
    written: dict[str, WrittenFile] = field(default_factory=dict)
    looked_for: set[str] = field(default_factory=set)  # The author's code looked for these paths.
    has_downloaded: bool = False


class _Origin(NamedTuple):
    run: dict[str, Any]
    digest: str
    sources: int  # This counts the inputs that the run had read before it opened the file.
    code: int  # `run["code"][code]` records the code that had run when the file was written.


class KeptFiles:
    """Records the code and data that each file written by a task was made from."""

    def __init__(self, places: Places, tasks: Mapping[str, Task] | None = None) -> None:
        # Always use the book's cache: a run with another cache still writes its files in the book.
        self._cache = cache = Cache(Path(places.root, CACHE_FOLDER))
        self._places = places
        self._tasks = tasks or {}  # Only the checks for stale files need the book's tasks.
        self._lock = threading.Lock()
        self._origins: dict[str, _Origin] = {}  # The keys are the files' absolute paths.
        runs = {name: cache.recall(name) for name in cache.remembered_in(KEPT_FOLDER)}
        for run in sorted(filter(None, runs.values()), key=lambda run: run["saved"]):
            self._take(run)
        needed = {id(each.run) for path, each in self._origins.items() if os.path.exists(path)}
        for name in (name for name, run in runs.items() if id(run) not in needed):
            cache.discard(name)

    def _take(self, run: dict[str, Any]) -> None:
        for name, details in run["files"].items():
            self._origins[self._places.path(name)] = _Origin(run, *details)

    def made_by(self, task: Task) -> set[str]:
        """Return the paths of the files that earlier runs of this task wrote."""
        return {path for path, each in self._origins.items() if each.run["name"] == task.name}

    def is_as_written(self, path: str) -> bool:
        """Return whether a task wrote this file, and nobody has edited it since."""
        origin = self._origins.get(path)
        return origin is not None and origin.digest == disk.digest_of(path, as_source=False)

    def paths(self) -> list[str]:
        return [*self._origins]

    def distrust(self, paths: Iterable[str], task_id: str, name: str, why: str) -> None:
        """Note that these files, as they are now, are out of date once no task writes them."""
        digests = {path: disk.digest_of(path, as_source=False) for path in paths}
        files = {self._places.name(p, relative=True): [d, 0, 0] for p, d in digests.items() if d}
        run = {"id": task_id, "name": name, "time": time.time(), "sources": [], "code": [{}]}
        if files:
            self._save(run | {"why": why, "files": files})

    def stale_leftover(self, path: str, reader: Task | None, look: Fingerprints) -> str:
        """Return why a file that no task writes any longer is out of date, or "" if it is not.

        `reader` is the task that reads it. Fill `look.results` with all result digests first.
        """
        origin = self._origins.get(path)
        if origin is None or (reader and origin.run["name"] == reader.name):
            return ""
        writer = self._tasks.get(origin.run["id"])
        if (writer and writer.id not in look.results) or look.hash_file(path) != origin.digest:
            return ""  # The writer has yet to run, or the author has edited the file by hand.
        if not writer:  # The page that wrote the file is deleted, so there are no cells to compare.
            code = [{n: p for n, p in each.items() if n != CELLS} for each in origin.run["code"]]
            origin = origin._replace(run=origin.run | {"code": code})
        why = self._why_stale(reader or Task("", "", ""), origin, _sources_of(origin, ()), look)
        whose = f"which '{origin.run['name']}' made and no longer writes"
        return why and f"{whose}, and {why}. Delete that file, or have the book write it again"

    def checked(
        self, outcome: TaskOutcome, uses: FileUses, look: Fingerprints, digest_of: DigestOfResult
    ) -> TaskOutcome:
        """Return `outcome`, or a failure if the run read an out-of-date file that it saved earlier.

        This also records the inputs from which each written file was made. When a run reads such a
        file back, those inputs are added to the run's own.
        """
        task, inherited, stale = outcome.task, [], {}
        read = {each[:2] for each in uses.read}
        judged: dict[object, str] = {None: "no build saw what that was made from"}
        for path, origin in self._read_back(task, uses):
            key = (id(origin.run), origin.sources, origin.code) if origin else None
            if origin and key not in judged:
                sources = _sources_of(origin, read)
                used = (each.name for each in sources if each.kind == "result")
                look.results |= {name: digest_of(name) or "" for name in used}
                judged[key] = self._why_stale(task, origin, sources, look)
                inherited += sources
            written_at = origin.run["time"] if origin else os.path.getmtime(path)
            if task.max_age is not None and time.time() < written_at + task.max_age:
                inputs = [*outcome.inputs, valid_until(written_at, task.max_age)]
                computed_at = min(written_at, outcome.computed_at or written_at)
                outcome = replace(outcome, inputs=inputs, computed_at=computed_at)
            elif judged[key]:
                stale[path] = judged[key]
        watched = [look.take(each.kind, each.name, each.detail) for each in inherited]
        outcome = replace(outcome, inputs=[*dict.fromkeys([*outcome.inputs, *watched])])
        results = [each for each in outcome.inputs if each.kind == "result"]
        self._record(task, uses, [*inherited, *results])
        if stale and outcome.result:
            return replace(outcome, result=None, failure=Failure(self._cause(task, stale)))
        return outcome

    def _read_back(self, task: Task, uses: FileUses) -> Iterator[tuple[str, _Origin | None]]:
        """Yield each cache file that the run read, with its origin, or None if that is unknown."""
        modules = (each for each in uses.read if each.kind == "source")
        own_code = {each.name for each in modules if self._is_source(each)}
        texts = ["\n".join(self._code_of(name, task)) for name in {*own_code, CELLS}]
        cached = cached_names(texts)
        for path, digest in uses.opened.items():
            origin, written = self._origins.get(path), uses.written.get(path)
            is_hand_made = self._places.is_authors(path) and any(p.search(path) for p in cached)
            is_cache = is_hand_made or _JOBLIB_RESULT.fullmatch(path)
            if origin and (digest == origin.digest or (written and written.is_replaced)):
                # Check another task's file only if that task is gone and this one looks for it.
                is_orphan = origin.run["id"] not in self._tasks and path in uses.looked_for
                if origin.run["name"] == task.name or is_orphan or is_cache:
                    yield path, origin
            elif is_cache and os.path.exists(path):
                yield path, None
        # A listing also depends on the files that earlier runs of the task left in the folder.
        listings = [each for each in uses.read if each.kind == "folder"]
        for path in self.made_by(task) - uses.written.keys() if listings else ():
            folder, name = os.path.split(path)
            of_folder = (each.detail for each in listings if self._places.path(each.name) == folder)
            is_listed = any(listing_digest([name], d) != listing_digest([], d) for d in of_folder)
            if is_listed and self._origins[path].run["id"] == task.id and self.is_as_written(path):
                yield path, self._origins[path]

    def _why_stale(
        self, task: Task, origin: _Origin, sources: list[Input], look: Fingerprints
    ) -> str:
        """Return why a saved file is out of date, or "". A deleted input does not make it stale."""
        if "why" in origin.run:
            return str(origin.run["why"])
        modules = {each.name for each in sources if each.kind == "source"}
        changed = look.changed(each for each in sources if each.name not in modules)
        if changes := [(was, now) for was, now in changed if now.digest or now.kind == "variable"]:
            return f"since then {explain(changes)}"
        writer = self._tasks.get(origin.run["id"])
        if writer and _arguments(writer) != origin.run["arguments"]:
            return f"since then the arguments in {writer.file} changed"
        for name, parts in origin.run["code"][origin.code].items():
            if has_changed(parts, self._code_of(name, writer or task)):
                where = (writer or task).script or (writer or task).file if name == CELLS else name
                return f"since then the code that made it, in {where}, changed"
        if origin.run["has_downloaded"] and task.max_age is not None:
            return "that is older than 'max_age'"
        return ""

    def _cause(self, task: Task, stale: dict[str, str]) -> str:
        path, why = next(iter(stale.items()))
        store = _JOBLIB_RESULT.fullmatch(path)
        name = self._places.name(store[1] if store else path)
        return (
            f"it read back {name}, in which an earlier run kept results, and {why}. Delete that, "
            "or take out the code that keeps it, as ashcore keeps results itself. To use it even "
            f"if it is out of date, write 'max_age: forever' {task.options_place}"
        )

    def _code_of(self, name: str, task: Task) -> list[str]:
        if name == CELLS:
            return [code for code, _ in task.cells]
        with suppress(OSError):
            return [Path(self._places.path(name)).read_text("utf-8-sig", errors="replace")]
        return []

    def _record(self, task: Task, uses: FileUses, earlier_sources: list[Input]) -> None:
        written = {path: each for path, each in uses.written.items() if self._may_keep(path, uses)}
        if not written:
            return
        sources, counts = [*earlier_sources], [len(earlier_sources)]
        for read in uses.read:
            sources += [read] if self._is_source(read) else []
            counts.append(len(sources))
        files, known = {}, {}
        code: list[Parts] = []
        for path, each in written.items():
            name = self._places.name(path, relative=True)
            # If the run read the file and rewrote it, keep the record of what first produced it.
            if path in uses.opened and (origin := self._origins.get(path)):
                self._save(origin.run | {"files": {name: [each.digest, *origin[2:]]}})
                continue
            key = repr((each.cell, each.stack))
            if key not in known:
                known[key] = len(code)
                code.append(self._code_so_far(task, sources[: counts[each.reads_before]], each))
            files[name] = [each.digest, counts[each.reads_before], known[key]]
        run = {"id": task.id, "name": task.name, "arguments": _arguments(task), "time": time.time()}
        run |= {"has_downloaded": uses.has_downloaded, "sources": sources, "code": code}
        if files:
            self._save(run | {"files": files})

    def _save(self, run: dict[str, Any]) -> None:
        with self._lock:
            run["saved"] = time.time()
            self._take(run)
            name = digest_data([run["saved"], *run["files"]])[:24]
            self._cache.remember(f"{KEPT_FOLDER}/{name}", run)

    def _may_keep(self, path: str, uses: FileUses) -> bool:
        """Return whether a written file may hold the task's results, and is not a library's own."""
        if os.path.basename(path) in _JOBLIBS_NOTES:
            return False
        if disk.is_within(path, self._places.root) or path in uses.looked_for:
            return True
        may_be_librarys = uses.has_downloaded or is_machine_file(path)
        return bool(_JOBLIB_RESULT.fullmatch(path)) or not may_be_librarys

    def _is_source(self, each: Input) -> bool:
        if each.kind in ("variable", "pattern"):
            return True
        is_data = each.kind in (*_KINDS_OF_SOURCE, "source") and each.digest != disk.ABSENT
        return is_data and self._places.is_authors(self._places.path(each.name))

    def _code_so_far(self, task: Task, sources: list[Input], written: WrittenFile) -> Parts:
        names = [each.name for each in sources if each.kind == "source"]
        names += [CELLS] if task.cells else []
        stack = [
            (file if str(file).startswith("<") else self._places.name(str(file)), *rest)
            for file, *rest in written.stack
        ]
        texts = {name: self._code_of(name, task) for name in names}
        return parts_that_ran(texts, stack, written.cell)


def _sources_of(origin: _Origin, read_again: Collection[tuple[str, str]]) -> list[Input]:
    """Return the inputs that a saved file was made from.

    These are the inputs that the writing run read before it opened the file, plus later ones that
    are not in `read_again`. Those were probably used to fill the file, as in `dump(compute(), f)`.
    """
    sources = enumerate(inputs_from_json(origin.run["sources"]))
    return [each for at, each in sources if at < origin.sources or each[:2] not in read_again]


def _arguments(task: Task) -> str:
    return digest_data([task.run, task.arguments, task.args])
