"""A story compiled to arithmetic on packed states. It works on one integer or a whole array."""

import operator
from collections.abc import Callable
from functools import reduce
from typing import Any, NamedTuple

import numpy as np

from ashcore.story.conditions import OPERATORS, AllOf, Comparison, Condition
from ashcore.story.model import Choice, Node, Story
from ashcore.story.node_graph import components, live_bits
from ashcore.story.packing import Field, lay_out
from ashcore.story.state_sets import Array

Test = bool | Callable[[Any], Any]  # a plain bool where the outcome never varies


class Addition(NamedTuple):
    mask: int
    top: int
    amount: int


class Move(NamedTuple):
    """A choice: where it leads, when it is on offer, and what it does to the bits."""

    label: str
    target: int
    test: Test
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

    def offered_in(self, states: Array) -> Array | slice:
        """An index that picks the states in which the choice is on offer."""
        if isinstance(self.test, bool):
            return slice(None if self.test else 0)
        chosen: Array = self.test(states)
        return chosen

    def is_offered(self, state: int) -> bool:
        return self.test if isinstance(self.test, bool) else bool(self.test(state))


class Machine:
    """Nodes are numbered in search order; each of `components` is a range of those numbers.

    A `reduced` machine forgets whatever no later condition can read. States that it merges offer
    the same choices for ever after, so paths and probabilities are unchanged; only counts differ.
    """

    def __init__(self, story: Story, *, reduced: bool) -> None:
        groups = components(story)
        self.story = story
        self.nodes = [node for group in groups for node in group]
        self.number = {node.id: number for number, node in enumerate(self.nodes)}
        self.components = [range(self.number[g[0].id], self.number[g[-1].id] + 1) for g in groups]
        self.fields = lay_out(story, groups, reduced)

        masks = {name: field.mask for name, field in self.fields.items()}
        self._all_bits = sum(masks.values())
        self._live = dict.fromkeys(self.number, self._all_bits)
        if reduced:
            self._live = live_bits(self.nodes, masks)
        width = self._all_bits.bit_length()
        self.dtype = np.dtype(np.uint32 if width <= 32 else np.uint64 if width <= 64 else object)
        # Past 64 bits, each state is a pointer to a Python integer.
        self.state_bytes = self.dtype.itemsize if width <= 64 else 56 + width // 7

        initial = sum(f.pack(story.variables[name].init) for name, f in self.fields.items())
        self.start = initial & self._live[story.start]
        self.moves = [[self._move(node, c) for c in node.ways_on] for node in self.nodes]

    def offers(self, node: int, states: Array) -> Array:
        """How many choices each state offers."""
        count = np.zeros(len(states), np.int32)
        for move in self.moves[node]:
            count += move.test if isinstance(move.test, bool) else move.test(states)
        return count

    def project(self, node: int, states: Array, full: "Machine") -> Array:
        """What the states of the unreduced machine `full` are in this one."""
        projected = np.zeros(len(states), self.dtype)
        for name, field in self.fields.items():
            if field.mask & self._live[self.nodes[node].id]:
                wide = full.fields[name]
                dropped = (field.low - wide.low) // wide.step
                code = np.maximum((states & wide.mask) >> wide.shift, dropped) - dropped
                projected |= np.minimum(code, field.last).astype(self.dtype) << field.shift
        return projected

    def compile(self, condition: Condition) -> Test:
        if isinstance(condition, Comparison):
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

    def _move(self, node: Node, choice: Choice) -> Move:
        live = self._live[choice.goto]
        additions, kept, set_bits = [], live, 0
        for kind, name, number in choice.effects:
            field = self.fields[name]
            if not field.mask & live:
                continue
            if kind != "aff":
                kept &= ~field.mask
                set_bits = set_bits & ~field.mask | field.pack(number)
            elif number:
                steps = min(max(number // field.step, -field.last), field.last)
                additions.append(
                    Addition(field.mask, field.last << field.shift, steps << field.shift)
                )
        clears = self._live[node.id] & ~(kept | set_bits)
        return Move(
            self.story.label(node, choice),
            self.number[choice.goto],
            self.compile(choice.when),
            tuple(additions),
            kept if clears else None,
            set_bits,
        )


def _compare(field: Field, op: str, number: int) -> Test:
    """The comparison, made on the field's bits where they lie."""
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
