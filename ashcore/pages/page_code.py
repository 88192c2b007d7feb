"""Turns all the code cells of a page into one task for the engine."""

import hashlib
import re
from collections.abc import Iterable, Mapping
from dataclasses import replace

from ashcore.engine.tasks.page_task import page_task
from ashcore.engine.tasks.task import Task
from ashcore.engine.worker.cells.expressions import Expression
from ashcore.pages.evaluate.python.tags import PythonInTags
from ashcore.pages.evaluate.render import field_scan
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
    expressions: list[Expression] = []
    fields = {key: field_scan(source, key) for key in LIVE_FIELDS}
    for field, part in {"": scan, **fields}.items():
        python = PythonInTags(part, scan, field)
        expressions += python.expressions
        rest = python.rewritten(lambda _: "0")
        for tag in (tag for tag in part.live if tag.kind != "cell"):
            for variable in tag._replace(text=rest.get(tag, tag.text)).names():
                wanted.setdefault(variable, set()).add(part.cells_above(part.line_of(tag.start)))
    own_name = _name_from(source.name)
    task = page_task(own_name, source.name, scan.cells, source.options, wanted, expressions)
    return replace(task, shared_path=source.shared_path)


def keys_written(texts: Iterable[str]) -> dict[str, set[str]]:
    """Return the keys that tags use on each name: `{{ a.b }}` gives `{"a": {"b"}}`."""
    keys: dict[str, set[str]] = {}
    tags = [tag for text in texts for tag in find_tags(text)]
    in_captions = [inner for t in tags if t.kind == "cell" for inner in find_tags(t.text[3:])]
    for tag in (tag for tag in (*tags, *in_captions) if tag.kind != "cell"):
        for name, key in re.findall(r"""(?<![\w.])(\w+)(?:\.|\[["'])(\w+)""", tag.text):
            keys.setdefault(name, set()).add(key)
    return keys


def _name_from(path: str) -> str:
    """Make a task name such as `part--one-md` from a page's path. No analysis has such a name."""
    name = re.sub(r"^(?:\.\./)*[^/]*/", "", path).replace("/", "--").replace(".", "-")
    plain = re.sub(r"[^\w-]", "_", name)
    return plain if plain == name else f"{plain}-{hashlib.sha256(path.encode()).hexdigest()[:6]}"
