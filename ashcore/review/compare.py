"""Finds the differences between two results of one analysis."""

import copy
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from ashcore.engine.cells.results import is_cell_number, is_output, output_steps
from ashcore.engine.digests import digest_data
from ashcore.engine.outcome import Result
from ashcore.engine.tasks.task import Task
from ashcore.pages.evaluate.jinja.filters import format_cell
from ashcore.pages.model.downloads import is_image
from ashcore.results import Figure, File, Table
from ashcore.results.decode import Key, as_text, children
from ashcore.results.encode import encode_values
from ashcore.results.exhibits import Rich
from ashcore.review.change import Change, ChangeKind
from ashcore.review.pages.drawings import chart_content, read_svg
from ashcore.review.pairing import Pair, pair_up
from ashcore.review.showing import ABSENT, brief, excerpts, figure_change, rounded_apart
from ashcore.review.tables import Grid, Position, TableDiff
from ashcore.review.tolerance import Tolerance
from ashcore.review.wording import Line, Part, kept, likeness, marked


def reconcile(
    analysis: Task, old: Result, new: Result, tolerance: Tolerance
) -> tuple[Result, list[Change]]:
    """Compare two results. Return a merged result, and the differences that count.

    The merged result is `new`, but with `old`'s value wherever the two are within the tolerance.
    """
    was, now = ((side.digest, side.output, side.warnings, _checks(side)) for side in (old, new))
    if was == now:
        return new, []
    comparer = _Comparer(analysis, tolerance)
    values = comparer.merge(old.values, new.values, (analysis.id,))
    output = comparer.merge_output(old.output, new.output)
    same_checks = comparer.compare_lines("check", _checks(old), _checks(new))
    warnings = [[": ".join(each) for each in side.warnings] for side in (old, new)]
    same_warnings = comparer.compare_lines("warning", warnings[0], warnings[1])
    merged = replace(new, encoded=encode_values(values), output=output)
    merged = replace(merged, checks=old.checks) if same_checks else merged
    merged = replace(merged, warnings=old.warnings) if same_warnings else merged
    return merged, comparer.differences


def _checks(result: Result) -> list[str]:
    return [f"{'holds' if check.ok else 'false'}: {check.message}" for check in result.checks]


class _Comparer:
    def __init__(self, analysis: Task, tolerance: Tolerance) -> None:
        self.differences: list[Change] = []
        self._analysis = analysis
        self._tolerance = tolerance
        steps = [re.escape(key).replace(r"\*", "[^.]*") for key in analysis.volatile]
        self._volatile = re.compile("|".join(steps) or "(?!)")

    def merge(self, old: Any, new: Any, key: Key) -> Any:
        if self._is_volatile(key):
            return old
        if key[1:] == output_steps() and isinstance(old, list) and isinstance(new, list):
            return self._merge_outputs(old, new, key)
        if any(isinstance(old, kind) and isinstance(new, kind) for kind in (dict, list)):
            return self._merge_parts(old, new, key)
        if isinstance(old, Table) and isinstance(new, Table):
            return self._merge_table(old, new, key)
        if isinstance(old, Figure | File | Rich) and type(new) is type(old):
            return self._merge_picture(old, new, key)
        if is_output(key[1:]) and isinstance(old, str) and isinstance(new, str):
            new = self._merge_printed(old, new)
        if self._equal(old, new):
            return old
        if not is_cell_number(key[1:], new):  # Moving a variable to another cell is no change.
            self._note("value", key, brief(old), brief(new))
        return new

    def merge_output(self, old: str, new: str) -> str:
        masked = [old, new]
        for pattern in self._analysis.volatile_output:
            masked = [re.sub(pattern, "…", text) for text in masked]
        was, now = (text.split("\n") for text in masked)
        if self.compare_lines("output", was, now):
            return old
        olds, news = old.split("\n"), new.split("\n")
        if (len(olds), len(news)) == (len(was), len(now)):
            for a, b in self._same_lines(was, now):
                news[b] = olds[a]
        return "\n".join(news)

    def _merge_printed(self, old: str, new: str) -> str:
        was, now = old.split("\n"), new.split("\n")
        for a, b in self._same_lines(was, now):
            now[b] = was[a]
        return "\n".join(now)

    def _line_pairs(self, old: Sequence[str], new: Sequence[str]) -> list[Pair]:
        if len(old) == len(new) and all(map(self._tolerance.allows_printed, old, new)):
            return [(at, at) for at in range(len(new))]
        return list(pair_up(old, new, lambda a, b: likeness(old[a], new[b])))

    def _same_lines(self, old: Sequence[str], new: Sequence[str]) -> list[tuple[int, int]]:
        pairs = [(a, b) for a, b in self._line_pairs(old, new) if a is not None and b is not None]
        return [(a, b) for a, b in pairs if self._tolerance.allows_printed(old[a], new[b])]

    def compare_lines(self, kind: ChangeKind, old: Sequence[str], new: Sequence[str]) -> bool:
        known = len(self.differences)
        for a, b in self._line_pairs(old, new):
            was, now = ABSENT if a is None else old[a], ABSENT if b is None else new[b]
            if not self._tolerance.allows_printed(was, now):
                self._note(kind, (self._analysis.id,), was, now)
        return len(self.differences) == known

    def _note(self, kind: ChangeKind, key: Key, old: Any, new: Any, **details: Any) -> None:
        self.differences.append(Change(kind, steps=key, old=old, new=new, **details))

    def _is_volatile(self, key: Key) -> bool:
        return bool(self._volatile.fullmatch(".".join(key[1:])))

    def _equal(self, old: Any, new: Any) -> bool:
        if type(old) is not type(new):
            return False
        if isinstance(old, list):
            return len(old) == len(new) and all(map(self._equal, old, new))
        if isinstance(old, float | complex) and self._tolerance.allows(old, new):
            return True
        # The text test makes NaN equal NaN.
        return bool(old == new or as_text(old) == as_text(new))

    def _merge_outputs(self, old: list[Any], new: list[Any], key: Key) -> list[Any]:
        """Compare cells' outputs, matching cells by content in case one was added or removed."""
        if len(old) == len(new):
            return list(self._merge_parts(old, new, key))
        was = [digest_data(encode_values({"": cell})) for cell in old]
        now = [digest_data(encode_values({"": cell})) for cell in new]
        merged = list(new)
        for a, b in pair_up(was, now, lambda a, b: likeness(*map(str, brief([old[a], new[b]])))):
            if a is not None and b is not None:
                merged[b] = self.merge(old[a], new[b], (*key, str(b)))
            elif b is not None and new[b]:
                self._note("value", (*key, str(b)), ABSENT, brief(new[b]))
            elif a is not None and old[a]:
                self._note("value", (*key, str(a)), brief(old[a]), ABSENT)
        return merged

    def _merge_parts(self, old: Any, new: Any, key: Key) -> Any:
        was, now = dict(children(old)), dict(children(new))
        if all(self._is_volatile((*key, step)) for step in was | now) and (was or now):
            return old
        merged = {}
        for step in now | was:
            if step in was and step in now:
                merged[step] = self.merge(was[step], now[step], (*key, step))
            elif self._is_volatile((*key, step)):
                merged |= {step: was[step]} if step in was else {}
            else:
                merged |= {step: now[step]} if step in now else {}
                before, after = (brief(side.get(step, ABSENT)) for side in (was, now))
                if not is_cell_number((*key, step)[1:], (was | now)[step]):
                    self._note("value", (*key, step), before, after)
        if isinstance(new, list):
            return list(merged.values())
        real_keys = {as_text(real): real for real in (*old, *new)}
        return {real_keys[step]: part for step, part in merged.items()}

    def _merge_table(self, old: Table, new: Table, key: Key) -> Table:
        merged = copy.copy(new)
        merged.caption = self.merge(old.caption, new.caption, (*key, "caption"))
        merged._gap = new._gap if old._gap else None
        merged.rows = [list(row) for row in new.rows]
        ignored = {at for at, name in enumerate(new.columns) if self._is_volatile((*key, name))}

        def is_same(was: Position, now: Position) -> bool:
            row, at = now
            is_skipped = at in ignored or self._is_volatile((*key, str(row), new.columns[at]))
            return is_skipped or self._equal(old.rows[was[0]][was[1]], new.rows[row][at])

        def note(
            kind: ChangeKind, steps: Key, *values: Any, lines: list[Line], row: str = ""
        ) -> None:
            self._note(kind, (*key, *steps), *values, lines=lines, title=new.caption, row_label=row)

        before, after = _as_grid(old), _as_grid(new)
        diff = TableDiff(before, after, is_same, ignored, new._labels)
        if lines := [*diff.column_changes()]:
            note("value", ("columns",), old.columns, new.columns, lines=lines)
        for a, b in diff.rows:
            if a is None or b is None:
                index, row = (b, new.rows[b]) if b is not None else (a, old.rows[a or 0])
                values = (ABSENT, as_text(row)) if a is None else (as_text(row), ABSENT)
                lines = [[diff.whole_row((a, b))]]
                note("cell", (str(index), "*"), *values, lines=lines, row=as_text(row[:1]))
            for was, now in diff.cells((a, b)):
                row, (index, at), earlier = merged.rows[now[0]], now, old.rows[was[0]][was[1]]
                if is_same(was, now):
                    row[at] = earlier
                    continue
                shown = Part(before.shown(*was), after.shown(*now))
                if shown.old == shown.new or not new._column_formats()[at]:
                    shown = rounded_apart(earlier, row[at])
                lines = [[kept(f"{diff.row_name(index)}: {new.columns[at]} "), shown]]
                label = as_text([row[each] for each in diff.label_columns or [0]])
                steps = str(index), new.columns[at]
                note("cell", steps, brief(earlier), brief(row[at]), lines=lines, row=label)
        if lines := diff.order_changes():
            orders = ([row[0] for row in side.rows] for side in (before, after))
            note("value", ("rows",), *orders, lines=lines)
        return merged

    def _merge_picture(self, old: Any, new: Any, key: Key) -> Any:
        old = copy.copy(old)
        old.caption = self.merge(old.caption, new.caption, (*key, "caption"))
        is_same = self._tolerance.allows_printed
        if isinstance(old, Figure):
            if is_same(old.svg, new.svg):
                return old
            if self._tolerance.is_other_version:
                was, now = (chart_content(read_svg(each.svg)) for each in (old, new))
                if now and is_same(was, now):  # Only our own drawing can be drawn in translation.
                    return new if was == now else old
            moved = figure_change(old.svg, new.svg)
            self._note("figure", key, *moved, pictures=(old, new), title=new.caption)
        elif isinstance(old, Rich):
            if old.form == new.form and is_same(old.text, new.text):
                return old
            texts = excerpts(old.text, new.text)
            self._note("value", key, *texts, title=new.caption, lines=[marked(*texts)])
        elif old != new:
            pictures = (old, new) if is_image(old) and is_image(new) else ()
            self._note("file", key, brief(old), brief(new), pictures=pictures, title=new.caption)
        return new


def _as_grid(table: Table) -> Grid:
    specs = table._column_formats()
    texts = [[*map(as_text, row)] for row in table.rows]
    return Grid(table.columns, texts, lambda row, at: format_cell(table.rows[row][at], specs[at]))
