"""Positions a directed graph's boxes in layers, keeping edges short and crossings few.

This is Sugiyama's method, with a limit on each layer's width so that the result suits a phone.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations, pairwise, product
from statistics import fmean, median

Link = tuple[Hashable, Hashable]
GAP = 10  # Every box's width includes this gap to the next box.
_SWEEPS = 12
_MOST_STRETCH = 1.5


@dataclass(eq=False)
class Box:
    """A space in the graph's layout for a node, an edge's label, or an edge passing a layer."""

    width: float
    height: float = 0
    margin: float = 0  # A self-loop uses this much of the box's width, on the right.
    lines: Sequence[str] = ()  # A node's box shows these lines of text.
    x: float = 0
    y: float = 0
    span: float = 0  # This is the height of the box's layer.
    above: list["Box"] = field(default_factory=list, repr=False)
    below: list["Box"] = field(default_factory=list, repr=False)

    @property
    def centre(self) -> float:
        """The x of the node's centre, leaving out the margin for a self-loop."""
        return self.x - self.margin / 2

    @property
    def node_width(self) -> float:
        return self.width - self.margin - GAP

    def join(self, lower: "Box") -> None:
        if lower not in self.below:
            self.below.append(lower)
            lower.above.append(self)


def backward_links(nodes: Iterable[Hashable], links: Sequence[Link]) -> set[Link]:
    """Return the links that close a cycle (the back edges of a depth-first search)."""
    onward = defaultdict(list)
    for source, target in links:
        onward[source].append(target)
    backward, seen = set(), set()
    for root in nodes:
        path = {} if root in seen else {root: iter(onward[root])}
        seen.add(root)
        while path:
            node = next(reversed(path))
            for target in path[node]:
                if target in path:
                    backward.add((node, target))
                elif target not in seen:
                    seen.add(target)
                    path[target] = iter(onward[target])
                    break
            else:
                del path[node]
    return backward


def assign_layers(
    widths: Mapping[Hashable, float], links: Sequence[Link], room: float, lane: float
) -> dict[Hashable, int]:
    """Return each node's layer: the first below its parents that stays within the width `room`.

    The links must have no cycle. An edge that passes through a layer takes `lane` of its width, and
    edges to the same node share a lane.
    """
    parents = defaultdict(list)
    for upper, lower in links:
        parents[lower].append(upper)
    layer: dict[Hashable, int] = {}
    depth = 0
    while len(layer) < len(widths):
        waiting = [node for node in widths if node not in layer]
        ready = [node for node in waiting if all(parent in layer for parent in parents[node])]
        passing = {node for node in waiting if any(parent in layer for parent in parents[node])}
        used = len(passing) * lane
        for node in ready:
            extra = widths[node] - (lane if node in passing else 0)
            if node is ready[0] or used + extra <= room:
                layer[node] = depth
                used += extra
        depth += 1
    return layer


def untangle(layers: list[list[Box]]) -> None:
    """Reorder each layer so that few edges cross."""
    best, fewest = [list(layer) for layer in layers], _crossings(layers)
    for sweep in range(_SWEEPS):
        if not fewest:
            break
        downward = sweep % 2 == 0
        for fixed, free in pairwise(layers if downward else layers[::-1]):
            place = {box: (index + 0.5) / len(fixed) for index, box in enumerate(fixed)}
            wanted = {box: (index + 0.5) / len(free) for index, box in enumerate(free)}
            for box in free:
                if linked := box.above if downward else box.below:
                    wanted[box] = fmean(place[other] for other in linked)
            free.sort(key=wanted.__getitem__)
        _swap_neighbours(layers)
        if (count := _crossings(layers)) < fewest:
            best, fewest = [list(layer) for layer in layers], count
    layers[:] = best


def spread(layers: list[list[Box]], left: float, right: float) -> None:
    """Set each box's x close to the boxes that it is linked to, without overlaps."""
    for layer in layers:
        _pack(layer, [(left + right) / 2] * len(layer), left, right)
    for sweep in range(2 * _SWEEPS):
        for layer in layers if sweep % 2 == 0 else layers[::-1]:
            _pack(layer, [_wanted_x(box) for box in layer], left, right)
    for _ in range(3):
        _straighten(layers, left, right)
    boxes = [box for layer in layers for box in layer]
    low, high = min(b.x - b.width / 2 for b in boxes), max(b.x + b.width / 2 for b in boxes)
    # A narrow graph is stretched to use some of the spare width.
    stretch = min((right - left) / (high - low), _MOST_STRETCH)
    for box in boxes:
        box.x = (left + right) / 2 + (box.centre - (low + high) / 2) * stretch + box.margin / 2


def _straighten(layers: list[list[Box]], left: float, right: float) -> None:
    """Make each long edge vertical across as many layers as the neighbouring boxes allow."""
    before = {second: first for layer in layers for first, second in pairwise(layer)}
    after = {first: second for second, first in before.items()}
    waiting = dict.fromkeys(box for layer in layers for box in layer if not box.height)
    while waiting:
        run: list[Box] = []
        box, low, high = next(iter(waiting)), left, right
        while box in waiting:
            start = before[box].x + before[box].width / 2 if box in before else left
            end = after[box].x - after[box].width / 2 if box in after else right
            start, end = max(left, start) + box.width / 2, min(right, end) - box.width / 2
            if run and (start > high or end < low):
                break
            low, high = max(low, start), min(high, end)
            run.append(box)
            del waiting[box]
            box = box.below[0]
        x = min(max(median(point.x for point in run), low), high)
        for point in run:
            point.x = x


def _wanted_x(box: Box) -> float:
    sides = [median(other.centre for other in side) for side in (box.above, box.below) if side]
    return fmean(sides or [box.centre]) + box.margin / 2


def _pack(layer: list[Box], wanted: list[float], left: float, right: float) -> None:
    """Place each box near its `wanted` x. Boxes that would overlap are moved as one block."""
    # A block is a run of touching boxes. It holds each box's wanted x, minus the total width of the
    # boxes before it in the layer.
    blocks: list[list[float]] = []
    total = 0.0
    for box, x in zip(layer, wanted, strict=True):
        blocks.append([x - total - box.width / 2])
        total += box.width
        while len(blocks) > 1 and fmean(blocks[-2]) > fmean(blocks[-1]):
            blocks[-2:] = [blocks[-2] + blocks[-1]]
    starts = [min(max(fmean(block), left), right - total) for block in blocks for _ in block]
    before = 0.0
    for box, start in zip(layer, starts, strict=True):
        box.x = start + before + box.width / 2
        before += box.width


def _swap_neighbours(layers: list[list[Box]]) -> None:
    place = {box: index for layer in layers for index, box in enumerate(layer)}
    for layer in layers * 2:
        for index in range(len(layer) - 1):
            a, b = layer[index : index + 2]
            ends = [*product(a.above, b.above), *product(a.below, b.below)]
            gaps = [place[ours] - place[theirs] for ours, theirs in ends]
            if sum(gap > 0 for gap in gaps) > sum(gap < 0 for gap in gaps):
                layer[index : index + 2] = b, a
                place[a], place[b] = index + 1, index


def _crossings(layers: list[list[Box]]) -> int:
    place = {box: index for layer in layers for index, box in enumerate(layer)}
    count = 0
    for layer in layers:
        links = [(place[box], place[lower]) for box in layer for lower in box.below]
        count += sum((a - c) * (b - d) < 0 for (a, b), (c, d) in combinations(links, 2))
    return count
