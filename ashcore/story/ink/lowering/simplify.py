"""Shrinks an ink story's graph without changing any outcome, probability, route or text."""

from collections.abc import Iterable

from ashcore.story.ink.lowering.caps import cap_counters
from ashcore.story.ink.lowering.graph import InkEdge, InkGraph
from ashcore.story.ink.lowering.terms import FALSE, TRUE, Known, Term, call, reads, substituted
from ashcore.story.solver.node_graph import sources_of

Names = frozenset[str]

_MOST_EFFECTS = 64


def simplify(graph: InkGraph) -> None:
    _shrink(graph)
    cap_counters(graph)
    _shrink(graph)


def live_variables(graph: InkGraph) -> dict[int, Names]:
    """Return, for each point, the variables whose current value may still affect play."""
    live: dict[int, Names] = dict.fromkeys(graph.edges, frozenset())
    sources = sources_of({p: [edge.target for edge in edges] for p, edges in graph.edges.items()})
    waiting = dict.fromkeys(graph.edges)
    while waiting:
        point, _ = waiting.popitem()
        _, needs = _trimmed(graph.edges[point], live)
        if not needs <= live[point]:
            live[point] |= needs
            waiting |= dict.fromkeys(sources[point])
    return live


def changed_variables(graph: InkGraph) -> dict[int, Names]:
    """Return, for each reachable point, the variables that may differ from their initial value."""
    changed: dict[int, Names] = {0: frozenset()}
    waiting = {0: None}
    while waiting:
        del waiting[point := next(iter(waiting))]
        for edge in graph.edges[point]:
            if _with_first_values(edge.guard, changed[point], graph) == FALSE:
                continue
            after = changed[point].union(name for name, _ in edge.effects)
            if edge.target not in changed or not after <= changed[edge.target]:
                changed[edge.target] = after | changed.get(edge.target, after)
                waiting[edge.target] = None
    return changed


def _shrink(graph: InkGraph) -> None:
    size = None
    while size != (size := _size(graph)):
        live = live_variables(graph)
        graph.edges = {point: _trimmed(edges, live)[0] for point, edges in graph.edges.items()}
        _skip_plain_points(graph)
        changed = changed_variables(graph)
        graph.edges = {
            point: list(_folded(graph.edges[point], changed[point], graph))
            for point in sorted(changed)
        }


def _size(graph: InkGraph) -> int:
    return sum(1 + len(edge.effects) for edges in graph.edges.values() for edge in edges)


def _trimmed(edges: list[InkEdge], live: dict[int, Names]) -> tuple[list[InkEdge], Names]:
    """Return `edges` without assignments that are never read, and the variables still read."""
    kept, needs = [], set[str]()
    for edge in edges:
        needed, effects = set(live[edge.target]), []
        for name, term in reversed(edge.effects):
            if name in needed:
                needed.remove(name)
                needed |= reads(term)
                effects.append((name, term))
        kept.append(edge._replace(effects=tuple(reversed(effects))))
        needs |= needed
    alike = {(edge.target, edge.effects, edge.shown) for edge in kept}
    if len(alike) == 1 and all(edge.words is None for edge in kept):
        kept = [kept[0]._replace(guard=TRUE, drawn=None)]
    for edge in kept:
        needs |= reads(edge.guard) | reads(edge.drawn or TRUE)
    return kept, frozenset(needs)


def _skip_plain_points(graph: InkGraph) -> None:
    """Bypass each point that has a single edge and no player choice, by joining the edges."""
    for point in reversed(graph.edges):
        edges = graph.edges[point]
        for index, edge in enumerate(edges):
            passed = {point}
            while edge.target not in passed and len(graph.edges[edge.target]) == 1:
                (onward,) = graph.edges[edge.target]
                effects = edge.effects + onward.effects
                if onward.words is not None or len(effects) > _MOST_EFFECTS:
                    break
                passed.add(edge.target)
                shown = edge.shown | onward.shown
                edge = edge._replace(target=onward.target, effects=effects, shown=shown)
            edges[index] = edge


def _folded(edges: list[InkEdge], changed: Names, graph: InkGraph) -> Iterable[InkEdge]:
    """Yield `edges` with constants folded in, dropping each edge whose guard is always false."""
    for edge in edges:
        guard = call("truth", _with_first_values(edge.guard, changed, graph))
        if guard == FALSE:
            continue
        effects, assigned = [], changed
        constants: dict[str, Term] = {}
        for name, term in edge.effects:
            term = substituted(_with_first_values(term, assigned, graph), constants)
            effects.append((name, term))
            assigned |= {name}
            constants.pop(name, None)
            if isinstance(term, Known):
                constants[name] = term
        drawn = edge.drawn and _with_first_values(edge.drawn, changed, graph)
        yield edge._replace(guard=guard, effects=tuple(effects), drawn=drawn)


def _with_first_values(term: Term, changed: Names, graph: InkGraph) -> Term:
    unchanged = reads(term) - changed
    return substituted(term, {n: graph.initial[n] for n in unchanged}) if unchanged else term
