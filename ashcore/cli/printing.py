"""Defines the commands `ashcore pdf` and `ashcore epub`."""

import gc
import os
import sys
import tempfile
from collections.abc import Callable
from datetime import UTC, datetime
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ashcore.cli.common import EXIT_FINDING, config_option, progress
from ashcore.engine.frozen.computing import FrozenFirst
from ashcore.engine.git import commit_time, describe_checkout
from ashcore.engine.schedule.computing import RunToEnd
from ashcore.errors import InputError, suggest
from ashcore.hosts.mkdocs.print_project import PrintProject
from ashcore.hosts.mkdocs.project import Project
from ashcore.publish.built import BuiltBook, BuiltEdition, is_same_language

if TYPE_CHECKING:
    from ashcore.publish.printing.manuscript import Manuscript

_ALLOCATIONS_PER_COLLECTION = 100_000  # Collect garbage less often, which speeds up a build.
_LIBRARIES = ("typst", "bibtexparser", "PIL")


def _options(default: str) -> Callable[[Callable[..., None]], Any]:
    output = click.option(
        "-o",
        "--output",
        type=click.Path(dir_okay=False, path_type=Path),
        default=default,
        show_default=True,
        help="The file to write.",
    )
    language = click.option(
        "--language", help="The edition, in a site with several. By default, the main one."
    )
    strict = click.option("--strict", is_flag=True, help="Write nothing if there is a warning.")
    return lambda command: output(language(strict(config_option(command))))


@click.command()
@_options("book.pdf")
def pdf(output: Path, language: str | None, strict: bool, config_file: Path | None) -> None:
    """Write the book as a PDF, from the same results as the site.

    Exits 1, and leaves the last file as it was, if a claim is false or a page has an error.
    """
    project = PrintProject(config_file, language)
    manuscript = _manuscript(project, output, language, strict)
    from ashcore.publish.printing.pdf import pdf_of

    _save(output, pdf_of(manuscript, project.settings, project.root))


@click.command()
@_options("book.epub")
def epub(output: Path, language: str | None, strict: bool, config_file: Path | None) -> None:
    """Write the book as an EPUB, from the same results as the site.

    Exits 1, and leaves the last file as it was, if a claim is false or a page has an error.
    """
    manuscript = _manuscript(PrintProject(config_file, language), output, language, strict)
    from ashcore.publish.printing.epub import epub_of

    _save(output, epub_of(manuscript))


def _manuscript(project: Project, output: Path, language: str | None, strict: bool) -> "Manuscript":
    if not all(map(find_spec, _LIBRARIES)):
        raise InputError("a PDF or an EPUB needs: pip install 'ashcore[print]'")
    from ashcore.publish.printing.manuscript import Manuscript

    gc.set_threshold(_ALLOCATIONS_PER_COLLECTION)
    with tempfile.TemporaryDirectory(prefix="ashcore-") as site:
        built = project.build(FrozenFirst(RunToEnd(progress), progress), Path(site))
        edition = _edition(built, language)
        for warning in dict.fromkeys(built.warnings):
            progress(f"warning: {warning}")
        for problem in built.problems:
            progress(f"error: {problem}")
        if built.problems or (strict and built.warnings):
            sys.exit(EXIT_FINDING)
        checkout = describe_checkout(project.root, _products(project, built, output))
        return Manuscript(edition, project.settings, Path(site), checkout, _date(project.root))


def _edition(built: BuiltBook, language: str | None) -> BuiltEdition:
    for edition in built.editions:
        if not language or is_same_language(edition.language, language):
            return edition
    known = [each.language for each in built.editions]
    raise InputError(f"the book has no edition in '{language}'{suggest(language, known)}")


def _products(project: Project, built: BuiltBook, output: Path) -> list[str]:
    """Return the generated paths, such as earlier PDFs, to ignore when checking for git changes."""
    folders = {project.root, output.resolve().parent}
    printed = [path for each in folders for path in (*each.glob("*.pdf"), *each.glob("*.epub"))]
    written = [each.name for outcome in built.outcomes.values() for each in outcome.wrote]
    own = [os.path.relpath(path, project.root) for path in (*printed, output.resolve())]
    return [*own, *written, project.settings.site_folder]


def _date(root: Path) -> datetime:
    """Return SOURCE_DATE_EPOCH or the commit's time, so that two runs give the same bytes."""
    given = os.environ.get("SOURCE_DATE_EPOCH", "")
    return datetime.fromtimestamp(int(given) if given.isdecimal() else commit_time(root) or 0, UTC)


def _save(output: Path, content: bytes) -> None:
    partial = output.with_name(f".{output.name}.{os.getpid()}")
    try:
        output.parent.mkdir(parents=True, exist_ok=True)
        try:
            partial.write_bytes(content)
            partial.replace(output)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"{output}: {error.strerror}") from None
    progress(f"wrote {output}")
