"""Gives each path a name that stays the same when the book or its virtual environment moves."""

import os
import site
import sys
import sysconfig
from collections.abc import Mapping
from pathlib import Path

from ashcore.engine.digests import ASHCORE_FOLDER
from ashcore.engine.worker.disk import is_within

SITE = "<site>/"
ASHCORE = "<ashcore>/"


class Places:
    def __init__(self, root: Path, replacements: Mapping[str, str] | None = None) -> None:
        """`replacements` maps a folder on the import path to a folder whose modules override it."""
        self.root = str(root)
        self.replacements = replacements or {}
        user_site = [site.getusersitepackages()] if site.ENABLE_USER_SITE else []
        folders = dict.fromkeys([*user_site, *site.getsitepackages()])
        # On Windows, `getsitepackages` also lists Python's whole installation, so drop that.
        self.site = [f for f in folders if os.path.isdir(f) and f not in site.PREFIXES]
        self._prefixes = [*((folder, SITE) for folder in self.site), (self.root, "")]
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
        same_drive = os.path.splitdrive(path)[0] == os.path.splitdrive(self.root)[0]
        name = os.path.relpath(path, self.root) if relative and same_drive else path
        return name.replace(os.sep, "/")

    def names(self, path: str, *, relative: bool) -> list[str]:
        """Return the names under which to record a path: usually one, but two near the book.

        A path just outside the book gets an absolute and a relative name. It may be hard-coded, or
        it may be built from `__file__` and so move when the book moves.
        """
        name = self.name(path, relative=relative)
        if not os.path.isabs(name) or is_machine_file(name):
            return [name]
        if not is_within(path, self._near) or any(is_within(path, f) for f in self._import_path):
            return [name]
        return list(dict.fromkeys([name, self.name(path, relative=True)]))

    def path(self, name: str) -> str:
        if name.startswith(ASHCORE):
            return os.path.join(ASHCORE_FOLDER, name.removeprefix(ASHCORE))
        if name.startswith(SITE) and self.site:
            paths = [os.path.join(folder, name.removeprefix(SITE)) for folder in self.site]
            return next(filter(os.path.exists, paths), paths[0]) if paths[1:] else paths[0]
        return os.path.normpath(os.path.join(self.root, name))

    def is_authors(self, path: str) -> bool:
        """Return whether a file is the author's, and not part of a package or of the system."""
        name = self.name(path)
        return not (name.startswith("<") or is_machine_file(name))

    def is_replaced(self, name: str) -> bool:
        return any(is_within(os.path.normpath(name), folder) for folder in self.replacements)


def is_in_book(name: str) -> bool:
    return not (name.startswith(("<", "../")) or name == ".." or os.path.isabs(name))


def is_machine_file(absolute_name: str) -> bool:
    """Return whether a file belongs to the system, as fonts and libraries' caches do."""
    if absolute_name.startswith(("/usr/", "/etc/", "/lib", "/bin/", "/System/", "/Library/")):
        return True
    home = os.path.expanduser("~").replace(os.sep, "/")
    return absolute_name.startswith((f"{home}/.", f"{home}/Library/", f"{home}/AppData/"))
