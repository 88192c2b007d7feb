"""Searches a story with the SPIN model checker. The story's conditions must be JSON lists."""

import re
import shutil
from pathlib import Path
from typing import Any

from benchmarks.measure import Run, measure

_HASH_BITS = 24  # SPIN's hash table gets about as many slots as ten-million.json has states.


def is_installed() -> bool:
    return bool(shutil.which("spin") and shutil.which("cc"))


def run_spin(story: dict[str, Any], folder: Path) -> tuple[Run, int]:
    """Return the timing of SPIN's search, without compiling, and the number of states it stored."""
    (folder / "story.pml").write_text(promela(story), encoding="utf-8")
    # These options keep variables that are never read, so that SPIN counts the same states.
    measure(["spin", "-o1", "-o2", "-a", "story.pml"], cwd=folder)
    flags = ["-O2", "-w", "-DSAFETY", "-DNOREDUCE", "-DNOFAIR"]
    measure(["cc", *flags, "-o", "pan", "pan.c"], cwd=folder)
    run = measure([folder / "pan", "-E", f"-w{_HASH_BITS}"], cwd=folder)
    return run, int(float(re.findall(r"(\S+) states, stored", run.output)[0]))


def promela(story: dict[str, Any]) -> str:
    number = {node["id"]: index for index, node in enumerate(story["dialogue"])}
    ranges = story["state"]["vars"]
    lines = [f"short node = {number[story['start']]};"]
    lines += [f"short {name} = {variable['init']};" for name, variable in ranges.items()]
    lines += [f"bit {name};" for name in story["state"]["flags"] + story["state"]["items"]]

    def effect(kind: str, name: str, amount: int) -> str:
        if kind != "aff":
            return f"{name} = {amount}"
        low, high, new = ranges[name]["min"], ranges[name]["max"], f"{name} + ({amount})"
        return f"{name} = ({new} < {low} -> {low} : ({new} > {high} -> {high} : {new}))"

    lines += ["active proctype play() {", "do"]
    for node in story["dialogue"]:
        for choice in node.get("choices", []):
            steps = [f"node == {number[node['id']]} && {_condition(choice.get('when'))}"]
            steps += [effect(*parts) for parts in choice.get("effects", [])]
            lines.append(f":: d_step {{ {'; '.join(steps)}; node = {number[choice['goto']]} }}")
    return "\n".join([*lines, "od", "}", ""])


def _condition(when: Any) -> str:
    match when:
        case ["and" | "or" as word, *parts]:
            return f"({(' && ' if word == 'and' else ' || ').join(map(_condition, parts))})"
        case ["not", part]:
            return f"(!{_condition(part)})"
        case ["aff", name, op, number]:
            return f"({name} {op} {number})"
        case [_, name, bit]:
            return f"({name} == {bit})"
    return "true"
