"""`ashcore new`."""

import os
import shlex
from pathlib import Path

import click

from ashcore.errors import InputError

_STARTER = Path(__file__).parent.parent / "starter"
# Under its real name it would apply to the package itself.
_RENAMED = {"gitignore": ".gitignore"}


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
def new(folder: Path) -> None:
    """Write a small working book into DIR. It never overwrites a file."""
    files = {
        folder / path.relative_to(_STARTER).with_name(_RENAMED.get(path.name, path.name)): path
        for path in sorted(_STARTER.rglob("*"))
        if path.is_file() and "__pycache__" not in path.parts
    }
    if os.path.lexists(folder / ".gitignore"):  # a fresh repository often has its own
        del files[folder / ".gitignore"]
    if taken := [str(target) for target in files if os.path.lexists(target)]:
        raise InputError(f"nothing was written, because these exist already: {', '.join(taken)}")
    try:
        for target in files:
            target.parent.mkdir(parents=True, exist_ok=True)
        for target, source in files.items():
            with target.open("xb") as file:
                file.write(source.read_bytes())
    except OSError as error:
        raise InputError(f"{error.filename}: cannot be written: {error.strerror}") from None
    click.echo(f"Wrote a book to {folder}. To read it:\n")
    click.echo(f"  cd {shlex.quote(str(folder))}\n  mkdocs serve")
