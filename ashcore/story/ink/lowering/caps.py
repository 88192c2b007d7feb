"""Caps each counter of an ink story where larger (or smaller) values all behave the same.

If `gold` is only compared with 10 and only rises, every value from 11 up is as good as 11. If
`gold` can also fall by 1, then 12 differs from 11, 13 from 12, and so on, so it gets no cap.
"""

import math
from collections import defaultdict
from typing import NamedTuple

from ashcore.story.ink.lowering.graph import VISITS, InkGraph
from ashcore.story.ink.lowering.terms import Known, Operation, Read, Term, call, known
from ashcore.story.operators import MIRRORED, OPERATORS

_READ_AS_TRUTH = ("truth", "not", "and", "!", "&&", "||")


class DistinctRange(NamedTuple):
    """The range of a counter's values that the story's conditions can distinguish.

    All values up to `low` behave the same. Values from `high` up behave the same if they differ by
    a multiple of `period`.
    """

    low: float = math.inf
    high: float = -math.inf
    period: int = 1

    def joined(self, other: "DistinctRange") -> "DistinctRange":
        period = math.lcm(self.period, other.period)
        return DistinctRange(min(self.low, other.low), max(self.high, other.high), period)

    def shifted(self, amount: int) -> "DistinctRange":
        return DistinctRange(self.low + amount, self.high + amount, self.period)


_EXACT = DistinctRange(-math.inf, math.inf)
_TRUTH = DistinctRange(-1, 1)


def cap_counters(graph: InkGraph) -> None:
    spans = _spans(graph)

    def capped(name: str, term: Term) -> Term:
        low, high, period = spans[name]
        if name.startswith(VISITS) and high <= 1 and period == 1:
            return known(1)
        if (low, high) == _EXACT[:2] or low > high:
            return term
        return call("cap", term, known(low), known(high), known(period))

    for edges in graph.edges.values():
        for index, edge in enumerate(edges):
            effects = tuple((name, capped(name, term)) for name, term in edge.effects)
            edges[index] = edge._replace(effects=effects)


def _spans(graph: InkGraph) -> dict[str, DistinctRange]:
    spans: dict[str, DistinctRange] = defaultdict(DistinctRange)
    for edges in graph.edges.values():
        for edge in edges:
            _require(edge.guard, _TRUTH, spans)
            if edge.drawn:
                _require(edge.drawn, _EXACT, spans)
    assignments = graph.assignments()
    copies = sum(not isinstance(term, Known) for _, term in assignments)
    rounds = 0
    while True:
        before = defaultdict(DistinctRange, spans)
        for name, term in assignments:
            _require(term, before[name], spans)
        moved = [name for name in spans if spans[name] != before[name]]
        if not moved:
            return spans
        rounds += 1
        # A bound that is still changing after this many rounds is treated as infinite.
        if rounds > min(copies, 20):
            for name in moved:
                (low, high, period), old = spans[name], before[name]
                low = low if low == old.low else -math.inf
                spans[name] = DistinctRange(low, high if high == old.high else math.inf, period)


def _require(term: Term, span: DistinctRange, spans: dict[str, DistinctRange]) -> None:
    """Widen each variable's range in `spans`, so that `term` stays exact within `span`."""
    if isinstance(term, Read):
        spans[term.name] = spans[term.name].joined(span)
    elif isinstance(term, Operation):
        inner = _argument_span(term, span)
        for argument in term.arguments:
            _require(argument, inner, spans)


def _argument_span(term: Operation, span: DistinctRange) -> DistinctRange:
    operation, arguments = term
    if operation in _READ_AS_TRUTH:
        return _TRUTH
    if operation == "next turn":
        return span.joined(DistinctRange(-1, 0))
    numbers = [a.value for a in arguments if isinstance(a, Known) and a.kind in (int, bool)]
    if len(arguments) != 2 or not numbers:
        return _EXACT
    number, number_first = int(numbers[0]), isinstance(arguments[0], Known)
    if operation in OPERATORS:
        operation = MIRRORED[operation] if number_first else operation
        low = number if operation in (">", "<=") else number - 1
        return DistinctRange(low, number if operation in ("<", ">=") else number + 1)
    if operation == "+":
        return span.shifted(-number)
    if operation == "-" and not number_first:
        return span.shifted(number)
    if operation == "MIN":
        return DistinctRange(min(span.low, number), number)
    if operation == "MAX":
        return DistinctRange(number, max(span.high, number), span.period)
    if operation == "%" and not number_first and number > 0:
        return DistinctRange(-math.inf, 0, number)
    return _EXACT
