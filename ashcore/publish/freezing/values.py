"""Cuts a result down to what pages show, and marks each place where something was left out."""

from collections.abc import Collection, Sequence
from typing import Any

from ashcore.engine.cells.results import (
    CellResults,
    has_history,
    is_history,
    is_output,
    output_steps,
    snapshot_steps,
)
from ashcore.engine.outcome import Result, TaskOutcome
from ashcore.engine.worker.cells.expressions import names_read
from ashcore.pages.model.shown import MAX_LINES_SHOWN, ResultPart, without_quoted_code
from ashcore.publish.excerpts import (
    Branch,
    as_shown,
    branches_of,
    chosen_items,
    chosen_values,
    container_like,
)
from ashcore.results.encode import without_recipes
from ashcore.results.withheld import GAP, NO_RECIPE, is_gap, kept_of

_KINDS = ("output", "checks", "warnings", "code")
_SAFE_IN_SNAPSHOT = ("cell", "on_request", "is_deleted", "changed_by_tag_after")


def frozen_run(
    outcome: TaskOutcome, parts: Sequence[ResultPart], keys_read: Collection[str], is_whole: bool
) -> dict[str, Any]:
    """Return one run's entry in a frozen file. `is_whole` stands for `publish: all`."""
    result = outcome.result
    assert result
    has_cells = has_history(result.encoded)
    top = branches_of(_parts_read(outcome, keys_read) if is_whole and has_cells else parts)
    kinds = [kind for kind in _KINDS if is_whole or any(kind == part.kind for part in top.parts)]
    if is_whole and not has_cells:
        values = without_recipes(result.encoded, NO_RECIPE)
    else:
        chosen = chosen_values(outcome, top)
        own = (each for each in chosen if not (is_output(each[:1]) or is_history(each[:1])))
        values = {key: _marked(v, branch) for key, v, branch in (own if has_cells else chosen)}
    kept = Result(
        _with_cells(values, outcome, top) if has_cells else values,
        result.output if is_whole else _as_printed(result.output) * ("output" in kinds),
        result.checks if "checks" in kinds else [],
        result.warnings if "warnings" in kinds else [],
        result.code if "code" in kinds else None,
    )
    about = {"is_whole": is_whole and not has_cells, "kinds": kinds, "uses": outcome.uses}
    about |= {"tally": result.tally, "notices": outcome.notices if is_whole else []}
    return kept.to_json() | about | {"expressions": result.expressions}


def _parts_read(outcome: TaskOutcome, keys_read: Collection[str]) -> list[ResultPart]:
    """Return the variables and outputs that tags name, all of which `publish: all` publishes."""
    keys = (key.split(".") for key in keys_read)
    own = (steps for id_, *steps in keys if id_ == outcome.task.id and steps)
    whole = (s[:3] if is_output(s) else s[:4] if is_history(s) else s[:1] for s in own)
    return [ResultPart("value", (outcome.task.id, *steps)) for steps in whole]


def _marked(encoded: Any, branch: Branch | None) -> Any:
    if branch is None or encoded == GAP:
        return GAP
    if not branch.parts:
        items = [[key, _marked(each, inner)] for key, each, inner in chosen_items(encoded, branch)]
        return GAP | {"known": container_like(encoded, items)}
    whole = without_recipes(kept_of(encoded), NO_RECIPE)
    if branch.parts[0].kind == "printed":
        code = branch.parts[0].hidden_code
        return {name: _as_printed(without_quoted_code(text, code)) for name, text in whole.items()}
    lacks = sorted(set.intersection(*(part.leaves_out for part in branch.parts)))
    shown = as_shown(whole, branch.parts) if lacks else whole
    if shown == whole and not is_gap(encoded):
        return shown
    rows = encoded.get("rows") if is_gap(encoded) else len(whole.get("rows", ()))
    is_short = rows and rows > len(shown["rows"])
    return GAP | {"shown": shown, "lacks": lacks} | ({"rows": rows} if is_short else {})


def _as_printed(text: str) -> str:
    """Replace each line that a page leaves out with dots, as the page says how many there are."""
    lines = text.rstrip().split("\n")
    hidden = len(lines) - MAX_LINES_SHOWN
    return "\n".join(lines[:MAX_LINES_SHOWN]) + "\n…" * hidden if hidden > 0 else text


def _with_cells(variables: dict[str, Any], outcome: TaskOutcome, top: Branch) -> dict[str, Any]:
    """Add a page's outputs, and in which cells each variable that a tag names took a new value."""
    assert outcome.result
    cells, task = CellResults.of(outcome.result.encoded), outcome.task
    named = {*task.wanted, *variables}.union(
        *({e.name, *names_read(e.code)} for e in task.expressions)
    )

    def branch_at(steps: Sequence[str]) -> Branch | None:
        branch: Branch | None = top
        for step in steps:
            branch = branch and branch.inside.get(step)
        return branch

    def output(encoded: Any, branch: Branch | None) -> Any:
        is_text = all(isinstance(text, str) or text == GAP for text in encoded.values())
        if branch or len(encoded) > 1 or not is_text or is_gap(encoded):
            return _marked(encoded, branch)
        return {name: GAP if text == GAP or text.strip() else "" for name, text in encoded.items()}

    def snapshot(name: str, at: int, fields: Any) -> Any:
        kept = {key: fields[key] for key in _SAFE_IN_SNAPSHOT if key in fields}
        if "value" in fields or "problem" in fields:
            kept["value"] = _marked(fields.get("value", GAP), branch_at(snapshot_steps(name, at)))
        return kept

    return CellResults(
        {name: GAP for name in cells.variables if name in named} | variables,
        [
            [output(each, branch_at(output_steps(cell, at))) for at, each in enumerate(outputs)]
            for cell, outputs in enumerate(cells.outputs)
        ],
        {
            name: [snapshot(name, at, each) for at, each in enumerate(snapshots)]
            for name, snapshots in cells.history.items()
            if name in named
        },
    ).as_values()
