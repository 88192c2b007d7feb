"""Writes a passage that readers can explore with sliders, and the files with its variants."""

import hashlib
import json
from collections.abc import Callable, Iterator
from html import escape

from ashcore.pages.html import late
from ashcore.pages.model.marks import Explorable
from ashcore.results.decode import as_text

SCRIPT_PATH = "assets/ashcore/explore.js"

_FOLDER = "assets/ashcore/explore"
_FILE_CHARACTERS = 150_000


def explorable_html(passage: Explorable, texts: list[str], name: str, index: int) -> str:
    """Return a passage's controls and first text. `name` identifies it in the page's URL."""
    controls = "".join(
        _control(f"{name}.{parameter}", parameter, values, at, passage.shown_as)
        for (parameter, values), at in zip(
            passage.axes.items(), passage.places_of_start(), strict=True
        )
    )
    by_length = sorted(range(len(texts)), key=lambda at: len(texts[at]))
    longest = {passage.variations[at].wording: at for at in by_length}
    return (
        f'<div class="ash-explore" data-files="{late.files(index)}" '
        f'data-longest="{",".join(map(str, list(longest.values())[:8]))}">'
        f'<form class="ash-controls" data-search-exclude autocomplete="off">{controls}</form>'
        f'<div class="ash-passage">{texts[passage.start]}</div></div>'
        f'<script src="{late.ROOT}{SCRIPT_PATH}" defer></script>'
    )


def _control(
    name: str, parameter: str, values: list[object], chosen: int, shown_as: dict[str, str]
) -> str:
    label, texts = parameter.replace("_", " "), [as_text(value) for value in values]
    listed = f'data-name="{escape(name)}" data-values="{escape(json.dumps(texts))}"'
    head = f'<label class="ash-control" {listed}><span>{escape(shown_as.get(label, label))}</span> '
    if all(type(value) in (int, float) for value in values):
        slider = f'<input type="range" min="0" max="{len(values) - 1}" value="{chosen}" disabled>'
        return f"{head}{slider} <output>{escape(texts[chosen])}</output></label> "
    options = "".join(
        f'<option value="{at}"{" selected" * (at == chosen)}>{escape(text)}</option>'
        for at, text in enumerate(shown_as.get(each, each) for each in texts)
    )
    return f"{head}<select disabled>{options}</select></label> "


def as_files(texts: list[str], finish: Callable[[str], str]) -> Iterator[tuple[int, str, bytes]]:
    """Split the texts into files, and yield (index of first text, path, content) for each.

    The files are scripts, because a page opened from `file://` may load scripts but not fetch data.
    """
    first = size = 0
    for at, text in enumerate(texts, 1):
        size += len(text)
        if size >= _FILE_CHARACTERS or at == len(texts):
            data = json.dumps([finish(each) for each in texts[first:at]], ensure_ascii=False)
            content = f"document.currentScript.passages = {data};\n".encode(errors="replace")
            yield first, f"{_FOLDER}/{hashlib.sha256(content).hexdigest()[:16]}.js", content
            first, size = at, 0
