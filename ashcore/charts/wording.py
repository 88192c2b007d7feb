"""Translates a chart's built-in words, such as "Bar chart", when a page sets `speaker`."""

from collections.abc import Callable
from contextvars import ContextVar


def _in_english(english: str, /, **fields: object) -> str:
    return english.format(**fields) if fields else english


speaker: ContextVar[Callable[..., str]] = ContextVar("speaker", default=_in_english)


def words(english: str, /, **fields: object) -> str:
    return speaker.get()(english, **fields)
