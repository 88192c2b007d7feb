"""Defines the commands `ashcore verify` and `ashcore diff`."""

import math
import os
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeVar

import click

from ashcore.cli.common import EXIT_FINDING, config_option, json_option, print_json, progress
from ashcore.cli.reporting import check_options, markdown_option, write_report
from ashcore.errors import InputError
from ashcore.hosts.mkdocs.project import Project
from ashcore.review.diff.changes import Diff
from ashcore.review.reports.as_json import diff_json, verification_json
from ashcore.review.reports.findings import Findings
from ashcore.review.reports.report import (
    diff_report,
    verification_report,
    with_other_languages,
)
from ashcore.review.tolerance import Tolerance
from ashcore.review.verify.site import PublishedSite
from ashcore.review.verify.verification import Verification

html_option = click.option(
    "--html",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Also write a report to this file, with figures side by side.",
)
_Review = TypeVar("_Review", Verification, Diff)


@click.command()
@click.argument("site")
@click.option(
    "--tolerance",
    type=click.FloatRange(min=0),
    help="Relative tolerance for floats. By default, the book's 'tolerance' setting.",
)
@click.option(
    "--only",
    metavar="NAME_OR_PAGE",
    multiple=True,
    help="Verify one analysis and its pages, or one page and its analyses. May be repeated.",
)
@click.option(
    "--skip-frozen", is_flag=True, help="Take frozen results as they are, and recompute the rest."
)
@markdown_option
@html_option
@config_option
@json_option
def verify(
    site: str,
    tolerance: float | None,
    only: tuple[str, ...],
    skip_frozen: bool,
    markdown: bool,
    html: Path | None,
    config_file: Path | None,
    as_json: bool,
) -> None:
    """Recompute this checkout without the cache and compare it with SITE, a folder or URL.

    Exits 1 on a mismatch, or if an analysis could not be verified.
    """
    check_options(markdown, as_json, html and html.parent)
    project, *others = _projects(config_file)
    for other in others:
        if Path(site).resolve() == other.root / other.settings.site_folder:
            project, others = other, []
    relative = project.settings.tolerance if tolerance is None else tolerance
    if not math.isfinite(relative):
        raise InputError("--tolerance must be a finite number")
    allowed = Tolerance(relative, project.settings.absolute_tolerance)
    done = Verification(project, PublishedSite(site), allowed, progress, only, skip_frozen)
    further, left_out = {}, []
    for other in others:
        folder = os.path.relpath(other.settings.site_folder, project.settings.site_folder)
        if only or folder.startswith("."):
            left_out.append(f"Left out: {other.config_file.name}; give it with -f to verify it.")
        else:
            within = PublishedSite(f"{site.rstrip('/')}/{Path(folder).as_posix()}")
            further[other.config_file.name] = Verification(
                other, within, allowed, progress, (), skip_frozen
            )
    report = _joined(verification_report, done, further, left_out, is_posted=False)
    posted = _joined(verification_report, done, further, left_out, is_posted=True)
    if as_json:
        data = verification_json(done) | {"ok": report.is_good}
        print_json(data | _by_language({n: verification_json(v) for n, v in further.items()}))
    write_report(report, as_json, posted if markdown else None, html)
    sys.exit(0 if report.is_good else EXIT_FINDING)


@click.command()
@click.argument("ref")
@markdown_option
@click.option(
    "--figures",
    type=click.Path(file_okay=False, path_type=Path),
    help="Write both versions of each changed figure to this folder; Markdown then shows them.",
)
@click.option("--exit-code", is_flag=True, help="Exit 1 on any change.")
@html_option
@config_option
@json_option
def diff(
    ref: str,
    markdown: bool,
    figures: Path | None,
    exit_code: bool,
    html: Path | None,
    config_file: Path | None,
    as_json: bool,
) -> None:
    """Show what the working tree changes in the book since the git ref REF.

    Exits 1 if a claim is now false, the book would not build, or an analysis could not be compared.
    """
    check_options(markdown, as_json, figures, html and html.parent)
    project, *others = _projects(config_file)
    found, further, left_out = Diff(project, ref, progress), {}, []
    for other in others:
        try:
            further[other.config_file.name] = Diff(other, ref, progress)
        except InputError as error:  # The language may not have existed at the ref.
            left_out.append(f"Left out: {error}.")
    saved = None if markdown else figures  # With --markdown, the figures are saved later.
    data = diff_json(found, saved)
    data |= _by_language({name: diff_json(each, saved) for name, each in further.items()})
    is_changed = any(each.has_changes for each in (found, *further.values()))
    if as_json:
        print_json(data | {"changed": is_changed})
    report = _joined(diff_report, found, further, left_out, is_posted=False)
    posted = _joined(diff_report, found, further, left_out, is_posted=True)
    write_report(report, as_json, posted if markdown else None, html, figures)
    sys.exit(EXIT_FINDING if not report.is_good or (exit_code and is_changed) else 0)


def _joined(
    describe: Callable[[_Review, bool], Findings],
    first: _Review,
    further: Mapping[str, _Review],
    left_out: list[str],
    is_posted: bool,
) -> Findings:
    """Return one report for all of a book's languages."""
    others = {name: describe(each, is_posted) for name, each in further.items()}
    report = with_other_languages(describe(first, is_posted), others)
    report.summary += left_out
    return report


def _projects(config_file: Path | None) -> list[Project]:
    return [Project(config_file)] if config_file else Project().in_every_language()


def _by_language(further: dict[str, Any]) -> dict[str, Any]:
    return {"other_languages": further} if further else {}
