"""Lets one analysis use the result of another, through `ashcore.result` and `ashcore.load`."""

import sys
from collections.abc import Callable
from typing import Any

from ashcore.errors import InputError

# A worker sets this function, which asks the engine for a result and waits for the answer.
ask_engine: Callable[[object], dict[str, Any]] | None = None


class NoResult(RuntimeError):
    """The requested analysis failed, was not run, or is itself waiting for the caller's result."""


def result(name: str, /, **params: object) -> dict[str, Any]:
    """Return the values of the analysis `name`, running that analysis first if necessary.

    `params` picks one combination of its matrix. Tables come back as Table. The caller runs again
    only if the returned values change. Raises InputError for an unknown name, parameter or value,
    and when called outside an analysis.
    """
    from ashcore.results.decode import decode_values

    return decode_values(_ask("result", name, params)["values"])


def load(name: str, /, **params: object) -> dict[str, Any]:
    """Return the objects that the analysis or named page `name` made, exactly as they were.

    A frame keeps its index and types, and a fitted model can predict. Otherwise this works like
    `result`. Asking for an object that is over 2 GB, or cannot be pickled, raises InputError.
    """
    import pickle

    from ashcore.results.decode import decode_values

    answer = _ask("load", name, params)
    if "values" in answer:  # A script has no objects, but only what it wrote.
        return decode_values(answer["values"])
    with answer["file"] as file:
        objects, lost = pickle.load(file)
    return _Objects(objects, name, lost) if lost else dict(objects)


class _Objects(dict[str, Any]):
    """Says why an object is missing, if it could not be kept."""

    def __init__(self, objects: dict[str, Any], owner: str, lost: dict[str, str]) -> None:
        super().__init__(objects)
        self._owner, self._lost = owner, lost

    def __missing__(self, key: str) -> Any:
        if key in self._lost:
            raise InputError(f"'{key}' of '{self._owner}' could not be kept: {self._lost[key]}")
        raise KeyError(key)


def _ask(function: str, name: str, params: dict[str, object]) -> dict[str, Any]:
    from ashcore.results.encode import encode_values

    if ask_engine is None:
        raise InputError(
            f"ashcore.{function}({name!r}) works only in an analysis that ashcore runs"
        )
    answer = ask_engine([function, str(name), encode_values(params) if params else {}])
    if "unknown" in answer:
        caller = sys._getframe(2)
        raise InputError(f"{caller.f_code.co_filename}:{caller.f_lineno}: {answer['unknown']}")
    if "trouble" in answer:
        raise NoResult(answer["trouble"])
    return answer
