"""Finds the external programs that analyses call."""

import json
import os

from ashcore.errors import InputError

# This environment variable gives a worker the path of each program in `needs`, as JSON.
RESOLVED_PROGRAMS = "ASHCORE_PROGRAMS"

_OTHER_NAMES = {
    "chromium": ("chromium-browser", "google-chrome", "google-chrome-stable", "chrome"),
    "node": ("nodejs",),
}


def find_on_path(name: str) -> str | None:
    import shutil  # This import is slow, and most workers never look for a program.

    return next(filter(None, map(shutil.which, (name, *_OTHER_NAMES.get(name, ())))), None)


def program(name: str) -> str:
    """Return the path of a program that the analysis lists in `needs`.

    The `chromium` setting is honoured. Outside a build, this searches PATH. Raises InputError if
    there is no such program.
    """
    resolved: dict[str, str] = json.loads(os.environ.get(RESOLVED_PROGRAMS, "{}"))
    path = resolved.get(name) or find_on_path(name)
    if path is None:
        raise InputError(f"the program '{name}' is not on PATH")
    return path
