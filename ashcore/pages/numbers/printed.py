"""Lists the numbers in what cells print and display, and finds the expressions that made them."""

import ast
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from html import unescape
from typing import Any

from ashcore.engine.syntax import assignment_to, parse_quietly
from ashcore.pages.evaluate.jinja.filters import format_cell
from ashcore.pages.numbers.values import Value, as_number, words_in
from ashcore.results import Table
from ashcore.results.exhibits import Rich
from ashcore.results.withheld import known_part

_NUMBER = re.compile(
    r"(?<![\w.])-?(?:\d{1,3}(?:,\d{3})+(?![\d,])|\d+)(?:\.\d+)?(?:e[-+]?\d+)?%?(?![\w-])"
)
# Summaries label columns and rows with these, as statsmodels does with "[0.025 0.975]".
_HEADINGS = {"0.005", "0.025", "0.05", "0.95", "0.975", "0.995"}
_HEADINGS |= {"2.5%", "3%", "5%", "90%", "94%", "95%", "97%", "97.5%", "99%"}
_WRAPPING = re.compile(r"np\.\w+\(|dtype[:=] ?\w+")
# A sentence that evaluated such a call again would get another value, or change later ones.
_NOT_REPEATABLE = re.compile(
    r"rand|rng|sample|simul|shuffle|choice|rvs|next|pop|time|read|input|fit|normali[sz]e|update"
)
_CHANGING_METHODS = {"append", "extend", "insert", "remove", "pop", "clear", "sort", "update"}


def text_of_html(html: str) -> str:
    """Return the text of some HTML, with one line for each row of a table."""
    html = re.sub(r"(?s)<(script|style)\b.*?</\1>|\n", " ", html)
    return unescape(re.sub(r"<[^<>]*>", " ", re.sub(r"</(?:tr|p|div)>|<br", "\n\\g<0>", html)))


def text_of_outputs(outputs: Sequence[Any]) -> str:
    texts = []
    for output in map(known_part, outputs):
        if isinstance(output, Table):
            specs = output._column_formats()
            rows = (map(format_cell, row, specs) for row in output.rows)
            texts += [" ".join(output.columns), *map(" ".join, rows), output._note]
        elif isinstance(output, Rich) and output.form != "plotly":
            texts.append(text_of_html(output.text) if output.form == "html" else output.text)
        elif isinstance(output, dict):
            texts += [
                t
                for kind, t in output.items()
                if kind in ("stdout", "result") and isinstance(t, str)
            ]
    return "\n".join(texts)


def of_output(text: str, codes: Sequence[str], cell: int, task: str) -> Iterator[Value]:
    """Yield the numbers that a cell showed. `codes` has the code of each of the page's cells.

    A number's key has the words of its line, or else its place among all the cell's numbers.
    """
    lines = _WRAPPING.sub("", text).split("\n")
    found = [_NUMBER.findall(line) for line in lines]
    labels = [re.sub(r"[\W_]+", " ", _NUMBER.sub("", line)).strip() for line in lines]
    counts, total, at = Counter(labels), sum(map(len, found)), 0
    slots = _shown_expressions(codes[cell - 1]) if total < 20 else []
    is_of_an_object = "print(" not in codes[cell - 1] and any(labels)  # A table is no number.
    slots = slots if len(slots) == total and not is_of_an_object else [""] * total
    stated = literals_in(codes[cell - 1])
    for label, numbers, row in zip(labels, found, _row_labels(lines), strict=True):
        is_a_heading = total > 2 and _HEADINGS.issuperset(numbers)
        for place, digits in enumerate(numbers):
            slot, at = slots[at], at + 1
            is_labelled = label and counts[label] == 1
            key = (cell, label, len(numbers), place) if is_labelled else (cell, label, total, -at)
            number = as_number(float(digits.replace(",", "").rstrip("%")))
            is_usable = re.search(r"\b[^\W\d]", slot) and not (
                _NOT_REPEATABLE.search(slot) or re.search(r"[{}$`\\\n]", slot)
            )
            if number is not None:
                yield Value(
                    number / 100 if digits.endswith("%") else number,
                    key,
                    slot if is_usable else "",
                    words_in(f"{label} {slot}"),
                    task,
                    cell,
                    total if not (slot or (is_labelled and len(numbers) == 1)) else min(total, 2),
                    until=_next_change(slot, codes, cell) if is_usable else cell,
                    is_an_argument=not slot and (is_a_heading or number in stated),
                    is_whole=digits.lstrip("-").isdigit(),
                    row=(row, len(numbers), place) if row and place else (),
                    printed=digits,
                )


def _row_labels(lines: Sequence[str]) -> list[str]:
    """Return the number that labels each line, as in a Series, or "" for a line without one.

    Labels that start 0, 1 may only count the rows, and then say nothing of what a row holds.
    """
    starts = (re.match(r" *(-?\d+(?:\.\d+)?) +-?\d", line) for line in lines)
    labels = [each[1] if each else "" for each in starts]
    given = [*filter(None, labels)]
    are_names = len(given) > 2 and len({*given}) == len(given) and given[:2] != ["0", "1"]
    return labels if are_names else [""] * len(lines)


def literals_in(code: str) -> set[float]:
    """Return the numbers that a cell's code states, outside its comments."""
    code = re.sub(r"""(?m)#[^"'\n]*$|^\s*#.*""", "", code)
    return {*map(float, re.findall(r"(?<![\w.])\d*\.?\d+", code))}


def shows_the_same(one: str, other: str) -> bool:
    """Return whether two versions of a cell show the same expressions, apart from their numbers."""
    was, now = ([_NUMBER.sub("0", e) for e in _shown_expressions(code)] for code in (one, other))
    return was == now


def _shown_expressions(code: str) -> list[str]:
    """Return what a cell prints and ends with, in order. A number in a typed text is ""."""
    statements = _statements(code)
    slots: list[str] = []
    for at, statement in enumerate(statements):
        if not isinstance(statement, ast.Expr):
            continue
        value, later = statement.value, statements[at + 1 :]
        is_print = isinstance(value, ast.Call) and ast.unparse(value.func) == "print"
        shown = value.args if isinstance(value, ast.Call) and is_print else [value] * (not later)
        assigned = {name for each in later for name in _names_changed(each)}
        for part in (
            p
            for each in shown
            for p in getattr(each, "elts", None) or getattr(each, "values", [each])
        ):
            part = part.value if isinstance(part, ast.FormattedValue) else part
            if isinstance(part, ast.Constant):
                slots += [""] * len(_NUMBER.findall(str(part.value)))
            else:
                written = ast.unparse(part)
                written = "" if written.endswith(".shape") else written  # That is no number.
                slots.append(written if assigned.isdisjoint(re.findall(r"\w+", written)) else "")
    return slots


def _statements(code: str) -> list[ast.stmt]:
    module = parse_quietly(re.sub(r"(?m)^[%!].*", "", code))
    return module.body if module else []


def names_set(code: str) -> set[str]:
    """Return the names to which a cell assigns at its top level."""
    assignments = (each for each in _statements(code) if isinstance(each, ast.Assign))
    return {name for each in assignments for name in _names_changed(each)}


def functions_with_effects(codes: Sequence[str]) -> set[str]:
    """Return the functions of a page that change an object or a global, or call one that does."""
    nodes = (node for code in codes for each in _statements(code) for node in ast.walk(each))
    found, calls = set[str](), dict[str, set[str]]()
    for function in (node for node in nodes if isinstance(node, ast.FunctionDef)):
        for node in ast.walk(function):
            is_part = isinstance(node, ast.Attribute | ast.Subscript)
            is_changed = is_part and not isinstance(getattr(node, "ctx", None), ast.Load)
            if is_changed or isinstance(node, ast.Global):
                found.add(function.name)
            elif isinstance(node, ast.Name | ast.Attribute):
                name = node.id if isinstance(node, ast.Name) else node.attr
                calls.setdefault(function.name, set()).add(name)
    found |= {name for name, used in calls.items() if used & _CHANGING_METHODS}
    while more := {name for name, used in calls.items() if used & found} - found:
        found |= more
    return found


def left_by_loops(code: str) -> set[str]:
    """Return the names that a cell sets only inside loops. Their last values are seldom meant."""
    inside, outside, waiting = set[str](), set[str](), _statements(code)
    for node in waiting:
        if isinstance(node, ast.For | ast.While):
            inside.update(_names_changed(node))
        elif isinstance(node, ast.If | ast.With | ast.Try):
            waiting += (each for each in ast.iter_child_nodes(node) if isinstance(each, ast.stmt))
        elif not isinstance(node, ast.FunctionDef | ast.ClassDef):
            outside.update(_names_changed(node))
    return inside - outside


def _names_changed(statement: ast.AST) -> Iterator[str]:
    for node in ast.walk(statement):
        if isinstance(getattr(node, "ctx", None), ast.Store | ast.Del):
            yield from (each.id for each in ast.walk(node) if isinstance(each, ast.Name))


def _next_change(expression: str, codes: Sequence[str], cell: int) -> int:
    """Return the first later cell that may change a name in the expression."""
    changes = assignment_to(re.findall(r"(?<![.\w'])[^\W\d]\w*", expression))
    later = enumerate(codes[cell : cell + 3], cell + 1)
    return next((at for at, code in later if changes.search(code)), cell + 4)
