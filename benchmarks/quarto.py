"""Compares ashcore with `quarto render` on the same Quarto book. Quarto must be on the PATH."""

import shutil
import sys
import tempfile
from functools import partial
from pathlib import Path

from benchmarks.build import build, cold, in_turn
from benchmarks.measure import ASHCORE, Run, at_least, judge, measure, print_runs, under
from benchmarks.notebooks import CELLS, PROSE

CHAPTERS, ROUNDS = 12, 3


def write_project(folder: Path) -> Path:
    folder.mkdir()
    names = ["index.qmd", *(f"chapter_{number}.qmd" for number in range(1, CHAPTERS))]
    config = f"project: {{type: book}}\nbook: {{title: Sample, chapters: {names}}}\nformat: html\n"
    (folder / "_quarto.yml").write_text(config, encoding="utf-8")
    for number, name in enumerate(names):
        codes = [each.replace("NUMBER", str(number)) for each in CELLS]
        codes[-1] = f"#| label: fig-{number}\n#| fig-cap: Squares\n{codes[-1]}"
        cells = "".join(f"```{{python}}\n{code}\n```\n\n{PROSE}\n\n" for code in codes)
        (folder / name).write_text(f"# Chapter\n\n{cells}See @fig-{number}.\n", encoding="utf-8")
    return folder


def render(project: Path) -> Run:
    for made in ("_book", ".quarto"):
        shutil.rmtree(project / made, ignore_errors=True)
    return measure(["quarto", "render"], cwd=project, env={"QUARTO_PYTHON": sys.executable})


def main(work: Path) -> int:
    if not shutil.which("quarto"):
        raise SystemExit("quarto is not on the PATH")
    project, book = write_project(work / "project"), work / "book"
    measure([*ASHCORE, "new", book, "--from", project])
    runs = in_turn(ROUNDS, ashcore=partial(cold, book), Quarto=partial(render, project))
    before = (book / "runs.log").stat().st_size
    with (book / "docs/index.qmd").open("a", encoding="utf-8") as page:
        page.write("\nOne more sentence.\n")
    runs["ashcore, after a prose edit"] = build(book)
    print_runs(runs)
    ran = (book / "runs.log").stat().st_size - before
    return judge(
        [
            at_least("cold, against Quarto", runs["Quarto"].seconds / runs["ashcore"].seconds, 10),
            under("chapters run by a prose edit", ran, 1, ""),
        ]
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        raise SystemExit(main(Path(scratch)))
