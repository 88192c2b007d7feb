"""Turns all the code cells of a page into one task for the engine."""

import hashlib
import posixpath
import re
from collections.abc import Iterable, Mapping
from dataclasses import replace

from ashcore.engine.tasks.page_task import page_task
from ashcore.engine.tasks.task import Task
from ashcore.pages.model.tags import find_tags
from ashcore.pages.parse.scanner import Scan

LIVE_FIELDS = ("title", "description")  # These front matter fields may hold tags.

_LAST = 10**6  # This cell number stands for the end of the page.


def task_of(scan: Scan, used_elsewhere: Mapping[str, set[str]]) -> Task | None:
    """Return a page's task. `used_elsewhere` maps page names to variables that other pages use."""
    source = scan.source
    if not scan.cells:
        return None
    name = str(source.options.get("name")) if isinstance(source.options, Mapping) else ""
    wanted: dict[str, set[int]] = {key: {_LAST} for key in used_elsewhere.get(name, ())}
    for tag in scan.live:
        for variable in tag.names() if tag.kind != "cell" else ():
            wanted.setdefault(variable, set()).add(scan.cells_above(scan.line_of(tag.start)))
    for tag in find_tags(" ".join(str(source.front_matter.get(key)) for key in LIVE_FIELDS)):
        for variable in tag.names():
            wanted.setdefault(variable, set()).add(0)
    folder = posixpath.dirname(source.name)
    own_name = _name_from(source.name)
    task = page_task(own_name, source.name, scan.cells, folder, source.options, wanted)
    return replace(task, shared_path=source.shared_path)


def keys_written(texts: Iterable[str]) -> dict[str, set[str]]:
    """Return the keys that tags use on each name: `{{ a.b }}` gives `{"a": {"b"}}`."""
    keys: dict[str, set[str]] = {}
    for tag in (tag for text in texts for tag in find_tags(text) if tag.kind != "cell"):
        for name, key in re.findall(r"""(?<![\w.])(\w+)(?:\.|\[["'])(\w+)""", tag.text):
            keys.setdefault(name, set()).add(key)
    return keys


def _name_from(path: str) -> str:
    """Make a task name such as `part--one-md` from a page's path. No analysis has such a name."""
    name = re.sub(r"^(?:\.\./)*[^/]*/", "", path).replace("/", "--").replace(".", "-")
    plain = re.sub(r"[^\w-]", "_", name)
    return plain if plain == name else f"{plain}-{hashlib.sha256(path.encode()).hexdigest()[:6]}"
