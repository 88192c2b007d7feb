"""Records checks and design warnings while an analysis runs."""

import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple


class Check(NamedTuple):
    """The outcome of one call to `check`, with the `file:line` of that call."""

    ok: bool
    message: str
    place: str = ""


class DesignWarning(NamedTuple):
    """A warning that a page shows to the reader, and that does not fail the build."""

    code: str
    message: str


Finding = Check | DesignWarning

# The listeners are global, and not a context variable, so that checks in any thread are recorded.
listeners: list[Callable[[Finding], None]] = []


def as_verdict(test: object) -> bool:
    """Return `bool(test)`, but raise TypeError for an always-true value such as a generator."""
    is_many = isinstance(test, list | tuple) and all(isinstance(each, bool) for each in test)
    is_nan = isinstance(test, float) and test != test
    if (is_many and test) or is_nan or isinstance(test, str | Iterator) or callable(test):
        raise TypeError(f"it needs one test that can be false, not {test!r:.80}")
    return bool(test)


def check(ok: object, message: str) -> bool:
    """Record an assertion. A false check fails the build, except in tier B, where it warns.

    Outside a build and outside `recording()`, a false check raises AssertionError.
    """
    caller = sys._getframe(1)
    found = Check(as_verdict(ok), str(message), f"{caller.f_code.co_filename}:{caller.f_lineno}")
    if listeners:
        listeners[-1](found)
    elif not found.ok:
        raise AssertionError(message)
    return found.ok


def warn(code: str, message: str) -> None:
    """Record a design warning, which the page shows and which does not fail the build."""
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
