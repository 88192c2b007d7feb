"""Gives each path a name that stays the same when the book, Python or the user is another."""

import os
import re
import site
import sys
import sysconfig
from collections.abc import Mapping
from pathlib import Path

from ashcore.engine.digests import ASHCORE_FOLDER
from ashcore.engine.worker.disk import is_within

SITE = "<site>/"
ASHCORE = "<ashcore>/"
HOME = "<home>/"
_PYTHON, _ENVIRONMENT = "<python>/", "<environment>/"
_OF_THE_SYSTEM = (
    "/usr/",
    "/etc/",
    "/lib/",
    "/lib32/",
    "/lib64/",
    "/bin/",
    "/System/",
    "/Library/",
    "/private/etc/",
)
_SYSTEM_WIDE = ("/usr", "/usr/local")


class Places:
    def __init__(self, root: Path, replacements: Mapping[str, str] | None = None) -> None:
        """`replacements` maps a folder on the import path to a folder whose modules override it."""
        self.root = str(root)
        self.replacements = replacements or {}
        user_site = [site.getusersitepackages()] if site.ENABLE_USER_SITE else []
        folders = dict.fromkeys([*user_site, *site.getsitepackages()])
        # On Windows, `getsitepackages` also lists Python's whole installation, so drop that.
        self.site = [f for f in folders if os.path.isdir(f) and f not in site.PREFIXES]
        self.home = os.path.normpath(os.path.expanduser("~"))
        own = {sys.prefix: _ENVIRONMENT, sys.base_prefix: _PYTHON}
        own = {f: n for f, n in own.items() if not (is_within(self.root, f) or f in _SYSTEM_WIDE)}
        self._folders = {name: folder for folder, name in own.items()} | {HOME: self.home}
        self._prefixes = [*((folder, SITE) for folder in self.site), *own.items(), (self.root, "")]
        if os.path.join(self.root, "ashcore") != ASHCORE_FOLDER:
            self._prefixes.insert(0, (ASHCORE_FOLDER, ASHCORE))
        standard = sysconfig.get_path("stdlib")
        extensions = os.path.join(os.path.dirname(standard), "DLLs")  # Only Windows has this.
        archive = standard.replace("python3.", "python3") + ".zip"
        self.stdlib = [standard, extensions, archive]
        # Only paths under the same top-level folder as the book may have moved along with the book.
        self._near = os.path.join(*root.parts[:2]) if root.parts[2:] else root.anchor
        absolute = filter(os.path.isabs, sys.path)
        self._import_path = [folder for folder in absolute if not is_within(self.root, folder)]

    def name(self, path: str, *, relative: bool = False) -> str:
        """Return a path's portable name. Outside the book it is absolute, unless `relative`."""
        for folder, prefix in self._prefixes:
            if is_within(path, folder):
                return prefix + (path[len(folder) + 1 :] or ".").replace(os.sep, "/")
        if is_within(path, self.home) and is_machine_file(path) and not relative:
            return self._in_home(path)
        same_drive = os.path.splitdrive(path)[0] == os.path.splitdrive(self.root)[0]
        name = os.path.relpath(path, self.root) if relative and same_drive else path
        return name.replace(os.sep, "/")

    def names(self, path: str, *, relative: bool) -> list[str]:
        """Return the names under which to record a path: usually one, but more outside the book.

        Such a path may be hard-coded, or it may be built from `__file__` or from the home folder.
        So it gets an absolute name and, where they may apply, one from the book and one from home.
        """
        name = self.name(path, relative=relative)
        if not os.path.isabs(name) or is_machine_file(name):
            return [name]
        if any(is_within(path, folder) for folder in self._import_path):
            return [name]
        names = [name, self.name(path, relative=True)] if is_within(path, self._near) else [name]
        names += [self._in_home(path)] if is_within(path, self.home) else []
        return list(dict.fromkeys(names))

    def _in_home(self, path: str) -> str:
        return HOME + os.path.relpath(path, self.home).replace(os.sep, "/")

    def is_always_there(self, folder: str) -> bool:
        """Return whether a folder holds the book, Python or the user's home, wherever those are."""
        return any(is_within(each, folder) for each in (self.root, *self._folders.values()))

    def portable(self, text: str) -> str:
        """Replace the folders that may move, in a variable such as PATH, with their names."""
        folders = {**self._folders, "<book>/": self.root}
        for name in sorted(folders, key=lambda name: -len(folders[name])):
            if os.path.basename(folders[name]):
                text = re.sub(rf"{re.escape(folders[name])}(?![^/\\:;])", name, text)
        return text

    def path(self, name: str) -> str:
        if name.startswith(ASHCORE):
            return os.path.join(ASHCORE_FOLDER, name.removeprefix(ASHCORE))
        if name.startswith(SITE) and self.site:
            paths = [os.path.join(folder, name.removeprefix(SITE)) for folder in self.site]
            return next(filter(os.path.exists, paths), paths[0]) if paths[1:] else paths[0]
        head, slash, rest = name.partition("/")
        if folder := self._folders.get(head + slash):
            return os.path.normpath(os.path.join(folder, rest))
        return os.path.normpath(os.path.join(self.root, name))

    def is_authors(self, path: str) -> bool:
        """Return whether a file is the author's, and not part of a package or of the system."""
        name = self.name(path)
        return not (name.startswith("<") or is_machine_file(name))

    def is_replaced(self, name: str) -> bool:
        return any(is_within(os.path.normpath(name), folder) for folder in self.replacements)


def is_in_book(name: str) -> bool:
    return not (name.startswith(("<", "../")) or name == ".." or os.path.isabs(name))


def is_machine_file(name: str) -> bool:
    """Return whether a file, by its path or its name, is the system's, as fonts and caches are."""
    name, home = (each.replace(os.sep, "/") for each in (name, os.path.expanduser("~")))
    name = name.replace(HOME, f"{home}/", 1)
    if name.startswith((*_OF_THE_SYSTEM, _PYTHON, _ENVIRONMENT)) or re.match(
        r"(?i)[a-z]:/windows/", name
    ):
        return True
    is_temporary = name.startswith(f"{home}/AppData/Local/Temp/")
    return (
        name.startswith((f"{home}/.", f"{home}/Library/", f"{home}/AppData/")) and not is_temporary
    )
