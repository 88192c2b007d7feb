"""Finds the mistakes in a native story that can be proven without searching its states."""

from ashcore.files.documents import Document
from ashcore.story.native.conditions import AllOf, Comparison, Condition
from ashcore.story.native.reading import Finding, StoryReader
from ashcore.story.native.story import Story

Ranges = dict[str, tuple[int, int]]


def findings(document: Document, allow_undeclared: bool) -> list[Finding]:
    reader = StoryReader(document, allow_undeclared)
    story = reader.story
    ever_set = {e.name for _, choice in story.choices() for e in choice.effects if e.number}
    for name, variable in story.variables.items():
        if variable.kind != "aff" and name not in ever_set:
            message = f"no choice sets the {variable.kind} '{name}'"
            reader.note("never-set", name, reader.variable_paths[name], message)
    if story.start not in story.nodes:
        return reader.mistakes

    entered, ranges = _possible_nodes_and_ranges(story)
    open_endings = {story.nodes[name].ending for name in entered}
    for name, node in story.nodes.items():
        path = reader.node_paths[name]
        if node.ending is not None and node.ending not in open_endings:
            open_endings.add(node.ending)
            message = f"the ending '{node.ending}' is cut off"
            reader.note("ending-cut-off", node.ending, path, message)
        elif name not in entered:
            reader.note("node-cut-off", name, path, f"the node '{name}' is cut off")
        if node.ending is None and not node.choices:
            message = f"the node '{name}' has no choices and is no ending"
            reader.note("no-way-on", name, path, message)
        for index, choice in enumerate(node.choices):
            label, at = story.label(node, choice), (*path, "choices", index)
            if node.ending is not None:
                message = f"'{label}' is never offered: an ending is final"
                reader.note("after-ending", label, at, message)
            elif name in entered and _narrowed(choice.when, ranges) is None:
                message = f"the condition of '{label}' cannot hold"
                reader.note("dead-condition", label, (*at, "when"), message)
    return reader.mistakes


def _possible_nodes_and_ranges(story: Story) -> tuple[set[str], Ranges]:
    """Return every node that might be entered, and a range that each variable never leaves."""
    ranges = {name: (variable.init, variable.init) for name, variable in story.variables.items()}
    entered, untried = {story.start}, list(story.nodes[story.start].ways_on)
    while True:
        blocked = []
        for choice in untried:  # The loop appends the choices of each newly entered node.
            if _narrowed(choice.when, ranges) is None:
                blocked.append(choice)
                continue
            for kind, name, number in choice.effects:
                (low, high), variable = ranges[name], story.variables[name]
                if kind == "set":
                    ranges[name] = (min(low, number), max(high, number))
                    continue
                low = variable.min if kind == "aff" and number < 0 else low
                ranges[name] = (low, variable.max if number > 0 else high)
            if choice.goto in story.nodes and choice.goto not in entered:
                entered.add(choice.goto)
                untried += story.nodes[choice.goto].ways_on
        if len(blocked) == len(untried):
            return entered, ranges
        untried = blocked


def _narrowed(condition: Condition, ranges: Ranges) -> Ranges | None:
    """Return `ranges` narrowed to values that can satisfy `condition`, or None if none can."""
    if isinstance(condition, Comparison) and condition.other:
        (low, high), (least, most) = ranges[condition.name], ranges[condition.other]
        low, high = _satisfying(condition.op, 0, low - most, high - least)
        return ranges if low <= high else None
    if isinstance(condition, Comparison):
        low, high = _satisfying(condition.op, condition.number, *ranges[condition.name])
        return ranges | {condition.name: (low, high)} if low <= high else None
    if isinstance(condition, AllOf):
        # Simple comparisons go first, since the ranges that they narrow may rule out a nested part.
        for part in sorted(condition.parts, key=lambda part: not isinstance(part, Comparison)):
            if (narrower := _narrowed(part, ranges)) is None:
                return None
            ranges = narrower
        return ranges
    ways = [way for part in condition.parts if (way := _narrowed(part, ranges)) is not None]
    if not ways:
        return None
    return {
        name: (min(way[name][0] for way in ways), max(way[name][1] for way in ways))
        for name in ranges
    }


def _satisfying(op: str, number: int, low: int, high: int) -> tuple[int, int]:
    if op == "!=":
        return low + (low == number), high - (high == number)
    if op in (">", ">=", "=="):
        low = max(low, number + (op == ">"))
    if op in ("<", "<=", "=="):
        high = min(high, number - (op == "<"))
    return low, high
