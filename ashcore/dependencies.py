"""Lets one analysis use the result of another, through `ashcore.result`."""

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
    from ashcore.results.encode import encode_values

    if ask_engine is None:
        raise InputError(f"ashcore.result({name!r}) works only in an analysis that ashcore runs")
    answer = ask_engine([str(name), encode_values(params) if params else {}])
    if "unknown" in answer:
        caller = sys._getframe(1)
        raise InputError(f"{caller.f_code.co_filename}:{caller.f_lineno}: {answer['unknown']}")
    if "trouble" in answer:
        raise NoResult(answer["trouble"])
    return decode_values(answer["values"])
