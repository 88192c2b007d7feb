"""Compares ashcore with mkdocs-jupyter on building a book of notebooks."""

import json
import tempfile
from functools import partial
from pathlib import Path

from benchmarks.build import build, cold, in_turn
from benchmarks.measure import at_least, judge, print_runs, under

NOTEBOOKS, ROUNDS = 12, 3

_CONFIG = "site_name: Sample\ntheme: {{name: material, font: false}}\n{}\n"
_SETUPS = {
    "ashcore": "plugins: [search, ashcore]\nextra: {ashcore: {notebooks: ['*.ipynb']}}",
    "mkdocs-jupyter": "plugins: [search, mkdocs-jupyter: {execute: true, cache: false}]",
}
CELLS = (
    "import pandas as pd\nimport matplotlib.pyplot as plt",
    "open('../runs.log', 'a').write('.')\nframe = pd.DataFrame({'n': range(100)})",
    "frame['square'] = frame.n ** 2 + NUMBER\nframe.describe()",
    "plt.plot(frame.n, frame.square);",
)
PROSE = "A chapter has *prose* around its results, and most edits are to that prose. " * 6


def write_notebook(book: Path, number: int, ending: str = "") -> None:
    cells: list[dict[str, object]] = [{"cell_type": "markdown", "source": f"# Chapter\n{ending}"}]
    for code in CELLS:
        source = code.replace("NUMBER", str(number))
        cells += [
            {"cell_type": "code", "source": source, "outputs": [], "execution_count": None},
            {"cell_type": "markdown", "source": PROSE},
        ]
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    notebook = {
        "nbformat": 4,
        "nbformat_minor": 4,
        "metadata": {"kernelspec": kernel},
        "cells": [cell | {"metadata": {}} for cell in cells],
    }
    (book / f"docs/chapter_{number}.ipynb").write_text(json.dumps(notebook), encoding="utf-8")


def write_book(book: Path, setup: str) -> Path:
    (book / "docs").mkdir(parents=True)
    (book / "mkdocs.yml").write_text(_CONFIG.format(setup), encoding="utf-8")
    for number in range(NOTEBOOKS):
        write_notebook(book, number)
    return book


def main(work: Path) -> int:
    books = {name: write_book(work / name, setup) for name, setup in _SETUPS.items()}
    runs = in_turn(ROUNDS, **{name: partial(cold, book) for name, book in books.items()})
    log = books["ashcore"] / "runs.log"
    before = log.stat().st_size
    write_notebook(books["ashcore"], 0, "One more sentence.")
    runs["ashcore, after a prose edit"] = build(books["ashcore"])
    print_runs(runs)
    speed_up = runs["mkdocs-jupyter"].seconds / runs["ashcore"].seconds
    return judge(
        [
            at_least("cold, against mkdocs-jupyter", speed_up, 10),
            under("notebooks run by a prose edit", log.stat().st_size - before, 1, ""),
        ]
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        raise SystemExit(main(Path(scratch)))
