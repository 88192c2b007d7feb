"""Tells whether what a run has stored is enough for the tags that its page has now."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from .expressions import Expression, names_read
from .page_view import page_can_evaluate

Wanted = Mapping[str, Sequence[int]]  # This gives the number of cells above each tag of a name.
# This maps each expression that a run met to whether the worker evaluated it, in the page's order.
Met = Mapping[Expression, bool]


class Stored(NamedTuple):
    """Holds each variable's snapshots, and the final values that the last snapshots leave out."""

    history: Mapping[str, Sequence[Any]]
    finals: Mapping[str, Any]

    def snapshots_at(self, name: str, cells_run: int) -> list[Any]:
        """Return the snapshot of variable `name` that is current after `cells_run` cells.

        If only later cells define the variable, return a snapshot for each value that it takes.
        """
        so_far = [each for each in self.history[name] if each["cell"] <= cells_run]
        return so_far[-1:] or [each for each in self.history[name] if not each.get("is_deleted")]

    def is_enough_for(self, expression: Expression, cells_run: int) -> bool:
        """Return whether a page can work the expression out, after `cells_run` cells."""
        from ashcore.results.withheld import decode_with_gaps

        names = names_read(expression.code) - {"range", "dict"}
        if expression.needs_python or not names <= self.history.keys():
            return False
        found = {name: self.snapshots_at(name, cells_run) for name in names}
        if any("on_request" in each or "problem" in each for n in names for each in found[n]):
            return False
        values = {name: found[name][0].get("value", self.finals.get(name)) for name in names}
        return page_can_evaluate(expression.code, decode_with_gaps(values, ""))

    def lack(self, wanted: Wanted, expressions: Iterable[Expression], met: Met) -> str:
        """Return why the page must run again to answer these tags, or "" if it need not."""
        tags = ((name, at) for name in wanted if name in self.history for at in wanted[name])
        if any("on_request" in each for tag in tags for each in self.snapshots_at(*tag)):
            return "a tag names a variable that was too large to keep unasked"
        # An expression may change a variable, so the very same ones must have been evaluated.
        is_new = {e: e not in met and not self.is_enough_for(e, e.place) for e in expressions}
        needed = [each for each in is_new if is_new[each] or met.get(each)]
        if needed != [each for each in met if met[each]]:
            return "the Python in its sentences changed"
        return ""
