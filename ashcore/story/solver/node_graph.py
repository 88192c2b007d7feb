"""Provides graph algorithms on the links between a story's nodes, ignoring all conditions."""

from collections import defaultdict
from collections.abc import Mapping
from typing import TypeVar

T = TypeVar("T")
Targets = Mapping[str, list[str]]


def components(start: str, targets: Targets) -> list[list[str]]:
    """Return the strongly connected components reachable from `start`, in topological order.

    The nodes of a component are in reverse postorder. This is Kosaraju's algorithm.
    """
    order = _reverse_postorder(start, targets)
    sources = sources_of({node: targets[node] for node in order})
    rank = {node: index for index, node in enumerate(order)}
    placed: set[str] = set()
    groups = (reachable_from(node, sources, placed) for node in order if node not in placed)
    return [sorted(group, key=rank.__getitem__) for group in groups]


def sources_of(targets: Mapping[T, list[T]]) -> dict[T, list[T]]:
    """Return the graph with its links reversed: for each node, the nodes that link to it."""
    sources = defaultdict(list)
    for node, linked in targets.items():
        for target in linked:
            sources[target].append(node)
    return sources


def reachable_from(first: T, links: Mapping[T, list[T]], met: set[T]) -> list[T]:
    """Return `first` and the nodes reachable from it outside `met`, and add them all to `met`."""
    met.add(first)
    found = [first]
    for name in found:
        for other in links.get(name, ()):
            if other not in met:
                met.add(other)
                found.append(other)
    return found


def _reverse_postorder(start: str, targets: Targets) -> list[str]:
    met, finished = {start}, []
    stack = [(start, iter(targets[start]))]
    while stack:
        target = next((target for target in stack[-1][1] if target not in met), None)
        if target is None:
            finished.append(stack.pop()[0])
        else:
            met.add(target)
            stack.append((target, iter(targets[target])))
    return finished[::-1]
