"""Checks and converts an analysis file's `with:` values, using the function's type annotations."""

import inspect
import sys
import types
import typing
from collections.abc import Callable
from typing import Any

_PLAIN = (str, int, float, bool, types.NoneType)


class BadField(Exception):
    """A field of the analysis file is wrong. The arguments are the field's path and the cause."""


def bind(function: Callable[..., Any], given: dict[str, Any]) -> dict[str, Any]:
    parameters = _signature(function).parameters.values()
    named = {p.name: p for p in parameters if p.kind in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY)}
    takes_any = any(p.kind is p.VAR_KEYWORD for p in parameters)
    by_folded = {name.casefold(): name for name in named}
    bound = {}
    for key, value in given.items():
        name = key if key in named else by_folded.get(key.strip().casefold(), key)
        if name in bound:
            raise BadField(["with", key], f"the key '{name}' is repeated")
        if name in named:
            bound[name] = _convert(value, _annotation(function, named[name]), key)
        elif takes_any:
            bound[name] = value
        else:
            from ashcore.errors import suggest

            raise BadField(["with", key], f"the function has no such argument{suggest(key, named)}")
    for name, parameter in named.items():
        if name not in bound and parameter.default is parameter.empty:
            raise BadField(["with"], f"the function needs the argument '{name}'")
    return bound


def _signature(function: Callable[..., Any]) -> inspect.Signature:
    # From Python 3.14, `signature` evaluates annotations, which may use undefined names.
    if sys.version_info >= (3, 14):
        from annotationlib import Format

        return inspect.signature(function, annotation_format=Format.FORWARDREF)
    return inspect.signature(function)


def _annotation(function: Callable[..., Any], parameter: inspect.Parameter) -> Any:
    if parameter.annotation is parameter.empty:
        return Any
    # Evaluate only this parameter's annotation, as another may name a type that is not imported.
    holder = types.SimpleNamespace(__annotations__={"it": parameter.annotation})
    scope = getattr(inspect.unwrap(function), "__globals__", {})
    try:
        return typing.get_type_hints(holder, scope, include_extras=True)["it"]
    except NameError:
        return Any


def _convert(value: Any, annotation: Any, key: str) -> Any:
    if _fits(value, annotation):  # Skip pydantic when possible, as importing it is slow.
        return value
    from pydantic import PydanticUserError, TypeAdapter, ValidationError

    try:
        return TypeAdapter(annotation).validate_python(value)
    except ValidationError as error:
        from ashcore.files.validation import describe

        path, cause = describe(error.errors()[0])
        raise BadField(["with", key, *path], cause) from None
    except PydanticUserError:
        raise BadField(["with", key], f"a file cannot give a value of {annotation}") from None


def _fits(value: Any, annotation: Any) -> bool:
    origin, inner = typing.get_origin(annotation), typing.get_args(annotation)
    if origin is list and inner:
        return type(value) is list and all(_fits(item, inner[0]) for item in value)
    if origin in (typing.Union, types.UnionType):
        return any(_fits(value, option) for option in inner)
    return annotation is Any or (annotation in _PLAIN and type(value) is annotation)
