"""Loads each language of a book, with the file that translates what its analyses produce."""

from dataclasses import dataclass, field
from pathlib import Path

from ashcore.errors import InputError
from ashcore.files.documents import MAX_DOCUMENT_BYTES, Document
from ashcore.files.text import read_text
from ashcore.files.yaml_data import compose, to_data
from ashcore.languages.phrasebook import Phrasebook, read_entries
from ashcore.languages.words import Labels, Words, language_tag, tags_of

TRANSLATIONS_FOLDER = "config/translations"


@dataclass(frozen=True)
class Language:
    words: Words = field(default_factory=Words)
    texts: Phrasebook = field(default_factory=lambda: Phrasebook({}))
    file: str = ""  # This is the path of the language's translation file, if it has one.

    @property
    def tag(self) -> str:
        return self.words.language

    @property
    def changes_text(self) -> bool:
        return bool(self.file) or not self.words.are_english

    def say(self, text: str) -> str:
        return self.texts.translate(text).text


class Languages:
    """Loads languages on demand. An invalid translation file is skipped and added to `errors`."""

    def __init__(self, root: Path, labels: Labels) -> None:
        self.errors: list[str] = []
        self._root = root
        self._labels = labels
        self._loaded: dict[str, Language] = {}

    def of(self, tag: str) -> Language:
        if tag not in self._loaded:
            words = Words(tag, self._labels)
            try:
                self._loaded[tag] = _load(self._root, words)
            except InputError as error:
                self._loaded[tag] = Language(words)
                self.errors.append(str(error))
        return self._loaded[tag]


def _translation_files(root: Path) -> dict[str, str]:
    """Return the path of each of the book's translation files, by language tag."""
    folder = root / TRANSLATIONS_FOLDER
    paths = sorted(folder.iterdir()) if folder.is_dir() else []
    files: dict[str, str] = {}
    for path in (p for p in paths if p.suffix.lower() in (".yml", ".yaml") and p.is_file()):
        name = f"{TRANSLATIONS_FOLDER}/{path.name}"
        if (first := files.setdefault(language_tag(path.stem), name)) != name:
            raise InputError(f"{name}: {first} is for the same language; keep one")
    return files


def _load(root: Path, words: Words) -> Language:
    files = _translation_files(root)
    name = next((files[each] for each in tags_of(words.language) if each in files), None)
    if name is None:
        return Language(words)
    text = read_text(root / name, name, MAX_DOCUMENT_BYTES)
    node = compose(text, name)
    data = to_data(node, name, keep_text=True) if node else {}
    return Language(words, Phrasebook(read_entries(data, Document(data, name, text))), name)
