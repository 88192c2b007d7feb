"""Draws a directed graph, such as a state machine or a story map."""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping
from functools import partial
from typing import Any
from xml.etree.ElementTree import Element

from ashcore.charts import text
from ashcore.charts.data import is_collection, items
from ashcore.charts.drawing.canvas import MARGIN, WIDTH, Canvas, Paint, annotate, listing
from ashcore.charts.drawing.styles import COLOURS, GREY
from ashcore.charts.graphs.edges import LOOP, Edge, draw_loop, draw_routes, lay_out, place
from ashcore.charts.graphs.layout import GAP, Box
from ashcore.charts.text import LINE_HEIGHT
from ashcore.charts.wording import with_recipe, words
from ashcore.errors import suggest

_NAME_ROOM = 104
# Each kind of node gets a (corner radius, outline width, dashes), so colour is not the only cue.
_OUTLINES = ((13, 2.5, "none"), (0, 2.5, "none"), (4, 2, "5 3"), (13, 2, "2 3"), (0, 2, "9 3 2 3"))


@with_recipe
def graph(
    edges: Iterable[Iterable[Any]],
    *,
    title: str = "",
    description: str = "",
    nodes: Mapping[Any, str] | Iterable[Any] = (),
    kinds: Mapping[Any, str] | None = None,
) -> Element:
    """Draw a top-down graph whose `edges` are `(source, target)` or `(source, target, label)`.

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
        return Canvas(words("Directed graph"), title, description).finish_empty()

    loops = {edge.source: edge for edge in arrows if edge.source == edge.target}
    between = [edge for edge in arrows if edge.source != edge.target]
    degree = Counter(end for edge in between for end in edge[:2])
    boxes = {node: _node_box(name, loops.get(node), degree[node]) for node, name in names.items()}
    layers, routes = lay_out(boxes, between, WIDTH - 2 * MARGIN)
    widest = max(sum(box.width for box in layer) for layer in layers)
    canvas = Canvas(words("Directed graph"), title, description, max(WIDTH, widest + 2 * MARGIN))

    kind_names = list(dict.fromkeys(kind_of.values()))

    def outline(kind: str | None) -> Paint:
        if kind is None:
            return {"rx": 4, "fill": GREY, "fill_opacity": 0.14, "stroke": GREY}
        index = kind_names.index(kind)
        colour = COLOURS[index % (len(COLOURS) - 1)]  # The last colour, grey, is for plain nodes.
        radius, thickness, dash = _OUTLINES[index % len(_OUTLINES)]
        paint = {"fill": colour, "fill_opacity": "0.25", "stroke": colour}
        return {"rx": radius, "stroke_width": thickness, "stroke_dasharray": dash, **paint}

    def swatch(kind: str, x: float, y: float) -> None:
        canvas.rect(x + 1, y - 7, 23, 14, **outline(kind))

    canvas.legend((word, partial(swatch, word)) for word in kind_names)
    canvas.y = place(layers, MARGIN, canvas.width - MARGIN, canvas.y + 4) + 2
    draw_routes(canvas, routes)
    for node, box in boxes.items():
        left, top = box.centre - box.node_width / 2, box.y - box.height / 2
        shape = canvas.rect(left, top, box.node_width, box.height, **outline(kind_of.get(node)))
        annotate(shape, text.clean(names[node]), value=text.clean(node), kind=kind_of.get(node))
        canvas.block(box.lines, box.centre, box.y, "middle")
        if node in loops:
            draw_loop(canvas, box, loops[node])
    tooltips = []
    for source, target, label in arrows:
        ends = words("{source} to {target}", source=names[source], target=names[target])
        tooltips.append(text.clean(f"{ends} ({label})" if label else ends))
    return canvas.finish(words("Nodes: {n}", n=len(names)), listing(tooltips))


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
    return [Edge(*ends, words(", ").join(dict.fromkeys(known))) for ends, known in labels.items()]


def _node_box(name: str, loop: Edge | None, degree: int) -> Box:
    name = text.clean(name)
    room = next((room for room in (_NAME_ROOM, 140) if text.fits(name, room, 3)), 180)
    lines = text.wrap(name, room)
    width = max(max(map(text.width, lines), default=0) + 14, 36, min(10 * degree, 90))
    beside = loop.lines if loop else []
    margin = LOOP + max(map(text.width, beside), default=0) if loop else 0
    height = max(max(len(lines), 1) * LINE_HEIGHT + 10, len(beside) * LINE_HEIGHT)
    return Box(width + margin + GAP, height, margin, lines)
