"""Defines the command `ashcore translations`."""

import sys
from pathlib import Path

import click

from ashcore.cli.common import EXIT_FINDING, config_option, json_option, print_json, progress
from ashcore.engine.frozen.computing import FrozenFirst
from ashcore.engine.schedule.computing import RunToEnd
from ashcore.errors import InputError, suggest
from ashcore.hosts.mkdocs.project import Project
from ashcore.languages.words import tags_of
from ashcore.publish.built import BuiltEdition
from ashcore.review.translations import lapses, to_fill_in, translated_pages


@click.command()
@click.option(
    "--missing",
    metavar="LANGUAGE",
    help="Print that language's untranslated texts as YAML to fill in, and exit 0.",
)
@config_option
@json_option
def translations(missing: str | None, config_file: Path | None, as_json: bool) -> None:
    """Check that translated pages keep their originals' values, claims and figures.

    It also lists the texts from analyses that have no translation. Config files for other
    languages, such as mkdocs.zh.yml, are found beside the book's own.
    """
    projects = Project(config_file).in_every_language()
    original, *others = editions = _editions(projects)
    if not others:
        raise InputError(
            "the book has one language; add another with mkdocs-static-i18n, "
            "or with a config file such as mkdocs.zh.yml whose theme has that language"
        )
    pairs = [(original, each) for each in others]
    if any(page.live and page.live.differs_in_print for each in editions for page in each.pages):
        in_print, *translated = _editions([each.for_print() for each in projects])
        pairs += [(in_print, each) for each in translated]
    found = [*dict.fromkeys(lapse for pair in pairs for lapse in lapses(*pair))]
    if missing:
        chosen = [each for each in others if tags_of(missing)[0] in tags_of(each.language)]
        if not chosen:
            hint = suggest(missing, (each.language for each in others))
            raise InputError(f"the book has no translation into '{missing}'{hint}")
        click.echo(to_fill_in(f for f in found if f.language == chosen[0].language), nl=False)
        return
    pages = {e.language: {page.name for _, page in translated_pages(original, e)} for e in others}
    counts = {language: len(names) for language, names in pages.items()}
    if as_json:
        print_json({"ok": not found, "pages": counts, "findings": [f.to_json() for f in found]})
    else:
        for lapse in found:
            click.echo(f"{lapse.place}: {lapse.message}")
        for language, count in counts.items():
            wrong = len({f.page for f in found if f.language == language} & pages[language])
            click.echo(f"{language}: {count - wrong} of {count} translated pages are complete")
    sys.exit(EXIT_FINDING if found else 0)


def _editions(projects: list[Project]) -> list[BuiltEdition]:
    """Build the book in each of its languages, and return the original language first."""
    editions: dict[str, BuiltEdition] = {}
    for each in projects:
        built = each.build(FrozenFirst(RunToEnd(progress), progress))
        if built.problems:
            raise InputError("\n".join(["the book does not build:", *map(str, built.problems)]))
        for edition in built.editions:
            editions.setdefault(edition.language, edition)
    return list(editions.values())
