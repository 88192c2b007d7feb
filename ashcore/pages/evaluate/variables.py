"""Gives each variable in a tag the value that it had after the cells above that tag."""

import reprlib
from collections.abc import Callable, Collection, Iterable
from typing import Any

from jinja2 import nodes

from ashcore.engine.cells.results import CellResults, Snapshot, snapshot_steps
from ashcore.engine.frozen.result import frozen_in
from ashcore.engine.outcome import TaskOutcome
from ashcore.engine.syntax import assignment_to
from ashcore.engine.worker.cells.expressions import Expression
from ashcore.pages.evaluate.jinja.expressions import names_in
from ashcore.pages.evaluate.jinja.language import Absent, Refusal, environment
from ashcore.pages.evaluate.jinja.strict_filters import PYTHON_FUNCTIONS
from ashcore.pages.model.tags import FUNCTIONS, INNER_FUNCTIONS, PRINTING
from ashcore.pages.parse.scanner import Scan
from ashcore.results.withheld import Withheld

_BUILT_IN = ("loop", "caller", "varargs", "kwargs")


class CellVariables:
    """Renames each use of a cell's variable to a unique name, whose value is put in `values`."""

    def __init__(
        self,
        outcome: TaskOutcome,
        cells_above: Callable[[int], int],
        analyses: Collection[str],
        scan: Scan,
    ) -> None:
        self.values: dict[str, Any] = {}
        self.unknown: set[str] = set()  # Tags use these names, and the result has no such variable.
        self._outcome = outcome
        self._cells_above = cells_above
        self._analyses = analyses
        self._scan = scan
        own = (*FUNCTIONS, *INNER_FUNCTIONS, PRINTING, *environment().globals)
        self._of_the_page = set(own).union(*(tag.binds() for tag in scan.live))
        self._cells = CellResults.of(outcome.result.values if outcome.result else {})
        self.versions = self._cells.history
        self._expressions: dict[str, Expression] = {}

    def name_for(self, expression: Expression) -> str | None:
        """Return a name that stands for the worker's value, or None if Jinja is to work it out."""
        is_for_jinja = self._outcome.result and not expression.needs_python
        if is_for_jinja and expression.name not in self.versions:
            return None
        name = f"_expression_{len(self._expressions)}"
        self._expressions[name] = expression
        return name

    def rewrite(self, node: nodes.Node, bound: set[str]) -> None:
        """Rename the cell variables under `node`, except the template's own, in `bound`."""
        if isinstance(node, nodes.Name):
            if node.ctx == "load" and node.name not in bound and node.name not in _BUILT_IN:
                self._replace(node)
            return
        if isinstance(node, nodes.Macro):
            bound.add(node.name)
        inner = bound | _names(_targets(node)) if _targets(node) else bound
        for child in node.iter_child_nodes():
            is_called = isinstance(node, nodes.Call) and child is node.node
            is_outside = child in (getattr(node, "iter", None), *getattr(node, "values", ()))
            if not (is_called and isinstance(child, nodes.Name)):
                self.rewrite(child, bound if is_outside else inner)
            elif child.name in PYTHON_FUNCTIONS and child.name not in bound:
                self._rename(child, PYTHON_FUNCTIONS[child.name], written=child.name)
        if isinstance(node, nodes.Assign | nodes.AssignBlock):
            bound.update(names_in(node.target))

    def _replace(self, node: nodes.Name) -> None:
        expression, result = self._expressions.get(node.name), self._outcome.result
        name, task = expression.name if expression else node.name, self._outcome.task.id
        written = " ".join(expression.code.split()) if expression else name
        is_analysis = name in self._analyses or name == self._outcome.task.name
        if name not in self.versions and (result or is_analysis) and not expression:
            if is_analysis or name in self._of_the_page:
                return
            self.unknown.add(name)
            if frozen_in(self._outcome):  # It names only the variables that tags used back then.
                self._rename(node, Withheld(task), written=written, may_not_exist=True)
            return
        key = f"{task}.{name}"
        value: Any = Absent(self._outcome.status)
        if name in self._analyses:
            value = Refusal(f"'{name}' is both a variable of this page and an analysis; rename one")
        elif result and name in self.versions:
            versions = self._cells.stored.snapshots_at(name, self._cells_above(node.lineno))
            version = versions[0]
            if "value" in version:
                key = ".".join((task, *snapshot_steps(name, self.versions[name].index(version))))
            if versions[1:] and frozen_in(self._outcome):
                value = Withheld(task)
            elif versions[1:]:
                value = Refusal(self._describe_ambiguity(name, written, versions[0], versions[-1]))
            elif version.get("changed_by_tag_after") == self._cells_above(node.lineno):
                value = Refusal(
                    f"a tag near this one changes '{name}'; change it in a cell instead"
                )
            elif "problem" in version or "on_request" in version:
                value = Refusal(version.get("problem", f"'{name}' was too large to keep"))
            else:
                value = version["value"] if "value" in version else result.values[name]
            vars(node).update(compared=version.get("compared"))
        is_test = bool(expression and expression.use == "claim")
        self._rename(node, value, written=written, key=key, is_test=is_test)

    def _rename(self, node: nodes.Name, value: Any, **notes: object) -> None:
        node.name = f"_variable_{len(self.values)}"
        vars(node).update(notes)
        self.values[node.name] = value

    def _describe_ambiguity(self, name: str, written: str, *versions: Snapshot) -> str:
        assert self._outcome.result
        final = self._outcome.result.values.get(name, "something that a page cannot show")
        both = " and then ".join(
            f"{reprlib.repr(each.get('value', final))} at {self._place_of(name, each['cell'])}"
            for each in versions
        )
        return (
            f"'{written}' is named above the cell that defines it, and it is {both}. Move the tag "
            "below the one that you mean, or give them different names"
        )

    def _place_of(self, name: str, cell_number: int) -> str:
        """Return the place of the cell's last assignment to `name`, or else of its first line."""
        cell, setting = self._scan.cells[cell_number - 1], assignment_to([name])
        lines = [at for at, line in enumerate(cell.code.split("\n"), 1) if setting.search(line)]
        return self._scan.place_of(cell, lines[-1] if lines else 1)


def _targets(node: nodes.Node) -> list[nodes.Node]:
    if isinstance(node, nodes.For):
        return [node.target]
    if isinstance(node, nodes.With):
        return [*node.targets]
    return [*node.args] if isinstance(node, nodes.Macro | nodes.CallBlock) else []


def _names(targets: Iterable[nodes.Node]) -> set[str]:
    return {name for target in targets for name in names_in(target)}
