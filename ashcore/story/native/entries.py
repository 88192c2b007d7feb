"""Converts the values in a story file to the expected types, with errors that give the line.

YAML scalars arrive as text, so that an id such as `no` does not become False. Pydantic is not used,
because importing it can take longer than searching a story.
"""

import reprlib
from collections.abc import Collection
from typing import Any, NamedTuple

from ashcore.errors import InputError, suggest
from ashcore.files.documents import Document, fold
from ashcore.story.native.expressions import INTEGER

_NOTHING = ("", "~", "null")
_BITS = {"0": 0, "1": 1, "false": 0, "true": 1}

KeyPath = tuple[str | int, ...]


class StoryValue(NamedTuple):
    value: Any
    path: KeyPath
    document: Document

    def error(self, cause: str) -> InputError:
        return self.document.error(self.path, cause)

    def wrong(self, wanted: str) -> InputError:
        if self.value is None:
            return self.error(f"is missing; it should be {wanted}")
        return self.error(f"should be {wanted}, not {reprlib.repr(self.value)}")

    @property
    def absent(self) -> bool:
        return self.value is None or (isinstance(self.value, str) and fold(self.value) in _NOTHING)

    def items(self) -> list["StoryValue"]:
        if self.absent:
            return []
        if not isinstance(self.value, list | tuple):
            raise self.wrong("a list")
        return [self._child(index, value) for index, value in enumerate(self.value)]

    def pairs(self) -> list[tuple["StoryValue", "StoryValue"]]:
        if self.absent:
            return []
        if not isinstance(self.value, dict):
            raise self.wrong("a mapping of keys to values")
        entries = self.value.items()
        return [(self._child(str(key), key), self._child(str(key), item)) for key, item in entries]

    def fields(self, *keys: str) -> list["StoryValue"]:
        """Return this mapping's values for `keys`, ignoring case. Any other key is an error."""
        found: dict[str, StoryValue] = {}
        for typed, entry in self.pairs():
            key = fold(typed.value)
            if key not in keys:
                raise typed.error(f"unknown key{suggest(key, keys)}")
            if key in found:
                raise typed.error(f"the key '{key}' is repeated")
            found[key] = entry
        return [found.get(key) or self._child(key, None) for key in keys]

    def text(self) -> str:
        if isinstance(self.value, bool):
            return str(self.value).lower()
        if not isinstance(self.value, str | int | float | None):
            raise self.wrong("text")
        return "" if self.value is None else str(self.value).strip()

    def name(self) -> str:
        if not self.text():
            raise self.wrong("a name")
        return self.text()

    def word(self, allowed: Collection[str]) -> str:
        if fold(self.value) not in allowed:
            raise self.wrong(f"one of {', '.join(allowed)}")
        return fold(self.value)

    def integer(self) -> int:
        digits = str(self.value).strip().removesuffix(".0")
        if not INTEGER.fullmatch(digits):
            raise self.wrong("a whole number")
        return int(digits)

    def bit(self) -> int:
        if fold(self.value) not in _BITS:
            raise self.wrong("0 or 1")
        return _BITS[fold(self.value)]

    def _child(self, step: str | int, value: Any) -> "StoryValue":
        return StoryValue(value, (*self.path, step), self.document)
