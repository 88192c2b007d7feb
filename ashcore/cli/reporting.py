"""Prints the report of a review, for a terminal or for a pull request."""

import shutil
import sys
from pathlib import Path

import click

from ashcore.cli.common import progress
from ashcore.errors import InputError
from ashcore.review.reports.findings import Findings
from ashcore.review.reports.writing import as_html, as_markdown, as_text
from ashcore.review.showing import save

_WIDEST = 100

markdown_option = click.option(
    "--markdown", is_flag=True, help="Print Markdown, for a pull request."
)


def check_options(markdown: bool, as_json: bool, *folders: Path | None) -> None:
    """Refuse bad options now, before analyses that may take minutes have run."""
    if markdown and as_json:
        raise InputError("choose one of --markdown and --json")
    for folder in filter(None, folders):
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"{folder}: this folder cannot be made: {error.strerror}") from None


def write_report(
    report: Findings,
    as_json: bool,
    posted: Findings | None,
    html: Path | None,
    figures: Path | None = None,
) -> None:
    if posted:
        click.echo(as_markdown(posted, figures))
    elif not as_json:
        columns = shutil.get_terminal_size().columns
        click.echo(as_text(report, min(columns, _WIDEST) if sys.stdout.isatty() else sys.maxsize))
    if html:
        save(html, as_html(report).encode(errors="xmlcharrefreplace"))
        progress(f"wrote {html}")
