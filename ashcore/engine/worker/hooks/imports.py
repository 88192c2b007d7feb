"""Records where each import looked, and patches libraries as they load."""

import os
import sys
from collections.abc import Callable, Mapping, Sequence
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import find_spec
from types import ModuleType
from typing import Any

from .. import disk
from .tracer import Tracer


class ImportWatcher:
    """Records where each import looks, since a new file there could change what is imported."""

    def __init__(self, tracer: Tracer, patches: Mapping[str, Callable[[Any], None]]) -> None:
        """`patches` maps a module's name to a function that patches the module once loaded."""
        self._tracer = tracer
        self._patches = patches
        self._listings = tracer.listings
        self._finding: set[str] = set()

    def find_spec(
        self, name: str, path: Sequence[str] | None, _target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name in self._finding or self._tracer.is_off():
            return None
        if name not in sys.builtin_module_names:
            self._record_search(name.rpartition(".")[2], sys.path if path is None else path)
        if name not in self._patches:
            return None
        self._finding.add(name)
        try:
            spec = find_spec(name) if path is None else PathFinder.find_spec(name, path)
        finally:
            self._finding.discard(name)
        if spec and spec.loader:
            spec.loader = _PatchingLoader(spec.loader, self._patches[name])  # type: ignore[assignment]
        return spec

    def _record_search(self, module: str, folders: Sequence[str]) -> None:
        top_level = folders is sys.path
        if not top_level and all(map(self._tracer.is_installed, folders)):
            return
        for entry in folders:
            folder = os.path.abspath(entry)
            installed = self._tracer.is_installed(folder)
            if installed and not top_level:
                continue
            with self._tracer.paused():
                if folder not in self._listings:
                    self._listings[folder] = set(disk.names_in(folder) or ())
                found = disk.module_candidates(folder, module, self._listings[folder])
            # Package versions already track installed folders. Record only a failed search of
            # site-packages, as installing the module later would change the result.
            if not installed or (self._tracer.is_site(folder) and not found):
                self._tracer.once("import", os.path.join(folder, module), found)
            if found and not found.endswith("/"):
                return


class _PatchingLoader:
    def __init__(self, loader: Any, patch: Callable[[Any], None]) -> None:
        self._loader = loader
        self._patch = patch

    def __getattr__(self, name: str) -> Any:
        return getattr(self._loader, name)

    def exec_module(self, module: ModuleType) -> None:
        module.__loader__ = self._loader
        if module.__spec__:
            module.__spec__.loader = self._loader
        self._loader.exec_module(module)
        self._patch(module)
