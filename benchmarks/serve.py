"""Times `mkdocs serve` from saving a file to getting the new page, with and without ashcore."""

import itertools
import random
import shutil
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import psutil

from ashcore.cli.common import print_table
from benchmarks.build import build
from benchmarks.measure import ROOT, at_least, judge, under
from benchmarks.sample_books import write_ashcore, write_finished

FEW_PAGES, MANY_PAGES = 26, 260
EDITS, SLOW_EDITS, EDITS_FOR_MEMORY = 15, 3, 200

_CELL = (
    "# Cell\n\n```{{python}}\nimport pandas as pd\nprint(f'mark{{pd.Series([{}]).sum()}}.')\n```\n"
)
_MODULE = "import pandas as pd\n\ndef run():\n    return {{'v': pd.Series([{}]).sum()}}\n"
_marks = itertools.count(1)
_pauses = random.Random(0)


class Server:
    def __init__(self, book: Path, url: str, process: psutil.Process) -> None:
        self._book, self._url, self._process = book, url, process

    def wait_for(self, page: str, text: str) -> None:
        while self._process.status() != psutil.STATUS_ZOMBIE:
            with suppress(OSError):
                if text in build_opener(ProxyHandler({})).open(self._url + page).read().decode():
                    return
            time.sleep(0.01)
        raise SystemExit("the server ended")

    def time_edits(
        self, file: str, page: str, text: Callable[[int], str], count: int, rest: float = 1
    ) -> float:
        """Return the median time for an edit to show. Edits come at random moments, as MkDocs
        polls."""
        times = []
        for mark in itertools.islice(_marks, count):
            time.sleep(rest * _pauses.uniform(1, 1.5))
            (self._book / file).write_text(text(mark), encoding="utf-8")
            began = time.perf_counter()
            self.wait_for(page, f"{mark}</span>." if file.endswith(".py") else f"mark{mark}.")
            times.append(time.perf_counter() - began)
        return statistics.median(times)

    def time_prose_edits(self, name: str, count: int, rest: float = 1) -> float:
        before = (self._book / f"docs/{name}.md").read_text(encoding="utf-8")
        edited = lambda mark: f"{before}\nmark{mark}.\n"  # noqa: E731
        return self.time_edits(f"docs/{name}.md", f"{name}/", edited, count, rest)

    def megabytes(self, name: str | None = None) -> float:
        """Return the memory of the server and its descendants, or of those with this name."""
        total = 0
        for each in [self._process, *self._process.children(recursive=True)]:
            with suppress(psutil.Error):  # A worker may have just ended.
                total += each.memory_full_info().pss if name in (None, each.name()) else 0
        return total / 2**20


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


@contextmanager
def serving(book: Path) -> Iterator[Server]:
    address = f"127.0.0.1:{free_port()}"
    command = [sys.executable, "-m", "mkdocs", "serve", "--quiet", "--dev-addr", address]
    with subprocess.Popen(command, cwd=book) as process:
        try:
            server = Server(book, f"http://{address}/", psutil.Process(process.pid))
            server.wait_for("sitemap.xml", "urlset")
            yield server
        finally:
            process.terminate()


def quick_book(folder: Path, pages: int) -> Path:
    write_ashcore(folder, pages)
    for module in folder.glob("*.py"):
        module.write_text(module.read_text().replace("while time.", "while False and time."))
    build(folder)
    return folder


def add_pandas_pages(book: Path) -> None:
    (book / "docs/cell.md").write_text(_CELL.format(0))
    (book / "light.py").write_text(_MODULE.format(0))
    (book / "config/analyses/light.yml").write_text("run: light:run")
    (book / "docs/module.md").write_text("# Module\n\nmark{{ light.v }}.")


def own_book(folder: Path) -> Path:
    for name in ("ashcore", "config", "docs", "hooks"):
        shutil.copytree(ROOT / name, folder / name)
    shutil.copy(ROOT / "mkdocs.yml", folder)
    build(folder)
    return folder


def main(work: Path) -> int:
    few, many = quick_book(work / "few", FEW_PAGES), quick_book(work / "many", MANY_PAGES)
    seconds = {}
    with serving(write_finished(work / "plain", many)) as server:
        seconds["plain"] = server.time_prose_edits("chapter_1", SLOW_EDITS)
    add_pandas_pages(many)
    with serving(many) as server:
        seconds["many"] = server.time_prose_edits("chapter_1", EDITS)
        seconds["cell"] = server.time_edits("docs/cell.md", "cell/", _CELL.format, EDITS)
        seconds["module"] = server.time_edits("light.py", "module/", _MODULE.format, EDITS)
    with serving(few) as server:
        seconds["few"] = server.time_prose_edits("chapter_1", EDITS)
        before = server.megabytes()
        server.time_prose_edits("chapter_1", EDITS_FOR_MEMORY, rest=0)
        growth = server.megabytes() / before
    with serving(own_book(work / "book")) as server:
        seconds["own book"] = server.time_prose_edits("mechanics/delay", EDITS)
    print_table(["edit", "seconds"], [(name, f"{each:.2f}") for name, each in seconds.items()])
    return judge(
        [
            at_least("prose, 260 pages, against plain", seconds["plain"] / seconds["many"], 5),
            under("prose, 260 pages over 26", seconds["many"] / seconds["few"], 1.5),
            under("a pandas cell over prose", seconds["cell"] / seconds["many"], 2),
            under("a pandas module over prose", seconds["module"] / seconds["many"], 2),
            under("memory after 200 edits", growth, 1.1),
        ]
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        raise SystemExit(main(Path(scratch)))
