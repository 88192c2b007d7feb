"""Defines the commands `ashcore run` and `ashcore status`."""

import json
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from ashcore.build.frozen_check import check_frozen
from ashcore.cli.common import (
    EXIT_FINDING,
    EXIT_UNUSABLE,
    config_option,
    json_option,
    print_json,
    print_table,
    progress,
)
from ashcore.engine.cells.results import CellResults
from ashcore.engine.outcome import Result, TaskOutcome
from ashcore.engine.schedule.runner import Runner
from ashcore.engine.tasks.needs import describe_missing, locate
from ashcore.engine.tasks.task import ANALYSES_FOLDER, FROZEN_FOLDER, Task
from ashcore.engine.worker.cells.expressions import names_read
from ashcore.engine.worker.kernel.ptrace import is_available
from ashcore.errors import InputError, suggest
from ashcore.hosts.mkdocs.project import Project
from ashcore.pages.evaluate.jinja.filters import format_cell
from ashcore.pages.model.shown import MAX_ROWS_SHOWN
from ashcore.results import Table
from ashcore.results.decode import Exhibit, as_plain_json, as_text, children, exhibits

_TRACING = {
    "kernel": "Tracing: the kernel reports every file that an analysis or its programs read.",
    "python": "Tracing: in Python only. What programs and native libraries read must be declared.",
}


@click.command()
@click.argument("name")
@click.option(
    "--set", "params", multiple=True, metavar="PARAMETER=VALUE", help="Choose within its matrix."
)
@click.option("--fresh", is_flag=True, help="Run it even if a stored result still holds.")
@config_option
@json_option
def run(
    name: str, fresh: bool, config_file: Path | None, as_json: bool, params: tuple[str, ...] = ()
) -> None:
    """Run the analysis or page NAME and print its values, for each combination of a matrix."""
    project = Project(config_file)
    if not config_file and (project.root / name).is_file():  # It may be another edition's page.
        editions = project.in_every_language()
        owners = (each for each in editions if Path(name).is_relative_to(each.settings.docs_folder))
        project = next(owners, project)
    runner = Runner(project.root, project.settings, progress, tasks=project.page_tasks())
    names = dict.fromkeys(task.name for task in runner.analyses.values())
    of_pages = {t.file: t.name for t in runner.analyses.values() if not t.digest}
    name = of_pages.get(name) or of_pages.get(f"{project.settings.docs_folder}/{name}", name)
    docs = project.root / project.settings.docs_folder
    if name not in names and any((each / name).is_file() for each in (project.root, docs)):
        raise InputError(f"{name} has no cells, or is a draft or a page that a build leaves out")
    if name not in names:
        hint = suggest(name, [*names, *of_pages])
        raise InputError(f"there is no analysis '{name}' in {ANALYSES_FOLDER}{hint}")
    tasks = runner.book.index.matching(name, dict(map(_parameter, params)))
    outcomes = runner.run_with_writers([task.id for task in tasks], fresh)
    for notice in dict.fromkeys(notice for outcome in outcomes for notice in outcome.notices):
        progress(f"notice: {notice}")
    printed = [_report(outcome, as_json) for outcome in outcomes]
    if as_json:
        print_json(printed if tasks[0].params else printed[0]["values"])


def _parameter(setting: str) -> tuple[str, Any]:
    name, equals, text = (part.strip() for part in setting.partition("="))
    if not equals:
        raise InputError(f"--set should be PARAMETER=VALUE, not '{setting}'")
    try:
        return name, json.loads(text)
    except ValueError:
        return name, text


def _report(outcome: TaskOutcome, as_json: bool) -> dict[str, Any]:
    if outcome.result is None:
        failure = outcome.failure
        progress(f"error: {outcome.trouble}\n{failure.details if failure else ''}".rstrip())
        sys.exit(EXIT_UNUSABLE if failure and failure.bad_input else EXIT_FINDING)
    if outcome.task.params and not as_json:
        click.echo(f"\n{outcome.task.label}")
    click.echo(outcome.stderr, nl=False, err=True)
    click.echo(outcome.result.output, nl=False, err=as_json)
    for code, message in outcome.result.warnings:
        progress(f"design warning [{code}]: {message}")
    values = outcome.result.values
    if outcome.task.cells:
        tags = outcome.task.expressions
        named = {*outcome.task.wanted, *(name for each in tags for name in names_read(each.code))}
        values = CellResults.of(values).for_display(named)
    if not as_json:
        _print_result(outcome.result, values)
    return {"params": outcome.task.params, "values": as_plain_json(values)}


def _print_result(result: Result, values: dict[str, Any]) -> None:
    print_table(["key", "value"], _leaves(values, ""))
    for key, table in exhibits(values):
        if isinstance(table, Table):
            click.echo(f"\n{'.'.join(key)}: {table.caption}".rstrip(": "))
            specs = table._column_formats()
            rows = [list(map(format_cell, row, specs)) for row in table.rows[:MAX_ROWS_SHOWN]]
            print_table(table.columns, rows)
            if len(rows) < len(table.rows):
                click.echo(f"The first {len(rows)} of {len(table.rows)} rows; --json has them all.")
    if result.checks:
        held = sum(check.ok for check in result.checks)
        click.echo(f"\n{held} of {len(result.checks)} checks hold")


def _leaves(value: Any, key: str) -> Iterator[tuple[str, str]]:
    parts = children(value)
    if isinstance(value, Exhibit):
        yield key, f"{type(value).__name__}: {value.caption}".rstrip(": ")
    elif isinstance(value, dict) or any(isinstance(p, dict | list | Exhibit) for _, p in parts):
        for step, part in parts:
            yield from _leaves(part, f"{key}.{step}".removeprefix("."))
    else:
        yield key, as_text(value)


@click.command()
@config_option
@json_option
def status(config_file: Path | None, as_json: bool) -> None:
    """Say which analyses a build would run, and why. Runs nothing."""
    project = Project(config_file)
    runner = Runner(project.root, project.settings, progress, tasks=project.page_tasks())
    look = runner.look()
    frozen = check_frozen(project)[0] if (project.root / FROZEN_FOLDER).is_dir() else None

    def state(analysis: Task) -> dict[str, Any]:
        if analysis.problem:
            return {"state": "invalid", "reason": analysis.problem}
        of_frozen = frozen.state_of(analysis) if frozen else None
        if of_frozen and of_frozen[0] != "stale":
            return {"state": of_frozen[0], "reason": of_frozen[1] or None}
        return unfrozen_state(analysis) | ({"reason": of_frozen[1]} if of_frozen else {})

    def unfrozen_state(analysis: Task) -> dict[str, Any]:
        if absent := [n for n in analysis.needs if not locate(n, project.root, project.settings)]:
            return {"state": "stale", "reason": describe_missing(absent)}
        found = runner.lookup(analysis, look)
        if isinstance(found, str):
            return {"state": "stale", "reason": found}
        return {"state": "fresh", "reason": None}

    tasks = runner.analyses
    states = {id_: state(task) for id_, task in tasks.items()}
    uses = {id_: used for id_, used in runner.known_uses().items() if used}
    tracing = "kernel" if is_available() else "python"
    if as_json:
        for id_, task in tasks.items():
            states[id_] |= {"name": task.name, "params": task.params} if task.params else {}
        print_json({"analyses": states, "uses": uses, "tracing": tracing})
    elif states:
        print_table(["analysis", "state", "why"], _rows(tasks, states))
        for line in _graph(tasks, uses):
            click.echo(line)
        click.echo(_TRACING[tracing])
    else:
        click.echo(f"There are no cells, and no analysis files in {ANALYSES_FOLDER}.")
    if any(each["state"] == "invalid" for each in states.values()):
        sys.exit(EXIT_UNUSABLE)


def _rows(tasks: dict[str, Task], states: dict[str, dict[str, Any]]) -> list[tuple[str, str, str]]:
    """Return the status table's rows. Combinations of a matrix in the same state share a row."""
    sizes = Counter(task.name for task in tasks.values())
    groups: dict[tuple[str, str, str], list[Task]] = {}
    for id_, each in states.items():
        key = tasks[id_].name, each["state"], each["reason"] or ""
        groups.setdefault(key, []).append(tasks[id_])
    return [
        (f"{name} ({len(group)} of {sizes[name]})" if group[1:] else group[0].label, state, why)
        for (name, state, why), group in groups.items()
    ]


def _graph(tasks: dict[str, Task], uses: dict[str, list[str]]) -> list[str]:
    by_name: dict[str, set[str]] = {}
    for id_, used in uses.items():
        names = (tasks[other].name for other in used if other in tasks)
        by_name.setdefault(tasks[id_].name, set()).update(names)
    return [f"{name} uses {', '.join(sorted(used))}" for name, used in by_name.items() if used]
