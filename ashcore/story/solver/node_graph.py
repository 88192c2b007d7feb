"""The graph of nodes and `goto`s, whatever the conditions say."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import TypeVar

from ashcore.story.native.conditions import comparisons
from ashcore.story.native.story import Node, Story

T = TypeVar("T")


def components(story: Story) -> list[list[Node]]:
    """The strongly connected components that `start` leads to, each before any that it leads to.

    Within one, nodes are in reverse postorder. The file's order of nodes plays no part.
    """
    order = _reverse_postorder(story)
    sources = sources_of(order)
    rank = {node.id: index for index, node in enumerate(order)}
    placed: set[str] = set()
    found = []
    for node in order:  # Kosaraju's algorithm
        if node.id not in placed:
            members = spread(node.id, sources, placed)
            found.append([story.nodes[name] for name in sorted(members, key=rank.__getitem__)])
    return found


def sources_of(nodes: Iterable[Node]) -> dict[str, list[str]]:
    sources = defaultdict(list)
    for node in nodes:
        for choice in node.ways_on:
            sources[choice.goto].append(node.id)
    return sources


def spread(first: T, links: Mapping[T, list[T]], met: set[T]) -> list[T]:
    """Follow the links from `first` to everything not yet in `met`, and add it there."""
    met.add(first)
    found = [first]
    for name in found:
        for other in links.get(name, ()):
            if other not in met:
                met.add(other)
                found.append(other)
    return found


def live_bits(nodes: list[Node], bits: Mapping[str, int]) -> dict[str, int]:
    """For each node, the `bits` of the variables whose present value a condition may yet read."""
    live = {node.id: 0 for node in nodes}
    readers: dict[str, list[tuple[str, int]]] = defaultdict(list)
    for node in nodes:
        for choice in node.ways_on:
            read = {name for part in comparisons(choice.when) for name in part.names}
            live[node.id] |= sum(bits[name] for name in read)
            overwritten = {name for kind, name, _ in choice.effects if kind != "aff"}
            readers[choice.goto].append((node.id, sum(bits[name] for name in overwritten)))
    changed = dict.fromkeys(live)  # a stack without repeats, latest node on top
    while changed:
        target, _ = changed.popitem()
        for source, hidden in readers[target]:
            if gained := live[target] & ~hidden & ~live[source]:
                live[source] |= gained
                changed[source] = None
    return live


def _reverse_postorder(story: Story) -> list[Node]:
    start = story.nodes[story.start]
    met, finished = {start.id}, []
    stack = [(start, iter(start.ways_on))]
    while stack:
        node, remaining = stack[-1]
        goto = next((choice.goto for choice in remaining if choice.goto not in met), None)
        if goto is None:
            finished.append(node)
            stack.pop()
        else:
            met.add(goto)
            stack.append((story.nodes[goto], iter(story.nodes[goto].ways_on)))
    return finished[::-1]
