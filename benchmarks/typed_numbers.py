"""Times `ashcore numbers` beside a warm build, as pages and their values grow in number."""

import random
import tempfile
from functools import partial
from pathlib import Path

from benchmarks.build import build, in_turn
from benchmarks.measure import ASHCORE, Run, judge, measure, print_runs, under

ROUNDS, TYPED = 3, 30
SIZES = ((10, 100), (100, 100), (10, 1_000), (10, 10_000))  # These are pages, and values in each.

_CONFIG = "site_name: Sample\ntheme: {name: material, font: false}\nplugins: [search, ashcore]\n"
_CELL = "import random\ndraw = random.Random({seed}).random\n{lists}"
_IN_A_LIST = 100


def write_book(book: Path, pages: int, values: int) -> Path:
    (book / "docs").mkdir(parents=True)
    (book / "mkdocs.yml").write_text(_CONFIG, encoding="utf-8")
    names = (f"series_{each}" for each in range(values // _IN_A_LIST))
    lists = "\n".join(f"{name} = [draw() for _ in range({_IN_A_LIST})]" for name in names)
    for page in range(pages):
        draw = random.Random(page).random
        prose = "\n\n".join(
            f"This one came to {draw():.{2 + n % 4}f} at last." for n in range(TYPED)
        )
        text = (
            f"# Chapter\n\n```{{python}}\n{_CELL.format(seed=page, lists=lists)}\n```\n\n{prose}\n"
        )
        (book / f"docs/chapter_{page}.md").write_text(text, encoding="utf-8")
    build(book)
    return book


def main(work: Path) -> int:
    runs: dict[str, Run] = {}
    seconds, targets = {}, []
    for pages, values in SIZES:
        book, size = write_book(work / f"{pages}-{values}", pages, values), f"{pages} × {values:,}"
        numbers = partial(measure, [*ASHCORE, "numbers", "--json"], cwd=book)
        timed = in_turn(ROUNDS, build=partial(build, book), numbers=numbers)
        runs |= {f"{name}, {size}": run for name, run in timed.items()}
        seconds[pages, values] = timed["numbers"].seconds
        targets.append(
            under(
                f"{size}, against a warm build", seconds[pages, values] / timed["build"].seconds, 2
            )
        )
    print_runs(runs)
    targets += [
        under("10 times the pages", seconds[100, 100] / seconds[10, 100], 10),
        under("10 times the values, from 100", seconds[10, 1_000] / seconds[10, 100], 10),
        under("10 times the values, from 1,000", seconds[10, 10_000] / seconds[10, 1_000], 10),
    ]
    return judge(targets)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        raise SystemExit(main(Path(scratch)))
