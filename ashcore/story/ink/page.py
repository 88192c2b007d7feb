"""Renders an ink script as an HTML page, each line shaded by the chance that a player sees it."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from pathlib import Path

from jinja2 import Environment

from ashcore.story.ink.language.script import InkStory
from ashcore.story.ink.results import InkReport

Row = tuple[str, str, str]  # A row is (place, label in the margin, text).


def script_page(
    story: InkStory,
    report: InkReport,
    chances: Mapping[str, float | None],
    percent: Callable[[float], str],
) -> str:
    environment = Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
    environment.filters["percent"] = percent
    template = Path(__file__).with_name("page.html").read_text(encoding="utf-8")
    files = {name: _source_rows(name, text) for name, text in story.sources.items()}
    files = files or {"Text, by ink path": _compiled_rows(story, report)}
    return environment.from_string(template).render(
        name=Path(story.name).name,
        report=report,
        chances=chances,
        dead=set(report.dead_lines or ()),
        files=files,
        texts={place: text for rows in files.values() for place, _, text in rows},
    )


def _source_rows(name: str, text: str) -> list[Row]:
    return [(f"{name}:{n}", str(n), line) for n, line in enumerate(text.split("\n"), 1)]


def _compiled_rows(story: InkStory, report: InkReport) -> list[Row]:
    words: dict[str, str] = defaultdict(str)
    for at, text in story.text.items():
        words[story.place(at)] += text
    places = story.in_order({*words, *report.endings, *report.errors})
    return [(place, place, words[place]) for place in places]
