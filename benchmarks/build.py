"""Build speed beside markdown-exec, mkdocs-macros and plain MkDocs."""

import shutil
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from benchmarks.measure import ROOT, Run, at_least, judge, measure, median, print_runs, under
from benchmarks.sample_books import WRITERS, write_ashcore, write_finished

CHAPTERS, MANY_CHAPTERS = 12, 120
ROUNDS, QUICK_ROUNDS = 3, 11
RIVALS = ("markdown-exec", "mkdocs-macros")


def build(book: Path, *options: str) -> Run:
    command = [sys.executable, "-m", "mkdocs", "build", "--quiet", "--strict", *options]
    return measure(command, cwd=book)


def cold(book: Path) -> Run:
    shutil.rmtree(book / ".ashcore", ignore_errors=True)
    return build(book)


def after_prose_edit(book: Path) -> Run:
    with (book / "docs/chapter_0.md").open("a", encoding="utf-8") as page:
        page.write("\nOne more sentence.\n")
    return build(book)


def analyses_run(book: Path) -> int:
    return (book / "runs.log").stat().st_size


def in_turn(rounds: int, **jobs: Callable[[], Run]) -> dict[str, Run]:
    """The jobs take turns, so that a busy moment slows them all."""
    runs = [{name: job() for name, job in jobs.items()} for _ in range(rounds)]
    return {name: median(each[name] for each in runs) for name in jobs}


def whole_book_cold(folder: Path) -> Run:
    for name in ("ashcore", "config", "docs", "hooks"):
        shutil.copytree(ROOT / name, folder / name)
    shutil.copy(ROOT / "mkdocs.yml", folder)
    return build(folder)


def main(work: Path) -> int:
    books = {name: write(work / name, CHAPTERS) for name, write in WRITERS.items()}
    ours, many = books["ashcore"], write_ashcore(work / "many", MANY_CHAPTERS)
    runs: dict[str, Run] = {}
    for label, job in (("cold", cold), ("prose edit", after_prose_edit)):
        ran_before = analyses_run(ours) if label != "cold" else 0
        runs |= in_turn(ROUNDS, **{f"{label}: {n}": partial(job, b) for n, b in books.items()})
    reran = analyses_run(ours) - ran_before
    runs["cold: ashcore, 120"] = cold(many)
    plain, plain_many = (
        write_finished(work / "plain", ours),
        write_finished(work / "plain_many", many),
    )
    runs |= in_turn(
        QUICK_ROUNDS, **{"warm: ashcore": lambda: build(ours), "plain": lambda: build(plain)}
    )
    runs |= in_turn(
        ROUNDS,
        **{"warm: ashcore, 120": lambda: build(many), "plain, 120": lambda: build(plain_many)},
    )
    runs["cold: Measured Game Design"] = whole_book_cold(work / "book")
    print_runs(runs)

    seconds = {name: run.seconds for name, run in runs.items()}

    def speed_up(label: str) -> float:
        return min(seconds[f"{label}: {rival}"] for rival in RIVALS) / seconds[f"{label}: ashcore"]

    def growth(label: str) -> float:
        return (
            seconds[f"{label}: ashcore, 120"]
            / seconds[f"{label}: ashcore"]
            * CHAPTERS
            / MANY_CHAPTERS
        )

    return judge(
        [
            at_least("cold, against the faster rival", speed_up("cold"), 1.4),
            at_least("prose edit, against the faster rival", speed_up("prose edit"), 6),
            under("analyses run by prose edits", reran, 1, ""),
            under("warm, over plain MkDocs", seconds["warm: ashcore"] / seconds["plain"], 1.3),
            under("cold time per chapter, 120 over 12", growth("cold"), 1),
            under("warm time per chapter, 120 over 12", growth("warm"), 1),
            under("the whole book, cold", seconds["cold: Measured Game Design"], 60, " s"),
        ]
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        raise SystemExit(main(Path(scratch)))
