"""Records which code had run when a task wrote a file, to tell later if that code has changed.

Take a page that loads a pickle if there is one, and else computes and saves it, and then draws a
chart. An edit to the computation makes the pickle stale. An edit to the chart does not.
"""

import ast
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from ashcore.engine.digests import digest_data
from ashcore.engine.syntax import parse_quietly

CELLS = "<cells>"  # This name stands for a page's cells where a file's name is expected.

Frame = Sequence[object]  # A stack frame is a file name, a function name and a line number.
# A file is tracked in parts: each function, class and import by its name, and the top level as "".
_Counts = dict[str, int | None]  # This says how many statements of each part ran, or None for all.
_Digests = dict[str, tuple[int | None, str]]  # Each part has that count and a digest of its code.
Parts = dict[str, _Digests]  # This maps each file to the parts of it that ran.

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)


class _Statement(NamedTuple):
    piece: int  # This is the number of the statement's cell, or 1 for a statement in a file.
    node: ast.stmt


def parts_that_ran(
    texts: Mapping[str, Sequence[str]], stack: Iterable[Frame], last_cell: int | None
) -> Parts:
    """Return digests of the code that had run by the time that the call stack was `stack`.

    `texts` holds each file's text, or the text of each cell. With no `stack`, all the code counts.
    """
    modules = {name: _statements(pieces) for name, pieces in texts.items()}
    counts: dict[str, _Counts] = {name: {"": None} for name in texts}
    if last_cell and CELLS in modules:
        counts[CELLS][""] = sum(each.piece <= last_cell for each in _plain(modules[CELLS]))
    frames = list(stack)
    for file, function, line in reversed(frames):
        cell = re.fullmatch(r"<code cell (\d+)>", str(file))
        name, place = CELLS if cell else str(file), (int(cell[1]) if cell else 1, int(str(line)))
        if name in modules:
            counts[name] |= _counts_at(modules[name], str(function), place)
    # A function, class or import counts as run once any code that ran mentions its name.
    while True:
        ran = (_ran(modules[name], part, counts[name]) for name in counts for part in counts[name])
        mentioned = {word for nodes in ran for node in nodes for word in _words(node)}
        more = [
            (name, defined)
            for name, statements in modules.items()
            for each in _reached(statements, counts[name][""])
            for defined in _defined(each.node)
            if defined not in counts[name] and (defined in mentioned or not frames)
        ]
        if not more:
            return {name: _digests(modules[name], counts[name]) for name in counts}
        for name, defined in more:
            counts[name][defined] = None


def has_changed(parts: Mapping[str, Sequence[object]], pieces: Sequence[str]) -> bool:
    """Return whether the code that `parts_that_ran` recorded for one file differs in `pieces`."""
    counts = {part: n if isinstance(n, int) else None for part, (n, _) in parts.items()}
    now = _digests(_statements(pieces), counts)
    return any(now[part][1] != digest for part, (_, digest) in parts.items())


def _statements(pieces: Sequence[str]) -> list[_Statement]:
    found = []
    for number, text in enumerate(pieces, 1):
        # A cell with an IPython magic such as `%time` does not parse, so treat it as one statement.
        module = parse_quietly(text)
        body = module.body if module else [ast.Expr(ast.Constant(text), lineno=0, col_offset=0)]
        found += [_Statement(number, node) for node in body]
    return found


def _defined(node: ast.stmt) -> list[str]:
    if isinstance(node, ast.Import | ast.ImportFrom) and node.names[0].name != "*":
        return [each.asname or each.name.partition(".")[0] for each in node.names]
    return [node.name] if isinstance(node, (*_FUNCTIONS, ast.ClassDef)) else []


def _plain(statements: list[_Statement]) -> list[_Statement]:
    return [each for each in statements if not _defined(each.node)]


def _reached(statements: list[_Statement], count: int | None) -> list[_Statement]:
    """Return the statements through the `count`th that is neither a definition nor an import."""
    plain = _plain(statements)
    if count is None or not 0 < count <= len(plain):
        return statements
    return statements[: statements.index(plain[count - 1]) + 1]


def _counts_at(statements: list[_Statement], function: str, place: tuple[int, int]) -> _Counts:
    """Return how many statements of `function` had started at `place`, a cell and a line."""
    started = [each for each in statements if (each.piece, each.node.lineno) <= place]
    if not started:
        return {}
    node = started[-1].node
    if function == "<module>":
        return {} if _opens_file(node) else {"": len(_plain(started))}
    if isinstance(node, _FUNCTIONS) and node.name == function:
        body = [each for each in node.body if each.lineno <= place[1]]
        return {function: len(body) if body and not _opens_file(body[-1]) else None}
    return dict.fromkeys(_defined(node))


def _opens_file(node: ast.stmt) -> bool:
    """Return whether the statement assigns an open file, as `file = open(…)` does."""
    return isinstance(node, ast.Assign) and "open" in _words(node)


def _ran(statements: list[_Statement], part: str, counts: _Counts) -> list[ast.AST]:
    if not part:
        return [each.node for each in _plain(statements)[: counts[""]]]
    nodes: list[ast.AST] = []
    for _, node in _reached(statements, counts[""]):
        if part not in _defined(node):
            continue
        if isinstance(node, _FUNCTIONS):
            nodes += [*node.decorator_list, node.args, *node.body[: counts[part]]]
        # From `import a, b`, take only the name that is `part`.
        elif isinstance(node, ast.Import | ast.ImportFrom):
            source = ast.Constant(getattr(node, "module", None))
            nodes += [source, node.names[_defined(node).index(part)]]
        else:
            nodes.append(node)
    return nodes


def _digests(statements: list[_Statement], counts: _Counts) -> _Digests:
    dumps = {part: [*map(ast.dump, _ran(statements, part, counts))] for part in counts}
    return {part: (count, digest_data(dumps[part])) for part, count in counts.items()}


def _words(node: ast.AST) -> set[str]:
    """Return every word in the code, including words in strings, which `getattr` may be given."""
    return set(re.findall(r"\w+", ast.unparse(node)))
