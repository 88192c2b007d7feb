"""Writes the generated page that lists every analysis with its status and downloads."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from html import escape
from urllib.parse import quote

from ashcore.engine.cells.results import TIMINGS
from ashcore.engine.outcome import Pending, TaskOutcome
from ashcore.languages.language import Language
from ashcore.languages.words import Words
from ashcore.pages.html import boxes
from ashcore.pages.html.exhibits import download_link
from ashcore.pages.html.late import link
from ashcore.pages.model.downloads import MANIFEST_PATH, RESULTS_FOLDER, exhibit_url, result_path
from ashcore.pages.model.marks import Problem
from ashcore.pages.model.shown import PublishedTask
from ashcore.results import DesignWarning
from ashcore.results.decode import exhibits

CATALOG_PAGE = f"{RESULTS_FOLDER}/analyses.md"


def catalog_markdown(words: Words) -> str:
    title = re.sub(r"[^\w ]|_", lambda found: f"&#{ord(found[0])};", words("Analyses"))
    return f"# {title}\n"


def catalog_html(tasks: Mapping[str, PublishedTask], url: str, language: Language) -> str:
    words, listed = language.words, _first_of_each(tasks.values())
    opening = boxes.paragraph(
        words(
            "Every computed number, table and figure in this book comes from one of these "
            "analyses. The {manifest} records their results, inputs and versions. To recompute "
            "them all and compare, run {command} in a checkout of the book, with this site's "
            "address or folder for {site}."
        ),
        manifest=download_link(link(url, MANIFEST_PATH), words("manifest")),
        command=_code(["ashcore verify SITE"]),
        site=_code(["SITE"]),
    )
    names = words("Analysis"), words("Tier"), words("Status"), words("Checks"), words("Warnings")
    columns = "".join(f"<th>{escape(name)}</th>" for name in names)
    rows = "".join(_row(each, words) for each in listed)
    table = f"<table><thead><tr>{columns}</tr></thead><tbody>{rows}</tbody></table>"
    sections = "".join(_section(each, url, language) for each in listed)
    return f'{opening}<div class="ash-table">{table}</div>{sections}'


def catalog_texts(tasks: Mapping[str, PublishedTask]) -> list[str]:
    """Return the check and warning messages that the list of analyses shows."""
    results = [each.result for each in _first_of_each(tasks.values()) if each.result]
    return [str(each[1]) for result in results for each in (*result.checks, *result.warnings)]


def _first_of_each(tasks: Iterable[PublishedTask]) -> list[PublishedTask]:
    """Return one entry for each analysis. For a matrix, prefer a combination that has no result."""
    by_name: dict[str, list[PublishedTask]] = {}
    for each in tasks:
        by_name.setdefault(each.task.name, []).append(each)
    return [
        min(entries, key=lambda each: (bool(each.outcome.result), not each.task.params))
        for entries in by_name.values()
    ]


def _row(published: PublishedTask, words: Words) -> str:
    """Return an analysis' row in the summary table, with its status and its count of checks."""
    outcome = published.outcome
    analysis, result = outcome.task, outcome.result
    checks, held, warnings = result.tally if result else (0, 0, 0)
    tiers = {"S": words("simulation"), "B": words("benchmark")}
    tiers |= {"P": words("port"), "W": words("browser")}
    statuses = {"ran": words("ran"), "failed": words("failed"), "not run": words("not run")}
    texts = (
        words("{tier} ({name})", tier=analysis.tier, name=tiers[analysis.tier]),
        statuses.get(outcome.status, outcome.status),
        words("{held} of {all} hold", held=held, all=checks) if checks else "–",
        str(warnings or "–"),
    )
    cells = f'<a href="#{quote(analysis.name)}">{escape(analysis.name)}</a>', *map(escape, texts)
    return f"<tr>{''.join(f'<td>{cell}</td> ' for cell in cells)}</tr>\n"


def _section(published: PublishedTask, url: str, language: Language) -> str:
    analysis, outcome, result = published.task, published.outcome, published.result
    words = language.words
    heading = f'<h2 id="{escape(analysis.name)}">{escape(analysis.name)}</h2>'
    if result and published.extent == "nothing":
        return f"{heading}\n{boxes.paragraph(words('No page shows its results.'))}"
    text = words("Defined in {file}. Reproduce it with {command}.")
    file, command = _code([analysis.file]), _code([analysis.command])
    parts = [heading, boxes.paragraph(text, file=file, command=command)]
    if analysis.params:
        text = words("The manifest lists every combination. This is {one}.")
        if published.extent != "all":
            text = words("The manifest lists the combinations that pages show. This is {one}.")
        parts.append(boxes.paragraph(text, one=_code([analysis.label])))
    if outcome.failure:
        problem = Problem("", outcome.failure.cause, outcome.failure.details)
        parts.append(boxes.errors([problem], words("Failed")))
    elif not result:
        parts.append(absence_box([replace(outcome, task=analysis)], words))
    else:
        links = [download_link(link(url, quote(result_path(analysis.id))), words("all as JSON"))]
        for key, exhibit in exhibits(result.values, (analysis.id,)):
            links.append(download_link(link(url, exhibit_url(key, exhibit)), ".".join(key[1:])))
        checks = [each._replace(message=language.say(each.message)) for each in result.checks]
        parts.append(boxes.paragraph(words("Downloads: {links}"), links=" · ".join(links)))
        if checks or published.extent == "all":
            parts.append(boxes.check_list(checks, words))
        if volatile := [key for key in analysis.volatile if key != TIMINGS]:
            text = words("Different on every run, so never compared: {keys}.")
            parts.append(boxes.paragraph(text, keys=_code(volatile)))
        if result.warnings:
            parts.append(warnings_box(result.warnings, language))
    for notice in published.notices:
        parts.append(boxes.admonition("note", words("Notice"), boxes.paragraph(_sentence(notice))))
    return "\n".join(parts)


def warnings_box(warnings: list[DesignWarning], language: Language, about: str = "") -> str:
    said = [each._replace(message=language.say(each.message)) for each in warnings]
    return boxes.design_warnings(said, language.words, about)


def absence_box(outcomes: list[TaskOutcome], words: Words) -> str:
    """Return a box that says an analysis is still running or could not run; otherwise ""."""
    if pending := [each for each in outcomes if isinstance(each, Pending)]:
        task, done = pending[0].task, len(outcomes) - len(pending)
        what = words("The analysis '{name}' is running", name=task.name)
        if task.cells and not task.name.isidentifier():
            what = words("This page's cells are running")
        if task.params:
            what += words(" ({done} of {all} combinations are done)", done=done, all=len(outcomes))
        expected = sum(each.seconds for each in pending)
        times = f'data-since="{pending[0].since:.0f}" data-expected="{expected:.1f}"'
        text = words("{running}. The old results are withheld.", running=what)
        body = f"{boxes.paragraph(text)}<p><progress {times}></progress><span></span></p>"
        return boxes.admonition("info ash-pending", words("Computing"), body)
    outcome = next((each for each in outcomes if each.missing), None)
    if outcome is None:
        return ""
    text = words("{cause} None of its values is shown.", cause=_sentence(outcome.trouble))
    return boxes.admonition("warning ash-not-run", words("Not run"), boxes.paragraph(text))


def _sentence(text: str) -> str:
    return f"{text[:1].upper()}{text[1:]}."


def _code(names: Iterable[str]) -> str:
    return ", ".join(f"<code>{escape(name)}</code>" for name in names)
