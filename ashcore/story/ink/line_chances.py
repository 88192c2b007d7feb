"""Computes the probability that a player sees a given line of an ink story at least once.

Every transition that shows the line is treated as final, and the probability that flows into those
transitions is summed. Only states between two showings of the line are solved again.
"""

from collections import defaultdict

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from ashcore.story.ink.routes import InkRoutes
from ashcore.story.solver.flow import probability
from ashcore.story.solver.loops import loop_shares
from ashcore.story.solver.node_graph import reachable_from, sources_of
from ashcore.story.solver.routes import PathStep
from ashcore.story.solver.state_sets import Array

# Each entry says where a line is shown: (node, index of the move, whether it is a choice's text).
Showings = tuple[tuple[int, int, bool], ...]


class LineChances:
    def __init__(self, routes: InkRoutes) -> None:
        self._routes, machine = routes, routes.machine
        self._offers = np.diff(routes.links.indptr)
        self._sources = np.repeat(np.arange(routes.size), self._offers)
        self._moves = {node: routes.moves_of_links(node) for node in routes.region}
        self._showings: dict[str, Showings] = defaultdict(tuple)
        self._after: dict[int, list[int]] = defaultdict(list)
        for node, taken in self._moves.items():
            for index in np.unique(taken).tolist():
                move = machine.moves[node][index]
                self._after[node].append(move.target)
                edge = machine.edge(move)
                for place in edge.shown | edge.offered:
                    self._showings[place] += ((node, index, place in edge.offered),)
        self._before = sources_of(self._after)
        self._shares = self._first_shares()
        self._known: dict[Showings, float] = {(): 0.0}

    def chance(self, place: str) -> float:
        showings = self._showings[place]
        if showings not in self._known:
            self._known[showings] = probability(self._solve(showings), True)
        return self._known[showings]

    def steps_to(self, place: str) -> list[PathStep] | None:
        """Return the path with the fewest choices that shows the text at `place`, or None."""
        ways = []
        for node, index, offered in self._showings[place]:
            starts = self._sources[self._links_of(node, index)]
            start = int(starts[self._routes.distances[starts].argmin()])
            last = PathStep(*self._routes.state(start), self._routes.machine.moves[node][index])
            length = self._routes.distances[start] + (not offered and self._routes.choosing[start])
            ways.append((length, start, [] if offered else [last]))
        if not ways:
            return None
        _, start, last_steps = min(ways, key=lambda way: way[0])
        return self._routes.steps_to(start) + last_steps

    def _links_of(self, node: int, index: int) -> Array:
        first: int = self._routes.link_span(node).start
        return first + np.flatnonzero(self._moves[node] == index)

    def _first_shares(self) -> Array:
        """Return each state's share (see solver/loops.py), treating endless loops as endings."""
        links = self._routes.links.copy()
        links.sum_duplicates()
        count, labels = connected_components(links, connection="strong")
        from_labels = np.repeat(labels, np.diff(links.indptr))
        can_leave = np.zeros(count, bool)
        can_leave[from_labels[from_labels != labels[links.indices]]] = True
        links.data[~can_leave[from_labels]] = 0
        links.eliminate_zeros()
        inflow = np.zeros(self._routes.size)
        inflow[self._routes.start] = 1
        return loop_shares(links, np.maximum(self._offers, 1), inflow, self._routes.budget)

    def _solve(self, showings: Showings) -> float:
        links = self._routes.links
        showing, offering = np.zeros(links.nnz, bool), np.zeros(self._routes.size, bool)
        for node, index, offered in showings:
            showing[chosen := self._links_of(node, index)] = True
            offering[self._sources[chosen]] |= offered
        showing |= offering[self._sources]
        inside = self._between({node for node, _, _ in showings})
        from_inside, to_inside = inside[self._sources], inside[links.indices]
        number, size = inside.cumsum() - 1, int(inside.sum())

        entering = to_inside & ~from_inside
        mass = self._shares[self._sources[entering]].astype(float)
        inflow = np.bincount(number[links.indices[entering]], mass, size).astype(float)
        if inside[self._routes.start]:
            inflow[number[self._routes.start]] += 1
        staying = from_inside & to_inside & ~showing
        offers = np.maximum(self._offers[inside], 1)
        shares = inflow / offers
        if staying.any():
            ends = (number[self._sources[staying]], number[links.indices[staying]])
            inner = csr_array((np.ones(len(ends[0])), ends), (size, size))
            shares = loop_shares(inner, offers, inflow, self._routes.budget)
        return float(shares[number[self._sources[showing]]].sum())

    def _between(self, nodes: set[int]) -> Array:
        """Return a mask of the states at `nodes`, and on any path between two of `nodes`."""
        later, earlier = set[int](), set[int]()
        for node in nodes:
            reachable_from(node, self._after, later)
            reachable_from(node, self._before, earlier)
        inside = np.zeros(self._routes.size, bool)
        for node in later & earlier:
            inside[self._routes.span[node]] = True
        return inside
