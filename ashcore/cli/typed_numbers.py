"""Defines the command `ashcore numbers`."""

import sys
import tempfile
from pathlib import Path

import click

from ashcore.build.checkout import is_path_of
from ashcore.cli.common import EXIT_FINDING, config_option, json_option, print_json, progress
from ashcore.cli.reporting import check_options, markdown_option, write_report
from ashcore.engine.frozen.computing import FrozenFirst
from ashcore.engine.schedule.computing import RunToEnd
from ashcore.errors import InputError, suggest
from ashcore.hosts.mkdocs.project import Project
from ashcore.publish.built import BuiltBook
from ashcore.publish.policy import PublishingPolicy
from ashcore.review.diff.earlier_tree import EarlierTree
from ashcore.review.numbers import fixing
from ashcore.review.numbers.finding import typed_numbers_of
from ashcore.review.reports.typed_numbers import number_json, numbers_report


@click.command()
@click.argument("pages", metavar="[PAGE]...", nargs=-1)
@click.option(
    "--since", metavar="REF", help="Find the numbers whose values moved since this git ref."
)
@click.option("--fix", is_flag=True, help="Put a tag in place of each number that matches a value.")
@click.option("--allow-dirty", is_flag=True, help="Let --fix edit files with uncommitted changes.")
@markdown_option
@config_option
@json_option
def numbers(
    pages: tuple[str, ...],
    since: str | None,
    fix: bool,
    allow_dirty: bool,
    markdown: bool,
    config_file: Path | None,
    as_json: bool,
) -> None:
    """Compare the numbers that were typed into the pages with what the book computes.

    Exits 1 if a number has drifted, or if a page could not be checked.
    """
    check_options(markdown, as_json)
    project = Project(config_file)

    def build() -> BuiltBook:
        return project.build(FrozenFirst(RunToEnd(progress), progress))

    with tempfile.TemporaryDirectory(prefix="ashcore-") as scratch:
        tree = EarlierTree(project.root, since, Path(scratch).resolve()) if since else None
        book, earlier = build(), None
        wanted = {_page_at(project, book, each) for each in pages} or {p.name for p in book.pages}
        if tree and since:
            then = project.copy_at(tree.root, since)
            earlier = tree.build(then, book.outcomes, lambda text: progress(f"at {since}: {text}"))
        policy = PublishingPolicy(project.root, project.settings)
        found = [*typed_numbers_of(book, earlier, policy, wanted.__contains__)]
    unchecked = _unchecked(book, wanted, "") + (
        _unchecked(earlier, wanted, f" at {since}") if earlier else []
    )
    if not book.outcomes:
        unchecked.append("the book computes nothing; 'nav' or 'notebooks' must name a notebook")
    fixed = fixing.fix(project.root, found, book, build, allow_dirty) if fix else None
    report = numbers_report(found, fixed, unchecked, bool(since))
    if as_json:
        done = {*(fixed or ())}
        listed = [number_json(each) | ({"fixed": each in done} if fix else {}) for each in found]
        print_json({"numbers": listed, "not_checked": unchecked})
    write_report(report, as_json, report if markdown else None, None)
    sys.exit(0 if report.is_good else EXIT_FINDING)


def _page_at(project: Project, book: BuiltBook, typed: str) -> str:
    names = [page.name for page in book.pages]
    if name := next((each for each in names if is_path_of(project, typed, each)), None):
        return name
    raise InputError(f"the book has no page '{typed}'{suggest(typed, names)}")


def _unchecked(book: BuiltBook, wanted: set[str], when: str) -> list[str]:
    """Say which of the wanted pages lack a result, so that their numbers cannot be compared."""
    failed = {each.task.name for each in book.outcomes.values() if not each.result}
    failed |= {id_ for id_, each in book.outcomes.items() if not each.result}
    names = (page.name for page in book.live_pages if not failed.isdisjoint(page.uses))
    return [
        f"{name}: its code gave no result{when}; a build says why"
        for name in sorted({*names} & wanted)
    ]
