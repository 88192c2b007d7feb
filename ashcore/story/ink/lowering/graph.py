"""Defines an ink story's graph: points where play can branch, and edges from point to point."""

from collections import defaultdict
from dataclasses import dataclass, field
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

from ashcore.story.ink.lowering.terms import TRUE, ZERO, Known, Term

OUT_OF_CONTENT = "ran out of content"  # This error is ink's dead end.
# The variable that counts visits to a container is named by this prefix and the container's path.
VISITS = "visits to "


class InkOutcome(NamedTuple):
    """A point where play stops. `kind` is "ending", "error", or "bound" for an analysis limit."""

    kind: str
    place: str
    message: str = ""


class InkEdge(NamedTuple):
    """A step from one point of an ink story's graph to the point `target`.

    Play picks evenly among the edges whose `guard` holds, and then makes the assignments in
    `effects` in order. `shown` holds the places of the text printed on the way. If the edge is a
    player's choice, `words` is its text and `offered` holds the places of that text. If the edge is
    a random draw, `drawn` is the value drawn.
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
    """An ink story as a graph. Play starts at point 0, and stops only at a point in `outcomes`."""

    edges: dict[int, list[InkEdge]] = field(default_factory=dict)
    outcomes: dict[int, InkOutcome] = field(default_factory=dict)
    places: dict[int, str] = field(default_factory=dict)
    initial: dict[str, Known] = field(default_factory=lambda: defaultdict(lambda: ZERO))

    def assignments(self) -> set[tuple[str, Term]]:
        return {pair for edges in self.edges.values() for edge in edges for pair in edge.effects}

    def place_of(self, variable: str) -> str:
        """Return a place in the script where `variable` is assigned, or else the story's start."""
        edges = ((point, edge) for point, edges in self.edges.items() for edge in edges)
        points = [point for point, edge in edges if variable in dict(edge.effects)]
        return self.places[max(points, default=0)]

    def loops_without_choices(self) -> bool:
        links = {p: [e.target for e in edges if e.words is None] for p, edges in self.edges.items()}
        try:
            TopologicalSorter(links).prepare()
        except CycleError:
            return True
        return False
