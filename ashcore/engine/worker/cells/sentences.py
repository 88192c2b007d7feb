"""Gives a page's sentences what they need after each cell: variables and expressions' values."""

import builtins
from collections.abc import Callable
from typing import Any

from .expressions import Expression, evaluate, names_read
from .stored import Met
from .variables import VariableHistory, Wishes


class Sentences:
    """Evaluates each expression at its place among the cells.

    An expression above the cells that define its names, as in a summary, waits for those cells. It
    is evaluated again after later ones, as it is valid only if it keeps one value.
    """

    def __init__(self, job: dict[str, Any]) -> None:
        self.variables = VariableHistory()
        self._wishes = Wishes.of(job)
        self._is_evaluated: dict[Expression, bool] = {}
        self._stand_above: set[Expression] = set()
        self._defined = set(vars(builtins))

    @property
    def met(self) -> Met:
        known = self._is_evaluated
        return {each: known[each] for each in self._wishes.expressions if each in known}

    def take_over(self, job: dict[str, Any], cell: int) -> str:
        """Go on for an edited page, from cell number `cell`. Return why that cannot be done."""
        wishes = Wishes.of(job)
        wanted = {
            name: [at for at in places if at < cell] for name, places in job["wanted"].items()
        }
        above = (each for each in wishes.expressions if each.place < cell)
        passed = [each for each in above if names_read(each.code) <= self._defined]
        if lack := self.variables.stored.lack(wanted, passed, self.met):
            return lack
        self._wishes = wishes
        self._is_evaluated = {each: self._is_evaluated.get(each, False) for each in passed}
        return ""

    def after_cell(
        self,
        cell: int,
        code: str,
        namespace: dict[str, Any],
        variables: dict[str, Any],
        announce: Callable[[Expression], None],
    ) -> None:
        """Note the `variables`, and evaluate what is due. Cell 0 stands for the top of the page."""
        self.variables.note(variables, cell, self._wishes)
        is_last = cell == self._wishes.last_cell
        for each in (each for each in self._wishes.expressions if each.place <= cell):
            self._defined |= namespace.keys()
            names = names_read(each.code)
            if each in self._is_evaluated:
                is_touched = is_last or any(name in code for name in names - vars(builtins).keys())
                is_due = each in self._stand_above and is_touched
            elif names <= self._defined:
                is_due = not self.variables.stored.is_enough_for(each, cell)
                self._is_evaluated[each] = is_due
                self._stand_above |= {each} if is_due and each.place < cell else set()
            else:  # If no cell defines a name, Python or the page says so in the end.
                is_due = is_last and each.needs_python
                self._is_evaluated |= {each: is_due} if is_last else {}
            if is_due:
                announce(each)
                self.variables.add_value(each.name, cell, evaluate(each, namespace))
                self.variables.note_changes_by_tag(names, cell, variables)
        self._defined |= namespace.keys()
