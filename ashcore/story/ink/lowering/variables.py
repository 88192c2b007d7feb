"""Reading and writing ink's variables: globals, temporaries and `ref` parameters."""

from ashcore.story.ink.language.values import Reference
from ashcore.story.ink.lowering.cursor import Cursor
from ashcore.story.ink.lowering.memory import home, steers_play
from ashcore.story.ink.lowering.terms import ZERO, Known, Read, Term, call, known


class Variables(Cursor):
    def resolved(self, name: str) -> Reference:
        held = dict(self.frames[-1].temps).get(name)
        if isinstance(held, Known) and isinstance(held.value, Reference):
            return held.value
        is_global = held is None and (name in self.survey.globals or name in self.survey.items)
        return Reference(name, None if is_global else len(self.frames) - 1)

    def read(self, variable: Reference) -> Term:
        name, depth, survey = variable.name, variable.depth, self.survey
        if depth is not None:
            frame = self.frames[depth]
            unset = ZERO if frame.kind == "function" else Read(home(name, depth))
            return dict(frame.temps).get(name, unset)
        if name not in survey.globals:
            return survey.items[name]
        return Read(name) if name in survey.assigned else survey.globals[name]

    def write(self, variable: Reference, term: Term, declaring: bool = False) -> None:
        name, depth = variable.name, variable.depth
        if term == known(variable):  # a knot's `ref` parameter, named as its argument is
            return
        if depth is not None and steers_play(term):
            self.hold_temp(name, depth, term)
            return
        stored = name if depth is None else home(name, depth)
        if stored in self.survey.list_variables and not declaring:
            term = call("keep types", self.read(variable), term)
        if depth is None:
            self.assign(name, term)
        else:
            self.assign_temp(name, depth, term)
