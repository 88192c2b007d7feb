"""Finds a file outside the repository again, without storing the names of its folders.

A way is a starting point, followed by four hex digits for each step down. So `/home/ann/pay.csv`
has the way `["/", "91c2", "07be", "d4a0"]`, which is followed by listing each folder in turn.
"""

import os
from pathlib import Path

from ashcore.engine.frozen.digests import short_digest
from ashcore.engine.worker.disk import is_within, names_in

OUTSIDE = "<outside>/"


def ways_to(path: str, root: str, salt: str, moves_with: set[str]) -> list[list[str]]:
    """Return the ways to `path`: from its drive, and from the "home" or "book" it `moves_with`."""
    starts = {Path(path).anchor.replace(os.sep, "/"): Path(path).anchor}
    if "home" in moves_with and is_within(path, home := os.path.expanduser("~")):
        starts["~"] = home
    if "book" in moves_with:
        shared = os.path.commonpath([path, root])
        starts[os.path.relpath(shared, root).replace(os.sep, "/")] = shared
    return [
        [name, *(_step(each, salt) for each in Path(path).relative_to(folder).parts)]
        for name, folder in starts.items()
    ]


def follow(ways: list[list[str]], root: str, salt: str) -> list[str]:
    """Return the paths that these ways lead to on this machine."""
    found = []
    for start, *steps in ways:
        paths = [os.path.normpath(os.path.join(root, os.path.expanduser(start)))]
        for step in steps:
            inside = ((folder, name) for folder in paths for name in names_in(folder) or ())
            paths = [os.path.join(*each) for each in inside if _step(each[1], salt) == step]
        found += paths
    return list(dict.fromkeys(found))


def _step(name: str, salt: str) -> str:
    return short_digest(name, salt, digits=4)
