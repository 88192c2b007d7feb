"""Matches differences in results to changes in pages, so that a report lists each once."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from ashcore.engine.cells.results import is_output, variable_steps
from ashcore.engine.tasks.task import Task
from ashcore.publish.built import BuiltPage
from ashcore.results import Figure, File
from ashcore.review.change import Change, overlaps
from ashcore.review.pages.drawings import read_svg, svg_labels
from ashcore.review.pages.exhibits import label_changes
from ashcore.review.showing import ABSENT, rounded_apart
from ashcore.review.wording import Line, kept, marked, sides

_PRINTED = {"output": "Printed", "check": "Check", "warning": "Warning"}
_PRINTED_NAMES = {"output": "the printed output", "check": "the checks", "warning": "the warnings"}


def _names_of(difference: Change, task: Task) -> list[str]:
    """Return the differing value's dotted key twice: under the task's id, and under its name."""
    return [difference.owner, task.name + difference.owner.removeprefix(task.id)]


def explains(difference: Change, task: Task, change: Change) -> bool:
    if difference.kind == "output":
        return change.kind == "code" and not {task.id, task.name}.isdisjoint(change.keys)
    if difference.kind in _PRINTED:  # Warnings and checks have no key, so match them by their text.
        texts = [text for line in change.lines for text in sides(line)]
        said = (side.partition(": ")[2] for side in (difference.old, difference.new))
        return any(" ".join(words.split()) in text for words in said if words for text in texts)
    keys = (key for key in change.keys if "." in key or change.kind != "code")
    return any(overlaps(key, name) for key in keys for name in _names_of(difference, task))


def _shows(difference: Change, task: Task, change: Change) -> bool:
    """Return whether `change`, found in a page, shows this `difference` between two results."""
    if not explains(difference, task, change):
        return False
    is_explored = task.params and any(key.startswith(f"{task.name}.") for key in change.keys)
    if difference.kind != "cell" or change.shifts_numbers or is_explored:
        return "." in "".join(change.keys) or bool(task.params) or difference.kind in _PRINTED
    index, column = difference.steps[-2:]
    row = -1 if column == "*" and difference.new == ABSENT else int(index)
    return not {(row, column), (row, "*")}.isdisjoint(change.cells)


def unshown(
    differences: Iterable[Change],
    tasks: Mapping[str, Task],
    changes: Sequence[Change],
    pages: Iterable[BuiltPage],
) -> list[Change]:
    """Return the differences that no page displays. Also attach pictures to changed figures."""
    pages = list(pages)
    marks = (mark for page in pages if page.live for mark in page.live.marks)
    captions = {".".join(m.key): m.exhibit.caption for m in marks if m.exhibit and m.is_block}
    places = {  # Find where each file is linked, as a changed file does not change the HTML.
        ".".join(mark.key): (page.name, page.live.source.place(mark.line))
        for page in pages
        if page.live
        for mark in page.live.marks
        if isinstance(mark.exhibit, File)
    }
    by_title: dict[str, Change] = {}
    by_name: dict[str, list[Change]] = {}
    for change in changes:
        for name in {key.partition(".")[0] for key in change.keys}:
            by_name.setdefault(name, []).append(change)
    hidden, in_pages = [], set()
    for each in differences:
        task = tasks[each.steps[0]]
        near = by_name.get(task.id, []) + (by_name.get(task.name, []) if task.params else [])
        showing = [c for c in (changes if each.kind in _PRINTED else near) if _shows(each, task, c)]
        for change in showing:
            if each.pictures and change.kind == "figure" and each.owner in change.keys:
                change.pictures, change.keys = each.pictures, [each.owner, *change.keys]
        if not showing:
            hidden.append(each)
        elif each.lines:
            in_pages.add((task.id, repr(each.lines), repr(each.new)))
    for each in hidden:
        task = tasks[each.steps[0]]
        if each.kind == "file" and each.owner in places:
            name = captions.get(each.owner) or _name(each.owner)
            lines = [[kept("The file's content differs.")]]
            shown = Change("file", lines, name, *places[each.owner], keys=[each.owner])
            by_title[each.owner] = replace(shown, pictures=each.pictures)
        # Skip a table that is already reported: it can be both a cell's output and a variable.
        elif not (task.cells and (task.id, repr(each.lines), repr(each.new)) in in_pages):
            is_exhibit = each.kind in ("cell", "figure", "file") or bool(each.lines)
            title = task.label if task.name.isidentifier() else task.file
            title += f": {each.title or _name(each.owner)}" if is_exhibit else ""
            new = Change("result", [], title, keys=[each.owner], pictures=each.pictures)
            by_title.setdefault(title, new).lines.extend(_lines(each))
            by_title[title].parts.append(each)
    return list(by_title.values())


def name_of(difference: Change) -> str:
    """Name the part of a result that differs, such as `mean` or `the printed output`."""
    return _PRINTED_NAMES.get(difference.kind) or _name(difference.owner)


def _name(owner: str) -> str:
    steps = owner.split(".")[1:]
    if is_output(steps) and steps[1:]:
        return f"the output of cell {int(steps[1]) + 1}" if steps[1].isdecimal() else steps[1]
    return ".".join(variable_steps(steps))


def _lines(difference: Change) -> Iterator[Line]:
    old, new = difference.old, difference.new
    if difference.lines:
        yield from difference.lines
    elif difference.kind == "figure":
        labels = [svg_labels(read_svg(p.svg)) for p in difference.pictures if isinstance(p, Figure)]
        yield from label_changes(*labels) or [[kept("It is drawn differently.")]]
    else:
        part = rounded_apart(old, new)
        is_text = isinstance(old, str) and isinstance(new, str)
        name = _PRINTED.get(difference.kind) or _name(difference.owner)
        yield [kept(f"{name}: "), *(marked(*part) if is_text else [part])]
