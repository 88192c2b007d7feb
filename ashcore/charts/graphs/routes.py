"""The way that each edge of a graph takes from layer to layer."""

import math
from collections.abc import Hashable, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from ashcore.charts import text
from ashcore.charts.graphs.layout import Box, assign_layers, backward_links, spread, untangle
from ashcore.charts.text import LINE_HEIGHT

GAP = 10  # part of every box's width
_LANE = 9
_LABEL_ROOM = 120


class Edge(NamedTuple):
    source: Hashable
    target: Hashable
    label: str = ""

    @property
    def lines(self) -> list[str]:
        return text.wrap(self.label, _LABEL_ROOM, 4)


class Route(NamedTuple):
    """The boxes along an edge, top to bottom. A backward edge runs through them upwards."""

    edge: Edge
    boxes: list[Box]
    backward: bool
    label: Box | None


def lay_out(
    nodes: Mapping[Hashable, Box], edges: Sequence[Edge], room: float
) -> tuple[list[list[Box]], list[Route]]:
    """Ordered layers, and a route for each edge. `edges` has no self-loops."""
    backward = backward_links(nodes, [edge[:2] for edge in edges])
    links = [(e.target, e.source) if e[:2] in backward else (e.source, e.target) for e in edges]
    depth = assign_layers({name: box.width for name, box in nodes.items()}, links, room, _LANE)
    # Labels get layers of their own, between those of the nodes.
    labelled = {depth[upper] for (upper, _), edge in zip(links, edges, strict=True) if edge.label}
    row = {name: level + sum(other < level for other in labelled) for name, level in depth.items()}
    layers: list[list[Box]] = [[] for _ in range(max(row.values()) + 1)]
    for name, box in nodes.items():
        layers[row[name]].append(box)

    routes = []
    passes: dict[Hashable, Box] = {}
    for edge, (upper, lower) in zip(edges, links, strict=True):
        boxes, label = [nodes[upper]], None
        for level in range(row[upper] + 1, row[lower]):
            if edge.label and label is None:
                label = Box(max(map(text.width, edge.lines)) + GAP, len(edge.lines) * LINE_HEIGHT)
                layers[level].append(label)
                boxes.append(label)
                continue
            # Edges to one node run together, which keeps a story map narrow.
            key = (
                level,
                edge.target,
                edge[:2] in backward,
                label if edge[:2] in backward else None,
            )
            if key not in passes:
                passes[key] = Box(_LANE)
                layers[level].append(passes[key])
            boxes.append(passes[key])
        boxes.append(nodes[lower])
        for above, below in pairwise(boxes):
            above.join(below)
        routes.append(Route(edge, boxes, edge[:2] in backward, label))
    untangle(layers)
    return layers, routes


def place(layers: list[list[Box]], left: float, right: float, top: float) -> float:
    """Give every box its centre; returns where the last layer ends."""
    spread(layers, left, right)
    for layer in layers:
        height = max(box.height for box in layer)
        for box in layer:
            box.y, box.span = top + height / 2, height
        # Edges that go far sideways need more height, or they would run flat.
        sideways = max(
            (abs(box.centre - low.centre) for box in layer for low in box.below), default=0
        )
        top += height + (18 + 1.5 * math.sqrt(sideways) if layer is not layers[-1] else 0)
    return top
