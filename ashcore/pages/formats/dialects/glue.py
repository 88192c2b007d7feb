"""Finds the page whose cells `glue` a value, and writes the tag that shows it."""

import json
import re
from functools import lru_cache
from pathlib import Path

from ashcore.engine.tasks.task import GLUING_PAGE
from ashcore.engine.worker.cells.glue import variable_for
from ashcore.engine.worker.disk import stamp_of
from ashcore.pages.formats.dialects import markup
from ashcore.pages.formats.dialects.reader import Reader
from ashcore.pages.model.tags import GLUED

_COMPUTED_KEY = re.compile(r"\bglue\(\s*\w")
# A line of code starts a line of the file or, in a notebook's JSON, a string.
_COMMENTED_OUT = re.compile(r'(?m)(?:^|\\n)[ \t"]*#(?:(?!\\n).)*')
_CALL = re.compile(r"""\bglue\(\s*\\?["']([^"'\\]+)""")


def keys_glued(text: str) -> list[str]:
    return _CALL.findall(_COMMENTED_OUT.sub("", text))


def name_of_page(name: str) -> str:
    """Return the name by which other pages use the values that this page glues."""
    return re.sub(r"\W", "_", f"{GLUING_PAGE}{name.partition('/')[2].rpartition('.')[0]}")


@lru_cache(maxsize=1024)
def _keys_in(path: Path, stamp: str) -> list[str]:
    return keys_glued(path.read_text("utf-8", "replace"))


def glued(reader: Reader, at: markup.PageLine, written: str, form: str) -> str:
    """Return a tag for `key`, `key:.2f` or `page.md::key`. `form` is "any", "text" or "math"."""
    if not reader.runs_cells:
        return markup.NOT_RUN
    page, _, rest = written.strip().rpartition("::")
    key, _, spec = rest.partition(":") if form == "text" else (rest, "", "")
    own, docs = reader.root / reader.name, reader.root / reader.settings.docs_folder
    paths = (
        [own.parent / page]
        if page
        else [own, *sorted(docs.rglob("*.md")), *sorted(docs.rglob("*.ipynb"))]
    )
    visible = (p for p in paths if p.is_file() and ".ipynb_checkpoints" not in p.parts)
    found = next((p for p in visible if key in _keys_in(p, str(stamp_of(str(p))))), None)
    if not (found or _COMPUTED_KEY.search(own.read_text("utf-8", "replace")) or reader.included):
        reader.warn(at, f"no cell glues '{key}'")
        return markup.literal(key)
    home = (found or own).resolve()
    value = variable_for(key)
    if home != own.resolve() and home.is_relative_to(reader.root.resolve()):
        value = f"{name_of_page(home.relative_to(reader.root.resolve()).as_posix())}.{value}"
    if spec:
        return f"{{{{ {GLUED}({value}, {json.dumps(spec)}) }}}}"
    return f"{{{{ {'math' if form == 'math' else GLUED}({value}) }}}}"
