"""Rewrites a page's syntax tree further, so that `ReplayingEvaluator` can step in at each gap."""

from collections.abc import Collection
from typing import Any

from jinja2 import nodes

from ashcore.pages.evaluate.frozen.questions import Question, Questions
from ashcore.pages.evaluate.jinja.expressions import Chain, label
from ashcore.pages.evaluate.jinja.instrument import Instrumenter, deferred, runtime_call
from ashcore.pages.model.tags import FUNCTIONS, GLUED, INNER_FUNCTIONS, Tag
from ashcore.pages.parse.template import Template, WrittenTag

_NEED_VALUES = ("given", "math", GLUED)  # Their argument is the tag's value, which has an answer.


class ReplayInstrumenter(Instrumenter):
    """`questions` identifies each of `expressions` that can have a frozen answer, by its index."""

    def __init__(
        self,
        template: Template,
        analyses: Collection[str],
        tree: nodes.Template,
        names: Questions,
        tags: list[Tag],
    ) -> None:
        super().__init__(template, analyses, tree)
        self.questions: dict[int, Question] = {}
        self._names, self._loops = names, (tag for tag in tags if tag.keyword == "for")
        macros = (each.name for each in tree.find_all(nodes.Macro))
        self._take_gaps = {*macros, *FUNCTIONS, *INNER_FUNCTIONS, "namespace", "caller"}.difference(
            _NEED_VALUES
        )
        self._core = ""

    def _evaluate(
        self, method: str, expression: nodes.Node, tag: WrittenTag | None = None
    ) -> nodes.Call:
        index, is_formatted = len(self.expressions), isinstance(expression, nodes.Filter)
        if tag and tag.source and tag.source.kind != "cell":
            self.questions[index] = self._names.about(tag.source, is_formatted and method == "show")
        return super()._evaluate(method, expression, tag)

    def _followed(self, expression: Any) -> nodes.Expr:
        self._core = _written(expression)
        return super()._followed(expression)

    def _gave(self, line: int, index: nodes.Expr, core: nodes.Expr, key: nodes.Expr) -> nodes.Expr:
        return runtime_call("gave_later", line, index, deferred(core), key, nodes.Const(self._core))

    def visit_Call(self, node: nodes.Call) -> nodes.Node:
        takes_gaps = isinstance(node.node, nodes.Name) and node.node.name in self._take_gaps
        written = [*map(_written, [*node.args, *(each.value for each in node.kwargs)])]
        super().visit_Call(node)
        if takes_gaps:
            node.args = [_held(each, written.pop(0)) for each in node.args]
            for option in node.kwargs:
                option.value = _held(option.value, written.pop(0))
        return node

    def visit_Assign(self, node: nodes.Assign) -> nodes.Node:
        written = _written(node.node)
        assigned: Any = super().visit_Assign(node)
        later = assigned.node.args[1]
        later.args[0] = _held(later.args[0], written, node.target)
        return node

    def visit_With(self, node: nodes.With) -> nodes.Node:
        written = [*map(_written, node.values)]
        super().visit_With(node)
        node.values = [*map(_held, node.values, written, node.targets)]
        return node

    def visit_For(self, node: nodes.For) -> nodes.Node:
        index, line = len(self.expressions), node.lineno
        self.questions[index] = self._names.about(next(self._loops))._replace(varies=True)
        guard: Any = super().visit_For(node)
        items, shape = guard.test.args[1], nodes.Const(_shape(node.target))
        guard.test = runtime_call("loop_fails", line, nodes.Const(index), items, shape)
        test: Any = node.test or nodes.Const(True)
        node.test = runtime_call("passes", line, nodes.Const(index), deferred(test))
        return guard  # type: ignore[no-any-return]


def _written(node: nodes.Node) -> str:
    return label(node) if isinstance(node, Chain) else ""


def _held(value: nodes.Expr, written: str, target: nodes.Node | None = None) -> nodes.Expr:
    shape = nodes.Const(_shape(target) if target else None)
    return runtime_call("held", value.lineno, deferred(value), nodes.Const(written), shape)


def _shape(target: nodes.Node) -> Any:
    """Return None for a name, and nested lists of None for a target such as `a, (b, c)`."""
    return [*map(_shape, target.items)] if isinstance(target, nodes.Tuple) else None
