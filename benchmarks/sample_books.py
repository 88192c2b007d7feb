"""One made-up book, written for each tool that the build benchmark compares."""

import re
from collections.abc import Callable
from pathlib import Path

CPU_SECONDS = 0.5

_CONFIG = """\
site_name: Sample
theme: {{name: material, font: false}}
markdown_extensions: [pymdownx.superfences]
plugins: [search{}]
"""
_MODULE = f"""\
import time


def measure():
    with open("runs.log", "a") as log:
        log.write(".")
    end = time.process_time() + {CPU_SECONDS}
    while time.process_time() < end:
        sum(range(10_000))
    rows = [[n, n * n] for n in range(10)]
    bars = "".join(f'<rect x="{{n * 9}}" width="8" height="{{v}}"/>' for n, v in rows)
    return sum(v for _, v in rows), rows, f'<svg viewBox="0 0 90 90" width="300">{{bars}}</svg>'


def as_markdown():
    total, rows, svg = measure()
    table = "\\n".join(f"| {{n}} | {{v}} |" for n, v in rows)
    head = "| n | square |\\n|---|---|"
    return f"The total is {{total}}.\\n\\n{{head}}\\n{{table}}\\n\\n<div>{{svg}}</div>"


def as_results():
    from ashcore import Figure, Table

    total, rows, svg = measure()
    return {{"total": total, "table": Table(["n", "square"], rows), "chart": Figure(svg)}}
"""
_PARAGRAPH = "A chapter has *prose* around its results, and most edits are to that prose. " * 6
_PROSE = "".join(f"## Section {letter}\n\n{_PARAGRAPH}\n\n{_PARAGRAPH}\n\n" for letter in "ABCDE")


def _write(folder: Path, name: str, text: str) -> None:
    (folder / name).parent.mkdir(parents=True, exist_ok=True)
    (folder / name).write_text(text, encoding="utf-8")


def _book(folder: Path, chapters: int, plugin: str, live_part: str) -> Path:
    _write(folder, "mkdocs.yml", _CONFIG.format(f", {plugin}"))
    for name in _names(chapters):
        _write(folder, f"{name}.py", _MODULE)
        _write(folder, f"docs/{name}.md", _page(live_part.replace("NAME", name)))
    return folder


def _names(chapters: int) -> list[str]:
    return [f"chapter_{number}" for number in range(chapters)]


def _page(results: str) -> str:
    return f"# Chapter\n\n{results}\n\n{_PROSE}"


def write_ashcore(folder: Path, chapters: int) -> Path:
    for name in _names(chapters):
        _write(folder, f"config/analyses/{name}.yml", f"run: {name}:as_results\n")
    live_part = "The total is {{ NAME.total }}.\n\n{{ NAME.table }}\n\n{{ NAME.chart }}"
    return _book(folder, chapters, "ashcore", live_part)


def write_markdown_exec(folder: Path, chapters: int) -> Path:
    live_part = '```python exec="on"\nimport NAME\nprint(NAME.as_markdown())\n```'
    return _book(folder, chapters, "markdown-exec", live_part)


def write_macros(folder: Path, chapters: int) -> Path:
    macro = "lambda name: __import__(name).as_markdown()"
    _write(folder, "main.py", f"def define_env(env):\n    env.macro({macro}, 'results')\n")
    return _book(folder, chapters, "macros: {on_error_fail: true}", "{{ results('NAME') }}")


def write_finished(folder: Path, built: Path) -> Path:
    """The pages of a built ashcore book for plain MkDocs, with the results already in them."""
    _write(folder, "mkdocs.yml", _CONFIG.format(""))
    for page in (built / "docs").glob("*.md"):
        html = (built / "site" / page.stem / "index.html").read_text(encoding="utf-8")
        (results,) = re.findall(r"<p>The total.*</figure>", html, re.DOTALL)
        _write(folder, f"docs/{page.name}", _page(results))
    return folder


WRITERS: dict[str, Callable[[Path, int], Path]] = {
    "ashcore": write_ashcore,
    "markdown-exec": write_markdown_exec,
    "mkdocs-macros": write_macros,
}
