"""Lists what a task read in a form that another machine can check, and that gives nothing away.

The machine's own files and variables are left out, and packages are only noted.
"""

import os
import posixpath
import re
import sys
from collections.abc import Collection, Iterable, Sequence, Set
from contextlib import suppress
from itertools import takewhile
from pathlib import Path

from ashcore.engine import git
from ashcore.engine.cache.fingerprints import patterns_kept
from ashcore.engine.cache.places import ASHCORE, SITE, is_machine_file
from ashcore.engine.frozen.checking import LISTINGS, InputChecker, listing_state
from ashcore.engine.frozen.record import FrozenInput
from ashcore.engine.frozen.ways import OUTSIDE, ways_to
from ashcore.engine.outcome import ASKED_BY_AUTHOR, Input, TaskOutcome
from ashcore.engine.tasks.task import FROZEN_FOLDER
from ashcore.engine.tracing.unseen import script_text
from ashcore.engine.worker.disk import FOLDER, is_within
from ashcore.engine.worker.harmless import SESSION_VARIABLES
from ashcore.errors import InputError
from ashcore.publish.policy import OF_THE_MACHINE

_KINDS = {"source": "file", "import": "module"}
_KINDS |= {kind: kind for kind in ("file", "log", "exists", *LISTINGS)}
_VARIABLE_NAMED = re.compile(r"""["'$]\{?([A-Z][A-Z\d_]{2,})\b""")


class InputLister:
    """An input that git tracks gets a plain digest. Any other gets a slow one, and may be absent
    elsewhere, unless it is code that only has yet to be committed.
    """

    def __init__(self, checker: InputChecker, salt: str) -> None:
        self._checker, self._salt = checker, salt
        self._places = checker.digests.look.places
        self._top = root = Path(self._places.root)
        self._ignored: list[str] = []
        with suppress(InputError):
            self._top = git.top_of(root)
            self._ignored = git.ignored_paths(self._top)
        self._in_git = git.in_a_clone(root)

    def is_in_git(self, path: str) -> bool:
        """Return whether a fresh clone would have this file or folder."""
        return path in self._in_git

    def is_ignored(self, path: str) -> bool:
        return any(is_within(path, each) for each in self._ignored)

    def code_of(self, runs: Sequence[TaskOutcome]) -> str:
        """Return the text of the author's code that these runs ran, and of their definition."""
        task, read = runs[0].task, {each.name for run in runs for each in run.own_files_read}
        paths = filter(self._places.is_authors, map(self._places.path, sorted(read)))
        own = [task.arguments, task.args, task.outputs, *(code for code, _ in task.cells)]
        return "\n".join([*map(str, own), *map(script_text, paths)])

    def inputs_of(
        self, runs: Sequence[TaskOutcome], products: Collection[str], named: Collection[str]
    ) -> list[FrozenInput]:
        """List the inputs. Tasks wrote the `products`, and records name those in `named`."""
        code = self.code_of(runs)
        words = set(re.findall(r"\w+", code))
        read = sorted({each for run in runs for each in run.run_inputs})
        by_place: dict[tuple[str, str, str], list[Input]] = {}
        for each in (
            e for e in read if e.kind in _KINDS and not e.name.startswith((SITE, ASHCORE))
        ):
            only = "".join(patterns_kept(each.detail))
            path = each.name if each.kind == "pattern" else self._places.path(each.name)
            # IPython asks whether the text of `Markdown(text)` is a file's name. It may be private.
            written = each.name.removeprefix(f"{runs[0].task.cwd}/")
            if (
                not each.digest
                and each.kind == "exists"
                and runs[0].task.cells
                and _is_text(written, code)
            ):
                continue
            if path not in products and self._counts(each, path, code, words):
                by_place.setdefault((_KINDS[each.kind], path, only), []).append(each)
        # Reading or writing a file implies that the file and the folders above it exist.
        there = [
            path
            for (kind, path, _), each in by_place.items()
            if kind != "exists" and each[0].digest
        ]
        implied = {
            str(each) for path in (*there, *products) for each in (path, *Path(path).parents)
        }
        found = [
            self._entry(kind, path, only, inputs, named)
            for (kind, path, only), inputs in by_place.items()
            if kind != "exists" or not (path in implied or ("file", path, "") in by_place)
        ]
        for link in self._links_in_git(path for _, path, _ in by_place):
            entry = self._bare("link", self._places.name(link, relative=True))
            found.append(entry | {"digest": self._checker.states_of(entry, self._salt)[0]})
        rivals = (self._bare("exists", name) for name in self._rivals_of_modules(read))
        found += [each for each in rivals if each not in found]
        found += [self.sealed(self._bare("variable", n)) for n in _variables(read, code)]
        return sorted(found, key=lambda each: (each["name"], each["kind"], str(each)))

    def _rivals_of_modules(self, read: Iterable[Input]) -> list[str]:
        """Return the absent files that `import` would prefer to the author's modules."""
        found = (self._places.path(e.name) for e in read if e.kind == "import" and e.digest)
        own = (p for p in found if self._is_inside(p) and not self._is_not_authors(p))
        rivals: set[str] = set()
        for module in own:  # A package comes before a module, and that before a bare folder.
            files = os.path.join(module, "__init__.py"), f"{module}.py"
            rivals.update(takewhile(lambda file: not os.path.exists(file), files))
        return [self._places.name(path, relative=True) for path in rivals]

    def _links_in_git(self, paths: Iterable[str]) -> list[str]:
        """Return the tracked links on the way to these paths, which even a clone can check."""
        waiting, links = [*paths], []
        for path in waiting:
            for step in map(str, (path, *Path(path).parents)):
                if step not in links and self.is_in_git(step) and os.path.islink(step):
                    links.append(step)
                    waiting.append(os.path.normpath(Path(step).parent / os.readlink(step)))
        return links

    def _counts(self, each: Input, path: str, code: str, words: Set[str]) -> bool:
        name = os.path.basename(path)
        if each.kind == "pattern":
            return True
        if ".git" in Path(path).parts or self._is_not_authors(path):
            return False
        if each.digest == FOLDER:  # Libraries test many folders, so the code must name this one.
            is_named = re.search(rf"""["'/]{re.escape(name)}["'/]""", code)
            return each.kind == "exists" and bool(is_named) and not is_machine_file(path)
        if each.kind == "import":  # The module's own file is an input if there was one.
            return not each.digest and self._is_inside(path) and name in words
        if self._is_inside(path):
            return True
        if is_machine_file(path):  # Libraries download data to ~/.cache.
            return each.kind == "file" and bool(each.digest) and is_within(path, str(Path.home()))
        return bool(each.digest) or name in code

    def _is_not_authors(self, path: str) -> bool:
        software = (p for p in (sys.prefix, sys.base_prefix) if not is_within(str(self._top), p))
        return any(is_within(path, f) for f in (*software, self._places.path(FROZEN_FOLDER)))

    def _is_inside(self, path: str) -> bool:
        return is_within(path, str(self._top))

    def _bare(self, kind: str, name: str) -> FrozenInput:
        return FrozenInput(kind=kind, name=name, digest="")

    def _entry(
        self, kind: str, path: str, only: str, inputs: list[Input], named: Collection[str]
    ) -> FrozenInput:
        entry = self._bare(kind, path)
        if kind == "pattern" and os.path.isabs(path):
            folder = posixpath.dirname(re.split(r"[*?\[]", path)[0])
            entry["below"], path = path[len(folder) :].lstrip("/"), os.path.normpath(folder)
        if "below" in entry or (kind != "pattern" and not self._is_inside(path)):
            moves = {"book" for each in inputs if each.name.startswith("..")}
            moves |= set() if is_machine_file(path) else {"home"}
            entry["name"] = OUTSIDE + os.path.basename(path)
            entry["ways"] = ways_to(path, self._places.root, self._salt, moves)
        elif kind != "pattern":
            entry["name"] = self._places.name(path, relative=True)
        if kind in LISTINGS:
            return self._listing(entry, path, only, named)
        is_code = any(each.kind == "source" for each in inputs) or bool(script_text(path))
        is_needed = is_code and self._is_inside(path) and not self.is_ignored(path)
        return self.sealed(entry, path, is_needed)

    def sealed(self, entry: FrozenInput, path: str = "", is_needed: bool = False) -> FrozenInput:
        """Give an input its present digest."""
        state = next(iter(self._checker.states_of(entry, self._salt)), "")
        if not state or {path, os.path.realpath(path)} <= self._in_git:
            return entry | {"digest": state}
        slow = entry | {"digest": self._checker.digests.slow(state, self._salt)}
        return slow if is_needed else slow | {"private": True}

    def refreshed(self, entry: FrozenInput) -> FrozenInput:
        """Return an unchanged input, which is no longer private if git has come to track it."""
        if not entry.get("private") or "ways" in entry or entry["kind"] == "variable":
            return entry
        now, path = entry.copy(), self._places.path(entry["name"])
        del now["private"]
        if entry["kind"] in LISTINGS:
            folder, names = (
                self._checker.folder_listed(entry, path),
                self._checker.names_listed(entry, path),
            )
            if not all(self.is_in_git(os.path.normpath(f"{folder}/{name}")) for name in names):
                return entry
            now["public"] = sorted(names)
        now = self.sealed(now, path)
        return entry if now.get("private") else now

    def file(self, name: str) -> FrozenInput:
        return self.sealed(self._bare("file", name), self._places.path(name), is_needed=True)

    def _listing(
        self, entry: FrozenInput, path: str, only: str, named: Collection[str]
    ) -> FrozenInput:
        if only:
            entry["only"] = only.replace(r"\z", r"\Z")  # Only Python 3.14 knows the first.
        folder = self._checker.folder_listed(entry, path)
        names = sorted(self._checker.names_listed(entry, path))
        paths = {name: os.path.normpath(os.path.join(folder, name)) for name in names}
        written = [self._places.path(name) for name in named]
        is_written = {n: any(is_within(w, paths[n]) for w in written) for n in names}
        entry["ignore"] = [name for name in names if is_written[name]]
        entry["public"] = [n for n in names if not is_written[n] and self.is_in_git(paths[n])]
        others = [n for n in names if not is_written[n] and not self.is_in_git(paths[n])]
        uncommitted = [name for name in others if not self.is_ignored(paths[name])]
        if uncommitted and uncommitted != others:
            entry["if_cloned"] = self._checker.digests.slow(listing_state(uncommitted), self._salt)
        return self.sealed(entry)


def _variables(read: Iterable[Input], code: str) -> list[str]:
    """Return the environment variables that the author's code or programs asked for."""
    names = set()
    for each in read:
        if each.kind == "variable" and ASKED_BY_AUTHOR in each.detail:
            names.add(each.name)
        elif each[:2] == ("environment", ""):
            names.update(_VARIABLE_NAMED.findall(code))
    return [n for n in names if not (OF_THE_MACHINE.fullmatch(n) or SESSION_VARIABLES.fullmatch(n))]


def _is_text(name: str, code: str) -> bool:
    """Return whether a name that no file has is made-up text, and no path that may come to be."""
    is_path = re.fullmatch(r"[\w ./:()-]+\.[A-Za-z]\w{0,7}|[\w.:-]*(?:/[\w.-]+)+", name)
    return not (is_path or name in code)
