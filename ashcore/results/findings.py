"""Checks and design warnings, recorded while an analysis runs."""

import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple


class Check(NamedTuple):
    """An assertion, and the `file:line` that made it."""

    ok: bool
    message: str
    place: str = ""


class DesignWarning(NamedTuple):
    """Something for the reader to know, which fails nothing."""

    code: str
    message: str


Finding = Check | DesignWarning

# Process-wide rather than a context variable, so that an analysis' threads are heard too.
listeners: list[Callable[[Finding], None]] = []


def as_verdict(test: object) -> bool:
    """Refuses what Python calls true whatever it says, such as text or a generator of tests."""
    is_many = isinstance(test, list | tuple) and all(isinstance(each, bool) for each in test)
    is_nan = isinstance(test, float) and test != test
    if (is_many and test) or is_nan or isinstance(test, str | Iterator) or callable(test):
        raise TypeError(f"it needs one test that can be false, not {test!r:.80}")
    return bool(test)


def check(ok: object, message: str) -> bool:
    """Record an assertion. A false one fails the build, except in tier B, where it warns.

    Outside a build and outside `recording()`, a false one raises AssertionError.
    """
    caller = sys._getframe(1)
    found = Check(as_verdict(ok), str(message), f"{caller.f_code.co_filename}:{caller.f_lineno}")
    if listeners:
        listeners[-1](found)
    elif not found.ok:
        raise AssertionError(message)
    return found.ok


def warn(code: str, message: str) -> None:
    """Record a design warning: it is shown in the page and fails nothing."""
    if listeners:
        listeners[-1](DesignWarning(str(code), str(message)))
    else:
        warnings.warn(f"{code}: {message}", stacklevel=2)


@contextmanager
def recording() -> Iterator[list[Finding]]:
    """Collect the checks and warnings made inside the block, to test an analysis directly."""
    found: list[Finding] = []
    listeners.append(found.append)
    try:
        yield found
    finally:
        listeners.pop()
