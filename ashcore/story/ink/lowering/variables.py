"""Reads and writes ink's variables: globals, temporaries and `ref` parameters."""

from ashcore.story.ink.language.values import Reference
from ashcore.story.ink.lowering.cursor import Cursor
from ashcore.story.ink.lowering.memory import affects_control_flow, temp_variable
from ashcore.story.ink.lowering.terms import ZERO, Known, Read, Term, call, known


class VariableAccess(Cursor):
    def resolved(self, name: str) -> Reference:
        held = dict(self.frames[-1].temps).get(name)
        if isinstance(held, Known) and isinstance(held.value, Reference):
            return held.value
        is_global = held is None and (name in self.facts.globals or name in self.facts.items)
        return Reference(name, None if is_global else len(self.frames) - 1)

    def read(self, variable: Reference) -> Term:
        name, depth, facts = variable.name, variable.depth, self.facts
        if depth is not None:
            frame = self.frames[depth]
            unset = ZERO if frame.kind == "function" else Read(temp_variable(name, depth))
            return dict(frame.temps).get(name, unset)
        if name not in facts.globals:
            return facts.items[name]
        return Read(name) if name in facts.assigned else facts.globals[name]

    def write(self, variable: Reference, term: Term, declaring: bool = False) -> None:
        name, depth = variable.name, variable.depth
        # Binding a `ref` parameter to an argument of the same name changes nothing.
        if term == known(variable):
            return
        if depth is not None and affects_control_flow(term):
            self.hold_temp(name, depth, term)
            return
        stored = name if depth is None else temp_variable(name, depth)
        if stored in self.facts.list_variables and not declaring:
            term = call("keep types", self.read(variable), term)
        if depth is None:
            self.assign(name, term)
        else:
            self.assign_temp(name, depth, term)
