"""Directed graphs: state machines and story maps."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping
from functools import partial
from itertools import pairwise
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element

from ashcore.charts import text
from ashcore.charts.canvas import MARGIN, WIDTH, Canvas, coords, listing
from ashcore.charts.data import is_collection, items
from ashcore.charts.graph_layout import Box
from ashcore.charts.graph_routes import GAP, Edge, Route, lay_out, place
from ashcore.charts.styles import COLOURS, GREY, INK
from ashcore.charts.text import LINE_HEIGHT
from ashcore.errors import suggest

_NAME_ROOM = 104
_LOOP = 24
_ARROW = 7
_EDGE = {"fill": "none", "stroke": INK, "stroke_width": "1.3", "opacity": "0.55"}
# Corner radius, outline width and dashes: a kind of node never differs by colour alone.
_OUTLINES = ((13, 2.5, "none"), (0, 2.5, "none"), (4, 2, "5 3"), (13, 2, "2 3"), (0, 2, "9 3 2 3"))


class _Node(NamedTuple):
    name: list[str]
    loop: list[str] | None
    width: float
    height: float
    box: Box

    @property
    def x(self) -> float:
        """Its centre. A self-loop takes up the right of its box."""
        return self.box.x - (self.box.width - GAP - self.width) / 2


def graph(
    edges: Iterable[Iterable[Any]],
    *,
    title: str = "",
    description: str = "",
    nodes: Mapping[Any, str] | Iterable[Any] = (),
    kinds: Mapping[Any, str] | None = None,
) -> Element:
    """Boxes and arrows, top to bottom, from `(source, target)` or `(source, target, label)`.

    Cycles and self-loops are fine; an arrow that leads back up is dashed. Edges between the same
    two nodes become one arrow with all their labels. `nodes` adds nodes that no edge touches and
    sets their order, the start first; as a mapping it also gives each its text. `kinds` maps some
    nodes to a word, such as `"ending"`, and each word gets a look and a place in the legend.
    It suits up to about fifty nodes. Many long edge labels widen it, so a phone shows it smaller.
    """
    arrows = _read_edges(edges)
    if not is_collection(nodes):
        raise ValueError(f"nodes must be a list or a mapping, not {nodes!r:.60}")
    names = dict(nodes) if isinstance(nodes, Mapping) else {node: node for node in nodes}
    names |= {end: end for edge in arrows for end in edge[:2] if end not in names}
    kind_of = {node: text.clean(kind) for node, kind in items(kinds or {}, "kinds", "{node: word}")}
    for node in kind_of:
        if node not in names:
            raise ValueError(f"kinds: the graph has no node '{node}'{suggest(node, names)}")
    if not names:
        return Canvas("Directed graph", title, description).finish_empty()

    loops = {edge.source: edge for edge in arrows if edge.source == edge.target}
    shapes = {node: _measure(text.clean(name), loops.get(node)) for node, name in names.items()}
    boxes = {node: shape.box for node, shape in shapes.items()}
    between = [edge for edge in arrows if edge.source != edge.target]
    layers, routes = lay_out(boxes, between, WIDTH - 2 * MARGIN)
    widest = max(sum(box.width for box in layer) for layer in layers)
    canvas = Canvas("Directed graph", title, description, max(WIDTH, widest + 2 * MARGIN))

    words = list(dict.fromkeys(kind_of.values()))

    def outline(kind: str | None) -> dict[str, str | float]:
        if kind is None:
            return {"rx": 4, "fill": GREY, "fill_opacity": 0.14, "stroke": GREY}
        index = words.index(kind)
        colour = COLOURS[index % (len(COLOURS) - 1)]  # grey is for plain nodes
        radius, thickness, dash = _OUTLINES[index % len(_OUTLINES)]
        paint = {"fill": colour, "fill_opacity": "0.25", "stroke": colour}
        return {"rx": radius, "stroke_width": thickness, "stroke_dasharray": dash, **paint}

    def swatch(kind: str, x: float, y: float) -> None:
        canvas.add("rect", "", x=x + 1, y=y - 7, width=23, height=14, **outline(kind))

    canvas.legend((word, partial(swatch, word)) for word in words)
    canvas.y = place(layers, MARGIN, canvas.width - MARGIN, canvas.y + 4) + 2
    _draw_routes(canvas, routes, {shape.box: shape for shape in shapes.values()})
    for node, shape in shapes.items():
        canvas.add(
            "rect",
            text.clean(names[node]),
            x=shape.x - shape.width / 2,
            y=shape.box.y - shape.height / 2,
            width=shape.width,
            height=shape.height,
            **outline(kind_of.get(node)),
            data_value=text.clean(node),
            data_kind=kind_of.get(node),
        )
        canvas.block(shape.name, shape.x, shape.box.y, "middle")
        if node in loops:
            _draw_loop(canvas, shape, loops[node])
    told = [
        text.clean(f"{names[source]} to {names[target]}" + (f" ({label})" if label else ""))
        for source, target, label in arrows
    ]
    return canvas.finish(f"Nodes: {len(names)}", listing(told))


def _read_edges(edges: Any) -> list[Edge]:
    if not is_collection(edges) or isinstance(edges, Mapping):
        raise ValueError(f"edges must be a list of (source, target), not {type(edges).__name__}")
    labels: dict[tuple[Hashable, Hashable], list[str]] = {}
    for edge in edges:
        parts = list(edge) if is_collection(edge) else []
        if len(parts) not in (2, 3) or not all(isinstance(end, Hashable) for end in parts[:2]):
            raise ValueError(f"the edge {edge!r:.60} is not (source, target[, label])")
        known = labels.setdefault((parts[0], parts[1]), [])
        known += [text.clean(label) for label in parts[2:] if label not in (None, "")]
    return [Edge(*ends, ", ".join(dict.fromkeys(known))) for ends, known in labels.items()]


def _measure(name: str, loop: Edge | None) -> _Node:
    room = next((room for room in (_NAME_ROOM, 140) if text.fits(name, room, 3)), 180)
    lines = text.wrap(name, room)
    width = max(max(map(text.width, lines), default=0) + 14, 36)
    height = max(len(lines), 1) * LINE_HEIGHT + 10
    if loop is None:
        return _Node(lines, None, width, height, Box(width + GAP, height))
    beside = _LOOP + max(map(text.width, loop.lines), default=0)
    box = Box(width + beside + GAP, max(height, len(loop.lines) * LINE_HEIGHT))
    return _Node(lines, loop.lines, width, height, box)


def _draw_routes(canvas: Canvas, routes: list[Route], nodes: Mapping[Box, _Node]) -> None:
    # Each edge meets a node at a port of its own, in the order of where the edges go.
    sides: dict[tuple[Box, int], list[tuple[Box, bool]]] = defaultdict(list)
    for route in routes:
        sides[route.boxes[0], 1].append((route.boxes[1], route.backward))
        sides[route.boxes[-1], -1].append((route.boxes[-2], route.backward))

    def port(box: Box, side: int, toward: Box, backward: bool) -> tuple[float, float]:
        node = nodes[box]
        ways = sorted(dict.fromkeys(sides[box, side]), key=lambda way: (way[0].x, way[1]))
        pitch = min((node.width - 14) / len(ways), 18)
        offset = (ways.index((toward, backward)) - (len(ways) - 1) / 2) * pitch
        return node.x + offset, box.y + side * node.height / 2

    drawn: set[str] = set()  # shared stretches are drawn once, or they would be darker
    for edge, boxes, backward, label in routes:
        x1, y1 = port(boxes[0], 1, boxes[1], backward)
        x2, y2 = port(boxes[-1], -1, boxes[-2], backward)
        start, end = y1 + (_ARROW if backward else 0), y2 - (0 if backward else _ARROW)
        # Each stop is an x, and the heights between which the edge runs straight down.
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
        _arrow(canvas, *((x1, y1, 180) if backward else (x2, y2, 0)))
        if label:
            canvas.block(edge.lines, label.x, label.y, "middle", font_style="italic")


def _draw_loop(canvas: Canvas, node: _Node, edge: Edge) -> None:
    x, y = node.x + node.width / 2, node.box.y
    _stroke(canvas, edge, f"M{coords(x, y - 7)}h11a7 7 0 0 1 0 14h{_ARROW - 11}")
    _arrow(canvas, x, y + 7, 90)
    canvas.block(edge.lines, x + _LOOP, y, font_style="italic")


def _stroke(canvas: Canvas, edge: Edge, path: str, dashed: bool = False) -> None:
    canvas.add(
        "path",
        edge.label,
        d=path,
        **_EDGE,
        stroke_dasharray="4 3" if dashed else None,
        data_source=text.clean(edge.source),
        data_target=text.clean(edge.target),
    )


def _arrow(canvas: Canvas, x: float, y: float, turn: int) -> None:
    """An arrowhead with its tip at (x, y), turned clockwise from pointing down."""
    move = f"translate({coords(x, y)}) rotate({turn})"
    canvas.add("path", d=f"M0 0l-3.5-{_ARROW}h7z", transform=move, opacity=0.75)
