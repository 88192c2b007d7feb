"""Finds what each translated page has lost, gained or left untranslated."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any, NamedTuple

from ashcore.languages.language import TRANSLATIONS_FOLDER
from ashcore.pages.html.catalog import CATALOG_PAGE, catalog_texts
from ashcore.pages.model.marks import LivePage
from ashcore.pages.model.sources import PageSource
from ashcore.pages.translate.drift import drifts
from ashcore.pages.translate.page import OUTLINED, PageTranslator
from ashcore.publish.built import BuiltEdition, BuiltPage

_NUMBER = re.compile(r"(?<![\w{.])\d(?:[\d,.]*\d)?(?!\w)")


class Lapse(NamedTuple):
    kind: str  # This is "dropped", "added", "changed" or "untranslated".
    language: str
    page: str
    line: int
    place: str
    message: str
    text: str = ""  # This is the text that lacks a translation.

    def to_json(self) -> dict[str, Any]:
        return self._asdict()


def translated_pages(
    original: BuiltEdition, edition: BuiltEdition
) -> list[tuple[BuiltPage | None, BuiltPage]]:
    """Return (original or None, translation) for each page that `edition` has translated."""
    originals = {page.source.shared_path: page for page in original.pages}
    shared = {page.name for page in original.pages}
    own = [page for page in edition.pages if page.name not in shared and not _is_catalog(page)]
    return [(originals.get(page.source.shared_path), page) for page in own]


def _is_catalog(page: BuiltPage) -> bool:
    return page.name.endswith(f"/{CATALOG_PAGE}") and not page.live


def lapses(original: BuiltEdition, edition: BuiltEdition) -> Iterator[Lapse]:
    language = edition.language
    for first, page in translated_pages(original, edition):
        live = _as_live(page)
        found = [] if first is None else drifts(_as_live(first), live)
        for change, line, message in found:
            yield Lapse(change, language, page.name, line, live.source.place(line), message)
        if page.live and not live.language.changes_text:  # The build did not translate this page.
            PageTranslator(live, page.book.results).translate()
        yield from _untranslated(page, live.source, live.untranslated, language)
    for page in filter(_is_catalog, edition.pages):
        texts = page.book.language_of(page.source).texts
        missing = (texts.translate(text).missing for text in catalog_texts(page.book.published()))
        yield from _untranslated(page, page.source, dict.fromkeys(chain(*missing), 1), language)


def _untranslated(
    page: BuiltPage, source: PageSource, lines: dict[str, int], language: str
) -> Iterator[Lapse]:
    file = page.book.language_of(source).file or f"{TRANSLATIONS_FOLDER}/{language}.yml"
    for text, line in lines.items():
        message = text if text == OUTLINED else f"{file} has no translation of {_quoted(text)}"
        yield Lapse("untranslated", language, page.name, line, source.place(line), message, text)


def _as_live(page: BuiltPage) -> LivePage:
    return page.live or LivePage(page.source, 0)


def to_fill_in(found: Iterable[Lapse]) -> str:
    """Return YAML with an empty entry for each untranslated text. Numbers become `{n}`."""
    entries: dict[str, str] = {}
    for lapse in found:
        if lapse.text not in ("", OUTLINED):
            entries.setdefault(_with_placeholders(lapse.text), lapse.page)
    lines, last = [], ""
    for text, page in entries.items():
        lines += [f"\n# {page}"] if page != last else []
        key = _quoted(text)
        is_short = len(key) < 1000  # YAML needs `?` before a longer key.
        lines.append(f'{key}: ""' if is_short else f'? {key}\n: ""')
        last = page
    return "".join(f"{line}\n" for line in lines)


def _with_placeholders(text: str) -> str:
    names = (f"{{n{count if count > 1 else ''}}}" for count in range(1, len(text) + 1))
    return _NUMBER.sub(lambda _: next(names), text)


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
