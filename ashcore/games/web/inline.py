"""Builds the playable page: one HTML file that holds the kernel, the spec and the controls."""

import json
import re
import shlex
from pathlib import Path
from string import Template

from ashcore.errors import InputError
from ashcore.files.text import read_text
from ashcore.games.ashdeck.spec import Spec

KERNEL = "kernel.js"
INTERFACE = ("view.js", "controls.js")

_IMPORT = re.compile(r'(?m)^import \{[^}]*\} from "\./\w+\.js";\n')
_SAID = re.compile(r'(?:\bsay\("|\bdata-say>|\baria-label="|\btitle=")([^"<]+)')
_ENDS_A_SCRIPT = re.compile(r"(?i)</script|<!--")


def web_file(name: str) -> str:
    """Return the text of a file in this folder, with its line endings normalised."""
    return read_text(Path(__file__).with_name(name), name)


def script_json(data: object) -> str:
    """Return `data` as JSON with `<` escaped, so that it is safe inside a script element."""
    return json.dumps(data).replace("<", "\\u003c")


def playable_page(spec: Spec, spec_file: str, kernel: str | None = None) -> str:
    """Return the HTML of the playable game. `spec_file` is only shown, in a replay command.

    The JavaScript modules are concatenated, so their top-level names must differ. `kernel`, if
    given, replaces the source of kernel.js.
    """
    modules = {KERNEL: web_file(KERNEL) if kernel is None else kernel}
    modules |= {name: _IMPORT.sub("", web_file(name)) for name in INTERFACE}
    for name, text in modules.items():
        if found := _ENDS_A_SCRIPT.search(text):
            raise InputError(f"{name} holds '{found[0]}', which cannot stand in an inline script")
    said = [text for name in ("page.html", *INTERFACE) for text in _SAID.findall(web_file(name))]
    texts = [*said, *(card.id for card in spec.cards)]
    return Template(web_file("page.html")).substitute(
        style=web_file("page.css"),
        spec=script_json({"spec": spec.model_dump(), "specFile": shlex.quote(spec_file)}),
        texts=script_json({text: text for text in texts}),
        script="".join(f"// BEGIN {n}\n{text}\n// END {n}\n" for n, text in modules.items()),
    )


def kernel_within(script: str) -> str:
    """Return the source of kernel.js, extracted from the page's combined script."""
    return script.partition(f"// BEGIN {KERNEL}\n")[2].rpartition(f"\n// END {KERNEL}\n")[0]
