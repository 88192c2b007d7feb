"""Assigns each variable of a native story a bit field in the integer that holds a state."""

from collections import defaultdict
from collections.abc import Mapping
from math import gcd
from typing import Any, NamedTuple

import numpy as np

from ashcore.story.native.conditions import comparisons
from ashcore.story.native.story import Story, StoryNode, Variable


class Field(NamedTuple):
    """A bit field from bit `shift` up. Its codes 0 to `last` stand for `low + code * step`."""

    low: int
    step: int
    last: int
    shift: int

    @property
    def mask(self) -> int:
        return ((1 << self.last.bit_length()) - 1) << self.shift

    def pack(self, value: int) -> int:
        return min(max((value - self.low) // self.step, 0), self.last) << self.shift

    def unpack(self, states: Any) -> Any:
        """Return this field's value in one packed state, or in each state of an array."""
        codes = (states & self.mask) >> self.shift
        if not isinstance(codes, int):
            fits = abs(self.low) + (self.last + 1) * self.step < 2**63
            codes = codes.astype(np.int64 if fits else object)
        return self.low + codes * self.step


def lay_out(story: Story, components: list[list[StoryNode]], reduced: bool) -> dict[str, Field]:
    """Return each variable's bit field. `reduced` merges values that no condition distinguishes."""
    changes: dict[str, list[int]] = defaultdict(list)
    repeatable: dict[str, list[int]] = defaultdict(list)
    compared: dict[str, list[int]] = defaultdict(list)
    settings: dict[str, list[int]] = defaultdict(list)
    kept_exact: set[str] = set()
    for component in components:
        members = {node.id for node in component}
        for choice in (choice for node in component for choice in node.ways_on):
            for kind, name, number in choice.effects:
                if kind == "set":
                    settings[name].append(number)
                    continue
                changes[name].append(number)
                if choice.goto in members:
                    repeatable[name].append(number)
            for comparison in comparisons(choice.when):
                compared[comparison.name].append(comparison.number)
                if comparison.other:
                    kept_exact |= {comparison.name, comparison.other}

    fields, shift = {}, 0
    for name, variable in story.variables.items():
        low, high, step = _values(variable, changes[name], repeatable[name], settings[name])
        if reduced and name not in kept_exact:
            low, high = _distinguishable_range(
                variable, low, high, step, changes[name], compared[name]
            )
        fields[name] = Field(low, step, (high - low) // step, shift)
        shift += fields[name].last.bit_length()
    return fields


def _values(
    variable: Variable, changes: list[int], repeatable: list[int], settings: list[int]
) -> tuple[int, int, int]:
    """Return a (low, high, step) range that covers every value the variable can take."""
    if variable.kind != "aff":
        return 0, max(changes, default=0), 1
    low, high, init = variable.min, variable.max, variable.init
    if all(change >= 0 for change in repeatable):
        low = max(low, min([init, *settings]) + sum(change for change in changes if change < 0))
    if all(change <= 0 for change in repeatable):
        high = min(high, max([init, *settings]) + sum(change for change in changes if change > 0))
    return low, high, gcd(init - low, high - init, *changes, *(n - init for n in settings)) or 1


def _distinguishable_range(
    variable: Variable, low: int, high: int, step: int, changes: list[int], compared: list[int]
) -> tuple[int, int]:
    """Return `low` and `high`, narrowed if the variable only rises or only falls.

    For example, a variable that only rises and is only compared with 3 needs no value above 4.
    """
    init = variable.init
    if not compared:
        return init, init
    if all(change >= 0 for change in changes):
        high = min(high, init + step * max(0, (max(compared) - init) // step + 1))
    elif all(change <= 0 for change in changes):
        low = max(low, init - step * max(0, (init - min(compared)) // step + 1))
    return low, high


def live_bits(nodes: list[StoryNode], bits: Mapping[str, int]) -> dict[str, int]:
    """Return, for each node, a mask of the variables whose value a later condition may read."""
    live = {node.id: 0 for node in nodes}
    readers: dict[str, list[tuple[str, int]]] = defaultdict(list)
    for node in nodes:
        for choice in node.ways_on:
            read = {name for part in comparisons(choice.when) for name in part.names}
            live[node.id] |= sum(bits[name] for name in read)
            overwritten = {name for kind, name, _ in choice.effects if kind != "aff"}
            readers[choice.goto].append((node.id, sum(bits[name] for name in overwritten)))
    changed = dict.fromkeys(live)
    while changed:
        target, _ = changed.popitem()
        for source, hidden in readers[target]:
            if gained := live[target] & ~hidden & ~live[source]:
                live[source] |= gained
                changed[source] = None
    return live
