"""One analysis using the result of another."""

import sys
from collections.abc import Callable
from typing import Any

from ashcore.errors import InputError

# A worker sets this. It takes a name and parameters, and waits for the engine's answer.
ask_engine: Callable[[object], dict[str, Any]] | None = None


class NoResult(RuntimeError):
    """The analysis that was asked for failed, was not run, or is waiting for this one."""


def result(name: str, /, **params: object) -> dict[str, Any]:
    """The values of the analysis `name`, which runs first if it must. Tables come back as Table.

    `params` picks one combination of its matrix. The caller runs again only if these values
    change. Raises InputError for an unknown name, parameter or value, and outside an analysis.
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
