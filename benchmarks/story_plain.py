"""The baseline: a plain Python search over packed integers and a set. Prints the state count.

    python -m benchmarks.story_plain STORY.json

It reads JSON stories whose conditions are lists, and uses nothing of ashcore.
"""

import json
import operator
import sys
from collections.abc import Callable
from functools import reduce
from pathlib import Path
from typing import Any

OPERATORS = {
    "<": operator.lt,
    "<=": operator.le,
    "==": operator.eq,
    "!=": operator.ne,
    ">=": operator.ge,
    ">": operator.gt,
}


def count_states(story: dict[str, Any]) -> int:
    number = {node["id"]: index for index, node in enumerate(story["dialogue"])}
    variables = dict(story["state"].get("vars", {}))
    for name in story["state"].get("flags", []) + story["state"].get("items", []):
        variables[name] = {"min": 0, "max": 1, "init": 0}

    shift = len(number).bit_length()
    node_mask, start, fields = (1 << shift) - 1, number[story["start"]], {}
    for name, variable in variables.items():
        top = variable["max"] - variable["min"]
        fields[name] = (shift, (1 << top.bit_length()) - 1, top, variable["min"])
        start |= variable["init"] - variable["min"] << shift
        shift += top.bit_length()

    def test(when: list[Any]) -> Callable[[int], bool]:
        if when[0] in ("and", "or", "not"):
            parts = [test(part) for part in when[1:]]
            if when[0] == "not":
                return lambda state: not parts[0](state)
            if when[0] == "and":
                return reduce(lambda a, b: lambda state: a(state) and b(state), parts)
            return reduce(lambda a, b: lambda state: a(state) or b(state), parts)
        shift, mask, _, low = fields[when[1]]
        compare, code = OPERATORS[when[2] if when[0] == "aff" else "=="], when[-1] - low
        return lambda state: compare(state >> shift & mask, code)

    moves = [
        [
            (
                test(choice["when"]) if choice.get("when") else None,
                [
                    (kind == "aff", n, *fields[name][:3])
                    for kind, name, n in choice.get("effects", [])
                ],
                number[choice["goto"]] - number[node["id"]],
            )
            for choice in node.get("choices", [])
        ]
        for node in story["dialogue"]
    ]
    seen, stack = {start}, [start]
    while stack:
        state = stack.pop()
        for offered, effects, jump in moves[state & node_mask]:
            if offered is None or offered(state):
                after = state + jump
                for adds, amount, shift, mask, top in effects:
                    old = after >> shift & mask
                    new = old + amount if adds else amount
                    after += (0 if new < 0 else top if new > top else new) - old << shift
                if after not in seen:
                    seen.add(after)
                    stack.append(after)
    return len(seen)


if __name__ == "__main__":
    print(count_states(json.loads(Path(sys.argv[1]).read_text(encoding="utf-8"))))
