"""Lists installed packages from the names of `.dist-info` folders, which is quick to do."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property, lru_cache

from ashcore.engine.worker.disk import names_in


class Packages:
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
        return [
            os.path.join(folder, name)
            for folder in self._site_folders
            for name in names_in(folder) or ()
            if name.endswith(".pth") or re.fullmatch(r"__editable__.*\.py", name)
        ]

    @cached_property
    def _installed(self) -> dict[str, tuple[str, str]]:
        installed = {}
        for folder in reversed(self._site_folders):
            for entry in names_in(folder) or ():
                if match := re.fullmatch(r"([^-]+)-(.+)\.dist-info", entry):
                    package = re.sub(r"[_.]+", "-", match[1]).lower()
                    installed[package] = match[2], os.path.join(folder, entry)
        return installed


@lru_cache(maxsize=4096)  # The result cannot go stale, as the folder's name holds the version.
def _files_of(dist_info: str) -> set[str]:
    with suppress(OSError), open(os.path.join(dist_info, "RECORD"), encoding="utf-8") as record:
        return set(re.findall(r"(?m)^[^,\n]+", record.read()))
    return set()
