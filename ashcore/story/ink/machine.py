"""Compiles an ink story's graph for the solver, packing all its variables into one integer."""

from collections import defaultdict
from collections.abc import Callable
from functools import cache, reduce
from operator import and_
from typing import Any

import numpy as np

from ashcore.story.ink.language.operations import BOOLEAN, TooLarge
from ashcore.story.ink.lowering.graph import InkEdge, InkGraph, InkOutcome
from ashcore.story.ink.lowering.simplify import changed_variables, live_variables
from ashcore.story.ink.lowering.terms import TRUE, Known, Operation, Term, evaluate, known, reads
from ashcore.story.ink.tables import Codes, Lookup
from ashcore.story.solver.machine import Machine, Move, Test

_GUESSED_BITS = 4
_MOST_VALUES_LISTED = 64


class InkMachine(Machine):
    """An ink story compiled for the solver. Each move's label is its index in `edges`."""

    def __init__(self, graph: InkGraph, variable_bits: dict[str, int]) -> None:
        targets = {str(p): [str(edge.target) for edge in edges] for p, edges in graph.edges.items()}
        super().__init__("0", targets, {str(p): str(p) for p in graph.edges if p in graph.outcomes})
        self.graph = graph
        self.points = [int(node) for node in self.nodes]
        live, changed = live_variables(graph), changed_variables(graph)
        self._stored = {point: live[point] & changed[point] for point in self.points}
        terms: dict[str, list[Term]] = defaultdict(list)
        for name, term in graph.assignments():
            terms[name].append(term)
        self.codes = {
            name: Codes(name, first, variable_bits.get(name) or _bits(name, first, terms[name]))
            for name in sorted(set(terms).union(*live.values()))
            for first in [graph.initial[name]]
        }
        self._shifts = self._lay_out()
        self.set_width(max(map(self._mask, self._shifts), default=0).bit_length())
        self._lookup = cache(self._new_lookup)
        self.edges: list[InkEdge] = []
        self.moves = [[self._move(p, edge) for edge in graph.edges[p]] for p in self.points]

    def edge(self, move: Move) -> InkEdge:
        return self.edges[int(move.label)]

    def outcome(self, ending: str) -> InkOutcome:
        return self.graph.outcomes[int(ending)]

    def value(self, term: Term, node: int, state: int) -> Any:
        column = self._columns(self.points[node], state, {})
        return evaluate(term, {n: self.codes[n].values[column(n)] for n in reads(term)})

    def _lay_out(self) -> dict[str, int]:
        """Return each variable's bit offset. Variables never needed together share bits."""
        where: dict[str, int] = defaultdict(int)
        for point, names in self._stored.items():
            for name in names:
                where[name] |= 1 << point
        shifts: dict[str, int] = {}
        taken: dict[int, int] = defaultdict(int)
        for name in sorted(where, key=lambda name: (-where[name].bit_count(), name)):
            shift, bits = 0, self.codes[name].bits
            while any(taken[bit] & where[name] for bit in range(shift, shift + bits)):
                shift += 1
            for bit in range(shift, shift + bits):
                taken[bit] |= where[name]
            shifts[name] = shift
        return shifts

    def _mask(self, name: str) -> int:
        return ((1 << self.codes[name].bits) - 1) << self._shifts[name]

    def _new_lookup(self, term: Term, assigned: str | None) -> Lookup:
        return Lookup(term, self.codes, self.codes[assigned].code if assigned else bool)

    def _columns(self, point: int, states: Any, fresh: dict[str, Any]) -> Callable[[str], Any]:
        def column(name: str) -> Any:
            if name in fresh:
                return fresh[name]
            if name not in self._stored[point]:
                return 0
            codes = (states & self._mask(name)) >> self._shifts[name]
            return codes if isinstance(codes, int) else codes.astype(np.int64)

        return column

    def _test(self, point: int, guard: Term) -> Test:
        if guard == TRUE:
            return True
        lookups = [self._lookup(part, None) for part in _conjuncts(guard)]

        def test(states: Any) -> Any:
            column = self._columns(point, states, {})
            holds = reduce(and_, (lookup(column) for lookup in lookups))
            if isinstance(holds, int) and not isinstance(states, int):
                return np.full(len(states), bool(holds))
            return holds != 0

        return test

    def _move(self, point: int, edge: InkEdge) -> Move:
        steps = [(name, self._lookup(term, name)) for name, term in edge.effects]
        written = self._stored[edge.target] & {name for name, _ in edge.effects}
        kept = sum(map(self._mask, self._stored[point] & self._stored[edge.target] - written))

        def apply(states: Any) -> Any:
            if not isinstance(states, int) and not len(states):
                return states
            fresh: dict[str, Any] = {}
            column = self._columns(point, states, fresh)
            for name, lookup in steps:
                fresh[name] = lookup(column)
            states = states & kept
            for name in written:
                codes = fresh[name]
                codes = codes if isinstance(codes, int) else codes.astype(self.dtype)
                states |= codes << self._shifts[name]
            return states

        self.edges.append(edge)
        target = self.number[str(edge.target)]
        return Move(str(len(self.edges) - 1), target, self._test(point, edge.guard), apply)


def _conjuncts(guard: Term) -> list[Term]:
    if isinstance(guard, Operation) and guard.operation == "and":
        return [part for argument in guard.arguments for part in _conjuncts(argument)]
    return [guard]


def _bits(name: str, first: Known, terms: list[Term]) -> int:
    """Return how many bits the variable `name` needs, or a guess if its values are hard to list."""
    values = [first]
    for value in values:
        for term in terms:
            if isinstance(term, Operation) and term.operation in BOOLEAN:
                results = [True, False]
            elif reads(term) <= {name} and len(values) <= _MOST_VALUES_LISTED:
                try:
                    results = [evaluate(term, {name: value.value})]
                except TooLarge:
                    return _GUESSED_BITS
            else:
                return _GUESSED_BITS
            values += [result for result in map(known, results) if result not in values]
    return max(1, (len(values) - 1).bit_length())
