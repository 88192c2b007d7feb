"""Compiles a native story to bit arithmetic on states, each of which is packed in one integer."""

import operator
from functools import reduce
from typing import Any, NamedTuple

import numpy as np

from ashcore.story.native.conditions import AllOf, Comparison, Condition
from ashcore.story.native.packing import Field, lay_out, live_bits
from ashcore.story.native.story import Choice, Story, StoryNode
from ashcore.story.operators import OPERATORS
from ashcore.story.solver.machine import Machine, Move, Test
from ashcore.story.solver.state_sets import Array


class Addition(NamedTuple):
    mask: int
    top: int
    amount: int


class Update(NamedTuple):
    """The effects of a choice, as operations on the bits of a packed state."""

    additions: tuple[Addition, ...]
    kept_bits: int | None
    set_bits: int

    def apply(self, states: Any) -> Any:
        minimum: Any = min if isinstance(states, int) else np.minimum
        for mask, top, amount in self.additions:
            if amount > 0:
                states = states + minimum(top - (states & mask), amount)
            else:
                states = states - minimum(states & mask, -amount)
        if self.kept_bits is not None:
            states = states & self.kept_bits
        return states | self.set_bits if self.set_bits else states


class StoryMachine(Machine):
    """A native story compiled for the solver.

    A `reduced` machine merges states that differ only in values that no later condition can
    distinguish. Paths and probabilities stay the same, and only the number of states changes.
    """

    def __init__(self, story: Story, *, reduced: bool) -> None:
        endings = {id_: node.ending for id_, node in story.nodes.items() if node.ending is not None}
        super().__init__(story.start, targets_of(story), endings)
        self.story = story
        nodes = [story.nodes[name] for name in self.nodes]
        groups = [nodes[span.start : span.stop] for span in self.components]
        self.fields = lay_out(story, groups, reduced)

        masks = {name: field.mask for name, field in self.fields.items()}
        self._all_bits = sum(masks.values())
        self._live = dict.fromkeys(self.number, self._all_bits)
        if reduced:
            self._live = live_bits(nodes, masks)
        self.set_width(self._all_bits.bit_length())

        initial = sum(f.pack(story.variables[name].init) for name, f in self.fields.items())
        self.start = initial & self._live[story.start]
        self.moves = [[self._move(node, c) for c in node.ways_on] for node in nodes]

    def project(self, node: int, states: Array, full: "StoryMachine") -> Array:
        """Convert `states` from the unreduced machine `full` to this machine's packing."""
        projected = np.zeros(len(states), self.dtype)
        for name, field in self.fields.items():
            if field.mask & self._live[self.nodes[node]]:
                wide = full.fields[name]
                dropped = (field.low - wide.low) // wide.step
                code = np.maximum((states & wide.mask) >> wide.shift, dropped) - dropped
                projected |= np.minimum(code, field.last).astype(self.dtype) << field.shift
        return projected

    def compile(self, condition: Condition) -> Test:
        if isinstance(condition, Comparison):
            if condition.other:
                first, second = self.fields[condition.name], self.fields[condition.other]
                return _compare_fields(first, condition.op, second)
            return _compare(self.fields[condition.name], condition.op, condition.number)
        neutral = isinstance(condition, AllOf)
        parts = [self.compile(part) for part in condition.parts]
        if any(part is not neutral for part in parts if isinstance(part, bool)):
            return not neutral
        tests = [part for part in parts if not isinstance(part, bool)]
        if len(tests) < 2:
            return tests[0] if tests else neutral
        combine = operator.and_ if neutral else operator.or_
        return lambda states: reduce(combine, (test(states) for test in tests))

    def _move(self, node: StoryNode, choice: Choice) -> Move:
        live = self._live[choice.goto]
        additions: list[Addition] = []
        kept, set_bits = live, 0
        assigned: dict[str, int] = {}
        for effect in choice.effects:
            kind, name, number = effect
            field = self.fields[name]
            if not field.mask & live:
                continue
            if kind != "aff" or name in assigned:
                assigned[name] = effect.applied(assigned.get(name, 0), self.story.variables[name])
                kept &= ~field.mask
                set_bits = set_bits & ~field.mask | field.pack(assigned[name])
            elif number:
                steps = min(max(number // field.step, -field.last), field.last)
                top = field.last << field.shift
                additions.append(Addition(field.mask, top, steps << field.shift))
        clears = self._live[node.id] & ~(kept | set_bits)
        update = Update(tuple(additions), kept if clears else None, set_bits)
        label, target = self.story.label(node, choice), self.number[choice.goto]
        return Move(label, target, self.compile(choice.when), update.apply, choice.weight)


def targets_of(story: Story) -> dict[str, list[str]]:
    return {name: [choice.goto for choice in node.ways_on] for name, node in story.nodes.items()}


def _compare_fields(first: Field, op: str, second: Field) -> Test:
    compare = OPERATORS[op]
    if first.last == second.last == 0:
        return bool(compare(first.low, second.low))
    return lambda states: compare(first.unpack(states), second.unpack(states))


def _compare(field: Field, op: str, number: int) -> Test:
    """Return a test of `variable op number` that works on packed states without unpacking them."""
    compare, high = OPERATORS[op], field.low + field.last * field.step
    code, between = divmod(number - field.low, field.step)
    if field.last == 0 or not field.low <= number <= high:
        return bool(compare(field.low, number))
    if between:
        if op in ("==", "!="):
            return op == "!="
        compare = operator.le if op in ("<", "<=") else operator.gt
    mask, bound = field.mask, code << field.shift
    return lambda states: compare(states & mask, bound)
