"""Routes each edge of a graph through the layers between its two nodes, and draws its arrow."""

import math
from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from ashcore.charts import text
from ashcore.charts.drawing.canvas import Canvas, annotate, coords
from ashcore.charts.drawing.styles import INK
from ashcore.charts.graphs.layout import GAP, Box, assign_layers, backward_links, spread, untangle
from ashcore.charts.text import LINE_HEIGHT

LOOP = 24
_ARROW = 7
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


def draw_routes(canvas: Canvas, routes: list[EdgeRoute]) -> None:
    # Edges meet a node at separate points (ports), ordered by the x of each edge's next box.
    sides: dict[tuple[Box, int], list[tuple[Box, bool]]] = defaultdict(list)
    for route in routes:
        sides[route.boxes[0], 1].append((route.boxes[1], route.backward))
        sides[route.boxes[-1], -1].append((route.boxes[-2], route.backward))

    def port(box: Box, side: int, toward: Box, backward: bool) -> tuple[float, float]:
        ways = sorted(dict.fromkeys(sides[box, side]), key=lambda way: (way[0].x, way[1]))
        pitch = min((box.node_width - 14) / len(ways), 18)
        offset = (ways.index((toward, backward)) - (len(ways) - 1) / 2) * pitch
        return box.centre + offset, box.y + side * box.height / 2

    # A segment that several edges share is drawn once, or it would look darker.
    drawn: set[str] = set()
    heads: dict[tuple[float, float], int] = {}
    for edge, boxes, backward, label in routes:
        x1, y1 = port(boxes[0], 1, boxes[1], backward)
        x2, y2 = port(boxes[-1], -1, boxes[-2], backward)
        start, end = y1 + (_ARROW if backward else 0), y2 - (0 if backward else _ARROW)
        # Each stop is (x, top, bottom): a vertical segment of the edge within one layer.
        stops = [(x1, start, max(start, boxes[0].y + boxes[0].span / 2))]
        stops += [(box.x, box.y - box.span / 2, box.y + box.span / 2) for box in boxes[1:-1]]
        stops += [(x2, min(end, boxes[-1].y - boxes[-1].span / 2), end)]
        pieces = []
        for box, (x, top, bottom) in zip(boxes, stops, strict=True):
            hole = box.height / 2 if box is label else 0
            runs = [(top, box.y - hole), (box.y + hole, bottom)] if hole else [(top, bottom)]
            pieces += [f"M{coords(x, a)}V{coords(b)}" for a, b in runs if b > a]
        for (xa, _, ya), (xb, yb, _) in pairwise(stops):
            middle = (ya + yb) / 2
            pieces.append(f"M{coords(xa, ya)}C{coords(xa, middle, xb, middle, xb, yb)}")
        fresh = [piece for piece in pieces if piece not in drawn]
        drawn.update(fresh)
        _stroke(canvas, edge, "".join(fresh), dashed=backward)
        heads[(x1, y1) if backward else (x2, y2)] = 180 if backward else 0
        if label:
            canvas.block(edge.lines, label.x, label.y, "middle", font_style="italic")
    for (x, y), turn in heads.items():
        _arrow(canvas, x, y, turn)


def draw_loop(canvas: Canvas, box: Box, edge: Edge) -> None:
    x, y = box.centre + box.node_width / 2, box.y
    _stroke(canvas, edge, f"M{coords(x, y - 7)}h11a7 7 0 0 1 0 14h{_ARROW - 11}")
    _arrow(canvas, x, y + 7, 90)
    canvas.block(edge.lines, x + LOOP, y, font_style="italic")


def _stroke(canvas: Canvas, edge: Edge, path: str, dashed: bool = False) -> None:
    line = canvas.stroke(path, INK, 1.3, opacity=0.6, stroke_dasharray="4 3" if dashed else None)
    annotate(line, edge.label, source=text.clean(edge.source), target=text.clean(edge.target))


def _arrow(canvas: Canvas, x: float, y: float, turn: int) -> None:
    """Draw an arrowhead with its tip at (x, y), `turn` degrees clockwise from pointing down."""
    move = f"translate({coords(x, y)}) rotate({turn})"
    canvas.add("path", d=f"M0 0l-3.5-{_ARROW}h7z", transform=move, opacity=0.75)
