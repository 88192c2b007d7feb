"""Collects facts about a whole ink story, such as which variables are ever assigned."""

from collections import defaultdict
from dataclasses import dataclass, field
from itertools import product
from typing import Any

from ashcore.story.ink.language.operations import Fault, TooLarge, apply
from ashcore.story.ink.language.script import COUNTS_TURNS, Address, Container, InkStory
from ashcore.story.ink.language.values import DivertTarget, InkList, ink_list
from ashcore.story.ink.lowering.graph import InkGraph
from ashcore.story.ink.lowering.terms import Known, Operation, Read, Term, known


@dataclass
class Bounds:
    """Limits on the size of an ink story's graph. Each is increased when a search reaches it."""

    recursion: dict[str, int] = field(default_factory=lambda: defaultdict(lambda: 2))
    random_range: dict[str, int] = field(default_factory=lambda: defaultdict(lambda: 8))
    variable_bits: dict[str, int] = field(default_factory=dict)


class StoryFacts:
    def __init__(self, story: InkStory, bounds: Bounds, with_text: bool) -> None:
        self.story, self.bounds, self.with_text = story, bounds, with_text
        self.globals: dict[str, Known] = {}
        self.assigned: set[str] = set()
        self.temps: dict[Container, dict[str, None]] = defaultdict(dict)
        # The keys are the divert targets that the story uses as values, as in `~ next = -> cellar`.
        self.targets: dict[str, None] = {}
        self.counts_turns = False
        self.timed: dict[Container, None] = {}
        self.items = {
            key: known(ink_list([item]))
            for kind in story.lists.values()
            for item in kind.items.values()
            for key in (item.name, f"{kind.name}.{item.name}")
        }
        # `learn` fills in the next fields after the story's graph has been built once.
        self.operations: set[tuple[Address, Term]] = set()
        self.may_fail: set[Address] = set()
        self.list_variables: set[str] = set()
        for at, item in story.instructions():
            self.counts_turns |= item == "turn"
            self.timed |= {c: None for c in at.container.lineage() if c.flags & COUNTS_TURNS}
            if isinstance(item, dict):
                self._note(at, item)

    def _note(self, at: Address, item: dict[str, Any]) -> None:
        if "^var" in item or "re" in item:
            self.assigned.add(item.get("^var") or item.get("VAR=") or item["temp="])
        elif item.get("temp=", "$r") != "$r":
            self.temps[knot_of(at.container)][item["temp="]] = None
        elif "^->" in item and "$r" not in item["^->"]:
            self.targets[item["^->"]] = None

    def learn(self, graph: InkGraph) -> bool:
        """Infer each variable's possible types, and return whether the graph needs rebuilding.

        The types show which operations can fail at run time, and which variables can hold lists.
        """
        kinds: dict[str, set[type]] = defaultdict(set)
        examples = {int: 1, bool: True, float: 1.5, str: "a", type(None): None}
        examples |= {InkList: ink_list(()), DivertTarget: DivertTarget(""), Fault: Fault("")}

        def results(term: Term) -> list[Any]:
            if isinstance(term, Read):
                return [examples[k] for k in kinds[term.name] | {graph.initial[term.name].kind}]
            if not isinstance(term, Operation):
                return [term.value]
            options = [[v for v in results(a) if type(v) is not Fault] for a in term.arguments]
            try:
                values = [apply(term.operation, *arguments) for arguments in product(*options)]
            except TooLarge:
                values = list(examples.values())
            if term.operation in ("/", "%", "POW") and not isinstance(term.arguments[1], Known):
                values.append(examples[Fault])
            return [examples[kind] for kind in set(map(type, values))]

        assignments, size = graph.assignments(), -1
        while size != (size := sum(map(len, kinds.values()))):
            for name, term in assignments:
                kinds[name].update(map(type, results(term)))
        may_fail = {at for at, term in self.operations if examples[Fault] in results(term)}
        lists = {name for name, found in kinds.items() if InkList in found}
        if not any(item in ("LIST_ALL", "LIST_INVERT") for _, item in self.story.instructions()):
            # Track list variables only for LIST_ALL and LIST_INVERT, which need a list's type.
            lists = set()
        news = bool(may_fail - self.may_fail or lists - self.list_variables)
        self.may_fail |= may_fail
        self.list_variables |= lists
        return news


def knot_of(container: Container) -> Container:
    return [*container.lineage()][-2:][0]
