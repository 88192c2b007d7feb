"""Translates ashcore's own labels, such as "Figure", using the `.yml` files in this folder."""

from collections.abc import Iterable, Mapping
from functools import cache, cached_property
from pathlib import Path

from ashcore.errors import suggest
from ashcore.files.documents import Document, FieldPath, fold, load_document
from ashcore.languages.phrasebook import Phrasebook, fill, read_entries

# Labels are grouped by language, and the group "" applies to every language.
Labels = Mapping[str, Mapping[str, str]]

_COMPLETE = "zh"  # This language's file lists every label, so it serves as the list of valid keys.


class Words:
    def __init__(self, language: str = "en", labels: Labels | None = None) -> None:
        self.language = language
        self._labels = labels or {}

    def __call__(self, english: str, /, **fields: object) -> str:
        return fill(self._entries.get(english, english), fields)

    @property
    def are_english(self) -> bool:
        return not self._entries

    @property
    def has_no_spaces(self) -> bool:
        return base_language(self.language) in ("zh", "ja")

    def listed(self, items: Iterable[str]) -> str:
        return self("{first}, {second}", first="", second="").join(items)

    def of_sentence(self, english: str) -> str:
        """Translate one of ashcore's sentences whose placeholders are already filled in."""
        return self._phrasebook.translate(english).text if self._entries else english

    @cached_property
    def _phrasebook(self) -> Phrasebook:
        return Phrasebook(self._entries)

    @cached_property
    def _entries(self) -> dict[str, str]:
        tags = tags_of(self.language)[::-1]
        layers = [*map(_shipped, tags), *(self._labels.get(tag, {}) for tag in ["", *tags])]
        return {english: text for layer in layers for english, text in layer.items()}


def language_tag(language: object) -> str:
    return fold(language).replace("_", "-")


def tags_of(language: str) -> list[str]:
    """Return a language's tags, most specific first: `zh_Hans` gives zh-hans and then zh."""
    parts = language_tag(language).split("-")
    return ["-".join(parts[:count]) for count in range(len(parts), 0, -1)]


def base_language(language: str) -> str:
    return tags_of(language)[-1]


@cache
def _shipped(tag: str) -> dict[str, str]:
    path = Path(__file__).with_name(f"{tag}.yml") if tag.isalpha() else None
    if not (path and path.is_file()):
        return {}
    return dict(load_document(path, keep_text=True, encoding="utf-8").data)


def read_labels(given: Mapping[str, object], document: Document, path: FieldPath) -> Labels:
    """Check the `labels` setting, such as `{Figure: Fig.}` or `{de: {Figure: Abbildung}}`."""
    groups = {key: each for key, each in given.items() if isinstance(each, Mapping)}
    groups[""] = {key: each for key, each in given.items() if key not in groups}
    ours = _shipped(_COMPLETE)
    spelt = {fold(english): english for english in ours} | {english: english for english in ours}
    labels = {}
    for language, group in groups.items():
        within = [*path, language] if language else path
        entries = {}
        for key, text in read_entries(group, document, within).items():
            if not (english := spelt.get(key) or spelt.get(fold(key))):
                cause = f"ashcore has no such words{suggest(key, ours)}"
                raise document.error([*within, key], cause)
            entries[english] = text
        labels[language_tag(language)] = entries
    return labels
