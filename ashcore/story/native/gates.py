"""Finds a choice's odds for many values of the number in its condition, with a single search.

In `trust >= 40`, the 40 affects only the choice's own node until the choice is first taken. So the
choice is made an ending, the story is searched once, and only the component that holds that node is
solved again for each value.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from ashcore.errors import InputError, suggest
from ashcore.story.native.conditions import AnyOf, Comparison, Condition, comparisons, rewritten
from ashcore.story.native.machine import StoryMachine, targets_of
from ashcore.story.native.story import Choice, Story, StoryNode, require_own_format
from ashcore.story.solver.flow import Flow, probability
from ashcore.story.solver.limits import Budget, Limits
from ashcore.story.solver.node_graph import reachable_from, sources_of
from ashcore.story.solver.results import Searched
from ashcore.story.solver.state_sets import Array

MAX_THRESHOLDS = 100_000

_END = ""  # This id for an added ending node cannot clash, as real ids are never empty.


@dataclass(frozen=True)
class Threshold:
    """For one threshold, whether the choice is ever offered and the chance that it is taken."""

    threshold: int
    reachable: bool | None
    probability: float | None


@dataclass(frozen=True)
class Sweep(Searched):
    """The result of `gate`, with a row for each threshold tried.

    `written` is the threshold in the story file, and `largest` is the largest threshold at which
    the choice is ever offered.
    """

    written: int
    largest: int | None
    rows: list[Threshold]


def gate(
    story: Story,
    choice: str,
    variable: str,
    limits: Limits | None = None,
    *,
    thresholds: Iterable[int] | None = None,
    written: int | None = None,
) -> Sweep:
    """Return a choice's odds as the number that its condition compares `variable` with is varied.

    `thresholds` defaults to the variable's range and one more, and may hold 100,000 values. If the
    condition compares the variable with several numbers, `written` says which one to move.
    """
    require_own_format(story, "gate")
    node, gated = story.find(choice)
    written = _written_number(story, gated, variable, written)
    if thresholds is None:
        thresholds = range(story.variables[variable].min, story.variables[variable].max + 2)
    values = list(islice(thresholds, MAX_THRESHOLDS + 1))
    if not 0 < len(values) <= MAX_THRESHOLDS:
        advice = "choose them with --from, --to and --step"
        raise InputError(f"a sweep takes 1 to {MAX_THRESHOLDS:,} thresholds; {advice}")

    def condition(value: int) -> Condition:
        def moved(part: Comparison) -> Comparison:
            is_gate = (part.name, part.number, part.other) == (variable, written, "")
            return replace(part, number=value) if is_gate else part

        return rewritten(gated.when, moved)

    # The reduced machine merges values that no condition tells apart. Build it with both extreme
    # thresholds in the condition, so that it keeps every value between them.
    widest = AnyOf((condition(min(values)), condition(max(values))))
    machine = StoryMachine(_cut_off_at_gate(story, node, gated._replace(when=widest)), reduced=True)
    budget = Budget(limits)
    rows = []
    with budget.stopping():
        answers = _sweep(machine, node.id, map(condition, values), budget)
        for value in values:
            rows.append(Threshold(value, *next(answers, (False, 0.0))))
    rows += [Threshold(value, None, None) for value in values[len(rows) :]]
    reachable = [row.threshold for row in rows if row.reachable and not budget.stopped_by]
    largest = max(reachable, default=None)
    return Sweep(not budget.stopped_by, budget.stopped_by, written, largest, rows)


def _written_number(story: Story, choice: Choice, variable: str, written: int | None) -> int:
    if variable not in story.variables:
        raise InputError(f"'{variable}' is not declared{suggest(variable, story.variables)}")
    if (kind := story.variables[variable].kind) != "aff":
        raise InputError(f"the {kind} '{variable}' has no threshold; name one of the story's vars")
    parts = list(comparisons(choice.when))
    numbers = sorted({part.number for part in parts if part.names == (variable,)})
    subject = f"the condition of '{choice.id}'"
    if not numbers:
        if any(variable in part.names for part in parts):
            raise InputError(f"{subject} compares '{variable}' with a name, not with a number")
        read = sorted({part.name for part in parts})
        raise InputError(f"{subject} does not compare '{variable}'{suggest(variable, read)}")
    if written in numbers or (written is None and len(numbers) == 1):
        return numbers[0] if written is None else written
    problem = f"{subject} compares '{variable}' with {' and '.join(map(str, numbers))}"
    raise InputError(f"{problem}; name the one to move with --written")


def _cut_off_at_gate(story: Story, node: StoryNode, gated: Choice) -> Story:
    """Return a copy of the story that ends when `gated` is taken or can no longer be reached."""
    others = tuple(choice for choice in node.choices if choice.id != gated.id)
    nodes = {name: StoryNode(name, ending=_END) for name in [*story.nodes, _END]}
    for name in reachable_from(node.id, sources_of(targets_of(story)), set()):
        nodes[name] = story.nodes[name]
    nodes[node.id] = node._replace(choices=(*others, gated._replace(goto=_END)))
    return replace(story, nodes=nodes)


def _sweep(
    machine: StoryMachine, name: str, conditions: Iterable[Condition], budget: Budget
) -> Iterator[tuple[bool, float]]:
    """Yield (ever offered, chance taken) for the last choice of node `name`, for each condition.

    Yield nothing if the node is unreachable or is an ending.
    """
    node = machine.number.get(name)
    if node is None or not machine.moves[node]:
        return
    flow = Flow(machine, budget)
    for region in flow.search.regions():
        if node in region:
            break
        flow.pass_through(region)
    else:
        return
    stage = flow.enter(region)
    move = machine.moves[node][-1]

    def where_offered(condition: Condition | None) -> Array:
        tested = move if condition is None else move._replace(test=machine.compile(condition))
        mask = np.zeros(len(stage.offers), bool)
        states, part = next((s, part) for other, s, part in stage.by_node(mask) if other == node)
        part[tested.offered_in(states)] = True
        return mask

    other_offers = stage.offers - move.weight * where_offered(None)
    previous, answer = np.zeros(0, bool), (False, 0.0)
    for offered in map(where_offered, conditions):
        if not np.array_equal(offered, previous):
            possible = bool(offered.any())
            offers = other_offers + move.weight * offered
            taken = move.weight * float(stage.shares(offers)[offered].sum()) if possible else 0
            previous, answer = offered, (possible, probability(taken, possible))
        yield answer
