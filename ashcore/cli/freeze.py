"""Defines the command `ashcore freeze`."""

import sys
from pathlib import Path

import click

from ashcore.build.freezing import CannotFreeze, Freezer
from ashcore.build.frozen_check import check_frozen, without_task
from ashcore.cli.common import EXIT_FINDING, config_option, progress
from ashcore.engine.frozen.checking import describe
from ashcore.engine.frozen.judging import freeze_command
from ashcore.engine.frozen.record import record_name
from ashcore.engine.tasks.task import FROZEN_FOLDER
from ashcore.errors import InputError
from ashcore.hosts.mkdocs.project import Project
from ashcore.review.wording import counted, listed


@click.command()
@click.argument("names", metavar="[NAME_OR_PAGE]...", nargs=-1)
@click.option("--check", is_flag=True, help="Run nothing, and exit 1 if any is out of date.")
@config_option
def freeze(names: tuple[str, ...], check: bool, config_file: Path | None) -> None:
    """Store results in config/frozen/, so that other machines need not compute them.

    This freezes the named analyses and pages, with what they need, or else all of them.
    """
    if check and names:
        raise InputError("--check looks at every frozen result, so it takes no names")
    projects = Project(config_file).in_every_language()
    if check:
        sys.exit(0 if _check(projects) else EXIT_FINDING)
    try:
        freezer = Freezer(projects, names, progress)
    except CannotFreeze as refusal:
        for problem in refusal.args:
            progress(f"error: {problem}")
        progress("Nothing was frozen.")
        sys.exit(EXIT_FINDING)
    for name, fate in freezer.write():
        click.echo(f"{name}: {fate}")
    for file, why in freezer.skipped.items():
        click.echo(f"{file} is not frozen: {why}.")
    for file in freezer.still_using:
        click.echo(f"{file} is not frozen, and where it runs, what it uses may have to run too.")
    inputs = (each for record in freezer.records.values() for each in record.inputs)
    if private := sorted({describe(each) for each in inputs if each.get("private")}):
        click.echo(f"Private inputs, which other machines need not have: {listed(private, 8)}.")
    if freezer.records:
        click.echo(f"{counted(len(freezer.records), 'result')} frozen. Commit {FROZEN_FOLDER}/.")
    elif not freezer.skipped:
        click.echo("There is nothing to freeze: no page has cells, and there are no analyses.")
    if any(names or (freezer.root / record_name(file)).exists() for file in freezer.skipped):
        sys.exit(EXIT_FINDING)


def _check(projects: list[Project]) -> bool:
    stale, count = {}, set()
    computes, books = zip(*map(check_frozen, projects), strict=True)
    for frozen in computes:
        for file, tasks in frozen.shelf.by_file.items() if frozen.shelf else ():
            assert frozen.shelf
            if (state := frozen.shelf.state(file)).error:
                raise state.error
            count |= {record_name(file)} if state.record else set()
            if file in frozen.reasons:
                stale[file] = f"{frozen.reasons[file]}. Run '{freeze_command(tasks[0])}'"
    for file in without_task(projects[0].root, books):
        count.add(record_name(file))
        fate = "has no cells" if (projects[0].root / file).exists() else "is gone"
        stale[file] = f"{file} {fate}. Run 'ashcore freeze'"
    for task in (each.task for book in books for each in book.outcomes.values()):
        if task.problem and (projects[0].root / record_name(task.file)).exists():
            count.add(record_name(task.file))
            stale[task.file] = task.problem
    for file, why in stale.items():
        click.echo(f"{record_name(file)} is out of date: {why}.")
    click.echo(f"{len(count) - len(stale)} of {counted(len(count), 'frozen result')} up to date.")
    return not stale
