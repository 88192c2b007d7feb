"""Compares the inputs that a frozen result lists with what is on this machine.

The kinds of input are: "file" (its content), "log" (the same for SQLite's log, where empty means
absent), "exists" (only that it is there), "module" (that `import` finds none in this folder),
"link" (where a symbolic link in git leads), "variable" (in the environment), and "folder" and
"pattern" (a list of files). An empty digest means that there was none.
"""

import glob
import os
import posixpath
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatch
from functools import cached_property, partial
from pathlib import Path

from ashcore.engine import git
from ashcore.engine.cache.fingerprints import matching_files, patterns_kept
from ashcore.engine.digests import digest_data
from ashcore.engine.frozen.digests import PortableDigests
from ashcore.engine.frozen.record import FrozenInput
from ashcore.engine.frozen.ways import OUTSIDE, follow
from ashcore.engine.outcome import Input
from ashcore.engine.tasks.task import FROZEN_FOLDER
from ashcore.engine.worker import disk

LISTINGS = ("folder", "pattern")

# Systems and tools leave these in a folder, so they never count as part of its list of files.
_LITTER = re.compile(r"(?i)(?:^|/)(?:\.[^/]*|~\$[^/]*|thumbs\.db|desktop\.ini)$")


@dataclass
class InputCheck:
    changes: list[str] = field(default_factory=list)  # Each says what has changed.
    absent: list[FrozenInput] = field(default_factory=list)  # These private inputs are not here.


class InputChecker:
    """`seen` collects all that was looked at, so that a preview can tell when to look again."""

    def __init__(self, digests: PortableDigests) -> None:
        self.digests = digests
        self.seen: set[Input] = set()
        self.is_visible: Callable[[str], bool] = lambda path: True
        self._look, self._places = digests.look, digests.look.places

    def check(self, inputs: Sequence[FrozenInput], salt: str) -> InputCheck:
        found = InputCheck()
        for each in inputs:
            states = [*filter(None, self.states_of(each, salt))]
            matches = partial(self._all_match, states, salt)
            is_same, is_cloned = matches(each["digest"]), matches(each.get("if_cloned", ""))
            if not each.get("private"):
                is_same |= not (states or each["digest"])
            elif is_same or (states and not is_cloned and not self._lists_only_git(each, salt)):
                if not (self.has_seen(each) or self._is_from_git(each, salt)):
                    self.digests.memo[_had(each)] = True
            else:
                found.absent.append(each)
                is_same = is_cloned or not states
            if not is_same:
                found.changes.append(_change(each, bool(states)))
        here = [each for each in inputs if each.get("private") and each not in found.absent]
        found.absent = [each for each in found.absent if not self._was_removed(each, here)]
        found.absent.sort(key=lambda each: each["kind"] in LISTINGS)  # Messages name the first.
        return found

    def _all_match(self, states: Sequence[str], salt: str, digest: str) -> bool:
        return bool(states and digest) and all(
            self.digests.matches(s, digest, salt) for s in states
        )

    def _is_from_git(self, each: FrozenInput, salt: str) -> bool:
        """Return whether an input that was private has here only what any clone has."""
        if each["kind"] == "variable":
            return False
        paths = self.files_listed if each["kind"] in LISTINGS else self._paths
        return self._in_git.issuperset(os.path.realpath(path) for path in paths(each, salt))

    def _lists_only_git(self, each: FrozenInput, salt: str) -> bool:
        return each["kind"] in LISTINGS and self._is_from_git(each, salt)

    def _was_removed(self, absent: FrozenInput, here: Sequence[FrozenInput]) -> bool:
        """Return whether a file was taken from a list whose other private files are `here`."""
        lists = [each for each in here if each["kind"] in LISTINGS and _is_in(absent, each)]
        others = (e for e in here if e["kind"] == "file" and any(_is_in(e, each) for each in lists))
        return bool(lists) and (
            self.has_seen(absent)
            or any(self._places.path(each["name"]) not in self._in_git for each in others)
        )

    @cached_property
    def _in_git(self) -> set[str]:
        return git.in_a_clone(Path(self._places.root))

    def has_seen(self, each: FrozenInput) -> bool:
        """Return whether this checkout is known to have had a private input, and not from git."""
        return _had(each) in self.digests.memo

    def states_of(self, each: FrozenInput, salt: str) -> list[str]:
        """Return the input's state at each place where it may be, or "" where it is absent."""
        if each["kind"] == "variable":
            return [digest_data(os.environ[each["name"]]) if each["name"] in os.environ else ""]
        return [self._state(each, path) for path in self._paths(each, salt)]

    def _paths(self, each: FrozenInput, salt: str) -> list[str]:
        if "ways" not in each:
            return [self._places.path(each["name"])]
        found = follow(each["ways"], self._places.root, salt)
        return [path for path in found if _is_same_name(each, path)]

    def _state(self, each: FrozenInput, path: str) -> str:
        kind = {"module": "import"}.get(each["kind"], each["kind"])
        name = each["name"] if kind == "pattern" else self._places.name(path)
        if "below" in each:
            name = f"{glob.escape(path)}/{each['below']}"
        self.seen.add(taken := self._look.take(kind, name))
        if kind in LISTINGS:
            names = self.names_listed(each, path)
            if not names >= (public := set(each.get("public", ()))):
                return "lacks a file"
            return listing_state(names - public)
        if kind == "link":  # Git on Windows may write a link as a file that holds its target.
            is_file = not taken.digest and os.path.isfile(path)
            target = Path(path).read_bytes() if is_file else os.fsencode(taken.digest)
            return digest_data(target.replace(b"\\", b"/").hex()) if target else ""
        is_content = kind in ("file", "log") and taken.digest
        return self.digests.of_file(path) if is_content else taken.digest

    def folder_listed(self, each: FrozenInput, path: str) -> str:
        """Return the folder from which the names in a list of files start."""
        return self._places.root if each["kind"] == "pattern" and "below" not in each else path

    def files_listed(self, each: FrozenInput, salt: str) -> list[str]:
        """Return the paths that a list of files has now."""
        return [
            os.path.normpath(os.path.join(self.folder_listed(each, path), name))
            for path in self._paths(each, salt)
            for name in self.names_listed(each, path)
        ]

    def names_listed(self, each: FrozenInput, path: str) -> set[str]:
        folder, pattern = self.folder_listed(each, path), each.get("below", each["name"])
        is_pattern = each["kind"] == "pattern"
        names = matching_files(folder, pattern) if is_pattern else disk.names_in(path) or []
        own = [self._places.path(n) for n in (FROZEN_FOLDER, self._look.settings.site_folder)]
        paths = {n: os.path.normpath(os.path.join(folder, n)) for n in names}
        return {
            name
            for name, whole in paths.items()
            if re.match(each.get("only", ""), name) and not _LITTER.search(name)
            if not any(disk.is_within(whole, folder) for folder in own) and self.is_visible(whole)
        }.difference(each.get("ignore", ()))


def _had(each: FrozenInput) -> str:
    return f"had {describe(each)}"


def listing_state(names: Iterable[str]) -> str:
    return digest_data(listed) if (listed := sorted(names)) else ""


def describe(each: FrozenInput) -> str:
    words = {
        "variable": "the environment variable {}",
        "folder": "the files in {}/",
        "pattern": "the files matching {}",
        "module": "the module {}",
        "link": "the link {}",
    }
    name = f"{each['name']}/{each['below']}" if "below" in each else each["name"]
    return words.get(each["kind"], "{}").format(name.removeprefix("./"))


def loss_of(each: FrozenInput) -> str:
    return f"{describe(each)} {'are' if each['kind'] in LISTINGS else 'is'} gone"


def _change(each: FrozenInput, is_there: bool) -> str:
    if each["kind"] in LISTINGS or (is_there and each["digest"]):
        return f"{describe(each)} changed"
    return f"{describe(each)} appeared" if is_there else loss_of(each)


def _is_in(file: FrozenInput, listing: FrozenInput) -> bool:
    folder, name = posixpath.split(file["name"])
    if "below" in listing:
        return any(way[: len(w)] == w for w in listing["ways"] for way in file.get("ways", ()))
    if listing["kind"] == "pattern":
        return fnmatch(file["name"], f"{listing['name']}*")
    ways = [way[:-1] for way in file.get("ways", ())]
    is_inside = (folder or ".") == listing["name"] or any(
        w in ways for w in listing.get("ways", ())
    )
    return is_inside and bool(re.match(listing.get("only", ""), name))


def _is_same_name(each: FrozenInput, path: str) -> bool:
    return os.path.basename(path).casefold() == each["name"].removeprefix(OUTSIDE).casefold()


def was_looked_for(absent: FrozenInput, inputs: Iterable[Input]) -> bool:
    """Return whether a run with these `inputs` would have found the `absent` one, were it here."""
    name = absent["name"]
    for each in inputs:
        if (each.kind == "variable") != (absent["kind"] == "variable"):
            is_found = each[:2] == ("environment", "") and absent["kind"] == "variable"
        elif "below" in absent:
            is_found = each.kind == "pattern" and each.name.endswith(absent["below"])
        elif "ways" in absent:
            is_found = _is_same_name(absent, each.name)
        elif each.kind == "pattern":
            is_found = name == each.name or fnmatch(name, f"{each.name}*")
        else:
            is_listed = each.kind == "folder" and each.name == (posixpath.dirname(name) or ".")
            only = "".join(patterns_kept(each.detail))
            is_listed = is_listed and bool(re.match(only, posixpath.basename(name)))
            is_on_the_way = not each.digest and name.startswith(f"{each.name}/")
            is_module = each.kind == "import" and name == f"{each.name.removeprefix('./')}.py"
            is_found = name == each.name or is_listed or is_on_the_way or is_module
        if is_found:
            return True
    return False
