"""Defines the data of a native story: its variables, nodes, choices and effects."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from ashcore.errors import InputError, suggest
from ashcore.story.native.conditions import ALWAYS, Condition


class Variable(NamedTuple):
    """A story variable. `kind` is "aff" for a number, or "flag" or "item" for a 0 or 1."""

    kind: str
    min: int = 0
    max: int = 1
    init: int = 0


class Effect(NamedTuple):
    """A choice's change to a variable. Kind "aff" adds `number`; other kinds assign `number`."""

    kind: str
    name: str
    number: int

    def applied(self, value: int, variable: Variable) -> int:
        value = value + self.number if self.kind == "aff" else self.number
        return min(max(value, variable.min), variable.max)


class Choice(NamedTuple):
    id: str
    goto: str
    when: Condition = ALWAYS
    effects: tuple[Effect, ...] = ()
    text: str = ""
    weight: int = 1


class StoryNode(NamedTuple):
    id: str
    choices: tuple[Choice, ...] = ()
    ending: str | None = None
    text: str = ""

    @property
    def ways_on(self) -> tuple[Choice, ...]:
        """The choices that play can take from this node. An ending node has none."""
        return self.choices if self.ending is None else ()


@dataclass(frozen=True)
class Story:
    """A story, as `load_story` returns it. `nodes` and `variables` are in the file's order."""

    start: str
    variables: Mapping[str, Variable]
    nodes: Mapping[str, StoryNode]

    @cached_property
    def endings(self) -> list[str]:
        """The names of the endings, sorted."""
        return sorted({node.ending for node in self.nodes.values() if node.ending is not None})

    def choices(self) -> Iterator[tuple[StoryNode, Choice]]:
        """Return every choice in the story, as a (node, choice) pair."""
        return ((node, choice) for node in self.nodes.values() for choice in node.choices)

    def label(self, node: StoryNode, choice: Choice) -> str:
        """Return the choice's id, or `node/choice` if several choices in the story have that id."""
        return choice.id if self._uses_of_id[choice.id] == 1 else f"{node.id}/{choice.id}"

    def find(self, label: str) -> tuple[StoryNode, Choice]:
        """Return the (node, choice) with this id or `node/choice` label, or raise InputError."""
        by_label = {self.label(*pair): pair for pair in self.choices()}
        in_full = {f"{node.id}/{choice.id}": (node, choice) for node, choice in self.choices()}
        if found := by_label.get(label) or in_full.get(label):
            return found
        if sharing := [name for name, (_, choice) in by_label.items() if choice.id == label]:
            raise InputError(f"several nodes have a choice '{label}': {', '.join(sharing)}")
        raise InputError(f"there is no choice '{label}'{suggest(label, by_label)}")

    @cached_property
    def _uses_of_id(self) -> Counter[str]:
        return Counter(choice.id for _, choice in self.choices())


def require_own_format(story: object, command: str) -> None:
    if not isinstance(story, Story):
        raise ink_refusal(command)


def ink_refusal(command: str) -> InputError:
    others = "`endings`, `report`, `route`, `diff` or `sample`"
    return InputError(f"`{command}` does not read ink; use {others}")
