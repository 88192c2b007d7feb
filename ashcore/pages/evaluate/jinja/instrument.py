"""Rewrites a page's syntax tree so that each expression is evaluated by `Evaluator`."""

from collections.abc import Collection, Iterable
from typing import Any, NamedTuple

from jinja2 import TemplateSyntaxError, nodes
from jinja2.visitor import NodeTransformer

from ashcore.errors import suggest
from ashcore.pages.evaluate.jinja.expressions import (
    Chain,
    is_typed_number,
    keys_behind,
    label,
    names_in,
)
from ashcore.pages.evaluate.jinja.filters import FILTERS
from ashcore.pages.evaluate.jinja.language import CLAIM, DEFERRED, EXPLORE, RUNTIME, environment
from ashcore.pages.model.tags import GLUED
from ashcore.pages.parse.template import Template, WrittenTag

_ACCEPT_UNDEFINED = ("defined", "undefined", "default", "d")
_NOT_SUPPORTED: dict[type[nodes.Node], str] = {
    nodes.Include: "include",
    nodes.Import: "import",
    nodes.FromImport: "from",
    nodes.Extends: "extends",
    nodes.Block: "block",
    nodes.FilterBlock: "filter",
}


class TagExpression(NamedTuple):
    """One tag's expression, with the result keys that it reads."""

    tag: WrittenTag
    keys: tuple[str, ...]
    loops: tuple[int, ...]  # These are the indexes of the `for` expressions around the tag.
    picks_runs: bool  # Its value may be from a run of a matrix other than a passage's own.


class Instrumenter(NodeTransformer):
    def __init__(self, template: Template, analyses: Collection[str], tree: nodes.Template) -> None:
        self.expressions: list[TagExpression] = []
        self.uses: dict[str, int] = {}
        self.typed_numbers: list[WrittenTag] = []
        self._outputs, self._blocks = iter(template.outputs), iter(template.blocks)
        self._tests = iter(template.tests)
        self._keys: dict[str, tuple[str, ...]] = {name: (name,) for name in analyses}
        names = [*tree.find_all(nodes.Name)]
        self.variables_read = [name.key for name in names if hasattr(name, "key")]
        self._named = (*{n.name: 0 for n in names if n.name in analyses}, *self.variables_read)
        self._margins = template.vanished_lines
        self._open_loops: list[int] = []
        self._picking = {"pick", "runs"}  # These names give values from any run of a matrix.
        for node in tree.find_all(tuple(_NOT_SUPPORTED)):
            cause = f"a page cannot use '{_NOT_SUPPORTED[type(node)]}'"
            raise TemplateSyntaxError(cause, node.lineno)

    def visit_Output(self, node: nodes.Output) -> nodes.Node:
        for at, child in enumerate(node.nodes):
            if not isinstance(child, nodes.TemplateData):
                tag = next(self._outputs)
                if is_typed_number(child):
                    self.typed_numbers.append(tag)
                node.nodes[at] = self._evaluate("show", child, tag)
        return node

    def visit_CallBlock(self, node: nodes.CallBlock) -> nodes.Node:
        if isinstance(node.call.node, nodes.Name) and node.call.node.name == CLAIM:
            node.call = self._evaluate("claim", node.call.args[0], next(self._blocks))
        elif isinstance(node.call.node, nodes.Name) and node.call.node.name == EXPLORE:
            self._bind(node.args, keys_behind(node.call.args[0], self._keys), False)
            self._picking.difference_update(each.name for each in node.args)
            node.call = self._evaluate("explore", node.call.args[0], next(self._blocks))
            node.call.args.append(nodes.Const(self._margins.get(node.lineno, "")))
        else:
            self._bind(node.args, self._named, True)
            node.call = self.visit(node.call)
        node.body = self._visit_all(node.body)
        return node

    def visit_Macro(self, node: nodes.Macro) -> nodes.Node:
        outer = dict(self._keys)
        self._bind(node.args, self._named, True)  # The arguments may depend on every analysis.
        self.generic_visit(node)
        self._keys = outer
        return node

    def visit_Assign(self, node: nodes.Assign) -> nodes.Node:
        keys, picks_runs = keys_behind(node.node, self._keys), self._picks_runs(node.node)
        node.node = self._evaluate("assign", node.node)
        if isinstance(node.target, nodes.NSRef):
            self._keys[node.target.name] = (*self._keys.get(node.target.name, ()), *keys)
            self._picking |= {node.target.name} if picks_runs else set()
        self._bind([node.target], keys, picks_runs)
        return node

    def visit_AssignBlock(self, node: nodes.AssignBlock) -> nodes.Node:
        self.generic_visit(node)
        node.filter = nodes.Filter(node.filter, "_fragment", [], [], None, None, lineno=node.lineno)
        return node

    def visit_With(self, node: nodes.With) -> nodes.Node:
        for target, value in zip(node.targets, node.values, strict=True):
            self._bind([target], keys_behind(value, self._keys), self._picks_runs(value))
        return self.generic_visit(node)

    def visit_If(self, node: nodes.If) -> nodes.Node:
        """Rewrite an `if` so that, when its test raises an error, not even the `else` is shown."""
        branches = []
        for branch in [node, *node.elif_]:
            branches.append(self._unless_failed(branch.test, "test_fails", next(self._tests)))
            test = runtime_call("last", branch.lineno)
            branches.append(nodes.If(test, self._visit_all(branch.body), [], []))
        first, *rest = branches
        first.elif_, first.else_ = rest, self._visit_all(node.else_)
        return first.set_lineno(node.lineno)

    def visit_For(self, node: nodes.For) -> nodes.Node:
        outer, keys = dict(self._keys), keys_behind(node.iter, self._keys)
        self._open_loops.append(index := len(self.expressions))
        guard = self._unless_failed(node.iter, "fails")
        self._bind([node.target], keys, self.expressions[index].picks_runs)
        node.iter = runtime_call("last", node.lineno)
        guard.else_ = [self.generic_visit(node)]
        self._open_loops.pop()
        turn = nodes.Getattr(nodes.Name("loop", "load"), "index", "load")
        for body, number in ((node.body, turn), (node.else_, nodes.Const(0))):
            call = runtime_call("begin_turn", node.lineno, nodes.Const(index), number)
            body[:0] = [nodes.ExprStmt(call, lineno=node.lineno)] if body else []
        node.iter = nodes.Filter(node.iter, "_to_loop_over", [], [], None, None, lineno=node.lineno)
        for name in names_in(node.target):
            self._keys[name] = outer.get(name, ())
        return guard

    def visit_Call(self, node: nodes.Call) -> nodes.Node:
        return self._visit_around(node, "callee")

    def visit_Filter(self, node: nodes.Filter | nodes.Test) -> nodes.Node:
        kind = type(node).__name__.lower()
        known = environment().filters if kind == "filter" else environment().tests
        if node.name not in known:
            cause = f"there is no {kind} '{node.name}'{suggest(node.name, known)}"
            return runtime_call("refuse", node.lineno, nodes.Const(cause))
        return self._visit_around(node, "" if node.name in _ACCEPT_UNDEFINED else "known")

    visit_Test = visit_Filter

    def visit_Name(self, node: Chain) -> nodes.Node:
        is_target = isinstance(node, nodes.Name) and node.ctx != "load"
        return node if is_target else self._checked(node, "known")

    visit_Getattr = visit_Getitem = visit_Name

    def _visit_around(self, node: Any, check: str) -> nodes.Node:
        subject, node.node = node.node, None
        self.generic_visit(node)
        if isinstance(subject, Chain):
            # Only a frozen answer can say whether such a name is defined.
            check = "known" if hasattr(subject, "may_not_exist") else check
            node.node = self._checked(subject, check)
        elif subject is not None:
            node.node = self.visit(subject)
        return node  # type: ignore[no-any-return]

    def _checked(self, chain: Chain, check: str) -> nodes.Expr:
        """Wrap a lookup such as `a.b[0]` in the evaluator method named `check`."""
        written = label(chain)
        link: nodes.Expr = chain
        while isinstance(link, nodes.Getattr | nodes.Getitem):
            if isinstance(link, nodes.Getitem):
                link.arg = self.visit(link.arg)
            if not isinstance(link.node, Chain):
                link.node = self.visit(link.node)
                break
            link = link.node
        root = link.name if isinstance(link, nodes.Name) else ""
        if self._keys.get(root) == (root,):
            self.uses.setdefault(root, link.lineno)
        return runtime_call(check, chain.lineno, chain, nodes.Const(written)) if check else chain

    def _explained(self, test: Any) -> nodes.Expr:
        """Rewrite a claim's test to record its operands, so that an error can show their values."""
        if isinstance(test, nodes.And | nodes.Or):
            test.left, test.right = self._explained(test.left), self._explained(test.right)
        elif isinstance(test, nodes.Not):
            test.node = self._explained(test.node)
        elif isinstance(test, nodes.Compare):
            test.expr = self._noted(test.expr)
            for operand in test.ops:
                operand.expr = self._noted(operand.expr)
        elif isinstance(test, nodes.Test):
            return self.visit(test)  # type: ignore[no-any-return]
        elif getattr(test, "is_test", False):  # The worker has made the whole test.
            compared = nodes.Const(getattr(test, "compared", None) or {})
            return runtime_call("note_all", test.lineno, compared, self.visit(test))
        else:
            return self._noted(test)
        return test  # type: ignore[no-any-return]

    def _noted(self, operand: nodes.Expr) -> nodes.Expr:
        if isinstance(operand, nodes.Const):
            return operand
        written = nodes.Const(label(operand))
        return runtime_call("note", operand.lineno, written, self.visit(operand))

    def _followed(self, expression: Any) -> nodes.Expr:
        """Rewrite a tag's expression to report the value that it shows, and that value's key.

        In `a.mean | fixed(1)` the value is `a.mean`, since the filter only formats it.
        """
        index, line = nodes.Const(len(self.expressions) - 1), expression.lineno
        wrapper, core = None, expression
        while inner := _written_out_by(core):
            wrapper, core = core, inner
        visited = self.visit(expression)
        if isinstance(core, nodes.Getitem) and not isinstance(core.arg, nodes.Slice):
            core.node = runtime_call("holder", line, index, core.node)
            core.arg = runtime_call("step", line, index, core.arg)
        elif isinstance(core, nodes.Getattr):
            core.node = runtime_call("holder", line, index, core.node, nodes.Const(core.attr))
        variable = nodes.Const(getattr(core, "key", "") if isinstance(core, nodes.Name) else "")
        if wrapper is None:
            return self._gave(line, index, visited, variable)
        if isinstance(wrapper, nodes.Filter):
            wrapper.node = self._gave(line, index, wrapper.node, variable)  # type: ignore[arg-type]
        else:
            wrapper.args[0] = self._gave(line, index, wrapper.args[0], variable)
        return visited  # type: ignore[no-any-return]

    def _gave(self, line: int, index: nodes.Expr, core: nodes.Expr, key: nodes.Expr) -> nodes.Expr:
        return runtime_call("gave", line, index, core, key)

    def _evaluate(
        self, method: str, expression: nodes.Node, tag: WrittenTag | None = None
    ) -> nodes.Call:
        line = tag.line if tag else expression.lineno
        tag = tag or WrittenTag(label(expression), line)
        keys, loops = keys_behind(expression, self._keys), tuple(self._open_loops)
        self.expressions.append(TagExpression(tag, keys, loops, self._picks_runs(expression)))
        ways = {"claim": self._explained, "show": self._followed}
        checked = ways[method](expression) if method in ways else self.visit(expression)
        return runtime_call(method, line, nodes.Const(len(self.expressions) - 1), deferred(checked))

    def _unless_failed(
        self, expression: nodes.Node, method: str, tag: WrittenTag | None = None
    ) -> nodes.If:
        test = self._evaluate(method, expression, tag)
        gap: list[nodes.Expr] = [runtime_call("gap", test.lineno)]
        # If the tag was alone on its line, give its error marker a line of its own too.
        if test.lineno in self._margins:
            gap = [nodes.TemplateData(self._margins[test.lineno]), *gap, nodes.TemplateData("\n")]
        return nodes.If(test, [nodes.Output(gap)], [], [], lineno=test.lineno)

    def _visit_all(self, body: list[nodes.Node]) -> list[nodes.Node]:
        return [self.visit(node) for node in body]

    def _picks_runs(self, expression: nodes.Node) -> bool:
        return not self._picking.isdisjoint(names_in(expression))

    def _bind(self, targets: Iterable[nodes.Node], keys: tuple[str, ...], picks_runs: bool) -> None:
        names = [name for target in targets for name in names_in(target)]
        self._keys |= dict.fromkeys(names, keys)
        self._picking.update(names if picks_runs else ())


def _written_out_by(node: nodes.Expr) -> nodes.Expr | None:
    """Return the expression that is being formatted: `x` in `x | fixed`, `math(x)`, `given(x)`."""
    if isinstance(node, nodes.Filter) and node.name in FILTERS:
        return node.node
    if isinstance(node, nodes.Call) and getattr(node.node, "name", "") in ("math", "given", GLUED):
        return node.args[0] if node.args else None
    return None


def deferred(expression: nodes.Expr) -> nodes.Call:
    """Return a node that compiles to a function, which evaluates `expression` when called."""
    return nodes.Call(nodes.Name(DEFERRED, "load"), [expression], [], None, None)


def runtime_call(method: str, line: int, *arguments: nodes.Expr) -> nodes.Call:
    callee = nodes.Getattr(nodes.Name(RUNTIME, "load"), method, "load")
    call = nodes.Call(callee, list(arguments), [], None, None)
    call.lineno = callee.lineno = callee.node.lineno = line
    return call
