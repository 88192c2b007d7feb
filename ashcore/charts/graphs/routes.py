"""Routes each edge of a graph through the layers between its two nodes."""

import math
from collections.abc import Hashable, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from ashcore.charts import text
from ashcore.charts.graphs.layout import Box, assign_layers, backward_links, spread, untangle
from ashcore.charts.text import LINE_HEIGHT

GAP = 10  # Every box's width includes this gap to the next box.
_LANE = 9
_LABEL_ROOM = 120


class Edge(NamedTuple):
    source: Hashable
    target: Hashable
    label: str = ""

    @property
    def lines(self) -> list[str]:
        return text.wrap(self.label, _LABEL_ROOM, 4)


class EdgeRoute(NamedTuple):
    """The boxes that an edge passes, from top to bottom. A `backward` edge points upwards."""

    edge: Edge
    boxes: list[Box]
    backward: bool
    label: Box | None


def lay_out(
    nodes: Mapping[Hashable, Box], edges: Sequence[Edge], room: float
) -> tuple[list[list[Box]], list[EdgeRoute]]:
    """Return the boxes arranged in layers, and each edge's route. `edges` has no self-loops."""
    backward = backward_links(nodes, [edge[:2] for edge in edges])
    links = [(e.target, e.source) if e[:2] in backward else (e.source, e.target) for e in edges]
    depth = assign_layers({name: box.width for name, box in nodes.items()}, links, room, _LANE)
    # Edge labels get layers of their own, between the layers of nodes.
    labelled = {depth[upper] for (upper, _), edge in zip(links, edges, strict=True) if edge.label}
    row = {name: level + sum(other < level for other in labelled) for name, level in depth.items()}
    layers: list[list[Box]] = [[] for _ in range(max(row.values()) + 1)]
    for name, box in nodes.items():
        layers[row[name]].append(box)

    routes = []
    passes: dict[Hashable, Box] = {}
    for edge, (upper, lower) in zip(edges, links, strict=True):
        boxes, label = [nodes[upper]], None
        upward = edge[:2] in backward
        for level in range(row[upper] + 1, row[lower]):
            if edge.label and label is None:
                label = Box(max(map(text.width, edge.lines)) + GAP, len(edge.lines) * LINE_HEIGHT)
                layers[level].append(label)
                boxes.append(label)
                continue
            # Edges to the same node share one lane, which keeps the graph narrow.
            key = (level, edge.target, upward, label if upward else None)
            if key not in passes:
                passes[key] = Box(_LANE)
                layers[level].append(passes[key])
            boxes.append(passes[key])
        boxes.append(nodes[lower])
        for above, below in pairwise(boxes):
            above.join(below)
        routes.append(EdgeRoute(edge, boxes, upward, label))
    untangle(layers)
    return layers, routes


def place(layers: list[list[Box]], left: float, right: float, top: float) -> float:
    """Set every box's x and y, and return the y at which the last layer ends."""
    spread(layers, left, right)
    for layer in layers:
        height = max(box.height for box in layer)
        for box in layer:
            box.y, box.span = top + height / 2, height
        # The gap below a layer grows with how far its edges go sideways, to keep them sloping.
        shifts = (abs(box.centre - low.centre) for box in layer for low in box.below)
        gap = 18 + 1.5 * math.sqrt(max(shifts, default=0))
        top += height + (0 if layer is layers[-1] else gap)
    return top
