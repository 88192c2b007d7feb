"""Times `ashcore pdf` on this book, with a warm cache, against Chromium printing its pages.

Either way starts from the book's source, so Chromium's way includes the `mkdocs build` that it
needs, as `ashcore pdf` includes its own. Chromium is started once, and its files are not joined.
"""

import sys
import tempfile
from fnmatch import fnmatch
from pathlib import Path

from playwright.sync_api import sync_playwright

from ashcore.hosts.mkdocs.project import Project
from ashcore.programs import find_on_path
from benchmarks.measure import ASHCORE, ROOT, at_least, judge, measure, median, print_runs

RUNS = 3


def print_with_chromium(site: Path) -> None:
    skipped = Project(ROOT / "mkdocs.yml").settings.print_skip
    sources = [path.relative_to(ROOT / "docs") for path in sorted((ROOT / "docs").rglob("*.md"))]
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=find_on_path("chromium")).new_page()
        for source in sources:
            folder = source.parent if source.stem == "index" else source.with_suffix("")
            is_printed = not any(fnmatch(source.as_posix(), each) for each in skipped)
            is_translation = len(source.suffixes) > 1 or source.parts[0] == "zh"
            if is_printed and not is_translation:
                page.goto((site / folder / "index.html").as_uri())
                page.pdf(width="176mm", height="250mm", tagged=True, outline=True)


def main() -> int:
    with tempfile.TemporaryDirectory() as scratch:
        site = Path(scratch, "site")
        commands: dict[str, list[str | Path]] = {
            "mkdocs build": [sys.executable, "-m", "mkdocs", "build", "--site-dir", site],
            "Chromium printing": [sys.executable, "-m", "benchmarks.pdf", site],
            "ashcore pdf": [*ASHCORE, "pdf", "--output", Path(scratch, "book.pdf")],
        }
        measure(commands["mkdocs build"])
        runs = {name: median(measure(each) for _ in range(RUNS)) for name, each in commands.items()}
    print_runs(runs)
    building, printing, ours = (run.seconds for run in runs.values())
    return judge(
        [
            at_least("against building, then Chromium", (building + printing) / ours, 4),
            at_least("against Chromium alone", printing / ours, 4),
        ]
    )


if __name__ == "__main__":
    if sys.argv[1:]:
        print_with_chromium(Path(sys.argv[1]))
    else:
        sys.exit(main())
