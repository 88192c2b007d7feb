"""Compares ashcore's build times with those of markdown-exec, mkdocs-macros and plain MkDocs."""

import json
import shutil
import statistics
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from benchmarks.measure import (
    ASHCORE,
    ROOT,
    Run,
    Target,
    at_least,
    judge,
    measure,
    median,
    print_runs,
    under,
)
from benchmarks.sample_books import (
    WRITERS,
    make_light,
    write_ashcore,
    write_cells,
    write_explored_matrix,
    write_finished,
    write_many_files,
    write_matrix,
)

CHAPTERS, MANY_CHAPTERS = 12, 120
ROUNDS, QUICK_ROUNDS = 3, 11
FEW_COMBINATIONS, MANY_COMBINATIONS = 50, 500
FEW_FILES, MANY_FILES = 1_000, 10_000
BUILD = (sys.executable, "-m", "mkdocs", "build", "--quiet", "--strict")
RIVALS = ("markdown-exec", "mkdocs-macros")


def build(book: Path, *options: str) -> Run:
    return measure([*BUILD, *options], cwd=book)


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
    """Time the jobs in turns, so that a busy moment on the machine slows them all alike."""
    runs = [{name: job() for name, job in jobs.items()} for _ in range(rounds)]
    return {name: median(each[name] for each in runs) for name in jobs}


def whole_book_cold(folder: Path) -> Run:
    for name in ("ashcore", "config", "docs", "hooks"):
        shutil.copytree(ROOT / name, folder / name)
    shutil.copy(ROOT / "mkdocs.yml", folder)
    return build(folder)


def light_chapters(work: Path) -> list[Target]:
    names = ("ashcore", "markdown-exec")
    books = {name: make_light(WRITERS[name](work / name, CHAPTERS)) for name in names}
    runs = in_turn(
        QUICK_ROUNDS, **{f"light, cold: {n}": partial(cold, b) for n, b in books.items()}
    )
    print_runs(runs)
    ours, theirs = (run.seconds for run in runs.values())
    return [at_least("light chapters, cold, against markdown-exec", theirs / ours, 1)]


def tracing(work: Path) -> list[Target]:
    """Compare tracing by the kernel and in Python, using the run times of the light analyses."""
    book = make_light(write_ashcore(work, CHAPTERS))
    with (book / "mkdocs.yml").open("a", encoding="utf-8") as config:
        config.write("extra: {ashcore: {workers: 1}}\n")
    seconds: dict[str, list[float]] = {"kernel": [], "python": []}
    for way in [*seconds] * ROUNDS:
        shutil.rmtree(book / ".ashcore", ignore_errors=True)
        measure(BUILD, cwd=book, env={"ASHCORE_TRACING": way})
        entries = (book / ".ashcore/results").rglob("*.json")
        seconds[way] += [json.loads(entry.read_bytes())[1]["seconds"] for entry in entries]
    if json.loads(measure([*ASHCORE, "status", "--json"], cwd=book).output)["tracing"] != "kernel":
        raise SystemExit("the kernel does not trace on this machine")
    kernel, python = (statistics.median(each) for each in seconds.values())
    return [under("kernel tracing, of a light analysis", 100 * (kernel / python - 1), 15, "%")]


def many_files(work: Path) -> list[Target]:
    def run_cold(book: Path) -> Run:
        for folder in (".ashcore", "out"):
            shutil.rmtree(book / folder, ignore_errors=True)
        return measure([*ASHCORE, "run", "files", "--json"], cwd=book)

    books = {n: write_many_files(work / str(n), n) for n in (FEW_FILES, MANY_FILES)}
    runs = in_turn(ROUNDS, **{f"{n} files": partial(run_cold, b) for n, b in books.items()})
    print_runs(runs)
    few, many = (run.seconds for run in runs.values())
    return [under("writing 10,000 files, over 1,000", many / few, 11)]


def matrix(work: Path) -> list[Target]:
    def run_cold(book: Path) -> Run:
        shutil.rmtree(book / ".ashcore", ignore_errors=True)
        return measure([*ASHCORE, "run", "square", "--json"], cwd=book)

    sizes = FEW_COMBINATIONS, MANY_COMBINATIONS
    jobs = {f"matrix of {n}": partial(run_cold, write_matrix(work / str(n), n)) for n in sizes}
    runs = in_turn(ROUNDS, **jobs)
    runs |= in_turn(QUICK_ROUNDS, python=lambda: measure([sys.executable, "-c", ""]))
    print_runs(runs)
    few, many, bare = (run.seconds for run in runs.values())
    each = many / MANY_COMBINATIONS
    build(explored := write_explored_matrix(work / "explored", MANY_COMBINATIONS))
    page_size = (explored / "site/index.html").stat().st_size
    return [
        under("a page that explores 500 charts", page_size / 1000, 300, " KB"),
        under("a combination, over a start of Python", each / bare, 3),
        under("time per combination, 500 over 50", each / (few / FEW_COMBINATIONS), 1.1),
    ]


def busy_chapters(work: Path) -> list[Target]:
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

    return [
        at_least("cold, against the faster rival", speed_up("cold"), 1.6),
        at_least("prose edit, against the faster rival", speed_up("prose edit"), 6),
        under("analyses run by prose edits", reran, 1, ""),
        under("warm, over plain MkDocs", seconds["warm: ashcore"] / seconds["plain"], 1.3),
        under("cold time per chapter, 120 over 12", growth("cold"), 1),
        under("warm time per chapter, 120 over 12", growth("warm"), 1),
        under("the whole book, cold", seconds["cold: Measured Game Design"], 60, " s"),
    ]


def frozen_chapters(work: Path) -> list[Target]:
    """Build frozen books with no cache: one of analysis files, and one of pages with cells."""
    books = {"files": write_ashcore(work / "files", CHAPTERS)}
    books["cells"] = write_cells(work / "cells", CHAPTERS)
    build(books["files"])
    jobs = {"plain": partial(build, write_finished(work / "plain", books["files"]))}
    for name, book in books.items():
        for command in (["git", "init"], ["git", "add", "--all"], [*ASHCORE, "freeze"]):
            measure(command, cwd=book)
        for log in book.rglob("runs.log"):  # The chapters count their runs in it. No clone has it.
            log.unlink()
        jobs[f"frozen {name}"] = partial(cold, book)
    runs = in_turn(QUICK_ROUNDS, **jobs)
    print_runs(runs)
    if any((book / ".ashcore/results").exists() for book in books.values()):
        raise SystemExit("a frozen book ran an analysis")
    plain = runs.pop("plain").seconds
    return [under(f"{name}, over plain MkDocs", r.seconds / plain, 1.3) for name, r in runs.items()]


PARTS = {
    "frozen": frozen_chapters,
    "busy": busy_chapters,
    "light": light_chapters,
    "tracing": tracing,
    "files": many_files,
    "matrix": matrix,
}

if __name__ == "__main__":  # The arguments name the parts to run. With none, all parts run.
    with tempfile.TemporaryDirectory() as scratch:
        chosen = sys.argv[1:] or PARTS
        raise SystemExit(judge([t for name in chosen for t in PARTS[name](Path(scratch, name))]))
