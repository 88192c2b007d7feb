"""Lets a page redraw a chart in another language.

Each chart stores the arguments that drew it. `speaker` translates built-in words like "Bar chart".
"""

import functools
from collections.abc import Callable, Iterator
from contextlib import suppress
from contextvars import ContextVar
from typing import Any, ParamSpec, cast
from xml.etree.ElementTree import Element

from ashcore.errors import InputError
from ashcore.results.encode import encode_values

_MOST_VALUES = 20_000

_Arguments = ParamSpec("_Arguments")


def _in_english(english: str, /, **fields: object) -> str:
    return english.format(**fields) if fields else english


speaker: ContextVar[Callable[..., str]] = ContextVar("speaker", default=_in_english)


def words(english: str, /, **fields: object) -> str:
    return speaker.get()(english, **fields)


class Chart(Element):
    recipe: dict[str, Any] | None = None


def with_recipe(draw: Callable[_Arguments, Element]) -> Callable[_Arguments, Element]:
    @functools.wraps(draw)
    def drawn(*given: Any, **named: Any) -> Element:
        given = tuple(map(_rereadable, given))
        named = {key: _rereadable(each) for key, each in named.items()}
        chart = cast(Chart, draw(*given, **named))
        arguments = dict(zip(draw.__code__.co_varnames, given, strict=False)) | named
        # If the arguments cannot be stored, a page translates the labels without redrawing.
        with suppress(InputError):
            stored = encode_values(arguments, _MOST_VALUES)
            chart.recipe = {"chart": draw.__name__, "arguments": stored}
        return chart

    return drawn


def _rereadable(value: Any) -> Any:
    """Return an iterator as a list, so that it can be read twice, and any other value as it is."""
    return list(value) if isinstance(value, Iterator) else value
