"""Defines the command `ashcore new`, which writes a starter book."""

import json
import os
import shlex
import shutil
import subprocess
from importlib import metadata
from io import BytesIO
from pathlib import Path

import click

from ashcore import __version__
from ashcore.errors import InputError

_STARTER = Path(__file__).parent.parent / "starter"
# These starter files are stored under other names, so that git and pip treat them as data.
_RENAMED = {"gitignore": ".gitignore", "publish.yml": ".github/workflows/publish.yml"}
_REQUIREMENTS = "requirements.txt"


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@click.option(
    "--from",
    "source",
    metavar="PROJECT",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="Make the book from this Quarto, Jupyter Book or MyST project, which is not changed.",
)
def new(folder: Path, source: Path | None) -> None:
    """Write a small working book into DIR. It never overwrites a file."""
    files: dict[Path, bytes | Path] = {
        folder / _RENAMED.get(path.name, path.relative_to(_STARTER)): path
        for path in sorted(_STARTER.rglob("*"))
        if path.is_file() and "__pycache__" not in path.parts
    }
    book = None
    if source:
        from ashcore.importing.book import imported_book

        book = imported_book(source, (_STARTER / "mkdocs.yml").read_text(encoding="utf-8"))
        del files[folder / "docs/index.md"]
        files = {folder / name: path for name, path in book.copies.items()} | files
        files[folder / "mkdocs.yml"] = book.config.encode()
    files[folder / _REQUIREMENTS] = _requirements().encode()
    for own in (folder / name for name in (*_RENAMED.values(), _REQUIREMENTS)):
        if os.path.lexists(own):
            del files[own]
    if taken := [str(target) for target in files if os.path.lexists(target)]:
        raise InputError(f"nothing was written, because these exist already: {', '.join(taken)}")
    _write_all(files)
    click.echo(
        f"Wrote a book{f' of {book.chapters} pages' if book else ''} to {folder}. To read it:\n"
    )
    # Both cmd.exe and PowerShell understand double quotes.
    quoted = subprocess.list2cmdline([folder]) if os.name == "nt" else shlex.quote(str(folder))
    click.echo(f"  cd {quoted}\n  mkdocs serve")
    if book and book.report:
        click.echo("\nNot carried over:\n" + "\n".join(f"  {line}" for line in book.report))


def _write_all(files: dict[Path, bytes | Path]) -> None:
    """Write new files, each from its content or from another file. After a failure, leave none."""
    made: list[Path] = []
    try:
        for target, content in files.items():
            for parent in (each for each in reversed(target.parents) if not each.exists()):
                parent.mkdir()
                made.append(parent)
            with target.open("xb") as file:
                made.append(target)
                with content.open("rb") if isinstance(content, Path) else BytesIO(content) as given:
                    shutil.copyfileobj(given, file)
    except BaseException as error:
        for path in reversed(made):
            path.rmdir() if path.is_dir() else path.unlink()
        if isinstance(error, OSError):
            raise InputError(
                f"{error.filename or target}: cannot be written: {error.strerror}"
            ) from None
        raise


def _requirements() -> str:
    """Return what the new book's CI must install to get the same ashcore that is running now."""
    source = json.loads(metadata.distribution("ashcore").read_text("direct_url.json") or "{}")
    url, vcs = source.get("url", ""), source.get("vcs_info")
    if url.startswith("file:"):
        line = "# Before publishing, say where to get ashcore:\n# ashcore @ git+https://HOST/REPOSITORY"
    elif vcs:
        line = f"ashcore @ {vcs['vcs']}+{url}@{vcs['commit_id']}"
    else:
        line = f"ashcore @ {url}" if url else f"ashcore=={__version__}"
    note = "# What the publishing workflow installs. Add the packages that your code uses."
    return f"{note}\n{line}\n"
