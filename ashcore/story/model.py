"""Replays choices in plain Python, as a reference model to check the solver's paths against."""

from collections.abc import Iterable
from typing import NamedTuple

from ashcore.errors import InputError, suggest
from ashcore.story.native.conditions import holds
from ashcore.story.native.story import Story, require_own_format


class Position(NamedTuple):
    """The position after a replay: the node's id, its ending or None, and each variable's value."""

    node: str
    ending: str | None
    values: dict[str, int]


def replay(story: Story, choices: Iterable[str]) -> Position:
    """Play the choices from the start. InputError if one is not on offer."""
    require_own_format(story, "replay")
    node = story.nodes[story.start]
    values = {name: variable.init for name, variable in story.variables.items()}
    for step, label in enumerate(choices, 1):
        menu = [choice for choice in node.ways_on if holds(choice.when, values)]
        offered = {story.label(node, choice): choice for choice in menu}
        if label not in offered:
            problem = f"step {step}: '{label}' is not on offer at '{node.id}'"
            raise InputError(problem + suggest(label, offered))
        for effect in offered[label].effects:
            values[effect.name] = effect.applied(values[effect.name], story.variables[effect.name])
        node = story.nodes[offered[label].goto]
    return Position(node.id, node.ending, values)
