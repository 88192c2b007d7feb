"""Finds which inputs differ between two runs of an analysis."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from ashcore.engine.tasks.task import Task
from ashcore.review.showing import ABSENT
from ashcore.review.wording import Line


@dataclass
class Cause:
    text: str
    analyses: list[str] = field(default_factory=list)
    # For an edited file, these are its changed lines.
    lines: list[Line] = field(default_factory=list)
    file: str = ""


def differing_versions(published: Mapping[str, object], here: Mapping[str, object]) -> list[str]:
    pairs = {n: (published.get(n, ABSENT), here.get(n, ABSENT)) for n in {**published, **here}}
    return [f"{name}: {was} there, {now} here" for name, (was, now) in pairs.items() if was != now]


def differing_files(old: Mapping[str, str], new: Mapping[str, str]) -> Iterator[tuple[str, bool]]:
    """Yield each changed input, and whether the old run and the new run both read it."""
    for name in {**old, **new}:
        if old.get(name) != new.get(name):
            yield name, name in old and name in new


def grouped(by_analysis: Mapping[str, list[str]]) -> list[Cause]:
    """Return each distinct cause with the analyses that it affects, the most widespread first."""
    causes: dict[str, Cause] = {}
    for analysis, texts in by_analysis.items():
        for text in dict.fromkeys(texts):
            causes.setdefault(text, Cause(text)).analyses.append(analysis)
    return sorted(causes.values(), key=lambda cause: -len(cause.analyses))


def plain_name(task: Task) -> str:
    """Return a task's name for a report. An unnamed page's task is called by the page's path."""
    return task.name if task.name.isidentifier() else task.file
