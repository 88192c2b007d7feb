"""Finding the outside programs that analyses call."""

import json
import os

from ashcore.errors import InputError

# The engine tells a worker which file each name in `needs` stood for.
RESOLVED_PROGRAMS = "ASHCORE_PROGRAMS"

_OTHER_NAMES = {
    "chromium": ("chromium-browser", "google-chrome", "google-chrome-stable", "chrome"),
    "node": ("nodejs",),
}


def find_on_path(name: str) -> str | None:
    import shutil  # slow to import, and most workers never get here

    return next(filter(None, map(shutil.which, (name, *_OTHER_NAMES.get(name, ())))), None)


def program(name: str) -> str:
    """The path of a program listed in the analysis' `needs`, honouring the `chromium` setting.

    Outside a build it searches PATH. Raises InputError if there is no such program.
    """
    resolved: dict[str, str] = json.loads(os.environ.get(RESOLVED_PROGRAMS, "{}"))
    path = resolved.get(name) or find_on_path(name)
    if path is None:
        raise InputError(f"the program '{name}' is not on PATH")
    return path
