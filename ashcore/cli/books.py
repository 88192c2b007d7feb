"""What the commands that work on a book share."""

from pathlib import Path

import click

config_option = click.option(
    "-f",
    "--config-file",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="The book's mkdocs.yml. By default, the one in this folder or the nearest above.",
)


def progress(message: str) -> None:
    click.echo(message, err=True)
