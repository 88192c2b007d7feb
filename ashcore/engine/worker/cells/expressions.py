"""Evaluates the Python expressions of a page's sentences, in the namespace of its cells."""

import ast
import builtins
import inspect
import re
import reprlib
from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache
from itertools import islice
from typing import Any, Literal, NamedTuple

Use = Literal["value", "if", "claim"]

DOT = "\N{ONE DOT LEADER}"  # This stands for a dot in a stored name, since dots separate keys.
IN_LOOP = "_ashcore_in_loop"  # This function gives a value for one turn of a loop.
JINJA_CONSTANTS = {"true": True, "false": False, "none": None}

_ATTRIBUTE, _OPERAND = "_ashcore_attribute", "_ashcore_operand"
_short = reprlib.Repr()
_short.maxstring = _short.maxother = 120


class Expression(NamedTuple):
    """A part of a tag that is valid Python. Its value is stored like a variable called `name`."""

    name: str
    code: str
    place: int  # This is the number of cells above the tag.
    use: Use
    # If this is False, the page may be able to work the value out from the stored variables.
    needs_python: bool


@lru_cache(maxsize=4096)
def names_read(code: str) -> frozenset[str]:
    """Return the variables that an expression reads, without those that it binds itself."""
    nodes = [*ast.walk(parsed(code))]
    names = [each for each in nodes if isinstance(each, ast.Name)]
    bound = {each.id for each in names if isinstance(each.ctx, ast.Store)}
    bound |= {each.arg for each in nodes if isinstance(each, ast.arg)}
    return frozenset(each.id for each in names) - bound - {IN_LOOP, *JINJA_CONSTANTS}


def parsed(code: str) -> ast.Expression:
    return ast.parse(f"({code}\n)", "<sentence>", "eval")  # Brackets allow several lines.


def evaluate(expression: Expression, namespace: dict[str, Any]) -> dict[str, Any]:
    """Return the fields of a snapshot: the encoded value, or else the problem."""
    from ashcore.results.decode import Unshowable, decode_values

    compared: dict[str, Any] = {}

    def operand(written: str, value: Any) -> Any:
        compared[written] = value
        return value

    def in_loop(compute: Callable[[], Any], use: Use, code: str) -> Any:
        """Return a value as the page will get it. An error counts only if the page uses it."""
        found = _attempt(compute, use, code, namespace)
        return decode_values(found)["value"] if "value" in found else Unshowable(found["problem"])

    namespace |= {_ATTRIBUTE: _attribute, _OPERAND: operand, IN_LOOP: in_loop}
    tree = parsed(expression.code)
    if expression.use == "claim":
        tree.body = _with_operands_noted(tree.body)
    tree = ast.fix_missing_locations(_ForSentences().visit(tree))
    written = expression.name.replace(DOT, ".") if IN_LOOP in expression.code else expression.code
    found = _attempt(
        lambda: eval(compile(tree, "<sentence>", "eval"), namespace),
        expression.use,
        written,
        namespace,
    )
    if found.get("value") is False and compared:
        found["compared"] = {code: _brief(value) for code, value in compared.items()}
    return found


def _attempt(
    compute: Callable[[], Any], use: Use, code: str, namespace: Mapping[str, Any]
) -> dict[str, Any]:
    from ashcore.results.findings import as_verdict

    try:
        if inspect.isroutine(value := _as_list(compute())):
            return {"problem": f"{code} is a function; call it, as in {code}()"}
        value = bool(value) if use == "if" else as_verdict(value) if use == "claim" else value
    except BaseException as error:
        return {"problem": f"{code}: {_describe(error, namespace)}"}
    return _encoded(code, value)


def _as_list(value: Any) -> Any:
    """Turn an iterator, or a frame's groups, into a list that a page can loop over."""
    from ashcore.results.encode import MAX_VALUES

    is_lazy = isinstance(value, Iterator) or type(value).__name__.endswith("GroupBy")
    return [*islice(value, MAX_VALUES + 1)] if is_lazy else value


def _encoded(code: str, value: Any) -> dict[str, Any]:
    from ashcore.results.encode import UnknownType, encode_values
    from ashcore.results.frames import is_a
    from ashcore.results.libraries import LabelledSeries, from_library

    if is_a(value, "pandas", "Series") and isinstance(labelled := from_library(value), dict):
        value = LabelledSeries(labelled)  # A page must not loop over its labels by mistake.
    try:
        return {"value": encode_values({code: value})[code]}
    except UnknownType as error:
        # A value that has a short text of its own, as a path or a dtype has, is shown as that text.
        is_worded = not re.search(r"\n|^<.* at 0x", str(value))
        return {"value": str(value)} if is_worded else {"problem": str(error)}
    except Exception as error:
        return {"problem": str(error)}


def _brief(value: Any) -> str:
    is_numpy_scalar = type(value).__module__ == "numpy" and not getattr(value, "shape", ())
    return " ".join((str(value) if is_numpy_scalar else _short.repr(value)).split())


def _describe(error: BaseException, namespace: Mapping[str, Any]) -> str:
    from ashcore.errors import suggest
    from ashcore.results.frames import is_frame, names_of
    from ashcore.results.rich import without_addresses

    hint = ""
    if isinstance(error, NameError | AttributeError) and error.name:
        owner = error.obj if isinstance(error, AttributeError) else {**vars(builtins), **namespace}
        known = owner if isinstance(owner, Mapping) else dir(owner)
        hint = suggest(error.name, names_of(owner)) if is_frame(owner) else ""
        hint = hint or suggest(error.name, (name for name in map(str, known) if name[:1] != "_"))
    return without_addresses(f"{type(error).__name__}: {error}".removesuffix(": ")) + hint


def _attribute(owner: Any, name: str) -> Any:
    """Get an attribute. As everywhere in a page, `a.b` may also mean the key "b" of a mapping."""
    if isinstance(owner, Mapping) and not hasattr(owner, name) and name in owner:
        return owner[name]
    return getattr(owner, name)


def call_of(function: str, *arguments: ast.expr) -> ast.Call:
    return ast.Call(ast.Name(function, ast.Load()), [*arguments], [])


class _ForSentences(ast.NodeTransformer):
    def visit_Attribute(self, node: ast.Attribute) -> ast.expr:
        return call_of(_ATTRIBUTE, self.visit(node.value), ast.Constant(node.attr))

    def visit_Name(self, node: ast.Name) -> ast.expr:
        is_constant = node.id in JINJA_CONSTANTS and isinstance(node.ctx, ast.Load)
        return ast.Constant(JINJA_CONSTANTS[node.id]) if is_constant else node


def _with_operands_noted(test: ast.expr) -> ast.expr:
    """Rewrite a claim to record what it compares, so that an error can show those values."""

    def noted(operand: ast.expr) -> ast.expr:
        is_typed = not any(isinstance(each, ast.Name) for each in ast.walk(operand))
        written = ast.Constant(ast.unparse(operand))
        return operand if is_typed else call_of(_OPERAND, written, operand)

    if isinstance(test, ast.BoolOp):
        test.values = [*map(_with_operands_noted, test.values)]
    elif isinstance(test, ast.UnaryOp):
        test.operand = _with_operands_noted(test.operand)
    elif isinstance(test, ast.Compare):
        test.left, *test.comparators = map(noted, [test.left, *test.comparators])
    return test
