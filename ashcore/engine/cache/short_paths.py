"""Shortens paths in results, as absolute ones reveal the author's folders and vary by checkout."""

import base64
import copy
import json
import os
import re
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import reduce
from operator import getitem
from pathlib import PurePath
from typing import Any
from urllib.parse import quote

from ashcore.engine.cache.places import ASHCORE, SITE, Places
from ashcore.engine.digests import ASHCORE_FOLDER
from ashcore.engine.outcome import Result
from ashcore.results.encode import TYPE

_PYTHON, _HOME = "<python>/", "~/"
_TEXT_FILES = (".html", ".htm", ".svg", ".txt", ".csv", ".tsv", ".json", ".md", ".log", ".tex")
# This matches folders, each with its slash. A name may have spaces, but no sign that paths refuse.
_WINDOWS_FOLDERS = r"""(?:[^\\/:*?"'<>|,\n]*[^\\/:*?"'<>|,\s](?:/|\\{1,2}))*"""

Steps = list[Any]  # Steps are the keys and indexes that lead to a value inside a result.


class ShortPaths:
    """Shortens absolute paths, so that they are relative or start with `~/` or `<site>/`."""

    def __init__(self, places: Places) -> None:
        self.whole_paths: list[Steps] = []  # This lists the values that were nothing but a path.
        self._root = places.root
        # Each item is one spelling of a folder, the folder itself and the prefix that replaces it.
        self._folders = [(each, *pair) for pair in _folders(places) for each in _spellings(pair[0])]

    def in_text(self, text: str, is_value: bool = False) -> str:
        for spelling, folder, prefix in self._folders:
            if spelling in text:
                # If the book is at /docs, the value "/docs/intro" is more likely a URL than a path.
                is_shallow = len(PurePath(folder).parts) < 3 and (is_value or folder != self._root)
                text = _rename(text, spelling, prefix, folder if is_shallow else "")
        return text

    def in_json(self, text: str, parse: Callable[[str], Any] = json.loads) -> Any:
        """Parse the JSON of a result's encoded values, and shorten the paths in every string."""
        found = (json.dumps(spelling)[1:-1] in text for spelling, *_ in self._folders)
        values = parse(text)
        return self._in_values(values, []) if any(found) or '"base64"' in text else values

    def _in_values(self, value: Any, steps: Steps) -> Any:
        if isinstance(value, str):
            short = self.in_text(value, is_value=True)
            if short != value and os.path.isabs(value) and os.path.exists(value):
                self.whole_paths.append(steps)
            return short
        if isinstance(value, list):
            return [self._in_values(item, [*steps, at]) for at, item in enumerate(value)]
        if not isinstance(value, dict):
            return value
        if value.get(TYPE) == "file":
            return value | {"caption": self.in_text(value["caption"]), "base64": self._file(value)}
        if value.get(TYPE) == "figure" or (value.get(TYPE) and value.get("form") == "html"):
            markup = "svg" if "svg" in value else "body"
            value = value | {markup: self._in_markup(value[markup])}
        shortened: dict[str, Any] = {}
        for key, item in value.items():
            short = self.in_text(key, is_value=True)
            while short != key and (short in value or short in shortened):
                short = f"./{short}"  # Keep the shortened key from colliding with another key.
            shortened[short] = self._in_values(item, [*steps, short])
        return shortened

    def _in_markup(self, markup: str) -> str:
        """Shorten the paths in HTML or SVG, and escape the `<` of a prefix such as `<site>/`."""
        short = self.in_text(markup, is_value=True)
        for prefix in (SITE, ASHCORE, _PYTHON) if short != markup else ():
            short = short.replace(prefix, f"&lt;{prefix[1:-2]}&gt;/")
        return short

    def _file(self, file: dict[str, str]) -> str:
        if file["name"].lower().endswith(_TEXT_FILES):
            with suppress(UnicodeError):
                text = base64.b64decode(file["base64"]).decode()
                is_markup = file["name"].lower().endswith((".html", ".htm", ".svg"))
                short = self._in_markup(text) if is_markup else self.in_text(text, is_value=True)
                return base64.b64encode(short.encode()).decode()
        return file["base64"]


def with_whole_paths(result: Result, places: Places) -> Any:
    """Return a result's encoded values with paths made absolute again, for another task to open."""
    folders = {prefix: folder for folder, prefix in _folders(places) if prefix[:1] in ("~", "<")}
    values = copy.deepcopy(result.encoded) if result.paths else result.encoded
    for *steps, last in (each for each in result.paths if each[0] in values):
        holder: Any = reduce(getitem, steps, values)
        prefix = next((each for each in folders if f"{holder[last]}/".startswith(each)), "")
        path = os.path.join(folders.get(prefix, places.root), holder[last][len(prefix) :])
        holder[last] = os.path.normpath(path)
    return values


def _folders(places: Places) -> list[tuple[str, str]]:
    """Return each folder to shorten with the prefix that replaces it, the longest folder first."""
    above = enumerate(PurePath(places.root).parents, 1)
    folders = {str(each): "../" * depth for depth, each in above if depth == 1 or each.parts[2:]}
    folders |= dict.fromkeys({sys.prefix, sys.base_prefix} - {"/usr", "/usr/local"}, _PYTHON)
    folders[os.path.expanduser("~")] = _HOME
    if places.name(ASHCORE_FOLDER).startswith(ASHCORE):
        folders[ASHCORE_FOLDER] = ASHCORE
    folders |= {places.root: "", **dict.fromkeys(places.site, SITE)}
    named = [pair for pair in folders.items() if os.path.isabs(pair[0]) and PurePath(pair[0]).name]
    return sorted(named, key=lambda pair: -len(pair[0]))


def _spellings(folder: str) -> list[str]:
    """Return the ways to write a folder: as it is, with forward slashes, URL-quoted and escaped."""
    posix = PurePath(folder).as_posix()
    return [*dict.fromkeys([folder, posix, quote(posix, safe="/:"), folder.replace("\\", "\\\\")])]


def _rename(text: str, spelling: str, prefix: str, folder_to_check: str) -> str:
    """Replace the folder `spelling` with `prefix` wherever a path in `text` starts with it.

    For a book in /docs, `12/docs` and URLs stay as they are. If `folder_to_check` is given, a path
    is replaced only if its next part exists in that folder.
    """

    def renamed(found: re.Match[str]) -> str:
        name = re.compile(r"[^/\\\s'\"<>:,;)]*").match(
            text, max(found.start("rest"), 0) or found.end()
        )
        if folder_to_check and name and not os.path.lexists(f"{folder_to_check}/{name[0]}"):
            return found[0]
        if found["rest"] is None:
            return prefix.removesuffix("/") or "."
        return prefix + re.sub(r"\\{1,2}", "/", found["rest"])

    # On Windows the rest of the path gets forward slashes, so that every system publishes the same.
    slash, rest = (r"(?:/|\\{1,2})", _WINDOWS_FOLDERS) if os.name == "nt" else ("/", "")
    end = rf"(?:{slash}(?=\S)(?P<rest>{rest})|{slash}?(?![\w-]|\.\w))"
    start = r"(?<![\w.~-])(?<!<site>)(?<!<python>)(?<!<ashcore>)(?<!:/)"
    return re.sub(start + re.escape(spelling) + end, renamed, text)
