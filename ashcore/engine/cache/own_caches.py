"""Searches code for hand-made caches: files that it loads if they exist, and otherwise saves.

ashcore knows such a file once a build has seen it written. This module finds the files that no
build saw, such as one made in Jupyter or before `.ashcore/` was deleted.
"""

import ast
import re
from collections.abc import Iterable, Iterator
from functools import cached_property

from ashcore.engine.syntax import parse_quietly

_EXISTS = {"exists", "isfile", "is_file"}
_SAVES = re.compile(r"to_\w+|write_\w+|sink_\w+|save\w*|dump")
_DOWNLOADS = re.compile(r"https?://|urlretrieve|urlopen|requests\.|httpx\.|(?i:download)")
_SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Module)
_MOST_STEPS = 4  # A path is followed through this many variables.
_Assigned = dict[str, list[ast.expr]]  # This has the values that each name is given.


def cached_names(texts: Iterable[str]) -> list[re.Pattern[str]]:
    """Return a path pattern for each file that the code uses as a cache, except for downloads."""
    without_magics = (re.sub(r"(?m)^([ \t]*)[%!].*", r"\1pass", text) for text in texts)
    modules = filter(None, map(parse_quietly, without_magics))
    nodes = [node for module in modules for node in ast.walk(module)]
    patterns, variables = [], _Variables(nodes)
    for scope in (each for each in nodes if isinstance(each, _SCOPES)):
        saved = {ast.dump(path) for node in _inside(scope) for path in _saved_by(node)}
        for node in _inside(scope) if saved else ():
            paths = [path for path in _tested_by(node) if ast.dump(path) in saved]
            whole = node if isinstance(scope, ast.Module) else scope
            if paths and not _DOWNLOADS.search(ast.unparse(whole)):
                endings = variables.endings(paths, scope)
                patterns += [re.compile(f"{each}$") for each in endings if each.strip(".*")]
    return patterns


def _inside(scope: ast.AST) -> Iterator[ast.AST]:
    for node in ast.iter_child_nodes(scope):
        if not isinstance(node, _SCOPES):
            yield node
            yield from _inside(node)


def _name_of(call: ast.Call) -> str:
    return getattr(call.func, "attr", "") or getattr(call.func, "id", "")


def _paths_in(call: ast.Call) -> list[ast.expr]:
    """Return the call's arguments that may be paths, with any `Path(…)` or `str(…)` taken off."""
    given = [*call.args, *(each.value for each in call.keywords)]
    given += [call.func.value] if isinstance(call.func, ast.Attribute) else []
    return [
        each.args[0]
        if isinstance(each, ast.Call) and _name_of(each) in ("Path", "str") and len(each.args) == 1
        else each
        for each in given
    ]


def _saved_by(node: ast.AST) -> list[ast.expr]:
    if not isinstance(node, ast.Call):
        return []
    modes = (each.value for each in _paths_in(node) if isinstance(each, ast.Constant))
    is_opened = _name_of(node) == "open" and any(re.fullmatch("[wx][bt]?", str(m)) for m in modes)
    return _paths_in(node) if is_opened or _SAVES.fullmatch(_name_of(node)) else []


def _tested_by(node: ast.AST) -> list[ast.expr]:
    """Return the paths whose existence an `if` tests, or that the body of a `try` reads."""
    if isinstance(node, ast.If | ast.IfExp):
        calls = (each for each in ast.walk(node.test) if isinstance(each, ast.Call))
        return [path for call in calls if _name_of(call) in _EXISTS for path in _paths_in(call)]
    if isinstance(node, ast.Try):
        calls = (n for each in node.body for n in ast.walk(each) if isinstance(n, ast.Call))
        return [path for call in calls if not _saved_by(call) for path in _paths_in(call)]
    return []


class _Variables:
    """Finds the values that the code gives to its variables."""

    def __init__(self, nodes: list[ast.AST]) -> None:
        self._nodes = nodes

    def endings(self, paths: list[ast.expr], scope: ast.AST) -> set[str]:
        """Return regular expressions for the paths' file names, following variables to values."""
        endings: set[str] = set()
        own = _assigned_in(_inside(scope))
        for _ in range(_MOST_STEPS + 1):
            lasts = [*map(_last_part, paths)]
            texts = (each.value for each in lasts if isinstance(each, ast.Constant))
            endings |= {re.escape(re.split(r"[/\\]", t)[-1]) for t in texts if isinstance(t, str)}
            names = {ast.unparse(e) for e in lasts if isinstance(e, ast.Name | ast.Attribute)}
            paths = [value for name in names for value in self._given_to(name, scope, own)]
        return endings

    def _given_to(self, name: str, scope: ast.AST, own: _Assigned) -> Iterator[ast.expr]:
        """Yield the values assigned to variable `name` or, for a parameter, passed by callers."""
        parameters = [each.arg for each in scope.args.args] if hasattr(scope, "args") else []
        if not (isinstance(scope, ast.FunctionDef) and name in parameters):
            yield from own.get(name) or self._assigned.get(name, [])
            return
        at = parameters.index(name)
        defaults = dict(zip(parameters[::-1], scope.args.defaults[::-1], strict=False))
        yield from [defaults[name]] if name in defaults else []
        for call in self._calls.get(scope.name, ()):
            yield from call.args[at : at + 1]
            yield from (each.value for each in call.keywords if each.arg == name)

    @cached_property
    def _assigned(self) -> _Assigned:
        return _assigned_in(self._nodes)

    @cached_property
    def _calls(self) -> dict[str, list[ast.Call]]:
        calls: dict[str, list[ast.Call]] = {}
        for call in (each for each in self._nodes if isinstance(each, ast.Call)):
            calls.setdefault(_name_of(call), []).append(call)
        return calls


def _last_part(path: ast.expr) -> ast.expr:
    """Return the part of an expression, such as `folder / name`, that ends the path."""
    match path:
        case (
            ast.JoinedStr([*_, ast.Constant() as last])
            | ast.BinOp(right=last)
            | ast.Call(args=[*_, last])
        ):
            return _last_part(last)
    return path


def _assigned_in(nodes: Iterable[ast.AST]) -> _Assigned:
    assigned: _Assigned = {}
    for target, value in (pair for each in nodes for pair in _assignments(each)):
        assigned.setdefault(ast.unparse(target), []).append(value)
    return assigned


def _assignments(node: ast.AST) -> Iterator[tuple[ast.expr, ast.expr]]:
    """Yield each target of an assignment with its value, so `a, b = 1, 2` gives two pairs."""
    match node:
        case ast.Assign([ast.Tuple(targets)], ast.Tuple(values)):
            yield from zip(targets, values, strict=False)
        case ast.Assign(targets, value):
            yield from ((each, value) for each in targets)
        case ast.AnnAssign(target, _, ast.expr() as value) | ast.NamedExpr(target, value):
            yield target, value
