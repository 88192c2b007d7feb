"""Decides what a page shows of one code cell: first its code, then its outputs."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby
from typing import Any

from ashcore.engine.cells.options import Cell
from ashcore.engine.cells.results import CellResults, output_steps
from ashcore.engine.outcome import Pending, TaskOutcome
from ashcore.pages.evaluate.cell_exhibits import cell_exhibits, unrun_exhibit
from ashcore.pages.model.marks import Mark
from ashcore.pages.model.shown import ResultPart, without_quoted_code
from ashcore.results.decode import Exhibit, Key
from ashcore.results.exhibits import Rich
from ashcore.results.withheld import opened


def cell_marks(
    cells: list[Cell],
    number: int,
    outcome: TaskOutcome,
    is_whole: bool,
    runs_none: bool,
    options: dict[str, bool] | None = None,
) -> Iterator[Mark]:
    """`runs_none` says that the page's or the book's options turn off `eval`.

    If `options` are given, they take the place of the cell's own.
    """
    cell = replace(cells[number - 1], options=options) if options else cells[number - 1]
    if not cell.flag("include"):
        return
    parts = []
    if cell.flag("echo") and cell.code.strip():
        fold = cell.options.get("code-fold")
        summary = str(cell.options.get("code-summary", ""))
        parts += _folded([Mark("code", cell.code)], "code" if fold else "", fold == "show", summary)
    if cell.flag("output") and cell.flag("eval"):
        key = (outcome.task.id, *output_steps(number - 1))
        hidden = (each.code for each in cells if not (each.flag("echo") and each.flag("include")))
        done = outcome.outputs if isinstance(outcome, Pending) else []
        done = CellResults.of(outcome.result.values).outputs if outcome.result else done
        made = done[number - 1] if number <= len(done) else []
        outputs = _outputs(cell, made, key, is_whole, "" if is_whole else "\n".join(hidden))
        parts += _folded(outputs, "output" if cell.options.get("folded") == "output" else "")
    elif cell.flag("output") and runs_none:
        parts += unrun_exhibit(cell)
    is_running = isinstance(outcome, Pending) and outcome.cells_done == number - 1
    if parts or is_running:
        yield Mark("open", "cell", content=is_running)
        yield from _folded(parts, "cell" if cell.options.get("folded") == "cell" else "")
        yield Mark("close", "cell")


def _folded(marks: list[Mark], what: str, is_open: bool = False, summary: str = "") -> list[Mark]:
    if not (what and marks):
        return marks
    opening = Mark("open", "fold", content=(what, is_open), caption=summary)
    return [opening, *marks, Mark("close", "fold")]


def _outputs(
    cell: Cell, outputs: list[Any], of_cell: Key, is_whole: bool, hidden_code: str
) -> list[Mark]:
    marks: list[Mark] = []
    exhibits: dict[Key, Exhibit] = {}
    for at, output in enumerate(outputs):
        key = (*of_cell, str(at))
        if isinstance(output := opened(output), Exhibit):
            exhibits[key] = output
            marks.append(Mark("exhibit", key=key))  # This holds the place of its marks.
            continue
        ((stream, text),) = output.items()
        option = {"stderr": "warning", "stdout": "stdout"}.get(stream, "output")
        if cell.flag(option) and str(text).strip():
            part = ResultPart("printed", key, hidden_code=hidden_code if stream == "stderr" else "")
            text = without_quoted_code(text, part.hidden_code)
            marks.append(Mark("output", text, keys=(".".join(key),), content=stream, part=part))
    marks = [*_with_prints_joined(marks, cell.options.get("output") == "asis")]
    shown = cell_exhibits(cell, exhibits, is_whole)
    return [each for mark in marks for each in shown.get(mark.key, [mark])]


def _with_prints_joined(marks: list[Mark], is_markdown: bool) -> Iterator[Mark]:
    """Join what a hidden warning has parted. No warning parts Markdown, such as a table."""
    streams = ("stdout", "stderr") if is_markdown else ("stdout",)
    for _, group in groupby(marks, lambda mark: mark.content in streams):
        run = [*group]
        if printed := [each for each in run if each.content == "stdout"]:
            first, text = printed[0], "\n".join(each.text for each in printed)
            assert first.part
            rich, part = Rich("markdown", text), ResultPart("value", first.part.key)
            as_markdown = Mark("exhibit", keys=first.keys, exhibit=rich, key=part.key, part=part)
            yield as_markdown if is_markdown else replace(first, text=text)
            yield from (Mark("text", part=each.part) for each in printed[1:])
        yield from (each for each in run if each.content != "stdout")
