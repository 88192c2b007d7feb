"""Computes the current fingerprint of each kind of input, and compares it with a recorded one."""

import glob
import os
import re
import sys
import sysconfig
import time
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import Any

from ashcore.engine.cache.places import Places
from ashcore.engine.digests import digest_data, own_code_digest
from ashcore.engine.outcome import ASKED_BY_AUTHOR, Input, TaskOutcome, part_used
from ashcore.engine.settings import Settings
from ashcore.engine.tasks import needs
from ashcore.engine.worker import disk
from ashcore.engine.worker.harmless import SESSION_VARIABLES
from ashcore.programs import find_on_path

# Every worker gets these variables, so that no result depends on the hash seed or the locale.
_PINNED_VARIABLES = {"PYTHONHASHSEED": "0", "PYTHONUTF8": "1", "PYTHONIOENCODING": "utf-8"}
_PATH_HOOK = re.compile(r".*\.pth|__editable__.*\.py")
ONLY_MATCHING = "/?"  # This prefix marks a regular expression in a list of file names.
MAX_AGE = ("period", "max_age")  # These are the kind and name of the input that expires a result.


def worker_environment() -> dict[str, str]:
    return {"MPLBACKEND": "agg", **os.environ, **_PINNED_VARIABLES}


def valid_until(computed_at: float, max_age: float) -> Input:
    """Return an input that changes once this many seconds have passed since `computed_at`."""
    return Input(*MAX_AGE, "", ("0", str(computed_at + max_age)))


def patterns_kept(detail: Iterable[str]) -> list[str]:
    """Return the patterns for the names that count in a folder's list of files."""
    return [each.removeprefix(ONLY_MATCHING) for each in detail if each.startswith(ONLY_MATCHING)]


def listing_digest(names: list[str] | None, ignored: Collection[str]) -> str:
    """Return a digest of a folder's listing, `names`, without the `ignored` names.

    An item of `ignored` that starts with ONLY_MATCHING is a pattern for the names to keep. A
    missing folder and one that holds only the task's own outputs have the same digest.
    """
    if names is None and not ignored:
        return disk.ABSENT
    kept = sorted(set(names or ()) - set(ignored))
    for pattern in patterns_kept(ignored):
        kept = list(filter(re.compile(pattern).match, kept))
    return digest_data(kept)


def matching_files(root: str, pattern: str) -> list[str]:
    """Return the files that match a pattern in `inputs`. A folder matches every file inside it."""
    literal = os.path.exists(os.path.join(root, pattern))
    files = set()
    for match in [pattern] if literal else glob.glob(pattern, root_dir=root, recursive=True):
        inside = glob.glob(f"{glob.escape(match)}/**", root_dir=root, recursive=True)
        files |= {os.path.normpath(name).replace(os.sep, "/") for name in [match, *inside]}
    wanted = (name for name in files if "__pycache__" not in name)
    return sorted(name for name in wanted if os.path.isfile(os.path.join(root, name)))


class Packages:
    """Lists installed packages from the names of `.dist-info` folders, which is quick to do."""

    def __init__(self, site_folders: list[str]) -> None:
        self._site_folders = site_folders

    def version(self, package: str) -> str:
        return self._installed.get(package, ("", ""))[0]

    def owning(self, files: Iterable[str]) -> list[str]:
        """Return the packages that installed `files`, which are relative to site-packages."""
        wanted = set(files)
        installed = self._installed.items() if wanted else ()
        return sorted(package for package, (_, folder) in installed if wanted & _files_of(folder))

    def path_hooks(self) -> list[str]:
        """Return the `.pth` and finder files that tell Python where editable installs are."""
        paths = ((top, name) for top in self._site_folders for name in disk.names_in(top) or ())
        return [os.path.join(top, name) for top, name in paths if _PATH_HOOK.fullmatch(name)]

    @cached_property
    def _installed(self) -> dict[str, tuple[str, str]]:
        installed = {}
        for folder in reversed(self._site_folders):
            for entry in disk.names_in(folder) or ():
                if match := re.fullmatch(r"([^-]+)-(.+)\.dist-info", entry):
                    package = re.sub(r"[_.]+", "-", match[1]).lower()
                    installed[package] = match[2], os.path.join(folder, entry)
        return installed


@lru_cache(maxsize=4096)  # Caching is safe: an upgrade changes the `.dist-info` folder's name.
def _files_of(dist_info: str) -> set[str]:
    with suppress(OSError), open(os.path.join(dist_info, "RECORD"), encoding="utf-8") as record:
        return set(re.findall(r"(?m)^[^,\n]+", record.read()))
    return set()


class Fingerprints:
    """Computes fingerprints of inputs, and caches them. Make a new instance to see later changes.

    `hashes` is shared between instances, so that a file with the same times and size is read once.
    """

    def __init__(self, places: Places, settings: Settings, hashes: dict[str, Any]) -> None:
        self.places = places
        self.packages = Packages(places.site)
        self.settings = settings
        self._hashes = hashes
        self.found: dict[str, TaskOutcome | str] = {}  # Cache lookups are stored here, by task id.
        self.results: dict[str, str] = {}  # This holds each known outcome's digest, by task id.
        self._names_in = cache(disk.names_in)
        self._name_set = cache(lambda folder: frozenset(self._names_in(folder) or ()))
        self._known: dict[tuple[str, str, tuple[str, ...]], str] = {}
        self._readers: dict[str, Callable[[str, tuple[str, ...]], str]] = {
            "file": lambda name, _: self.hash_file(places.path(name)),
            "system": lambda name, _: self.hash_file(places.path(name)),
            "time": lambda name, _: disk.time_of(places.path(name)),
            "command": lambda name, _: self.hash_file(find_on_path(name) or ""),
            "result": lambda name, how: part_used(self.results.get(name, disk.ABSENT), how),
            "output": lambda name, _: self.hash_file(places.path(name)),
            "kept": lambda name, as_left: self.hash_file(places.path(name)) or as_left[0],
            "source": lambda name, _: self.hash_file(places.path(name), as_source=True),
            "log": lambda name, _: self._log(places.path(name)),
            "exists": lambda name, _: disk.kind_of(places.path(name)),
            "link": lambda name, _: disk.link_target(places.path(name)),
            "folder": lambda name, skip: listing_digest(self._names_in(places.path(name)), skip),
            "import": self._import,
            "pattern": lambda name, skip: listing_digest(matching_files(places.root, name), skip),
            "variable": self._variable,
            "location": lambda *_: digest_data(places.root),
            "environment": self._variables,
            "period": lambda _, ends: (
                "" if float(ends[0]) <= time.time() < float(ends[1]) else "over"
            ),
            "program": self._program,
            "package": lambda name, _: self.packages.version(name),
            "editable": lambda *_: digest_data([*map(self.hash_file, self.packages.path_hooks())]),
            "python": lambda *_: python_version(),
            "ashcore": lambda name, _: own_code_digest(name),
        }

    @cached_property
    def _environment(self) -> dict[str, str]:
        return worker_environment()

    def take(self, kind: str, name: str, detail: tuple[str, ...] = ()) -> Input:
        key = kind, name, detail
        if key not in self._known:
            self._known[key] = self._readers[kind](name, detail)
        return Input(kind, name, self._known[key], detail)

    def changed(self, inputs: Iterable[Input]) -> list[tuple[Input, Input]]:
        """Return the recorded and the current state of each input that has changed."""
        knowable = (each for each in inputs if each.kind != "result" or each.name in self.results)
        pairs = ((was, self.take(was.kind, was.name, was.detail)) for was in knowable)
        return [(was, now) for was, now in pairs if was != now]

    def hash_file(self, path: str, *, as_source: bool = False) -> str:
        stamp, key = disk.stamp_of(path), f"{as_source:d}{path}"
        if stamp is None:
            return disk.kind_of(path)
        remembered = self._hashes.get(key)
        if remembered and remembered[0] == stamp:
            return str(remembered[1])
        # Windows has no ctime, so a file there can change and keep the same times and size.
        trusted = disk.is_settled(stamp) and os.name != "nt"
        digest = disk.digest_of(path, as_source=as_source)
        if trusted and disk.stamp_of(path) == stamp:
            self._hashes[key] = [stamp, digest]
        return digest

    def _log(self, path: str) -> str:
        """Return the digest of an SQLite write-ahead log. An empty log counts as a missing one."""
        stamp = disk.stamp_of(path)
        return self.hash_file(path) if stamp and stamp[disk.SIZE] else disk.ABSENT

    def _import(self, name: str, _: tuple[str, ...]) -> str:
        folder_name, _slash, module = name.rpartition("/")
        folder = self.places.path(folder_name)
        return disk.module_candidates(folder, module, self._name_set(folder))

    def _variable(self, name: str, detail: tuple[str, ...]) -> str:
        value = self._environment.get(name)
        # A library only finds files through a folder's name, and those files are inputs themselves.
        is_exact = value is None or ASKED_BY_AUTHOR in detail
        return self._secret(value if is_exact else self.places.portable(value or ""), detail)

    def _variables(self, prefixes: str, salt: tuple[str, ...]) -> str:
        """Return a line `NAME=HASH` for each environment variable that starts with a given prefix.

        Spaces separate the `prefixes`, and no prefixes means all variables. Variables that describe
        the terminal or the login are left out.
        """
        wanted = tuple(prefixes.split()) or ""
        values = self._environment
        names = (n for n in values if n.startswith(wanted) and not SESSION_VARIABLES.fullmatch(n))
        return "\n".join(f"{n}={self._variable(n, salt)[:16]}" for n in sorted(names))

    def _secret(self, value: object, salt: tuple[str, ...]) -> str:
        return disk.ABSENT if value is None else digest_data([salt, value])

    def _program(self, name: str, _: tuple[str, ...]) -> str:
        path = needs.locate(name, Path(self.places.root), self.settings)
        if path is None:
            return disk.ABSENT
        return f"{self.hash_file(path)} {needs.version_of(name, path)}".strip()


def python_version() -> str:
    return f"{sys.implementation.name} {sys.version.split()[0]} {sysconfig.get_platform()}"
