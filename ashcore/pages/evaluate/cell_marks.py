"""Decides what a page shows of one code cell: first its code, then its outputs."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from ashcore.engine.cells.options import Cell
from ashcore.engine.cells.results import CellResults, output_steps
from ashcore.engine.outcome import Pending, TaskOutcome
from ashcore.pages.evaluate.presenting import offers_all_rows, presented
from ashcore.pages.model.marks import Family, Mark
from ashcore.pages.model.shown import ResultPart, without_quoted_code
from ashcore.results import File, Table
from ashcore.results.decode import Exhibit, Key
from ashcore.results.exhibits import Rich
from ashcore.results.withheld import opened


def cell_marks(
    cells: list[Cell], number: int, outcome: TaskOutcome, is_whole: bool
) -> Iterator[Mark]:
    cell = cells[number - 1]
    if not cell.flag("include"):
        return
    parts = []
    if cell.flag("echo") and cell.code.strip():
        fold = cell.options.get("code-fold")
        parts += _folded([Mark("code", cell.code)], "code" if fold else "", is_open=fold == "show")
    if cell.flag("output") and cell.flag("eval"):
        key = (outcome.task.id, *output_steps(number - 1))
        hidden = (each.code for each in cells if not (each.flag("echo") and each.flag("include")))
        done = outcome.outputs if isinstance(outcome, Pending) else []
        done = CellResults.of(outcome.result.values).outputs if outcome.result else done
        made = done[number - 1] if number <= len(done) else []
        outputs = [*_outputs(cell, made, key, is_whole, "" if is_whole else "\n".join(hidden))]
        parts += _folded(outputs, "output" if cell.options.get("folded") == "output" else "")
    is_running = isinstance(outcome, Pending) and outcome.cells_done == number - 1
    if parts or is_running:
        yield Mark("open", "cell", content=is_running)
        yield from _folded(parts, "cell" if cell.options.get("folded") == "cell" else "")
        yield Mark("close", "cell")


def _folded(marks: list[Mark], what: str, is_open: bool = False) -> list[Mark]:
    if not (what and marks):
        return marks
    return [Mark("open", "fold", content=(what, is_open)), *marks, Mark("close", "fold")]


def _outputs(
    cell: Cell, outputs: list[Any], of_cell: Key, is_whole: bool, hidden_code: str
) -> Iterator[Mark]:
    label = str(cell.options.get("label", ""))
    seen = {"tbl": 0, "fig": 0}
    for at, output in enumerate(outputs):
        key = (*of_cell, str(at))
        if isinstance(output := opened(output), Exhibit):
            family = _family(output, cell)
            mark = _exhibit(output, key, cell, family, seen[family], label, is_whole)
            seen[family] += mark.family is not None
            yield mark
            continue
        ((stream, text),) = output.items()
        if cell.options.get("output") == "asis" and stream == "stdout":
            rich, part = Rich("markdown", str(text)), ResultPart("value", key)
            yield Mark("exhibit", keys=(".".join(key),), exhibit=rich, key=key, part=part)
        elif (stream != "stderr" or cell.flag("warning")) and str(text).strip():
            part = ResultPart("printed", key, hidden_code=hidden_code if stream == "stderr" else "")
            text = without_quoted_code(text, part.hidden_code)
            yield Mark("output", text, keys=(".".join(key),), content=stream, part=part)


def _family(output: Exhibit, cell: Cell) -> str:
    is_named_table = "tbl-cap" in cell.options or str(cell.options.get("label")).startswith("tbl-")
    is_table = isinstance(output, Table) or (isinstance(output, Rich) and is_named_table)
    return "tbl" if is_table else "fig"


def _exhibit(
    output: Exhibit, key: Key, cell: Cell, family: str, index: int, label: str, is_whole: bool
) -> Mark:
    """Return a cell's figure or table with its caption. The cell's `label` goes on `index` 0."""

    def nth(option: str) -> str | None:
        given = cell.options.get(option)
        listed = given if isinstance(given, list) else [given]
        return str(listed[index]) if index < len(listed) and listed[index] is not None else None

    own_label = label if label.startswith(f"{family}-") and not index else ""
    caption = nth(f"{family}-cap")
    is_numbered = bool(own_label or caption or output.caption)
    kind: Family = "table" if family == "tbl" else "figure"
    numbered, has_rows = kind if is_numbered else None, offers_all_rows(output, is_whole)
    mark = presented(output, key, numbered, caption, own_label, has_all_rows=has_rows)
    is_download = isinstance(output, File) and mark.kind == "link"
    return replace(mark, keys=(".".join(key),), text="" if is_download else nth("fig-alt") or "")
