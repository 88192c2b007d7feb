"""An ink story as a graph: the points where play can go more than one way, and the ways on."""

from collections import defaultdict
from dataclasses import dataclass, field
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

from ashcore.story.ink.lowering.terms import TRUE, ZERO, Known, Term

VISITS = "visits to "  # followed by a path, the name of the variable that counts them


class InkOutcome(NamedTuple):
    """`kind` is `ending`, `error`, or `bound` where the graph stops short of the story."""

    kind: str
    place: str
    message: str = ""


class InkEdge(NamedTuple):
    """`effects` assign in order. `shown` holds the places of the text printed on the way.

    A player's choice has `words`, and the places of those are `offered`. A random draw has the
    value that was `drawn`. Play takes each edge whose `guard` holds with the same chance.
    """

    target: int
    guard: Term = TRUE
    effects: tuple[tuple[str, Term], ...] = ()
    shown: frozenset[str] = frozenset()
    words: str | None = None
    offered: frozenset[str] = frozenset()
    drawn: Term | None = None


@dataclass
class InkGraph:
    """Play starts at point 0. Unless a point has an outcome, one of its guards always holds."""

    edges: dict[int, list[InkEdge]] = field(default_factory=dict)
    outcomes: dict[int, InkOutcome] = field(default_factory=dict)
    places: dict[int, str] = field(default_factory=dict)
    initial: dict[str, Known] = field(default_factory=lambda: defaultdict(lambda: ZERO))

    def assignments(self) -> set[tuple[str, Term]]:
        return {pair for edges in self.edges.values() for edge in edges for pair in edge.effects}

    def place_of(self, variable: str) -> str:
        """The last point after which the variable is assigned, or failing that, the start."""
        edges = ((point, edge) for point, edges in self.edges.items() for edge in edges)
        points = [point for point, edge in edges if variable in dict(edge.effects)]
        return self.places[max(points, default=0)]

    def targets(self) -> dict[int, list[int]]:
        return {point: [edge.target for edge in edges] for point, edges in self.edges.items()}

    def loops_without_choices(self) -> bool:
        links = {p: [e.target for e in edges if e.words is None] for p, edges in self.edges.items()}
        try:
            TopologicalSorter(links).prepare()
        except CycleError:
            return True
        return False
