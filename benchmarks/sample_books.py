"""Writes the same sample book for each tool that the build benchmark compares."""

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
_LIGHT_MODULE = """\
import io

import matplotlib.pyplot as plt
import pandas as pd


def measure():
    frame = pd.read_csv("sales.csv").groupby("shop", as_index=False).sum()
    figure, axes = plt.subplots()
    axes.bar(frame["shop"], frame["sold"])
    return int(frame["sold"].sum()), frame, figure


def as_markdown():
    total, frame, figure = measure()
    figure.savefig(svg := io.StringIO(), format="svg")
    plt.close(figure)
    chart = svg.getvalue()[svg.getvalue().index("<svg") :]
    return f"The total is {total}.\\n\\n{frame.to_html()}\\n\\n<div>{chart}</div>"


def as_results():
    total, frame, figure = measure()
    return {"total": total, "table": frame, "chart": figure}
"""
_SALES = "shop,sold\n" + "".join(f"{'abcde'[n % 5]},{n}\n" for n in range(200))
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


def write_cells(folder: Path, chapters: int) -> Path:
    cell = "```{python}\n#| echo: false\nimport NAME\nfound = NAME.as_results()\n```"
    tags = "The total is {{ found.total }}.\n\n{{ found.table }}\n\n{{ found.chart }}"
    return _book(folder, chapters, "ashcore", f"{cell}\n\n{tags}")


def write_markdown_exec(folder: Path, chapters: int) -> Path:
    live_part = '```python exec="on"\nimport NAME\nprint(NAME.as_markdown())\n```'
    return _book(folder, chapters, "markdown-exec", live_part)


def write_macros(folder: Path, chapters: int) -> Path:
    macro = "lambda name: __import__(name).as_markdown()"
    _write(folder, "main.py", f"def define_env(env):\n    env.macro({macro}, 'results')\n")
    return _book(folder, chapters, "macros: {on_error_fail: true}", "{{ results('NAME') }}")


def make_light(book: Path) -> Path:
    """Give each chapter a little work with pandas and Matplotlib, in place of its busy loop."""
    _write(book, "sales.csv", _SALES)
    for module in book.glob("chapter_*.py"):
        _write(book, module.name, _LIGHT_MODULE)
    return book


def write_matrix(folder: Path, combinations: int) -> Path:
    _write(folder, "mkdocs.yml", _CONFIG.format(", ashcore"))
    _write(folder, "docs/index.md", "# Home\n")
    _write(folder, "square.py", "def analyse(n: int):\n    return {'square': n * n}\n")
    analysis = f"run: square:analyse\nmatrix: {{n: {list(range(combinations))}}}\n"
    _write(folder, "config/analyses/square.yml", analysis)
    return folder


def write_many_files(folder: Path, count: int) -> Path:
    """Write a book whose only analysis writes many files, five to a folder."""
    _write(folder, "mkdocs.yml", _CONFIG.format(", ashcore"))
    _write(folder, "docs/index.md", "# Home\n")
    code = (
        "from pathlib import Path\n\ndef analyse(count: int):\n    for n in range(count):\n"
        "        Path(f'out/{n // 5}').mkdir(parents=True, exist_ok=True)\n"
        "        Path(f'out/{n // 5}/{n}.txt').write_text(str(n))\n    return {'count': count}\n"
    )
    _write(folder, "files.py", code)
    _write(folder, "config/analyses/files.yml", f"run: files:analyse\nwith: {{count: {count}}}\n")
    return folder


def write_explored_matrix(folder: Path, combinations: int) -> Path:
    write_matrix(folder, combinations)
    code = (
        "from ashcore import Figure, charts\n\ndef analyse(n: int):\n"
        "    return {'chart': Figure(charts.lines({x: n * x for x in range(20)}))}\n"
    )
    _write(folder, "square.py", code)
    page = "# Home\n\n{% explore params, run in square %}\n{{ run.chart }}\n{% endexplore %}\n"
    _write(folder, "docs/index.md", page)
    return folder


def write_finished(folder: Path, built: Path) -> Path:
    """Write a plain MkDocs book whose pages already hold the results of a built ashcore book."""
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
