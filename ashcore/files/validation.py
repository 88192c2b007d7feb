"""Validates a document with pydantic, and rewords pydantic's errors for the file's author."""

import reprlib
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from pydantic_core import ErrorDetails, PydanticCustomError, ValidationError

from ashcore.errors import InputError, suggest
from ashcore.files.documents import Document, fold

_PROBLEMS_LISTED = 20
_EXPECTED = {
    **dict.fromkeys(("model_type", "dict_type"), "a mapping of keys to values"),
    **dict.fromkeys(("tuple_type", "list_type"), "a list"),
    **dict.fromkeys(("int_type", "int_parsing", "int_from_float"), "a whole number"),
    "string_type": "text",
}


T = TypeVar("T")


def with_known_keys(keys: Sequence[str], data: Any) -> Any:
    """Return a mapping with its keys spelt as in `keys`, whatever their letter case was."""
    if not isinstance(data, dict):
        return data
    by_folded = {fold(key): key for key in keys}
    matched = {}
    for typed, value in data.items():
        key = by_folded.get(fold(typed))
        if key is None:
            raise _bad_key(typed, f"unknown key{suggest(fold(typed), keys)}")
        if key in matched:
            raise _bad_key(typed, f"the key '{key}' is repeated")
        matched[key] = value
    return matched


def _bad_key(key: object, cause: str) -> PydanticCustomError:
    return PydanticCustomError("bad_key", "{cause}", {"key": str(key), "cause": cause})


def validated(validator: Callable[[Any], T], document: Document) -> T:
    """Return what `validator` makes of the data, or raise InputError listing each problem."""
    try:
        return validator(document.data)
    except ValidationError as error:
        problems = map(describe, error.errors()[:_PROBLEMS_LISTED])
        lines = [f"{document.place(path)}: {cause}" for path, cause in problems]
        raise InputError("\n".join(lines)) from None


def describe(problem: ErrorDetails) -> tuple[list[str | int], str]:
    """Return the path of the field that a pydantic error is about, and a plain message."""
    key = [problem["ctx"]["key"]] if problem["type"] == "bad_key" else []
    return [*problem["loc"], *key], _cause(problem)


def _cause(problem: ErrorDetails) -> str:
    kind, message = problem["type"], problem["msg"]
    if kind == "missing":
        return "is missing"
    if kind in ("bad_key", "value_error"):
        return message.removeprefix("Value error, ")
    got = "nothing" if problem["input"] is None else reprlib.repr(problem["input"])
    if kind in _EXPECTED:
        return f"should be {_EXPECTED[kind]}, not {got}"
    return f"{message.removeprefix('Input ')}, not {got}"
