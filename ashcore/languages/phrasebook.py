"""Translates texts by patterns, such as `"Wins over {n} seeds": "{n} 个种子的胜场"`."""

import re
from collections.abc import Iterator, Mapping
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from ashcore.files.documents import Document, FieldPath

PLACEHOLDER = re.compile(r"\{([A-Za-z_]\w*)\}", re.ASCII)

_LONGEST_MATCHED = 1000  # A longer text is only looked up whole, as matching patterns is slow.
_SPLITS_TRIED = 20
_DEEPEST = 30  # This limits how deeply placeholders are translated within placeholders.
_LETTERS = re.compile(r"[^\W\d_]{2}|[\u3400-\u9fff]")
_CODE = re.compile(
    r"\$[^$]+\$|`[^`]+`|\b[0-9a-f]{8,}\b|[!-~]*(?:_|[a-z][A-Z]|[A-Za-z]\.[a-z]{2}|[A-Za-z]\d|\d[A-Za-z])[!-~]*"
)


class Translated(NamedTuple):
    text: str
    missing: list[str]  # This lists the parts of the text that had no translation.


def has_words(text: str) -> bool:
    """Return whether text needs translating. Numbers, formulas and names like `maxHp` do not."""
    return bool(_LETTERS.search(_CODE.sub("", text[:_LONGEST_MATCHED])))


def fill(template: str, fields: Mapping[str, object]) -> str:
    return PLACEHOLDER.sub(lambda found: str(fields.get(found[1], found[0])), template)


class Phrasebook:
    def __init__(self, entries: Mapping[str, str]) -> None:
        self.entries = {_normalise_spaces(original): text for original, text in entries.items()}
        self._any_case = {original.casefold(): text for original, text in self.entries.items()}
        self._known: dict[str, Translated] = {}

    def translate(self, text: str, depth: int = 0) -> Translated:
        if text not in self._known:
            self._known[text] = self._translate(text, depth)
        return self._known[text]

    def _translate(self, text: str, depth: int) -> Translated:
        plain = _normalise_spaces(text)
        if found := self.entries.get(plain) or self._any_case.get(plain.casefold()):
            return Translated(found, [])
        if not has_words(plain):
            return Translated(text, [])
        tries = []
        is_matched = len(plain) <= _LONGEST_MATCHED and depth < _DEEPEST
        for pieces, names, template in self._patterns if is_matched else ():
            for parts in islice(_splits(plain, pieces), _SPLITS_TRIED):
                fields = dict(zip(names, parts, strict=True))
                if [fields[name] for name in names] == parts:
                    said = {name: self.translate(part, depth + 1) for name, part in fields.items()}
                    filled = fill(template, {name: each.text for name, each in said.items()})
                    tries.append(Translated(filled, [m for s in said.values() for m in s.missing]))
                    if not tries[-1].missing:
                        return tries[-1]
        return min(tries, key=lambda each: len(each.missing), default=Translated(text, [plain]))

    @cached_property
    def _patterns(self) -> list[tuple[list[str], list[str], str]]:
        """The entries with placeholders, longest first, so `{n} cards left` beats `{n} left`."""
        split = [(PLACEHOLDER.split(original), text) for original, text in self.entries.items()]
        found = [(p[::2], p[1::2], text) for p, text in split if p[1:] and any(p[::2])]
        return sorted(found, key=lambda each: -sum(map(len, each[0])))


def _splits(text: str, pieces: list[str]) -> Iterator[list[str]]:
    """Yield each way to match `text` to the fixed `pieces`, as the list of texts between them."""
    first, *others = pieces
    if not others:
        yield from [[]] if text == first else []
    elif text.startswith(first) and text.endswith(others[-1]) and all(p in text for p in others):
        for end in range(len(first) + 1, len(text) + 1):
            if text.startswith(others[0], end):
                yield from ([text[len(first) : end], *more] for more in _splits(text[end:], others))


def read_entries(data: object, document: Document, path: FieldPath = ()) -> dict[str, str]:
    """Return the checked entries of a translation file, skipping any with an empty translation."""
    if not isinstance(data, Mapping):
        raise document.error(path, "should hold a line for each text, as in 'Win rate: 胜率'")
    entries = {}
    for original, text in data.items():
        if isinstance(text, Mapping | list):
            cause = "the translation should be text; put it in quotes if it starts with { or ["
            raise document.error([*path, original], cause)
        if text is not None and str(text).strip():
            if cause := _mismatch(str(original), str(text)):
                raise document.error([*path, original], cause)
            entries[str(original)] = str(text)
    return entries


def _mismatch(original: str, text: str) -> str:
    """Return an error if a translation changes the original's placeholders or numbers, else ""."""
    given, used = (PLACEHOLDER.findall(each) for each in (original, text))
    if added := [name for name in used if name not in given]:
        return f"the translation has the placeholder {{{added[0]}}}, which the original lacks"
    if dropped := [name for name in given if name not in used]:
        return f"the translation leaves out the placeholder {{{dropped[0]}}}"
    before, after = (set(re.findall(r"\d+", PLACEHOLDER.sub(" ", t))) for t in (original, text))
    if before - after and after - before:
        return f"the original says {min(before - after)}, the translation {min(after - before)}"
    return ""


def _normalise_spaces(text: str) -> str:
    return " ".join(text.split()) or text
