"""Finds the installed modules that a task is sure to import, so a fork server can preload them."""

import ast
import os
import re
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from ashcore.engine.syntax import parse_quietly
from ashcore.engine.tasks.task import Task
from ashcore.engine.worker.disk import is_within

# The search for imports stops at code that matches this, as the code may change how imports work.
_AFFECTS_IMPORTS = re.compile(r"environ|putenv|dotenv|chdir|meta_path|sys\.(path|modules)")
# These packages are preloaded first, in this order, so that more tasks can share a fork server.
_COMMON = ("IPython", "numpy", "pandas", "matplotlib", "scipy")
# Preloading pyplot also preloads the backends that saving a figure needs.
_BACKENDS = ("matplotlib.backends.backend_agg", "matplotlib.backends.backend_svg")
_COMPANIONS = {"matplotlib.pyplot": _BACKENDS}
_OF_SHELL = ("interactiveshell", "application", "completer", "completerlib", "magics", "oinspect")
_FOR_CELLS = ("IPython", *(f"IPython.core.{name}" for name in _OF_SHELL))
_MAGIC_LINE = re.compile(r"(?m)^(?:%(?!%|cd|env|set_env|pip|conda)|!(?!pip)).*")
_WARMER = ".warm_"  # The worker's modules with this prefix each exercise one package.
_END = ""


def modules_to_preload(task: Task, root: str, import_path: list[str], site: list[str]) -> list[str]:
    """Return the modules to import before the task starts, judging only from the task's code."""
    search = _Search(import_path, site)
    if task.cells:
        for code, _ in task.cells:
            code = _MAGIC_LINE.sub("", code)
            # A typing mistake must not change the list, or no checkpoint could be used to show it.
            if not (parse_quietly(code) or re.search(r"(?m)(?:^\s*|=\s*)[%!]", code)):
                code = "\n".join(
                    filter(parse_quietly, re.findall(r"(?m)^(?:import|from) .*", code))
                )
            search.follow_code(code.encode(errors="replace"))
        search.found += _FOR_CELLS
    elif task.script:
        search.follow_file(os.path.join(root, task.script), "")
    elif task.run:
        module, _, function = task.run.partition(":")
        search.follow(module, function)
    modules = [name for each in search.found for name in (each, *_COMPANIONS.get(each, ()))]
    if "pandas" in modules or "matplotlib" in modules:
        modules.insert(0, "numpy")
    rank = {name: index for index, name in enumerate(_COMMON)}
    modules = sorted(dict.fromkeys(modules), key=lambda m: rank.get(m.partition(".")[0], len(rank)))
    for name in {"IPython", "pandas", "matplotlib.pyplot"}.intersection(modules):
        package = name.partition(".")[0]
        last = max(at for at, each in enumerate(modules) if package_of(each) == package)
        modules.insert(last + 1, f"{_WARMER}{package}")
    return modules


def package_of(module: str) -> str:
    return module.removeprefix(_WARMER).partition(".")[0]


@dataclass
class _Search:
    """Follows unconditional imports through the book's own modules, without running any code."""

    _import_path: Sequence[str]
    _site: Sequence[str]
    found: list[str] = field(default_factory=list)
    _visited: set[str] = field(default_factory=set)
    _ended: bool = False

    def follow(self, module: str, function: str = "") -> None:
        parts, folders = module.split("."), self._import_path
        if parts[0] in sys.stdlib_module_names:
            return
        for depth, part in enumerate(parts, 1):
            base = _locate(part, folders)
            if base is None or self._ended:
                return
            name, folders = ".".join(parts[:depth]), [base]
            if parts[0] != "ashcore" and any(is_within(base, folder) for folder in self._site):
                self.found.append(name)
                continue
            wanted = function if name == module else ""
            if os.path.isfile(init := os.path.join(base, "__init__.py")):
                self.follow_file(init, name, wanted)
            else:
                self.follow_file(f"{base}.py", name.rpartition(".")[0], wanted)

    def follow_file(self, path: str, package: str, function: str = "") -> None:
        if path in self._visited or not os.path.isfile(path):
            return
        self._visited.add(path)
        with open(path, "rb") as file:
            self.follow_code(file.read(), package, function)

    def follow_code(self, code: bytes, package: str = "", function: str = "") -> None:
        for name in _imports(code, function):
            self._ended |= name == _END
            if self._ended:
                return
            if dots := len(name) - len(name.lstrip(".")):
                name = f"{package.rsplit('.', dots - 1)[0]}.{name[dots:]}"
            self.follow(name)


def _locate(name: str, folders: Sequence[str]) -> str | None:
    """Return the path of module `name` without `.py`, trying namespace packages last."""
    bases = [os.path.join(folder, name) for folder in folders]
    regular = (b for b in bases if os.path.isfile(f"{b}.py") or os.path.isfile(f"{b}/__init__.py"))
    return next(regular, None) or next(filter(os.path.isdir, bases), None)


@lru_cache(maxsize=1024)
def _imports(code: bytes, function: str) -> list[str]:
    """Return the modules that `code` imports at its top level and at the start of `function`."""
    if (module := parse_quietly(code)) is None:
        return [_END]
    body = module.body
    lines = code.decode(errors="replace").split("\n")
    called = [each for each in body if isinstance(each, ast.FunctionDef) and each.name == function]
    opening = called[-1].body if called else []
    branches = (n for n, each in enumerate(opening) if hasattr(each, "body"))
    names: list[str] = []
    for statement in [*body, *opening[: next(branches, None)]]:
        text = "\n".join(lines[statement.lineno - 1 : statement.end_lineno])
        if _AFFECTS_IMPORTS.search(text):
            return [*names, _END]
        names += _imported_by(statement)
    return names


def _imported_by(statement: ast.stmt) -> Iterator[str]:
    if isinstance(statement, ast.Import):
        yield from (alias.name for alias in statement.names)
    elif isinstance(statement, ast.ImportFrom):
        prefix = "." * statement.level + (f"{statement.module}." if statement.module else "")
        yield from (prefix + alias.name for alias in statement.names)
