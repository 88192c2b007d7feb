"""What every command shares: exit codes, `--json`, and tables for the terminal."""

import json
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import click

EXIT_FINDING = 1
EXIT_UNUSABLE = 2

_PIPED_WIDTH = 200

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON and nothing else.")
config_option = click.option(
    "-f",
    "--config-file",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="The book's mkdocs.yml. By default, the one in this folder or the nearest above.",
)


def print_json(data: Any) -> None:
    click.echo(json.dumps(data, indent=2, ensure_ascii=False, allow_nan=False))


def print_table(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a table. The text of a cell is never read as markup and never cut short."""
    from rich import box  # Rich is slow to import, and `--json` never needs it.
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for column in columns:
        table.add_column(Text(column), overflow="fold")
    for row in rows:
        table.add_row(*(Text(str(cell)) for cell in row))
    Console(width=None if sys.stdout.isatty() else _PIPED_WIDTH).print(table)


def progress(message: str) -> None:
    click.echo(message, err=True)
