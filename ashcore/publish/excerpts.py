"""Cuts a result down to the parts that may be published, and merges such parts back in."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from ashcore.engine.cells.results import CellResults, has_history, output_steps, snapshot_in
from ashcore.engine.frozen.result import frozen_in
from ashcore.engine.outcome import Result, TaskOutcome
from ashcore.pages.model.shown import (
    MAX_LINES_SHOWN,
    MAX_ROWS_SHOWN,
    ResultPart,
    step_by_position,
    without_quoted_code,
)
from ashcore.results.decode import as_text, decode_values
from ashcore.results.encode import TYPE, without_recipes
from ashcore.results.redaction.cropping import without_cropped_parts
from ashcore.results.withheld import GAP, is_gap, kept_of

_NO_OUTPUT = {"stdout": ""}  # This replaces a cell's output that no page shows.


@dataclass
class Branch:
    """A tree that mirrors a result, and records which of its values pages show."""

    parts: list[ResultPart] = field(default_factory=list)
    inside: dict[str, "Branch"] = field(default_factory=dict)


def branches_of(parts: Iterable[ResultPart]) -> Branch:
    top = Branch()
    for part in parts:
        branch = top
        for step in part.key[1:]:
            branch = branch.inside.setdefault(step, Branch())
        branch.parts.append(part)
    return top


def _with_cells(parts: Iterable[ResultPart]) -> Iterator[ResultPart]:
    """Add to each earlier value of a variable the number of the cell that gave it."""
    for part in parts:
        yield part
        if snapshot_in(part.key[1:]):
            yield ResultPart("value", (*part.key[:4], "cell"))


def shown_of(outcome: TaskOutcome, parts: Iterable[ResultPart]) -> Result | None:
    """Return a result with only `parts`. A partly shown list becomes a mapping by index."""
    if (result := outcome.result) is None:
        return None
    top = branches_of(_with_cells(parts) if outcome.task.cells else parts)
    kinds = {part.kind for part in top.parts}
    [outputs_key] = output_steps()
    values = {
        key: _chosen(value, branch)
        for key, value, branch in chosen_values(outcome, top)
        if not (key == outputs_key and outcome.task.cells)
    }
    if outcome.task.cells and outputs_key in top.inside:
        cells = top.inside[outputs_key].inside
        shown = {(cell, at): each for cell in cells for at, each in cells[cell].inside.items()}
        values[outputs_key] = [
            [
                _chosen(each, shown[str(cell), str(at)])
                if (str(cell), str(at)) in shown
                else _NO_OUTPUT
                for at, each in enumerate(outputs)
            ]
            for cell, outputs in enumerate(CellResults.of(result.encoded).outputs)
        ]
    return Result(
        values,
        _first_lines(result.output) if "output" in kinds else "",
        result.checks if "checks" in kinds else [],
        result.warnings if "warnings" in kinds else [],
        result.code if "code" in kinds else None,
    )


def chosen_values(outcome: TaskOutcome, top: Branch) -> list[tuple[Any, Any, Branch]]:
    """Return `chosen_items` for the top level of a result."""
    assert outcome.result
    is_part = (frozen := frozen_in(outcome)) and not frozen.is_whole
    encoded = outcome.result.encoded
    return chosen_items(GAP | {"known": encoded} if is_part else encoded, top)


def chosen_items(encoded: Any, branch: Branch) -> list[tuple[Any, Any, Branch]]:
    """Return the published key, the value and the branch of each item that `branch` leads into."""
    found = []
    for at, (own_step, own_key, value) in enumerate(_items(kept_of(encoded))):
        # What is left of a frozen list or mapping already has keys such as `item-3`.
        by_position = {} if is_gap(encoded) else {step_by_position(at): step_by_position(at)}
        for step, key in (by_position | {own_step: own_key}).items():
            found += [(key, value, branch.inside[step])] if step in branch.inside else []
    return found


def container_like(encoded: Any, items: list[list[Any]]) -> Any:
    """Return the [key, value] `items`, which were chosen from `encoded`, as an encoded value."""
    if isinstance(encoded := kept_of(encoded), list) and len(items) == len(encoded):
        return [value for _, value in items]
    is_plain = isinstance(encoded, dict) and TYPE not in encoded
    return dict(items) if is_plain else {TYPE: "mapping", "items": items}


def _chosen(encoded: Any, branch: Branch) -> Any:
    if branch.parts:
        return as_shown(without_recipes(kept_of(encoded)), branch.parts)
    items = chosen_items(encoded, branch)
    return container_like(encoded, [[key, _chosen(value, inner)] for key, value, inner in items])


def _items(encoded: Any) -> list[tuple[str, Any, Any]]:
    """Return (key as text, encoded key, value) for each item of an encoded list or mapping."""
    if isinstance(encoded, list):
        return [(str(at), at, value) for at, value in enumerate(encoded)]
    if encoded.get(TYPE) == "mapping":
        return [(as_text(decode_values({"": k})[""]), k, value) for k, value in encoded["items"]]
    return [(key, key, value) for key, value in encoded.items()]


def as_shown(encoded: Any, parts: list[ResultPart]) -> Any:
    if parts[0].kind == "printed":
        code = parts[0].hidden_code
        return {n: _first_lines(without_quoted_code(text, code)) for n, text in encoded.items()}
    if not any(part.has_caption for part in parts):
        encoded = encoded | {"caption": ""}
    if isinstance(encoded, dict) and (encoded.get(TYPE), encoded.get("form")) == ("rich", "plotly"):
        from ashcore.results.redaction.plotly_rows import without_undrawn_rows

        return encoded | {"body": without_undrawn_rows(encoded["body"])}
    if not any(part.has_all_rows for part in parts):
        if encoded[TYPE] == "figure":
            return encoded | {"svg": without_cropped_parts(encoded["svg"])}
        encoded = encoded | {"rows": encoded["rows"][:MAX_ROWS_SHOWN]}
    if not any(part.has_row_labels for part in parts) and (labels := encoded.get("labels")):
        columns, rows = encoded["columns"][labels:], [row[labels:] for row in encoded["rows"]]
        formats = {name: spec for name, spec in encoded["formats"].items() if name in columns}
        encoded = encoded | {"columns": columns, "rows": rows, "formats": formats, "labels": 0}
        encoded |= {"specs": encoded["specs"][labels:]} if "specs" in encoded else {}
    return encoded


def _first_lines(text: str) -> str:
    return "\n".join(text.split("\n", MAX_LINES_SHOWN)[:MAX_LINES_SHOWN])


def whole_of(outcome: TaskOutcome, keys_read: Collection[str]) -> Result | None:
    """Return a result as `publish: all` gives it. Cell variables that no tag names are left out."""
    if (result := outcome.result) is None:
        return None
    values, prefix = result.encoded, f"{outcome.task.id}."
    if has_history(values):
        read = {key.removeprefix(prefix) for key in keys_read if key.startswith(prefix)}
        values = _variables_read(CellResults.of(values), read).as_values()
    if frozen_in(outcome):
        values = _without_gaps(values)
    fields = result.output, result.checks, result.warnings, result.code
    return Result(without_recipes(values), *fields)


def _without_gaps(encoded: Any) -> Any:
    if isinstance(encoded := kept_of(encoded), list):
        return [*map(_without_gaps, encoded)]
    is_mapping = isinstance(encoded, dict)
    return {key: _without_gaps(each) for key, each in encoded.items()} if is_mapping else encoded


def _variables_read(cells: CellResults, read: set[str]) -> CellResults:
    steps = [key.split(".") for key in read]
    names = {each[0] for each in steps}
    earlier = set(filter(None, map(snapshot_in, steps)))
    return CellResults(
        {name: value for name, value in cells.variables.items() if name in names},
        [
            [
                output if ".".join(output_steps(cell, at)) in read else _NO_OUTPUT
                for at, output in enumerate(each)
            ]
            for cell, each in enumerate(cells.outputs)
        ],
        {
            name: [
                each if (name, at) in earlier else {"cell": each["cell"]}
                for at, each in enumerate(snapshots)
            ]
            for name, snapshots in cells.history.items()
            if name in names or any(name == each for each, _ in earlier)
        },
    )


def with_excerpt(whole: Result, excerpt: Result, edited: Result) -> Result:
    """Apply to the `whole` result the changes that turned its `excerpt` into `edited`.

    A review uses this to keep a site's own numbers where a difference is within the tolerance.
    """
    names = ("checks", "warnings", "code")
    changed = {n: getattr(edited, n) for n in names if getattr(edited, n) != getattr(excerpt, n)}
    encoded = _put_back(whole.encoded, excerpt.encoded, edited.encoded)
    output = _put_back(whole.output, excerpt.output, edited.output)
    return replace(whole, encoded=encoded, output=output, **changed)


def _put_back(whole: Any, excerpt: Any, edited: Any) -> Any:
    if edited == excerpt:
        return whole
    if excerpt == whole or type(edited) is not type(excerpt):
        return edited
    if isinstance(whole, str):  # If only a text's first lines were published, keep the rest.
        return edited + whole[len(excerpt) :] if whole.startswith(excerpt) else edited
    if isinstance(whole, dict) and whole.get(TYPE) == edited.get(TYPE) == "table":
        labels = len(whole["columns"]) - len(excerpt["columns"])
        rows = [[*a[:labels], *b] for a, b in zip(whole["rows"], edited["rows"], strict=False)]
        others = {key: value for key, value in edited.items() if value != excerpt.get(key)}
        return whole | others | {"rows": rows + whole["rows"][len(rows) :]}
    was, now = ({step: value for step, _, value in _items(each)} for each in (excerpt, edited))
    items = [
        [key, _put_back(value, was[step], now[step]) if step in was and step in now else value]
        for at, (own_step, key, value) in enumerate(_items(whole))
        for step in [own_step if own_step in was else step_by_position(at)]
    ]
    if isinstance(whole, list):
        return [value for _, value in items]
    return whole | {"items": items} if whole.get(TYPE) == "mapping" else dict(items)
