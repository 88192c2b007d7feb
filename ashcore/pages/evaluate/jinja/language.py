"""Configures Jinja for pages: it adds `claim` and `explore`, and refuses undefined names."""

from collections.abc import Mapping
from functools import cache
from typing import Any

from jinja2 import StrictUndefined, nodes, pass_context
from jinja2.compiler import CodeGenerator, Frame
from jinja2.ext import Extension
from jinja2.filters import make_attrgetter
from jinja2.parser import Parser
from jinja2.runtime import Context, LoopContext, Macro
from jinja2.sandbox import ImmutableSandboxedEnvironment

from ashcore.errors import suggest
from ashcore.pages.evaluate.jinja.filters import FILTERS
from ashcore.pages.evaluate.jinja.strict_filters import stricter
from ashcore.pages.model.placeholders import LIVE
from ashcore.results import Figure, File, Table
from ashcore.results.decode import as_text
from ashcore.results.operators import compare_stored, refuse_array_arithmetic
from ashcore.results.withheld import Withheld

RUNTIME = "_ashcore"
DEFERRED = "_ashcore_deferred"
CLAIM = "_ashcore_claim"
EXPLORE = "_ashcore_explore"


class Fragment(str):
    """The output of a macro or a `set` block. Expressions see plain text; pages get `markdown`."""

    markdown: str


class Joined(str):
    """The result of the `join` filter. It keeps its parts so that each can be translated."""

    parts: list[Any]
    separator: str

    @classmethod
    def of(cls, parts: list[Any], separator: str) -> "Joined":
        joined = cls(separator.join(map(str, parts)))
        joined.parts, joined.separator = parts, separator
        return joined


def _join(values: Any, d: Any = "", attribute: Any = None) -> Joined:
    return Joined.of(list(map(make_attrgetter(environment(), attribute), values)), str(d))


class Unavailable(Exception):
    """Raised when an expression needs a missing value whose error was already reported."""


class Absent:
    """Stands for an analysis with no result, or for a variable whose expression failed."""

    def __init__(self, why: str) -> None:
        self.why = why

    def error(self) -> Exception:
        return Unavailable(self.why)


class Refusal(Absent):
    """Stands for a cell's variable that cannot be shown. Naming it is an error."""

    def error(self) -> Exception:
        return ValueError(self.why)


class _Passages(Extension):
    tags = {"explore"}  # noqa: RUF012 (Jinja's own interface)

    def parse(self, parser: Parser) -> nodes.Node:
        line = next(parser.stream).lineno
        names = parser.parse_assign_target(extra_end_rules=("name:in",))
        if not isinstance(names, nodes.Tuple) or len(names.items) != 2:
            parser.fail("write it as in {% explore params, run in growth %}", line)
        parser.stream.expect("name:in")
        matrix = parser.parse_primary()
        given = parser.parse_call_args()[1] if parser.stream.skip_if("name:start") else []
        start = nodes.Dict([nodes.Pair(nodes.Const(each.key), each.value) for each in given])
        both = nodes.Tuple([matrix, start], "load", lineno=line)
        body = parser.parse_statements(("name:endexplore",), drop_needle=True)
        call = nodes.Call(nodes.Name(EXPLORE, "load"), [both], [], None, None)
        targets = [name.set_ctx("param") for name in names.items]
        return nodes.CallBlock(call, targets, [], body).set_lineno(line)


class _Claims(Extension):
    tags = {"claim"}  # noqa: RUF012 (Jinja's own interface)

    def parse(self, parser: Parser) -> nodes.Node:
        line = next(parser.stream).lineno
        test = nodes.Call(nodes.Name(CLAIM, "load"), [parser.parse_expression()], [], None, None)
        body = parser.parse_statements(("name:endclaim",), drop_needle=True)
        return nodes.CallBlock(test, [], [], body).set_lineno(line)


class _TagParser(Parser):
    def parse_pow(self) -> nodes.Expr:
        """Read powers as Python and mathematics do. Jinja makes `-2**2` 4, and `2**3**2` 64."""
        line, is_signed = self.stream.current.lineno, self.stream.current.type == "sub"
        base = self.parse_unary()
        if not self.stream.skip_if("pow"):
            return base
        if is_signed and isinstance(base, nodes.Neg):
            return nodes.Neg(nodes.Pow(base.node, self.parse_pow(), lineno=line), lineno=line)
        return nodes.Pow(base, self.parse_pow(), lineno=line)


class _Generator(CodeGenerator):
    """Compiles each tag's expression to a lambda, so that its error can be caught on its own."""

    def visit_Call(self, node: nodes.Call, frame: Frame, forward_caller: bool = False) -> None:
        if isinstance(node.node, nodes.Name) and node.node.name == DEFERRED:
            self.write("(lambda: ")
            self.visit(node.args[0], frame)
            self.write(")")
        else:
            super().visit_Call(node, frame, forward_caller=forward_caller)

    def visit_Compare(self, node: nodes.Compare, frame: Frame) -> None:
        self.write("environment.compare(")
        self.visit(node.expr, frame)
        for each in node.ops:
            self.write(f", {each.op!r}, ")
            self.visit(each.expr, frame)
        self.write(")")


class _Environment(ImmutableSandboxedEnvironment):
    """A Jinja sandbox that cannot change values, since all pages share one copy of the results."""

    code_generator_class = _Generator
    intercepted_binops = frozenset("+*")
    compare = staticmethod(compare_stored)

    def parse(self, source: str, *_: Any) -> nodes.Template:
        return _TagParser(self, source).parse()

    def call_binop(self, context: Context, operator: str, left: Any, right: Any) -> Any:
        refuse_array_arithmetic(operator, left, right)
        return super().call_binop(context, operator, left, right)

    def getattr(self, obj: Any, attribute: str) -> Any:
        if isinstance(obj, Absent):
            raise obj.error()
        if isinstance(obj, Withheld) or (isinstance(obj, Mapping) and attribute in obj):
            return obj[attribute]
        found = super().getattr(obj, attribute)
        return self._missing(obj, attribute) if isinstance(found, StrictUndefined) else found

    def getitem(self, obj: Any, argument: Any) -> Any:
        if isinstance(obj, Absent):
            raise obj.error()
        if isinstance(obj, Withheld):
            return obj[argument]
        if isinstance(obj, Mapping):
            key = tuple(argument) if isinstance(argument, list) else argument
            if key in obj:
                return obj[key]
            # A script's results pass through JSON, where the key 1 becomes "1", so try both.
            return obj[as_text(key)] if as_text(key) in obj else self._missing(obj, key)
        found = super().getitem(obj, argument)
        return self._missing(obj, argument) if isinstance(found, StrictUndefined) else found

    def call(__self, __context: Context, __obj: Any, *args: Any, **kwargs: Any) -> Any:
        returned = super().call(__context, __obj, *args, **kwargs)
        if isinstance(__obj, Macro | LoopContext) and "caller" not in kwargs:
            return _fragment(__context, returned)
        return returned

    def _missing(self, obj: Any, key: Any) -> Any:
        return self.undefined(hint=describe_missing(obj, key), obj=obj, name=key)


@pass_context
def _fragment(context: Context, markdown: str) -> Any:
    return context[RUNTIME].fragment(markdown)


def describe_missing(obj: Any, key: Any, as_value: bool = False) -> str:
    if isinstance(obj, Mapping):
        is_of_pandas = obj and str not in map(type, obj) and str(key).isidentifier()
        if is_of_pandas:  # The author probably called a pandas method, such as `idxmax`.
            return f"a page sees a plain mapping, which has no '{key}'; compute it in the code"
        return f"there is no key '{key}'{suggest(key, map(as_text, obj))}"
    if isinstance(key, str) and callable(getattr(obj, key, None)):
        if as_value:
            return f"'{key}' is a method; call it, as in {key}()"
        return f"a page cannot call '{key}': results are shared, so nothing may be changed"
    if isinstance(obj, list | tuple | str) and isinstance(key, int):
        return f"there is no item {key} among {len(obj)}"
    if isinstance(obj, Table) and key in obj.columns:
        return f"a Table has no '{key}'; for that column, write .column(\"{key}\")"
    if isinstance(obj, Table | Figure | File):
        public = (name for name in vars(obj) if not name.startswith("_"))
        return f"a {type(obj).__name__} has no '{key}'{suggest(key, public)}"
    return f"a value of type {type(obj).__name__} has no '{key}'"


@cache
def environment() -> _Environment:
    made = _Environment(
        variable_start_string=LIVE + "{{",
        block_start_string=LIVE + "{%",
        comment_start_string=LIVE + "{#",
        undefined=StrictUndefined,
        keep_trailing_newline=True,
        optimized=False,
        extensions=[_Claims, _Passages],
    )
    made.filters.update(FILTERS, _fragment=_fragment, join=_join)
    made.filters.update(stricter(made.filters))
    del made.filters["random"], made.globals["lipsum"]
    return made
