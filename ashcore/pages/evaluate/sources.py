"""Finds code by name for `source()`. It reads files and imports nothing, so it is never stale."""

import ast
import os
import re
import sys
import textwrap
from collections.abc import Callable
from functools import lru_cache
from importlib.util import decode_source
from pathlib import Path

from ashcore.engine.outcome import Code
from ashcore.errors import InputError, suggest
from ashcore.files.text import read_bytes, read_text

_SCRIPT_NAME = r"(?:export +)?(?:default +)?(?:async +)?(?:function\*?|class|const|let) +([\w$]+)"
_MAX_REEXPORTS = 10

Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef


def find_code(target: str, root: Path, on_read: Callable[[Path], None]) -> Code:
    """Return the code that `target` names: `module`, `module:name`, `path` or `path:name`."""
    where, _, name = target.partition(":")
    if "/" in where or (root / where).is_file():
        path, file = root / where, where
        on_read(path)
    else:
        path, file = _module_file(where, root, on_read)
    if path.suffix != ".py":
        text = read_text(path, file)
        return _script_part(text, name, file) if name else Code(file, 1, text)
    for _ in range(_MAX_REEXPORTS):
        text = decode_source(read_bytes(path, file))
        found = _python_part(text, name, file) if name else Code(file, 1, text)
        if isinstance(found, Code):
            return found
        module, name = found
        path, file = _module_file(module, root, on_read)
    raise InputError(f"'{target}' is imported in a circle")


def _module_file(module: str, root: Path, on_read: Callable[[Path], None]) -> tuple[Path, str]:
    stem = module.replace(".", "/")
    beside_ashcore = Path(__file__).parents[3]
    for folder in (root, *map(Path, sys.path), beside_ashcore):
        for file in (f"{stem}/__init__.py", f"{stem}.py"):
            found = (folder / file).is_file()
            if found or folder == root:
                on_read(folder / file)
            if found:
                return folder / file, file
    siblings = (path.stem for path in (root / stem).parent.glob("*.py"))
    raise InputError(f"there is no module '{module}'{suggest(os.path.basename(stem), siblings)}")


@lru_cache(maxsize=256)
def _parse(text: str, file: str) -> ast.Module:
    try:
        return ast.parse(text)
    except SyntaxError as error:
        raise InputError(f"{file}:{error.lineno}: {error.msg}") from None


def _python_part(text: str, name: str, file: str) -> Code | tuple[str, str]:
    """Return the definition of `name`. If the file only imports it, return (module, name)."""
    body = _parse(text, file).body
    steps = name.split(".")
    for at, step in enumerate(steps):
        named = {name: node for node in body for name in _names_bound(node)}
        if step not in named:
            own = [name for name, node in named.items() if not isinstance(node, ast.ImportFrom)]
            raise InputError(f"{file} has no '{step}'{suggest(step, own)}")
        node = named[step]
        if isinstance(node, ast.ImportFrom):
            package = file.split("/")[: -node.level] if node.level else []
            original = next(a.name for a in node.names if (a.asname or a.name) == step)
            module = ".".join([*package, *filter(None, [node.module])])
            return module, ".".join([original, *steps[at + 1 :]])
        body = node.body if isinstance(node, Definition) else []
    first = min(part.lineno for part in [node, *getattr(node, "decorator_list", [])])
    lines = text.split("\n")[first - 1 : node.end_lineno]
    return Code(file, first, textwrap.dedent("\n".join(lines)))


def _names_bound(node: ast.stmt) -> list[str]:
    if isinstance(node, Definition):
        return [node.name]
    if isinstance(node, ast.ImportFrom):
        return [alias.asname or alias.name for alias in node.names]
    targets = getattr(node, "targets", None) or [getattr(node, "target", None)]
    return [target.id for target in targets if isinstance(target, ast.Name)]


def _script_part(text: str, name: str, file: str) -> Code:
    """Return a top-level JavaScript declaration and its comment. Indentation shows its end."""
    lines = text.split("\n")
    named = {m[1]: at for at, line in enumerate(lines) if (m := re.match(_SCRIPT_NAME, line))}
    if name not in named:
        raise InputError(f"{file} has no top-level '{name}'{suggest(name, named)}")
    first = last = named[name]
    while first and lines[first - 1].startswith(("/*", " *", "//")):
        first -= 1
    while last + 1 < len(lines) and (not lines[last + 1] or lines[last + 1][0] in " \t})]"):
        last += 1
    return Code(file, first + 1, "\n".join(lines[first : last + 1]).rstrip())
