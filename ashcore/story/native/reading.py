"""Builds a Story from a parsed file. Bad structure raises at once; bad names are collected."""

from dataclasses import dataclass
from functools import cache

from ashcore.errors import InputError, suggest
from ashcore.files.documents import Document, fold
from ashcore.story.native import conditions
from ashcore.story.native.conditions import ALWAYS, NEVER, AllOf, AnyOf, Comparison, Condition
from ashcore.story.native.entries import KeyPath, StoryValue
from ashcore.story.native.expressions import ExpressionError, parse_expression
from ashcore.story.native.story import Choice, Effect, Story, StoryNode, Variable
from ashcore.story.operators import MIRRORED, OPERATORS

_MISTAKES_LISTED = 20
_HEAVIEST = 1_000_000
_MOST_WEIGHT_IN_A_NODE = 2**31 - 1
_NOUNS = {"aff": "a variable", "flag": "a flag", "item": "an item"}


@dataclass(frozen=True)
class Finding:
    """A mistake in a story: a stable `code`, the name concerned, its place, and an explanation."""

    code: str
    subject: str
    place: str
    message: str

    def __str__(self) -> str:
        return f"{self.place}: {self.message}"


def read_story(document: Document, allow_undeclared: bool) -> Story:
    reader = StoryReader(document, allow_undeclared)
    if reader.mistakes:
        lines = [str(mistake) for mistake in reader.mistakes[:_MISTAKES_LISTED]]
        if more := len(reader.mistakes) - len(lines):
            lines.append(f"and {more} more; `ashcore story lint` lists them all")
        raise InputError("\n".join(lines))
    return reader.story


class StoryReader:
    """Reads a document into `story`, which can be searched only if `mistakes` is empty."""

    def __init__(self, document: Document, allow_undeclared: bool) -> None:
        self.document = document
        self.mistakes: list[Finding] = []
        self.variable_paths: dict[str, KeyPath] = {}
        self.node_paths: dict[str, KeyPath] = {}
        self._allow_undeclared = allow_undeclared
        self._variables: dict[str, Variable] = {}
        self._destinations: list[StoryValue] = []
        self.story = self._story(StoryValue(self.document.data, (), self.document))

    def note(self, code: str, subject: str, path: KeyPath, message: str) -> None:
        self.mistakes.append(Finding(code, subject, self.document.place(path), message))

    def _story(self, root: StoryValue) -> Story:
        keys = ("start", "state", "dialogue", "title")
        if root.pairs() and not any(fold(key.value) in keys for key, _ in root.pairs()):
            raise root.error("is neither compiled ink nor a story with `start` and `dialogue`")
        start, state, dialogue, _ = root.fields(*keys)
        if not dialogue.items():
            raise dialogue.wrong("a list of nodes")
        self._declare(state)
        self._destinations.append(start)
        nodes: dict[str, StoryNode] = {}
        for entry in dialogue.items():
            node = self._node(entry)
            if nodes.setdefault(node.id, node) is not node:
                first = self.document.place(self.node_paths[node.id])
                self.note("repeated-id", node.id, entry.path, f"the id '{node.id}' repeats {first}")
            self.node_paths.setdefault(node.id, entry.path)
        # Suggestions are cached because renaming one node can break many `goto`s in the same way.
        hint = cache(lambda name: suggest(name, nodes))
        for entry in self._destinations:
            if (name := entry.name()) not in nodes:
                message = f"there is no node '{name}'{hint(name)}"
                self.note("unknown-node", name, entry.path, message)
        return Story(start.name(), self._variables, nodes)

    def _declare(self, state: StoryValue) -> None:
        ranged, flags, items = state.fields("vars", "flags", "items")
        declared = [(key, _ranged_variable(entry)) for key, entry in ranged.pairs()]
        declared += [(entry, Variable("flag")) for entry in flags.items()]
        declared += [(entry, Variable("item")) for entry in items.items()]
        for entry, variable in declared:
            if (name := entry.name()) in self._variables:
                message = f"'{name}' is already declared as {_NOUNS[self._variables[name].kind]}"
                self.note("repeated-id", name, entry.path, message)
            self._variables.setdefault(name, variable)
            self.variable_paths.setdefault(name, entry.path)

    def _node(self, entry: StoryValue) -> StoryNode:
        name, listed, ending, text = entry.fields("id", "choices", "ending", "text")
        choices: list[Choice] = []
        for item in listed.items():
            choice = self._choice(item)
            if any(choice.id == earlier.id for earlier in choices):
                message = f"the id '{choice.id}' is repeated in the node '{name.name()}'"
                self.note("repeated-id", choice.id, item.path, message)
            choices.append(choice)
        if sum(choice.weight for choice in choices) > _MOST_WEIGHT_IN_A_NODE:
            raise listed.error(f"the weights add up to more than {_MOST_WEIGHT_IN_A_NODE:,}")
        # In a node that has `choices`, `ending: null` means no ending, not an ending called "null".
        goes_on = ending.value is None or (ending.absent and listed.value is not None)
        node_id = name.name()
        return StoryNode(node_id, tuple(choices), None if goes_on else ending.name(), text.text())

    def _choice(self, entry: StoryValue) -> Choice:
        keys = ("id", "goto", "when", "effects", "text", "weight")
        name, goto, when, listed, text, written_weight = entry.fields(*keys)
        weight = 1 if written_weight.absent else written_weight.integer()
        if not 1 <= weight <= _HEAVIEST:
            raise written_weight.wrong(f"a whole number from 1 to {_HEAVIEST:,}")
        self._destinations.append(goto)
        always = when.absent and when.value not in self._variables
        condition = ALWAYS if always else self._condition(when)
        effects = tuple(filter(None, map(self._effect, listed.items())))
        return Choice(name.name(), goto.name(), condition, effects, text.text(), weight)

    def _effect(self, entry: StoryValue) -> Effect | None:
        if not isinstance(entry.value, list | tuple) or len(entry.value) != 3:
            shapes = "[aff, NAME, N], [set, NAME, N], [flag, NAME, 0|1] or [item, NAME, 0|1]"
            raise entry.wrong(shapes)
        head, name, number = entry.items()
        kind = head.word([*_NOUNS, "set"])
        if kind == "set":
            return self._setting(name, number)
        effect = Effect(kind, name.name(), number.integer() if kind == "aff" else number.bit())
        return effect if self._is_declared(effect.name, kind, name) else None

    def _setting(self, name: StoryValue, number: StoryValue) -> Effect | None:
        if not self._is_declared(name.name(), None, name):
            return None
        kind, low, high, _ = self._variables[name.name()]
        if not low <= number.integer() <= high:
            raise number.error(f"{number.integer()} is outside the range {low} to {high}")
        return Effect("set" if kind == "aff" else kind, name.name(), number.integer())

    def _condition(self, entry: StoryValue) -> Condition:
        if isinstance(entry.value, str | bool):
            return self._expression(entry)
        if not isinstance(entry.value, list | tuple) or not entry.value:
            raise entry.wrong("an expression, or a list such as [flag, NAME, 1]")
        head, *rest = entry.items()
        match head.word([*_NOUNS, "and", "or", "not"]), rest:
            case "and", _:
                return AllOf(tuple(map(self._condition, rest)))
            case "or", _:
                return AnyOf(tuple(map(self._condition, rest)))
            case "not", [inner]:
                return conditions.negation(self._condition(inner))
            case "aff", [name, op, right]:
                other = right.text() if right.text().isidentifier() else ""
                left, operator = name.name(), op.word(OPERATORS)
                comparison = Comparison(left, operator, 0 if other else right.integer(), other)
                return self._checked(comparison, "aff", name)
            case ("flag" | "item") as kind, [name, bit]:
                return self._checked(Comparison(name.name(), "==", bit.bit()), kind, name)
            case kind, _:
                shape = {"not": "CONDITION", "aff": "NAME, OP, N"}.get(kind, "NAME, 0|1")
                raise entry.wrong(f"[{kind}, {shape}]")

    def _expression(self, entry: StoryValue) -> Condition:
        try:
            parsed = parse_expression(entry.text(), self._variables)
        except ExpressionError as error:
            raise entry.error(str(error)) from None
        return conditions.rewritten(parsed, lambda part: self._checked(part, None, entry))

    def _checked(self, comparison: Comparison, kind: str | None, entry: StoryValue) -> Condition:
        for name in comparison.names:
            if name in self._variables or not self._allow_undeclared:
                self._is_declared(name, kind, entry)
        if comparison.other not in self._variables:
            comparison = Comparison(comparison.name, comparison.op, comparison.number)
        if comparison.name in self._variables:
            return comparison
        if comparison.other:
            return Comparison(comparison.other, MIRRORED[comparison.op], 0)
        return ALWAYS if conditions.holds(comparison, {comparison.name: 0}) else NEVER

    def _is_declared(self, name: str, kind: str | None, entry: StoryValue) -> bool:
        """Return whether `name` is declared as `kind` (None for any), and note a mistake if not."""
        variable = self._variables.get(name)
        if variable is None:
            fitting = [other for other, v in self._variables.items() if kind in (None, v.kind)]
            message = f"'{name}' is not declared{suggest(name, fitting or self._variables)}"
            self.note("undeclared", name, entry.path, message)
            return False
        if kind is not None and kind != variable.kind:
            message = f"'{name}' is {_NOUNS[variable.kind]}, not {_NOUNS[kind]}"
            self.note("wrong-kind", name, entry.path, f"{message}; did you mean '{variable.kind}'?")
            return False
        return True


def _ranged_variable(entry: StoryValue) -> Variable:
    least, most, first = entry.fields("min", "max", "init")
    low, high = least.integer(), most.integer()
    if low > high:
        raise most.error(f"{high} is below min, which is {low}")
    init = min(max(0, low), high) if first.absent else first.integer()
    if not low <= init <= high:
        raise first.error(f"{init} is outside the range {low} to {high}")
    return Variable("aff", low, high, init)
