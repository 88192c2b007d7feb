"""Evaluates a passage that has sliders, once for each combination of the sliders' values."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from ashcore.pages.evaluate.results import Run, axes_of
from ashcore.pages.model.marks import Explorable, LivePage, Mark, Variation
from ashcore.pages.model.placeholders import TOKEN, read_token
from ashcore.results.decode import as_text

_PROBLEMS_LISTED = 5


def explore(
    page: LivePage, mark: Mark, runs: list[Run], start: int, margin: str, body: Callable[..., str]
) -> str:
    """Evaluate `body` for every run, and return Markdown with one copy of each distinct wording."""
    wordings: dict[str, tuple[int, int, str]] = {}
    variations: dict[int, Variation] = {}
    sound = len(page.problems)
    for at in [start, *(at for at in range(len(runs)) if at != start)]:
        first, known = len(page.marks), len(page.problems)
        markdown = body(*runs[at])
        marks = _numbered_alike(page.marks[first:], mark.line)
        _name_combination(page, known, runs[at][0])
        wording = TOKEN.sub(lambda token: _relative(page, token[0], first), markdown)  # noqa: B023
        page.marks[first:] = [] if wording in wordings else marks
        number, first, _ = wordings.setdefault(wording, (len(wordings), first, markdown))
        for index, each in enumerate(marks, first):
            if each.holds is False:  # A claim is false if it is false in any combination.
                page.marks[index] = replace(page.marks[index], holds=False)
        variations[at] = Variation(number, first, marks)
    del page.problems[sound + _PROBLEMS_LISTED :]
    passage = Explorable(axes_of(runs), start, [variations[at] for at in range(len(runs))])
    edges = [page.add(replace(mark, content=passage)) for _ in range(len(wordings) + 1)]
    texts = [*(markdown for *_, markdown in wordings.values()), ""]
    gap = f"\n{margin.rstrip()}\n"
    pieces = zip(edges, texts, strict=True)
    return "".join(f"{gap}{margin}{edge}{gap}{text}" for edge, text in pieces)


def _relative(page: LivePage, token: str, first: int) -> str:
    index = read_token(token)[1]
    if index < first:
        return token
    mark = page.marks[index]
    return f"\0{index - first} {mark.kind} {mark.line} {mark.expression}\0"


def _numbered_alike(marks: list[Mark], line: int) -> list[Mark]:
    """Give all the slider variants of a figure the same `slot`, so that they share one number."""
    seen: dict[tuple[int, str], int] = {}
    for at, mark in enumerate(marks):
        if mark.family:
            count = seen[mark.line, mark.expression] = seen.get((mark.line, mark.expression), 0) + 1
            marks[at] = replace(mark, slot=(line, mark.line, mark.expression, count))
    return marks


def _name_combination(page: LivePage, known: int, parameters: dict[str, Any]) -> None:
    where = ", ".join(f"{name}={as_text(value)}" for name, value in parameters.items())
    for at, problem in enumerate(page.problems[known:], known):
        page.problems[at] = problem._replace(cause=f"with {where}, {problem.cause}")
