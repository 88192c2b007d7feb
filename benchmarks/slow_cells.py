"""Times edits below a slow cell, under `mkdocs serve` and Quarto's preview, and watches memory.

Quarto is timed only if it is on PATH, and Jupyter's `ipykernel` and `nbclient` are installed.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import psutil

from ashcore.cli.common import print_table
from ashcore.engine.worker.supervisor import CHECKPOINT_NAME
from benchmarks.measure import Target, at_least, judge, under
from benchmarks.serve import EDITS, EDITS_FOR_MEMORY, SLOW_EDITS, Server, free_port, serving

SLOW_SECONDS = 30
BUDGET_MEGABYTES = 1500

_CONFIG = "site_name: Sample\ntheme: {name: material, font: false}\nplugins: [search, ashcore]\n"
_PAGE = """\
# Pay

```{{python}}
import time
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

time.sleep({seconds})  # version {top}
df = pd.DataFrame(np.random.default_rng(0).normal(size=({rows}, 4)), columns=list("abcd"))
```

```{{python}}
{work}
plt.hist(df.a[:100_000], bins=20 + {mark} % 20)
print("mark" + "{mark}.")
```
"""


def page(mark: int, top: int = 0) -> str:
    return _PAGE.format(seconds=SLOW_SECONDS, rows=100_000, work="", mark=mark, top=top)


def large_page(mark: int) -> str:
    """Return a page with a frame of 1 GB, whose second cell is slow too and changes the frame."""
    work = "df.iloc[:3_000_000, 1] += 1\ntime.sleep(0.3)"
    return _PAGE.format(seconds=1, rows=2**30 // 32, work=work, mark=mark, top=0)


def write_book(folder: Path, text: str, settings: str = "") -> Path:
    (folder / "docs").mkdir(parents=True)
    (folder / "mkdocs.yml").write_text(f"{_CONFIG}extra: {{ashcore: {{{settings}}}}}\n")
    (folder / "docs/index.md").write_text(text)
    return folder


@contextmanager
def previewing_in_quarto(folder: Path) -> Iterator[Server]:
    folder.mkdir()
    (folder / "index.qmd").write_text(page(0))
    port = free_port()
    options = ["--no-browser", "--quiet", "--host", "127.0.0.1", "--port", str(port)]
    environment = os.environ | {"QUARTO_PYTHON": sys.executable}
    command = ["quarto", "preview", "index.qmd", *options]
    with subprocess.Popen(command, cwd=folder, env=environment) as process:
        top = psutil.Process(process.pid)
        try:
            yield Server(folder, f"http://127.0.0.1:{port}/", top)
        finally:
            for each in [*top.children(recursive=True), top]:
                each.kill()


def edits_below_a_slow_cell(work: Path) -> list[Target]:
    seconds = {}
    with serving(write_book(work / "slow", page(0))) as server:
        server.wait_for("", "mark0.")
        seconds["the plot"] = server.time_edits("docs/index.md", "", page, EDITS)
        from_top = server.time_edits("docs/index.md", "", lambda n: page(n, n), SLOW_EDITS)
        seconds["the slow cell, so from the top"] = from_top
    if shutil.which("quarto"):
        with previewing_in_quarto(work / "quarto") as server:
            server.wait_for("", "mark0.")
            seconds["the plot, in Quarto"] = server.time_edits("index.qmd", "", page, SLOW_EDITS)
    print_table(["edit", "seconds"], [(name, f"{each:.2f}") for name, each in seconds.items()])
    return [at_least("the plot, against a run from the top", from_top / seconds["the plot"], 25)]


def memory(work: Path) -> list[Target]:
    book = write_book(work / "large", large_page(0), f"checkpoint_memory: {BUDGET_MEGABYTES} MB")
    copies, whole = [], []
    with serving(book) as server:
        server.wait_for("", "mark0.")
        began = time.perf_counter()
        for _ in range(EDITS_FOR_MEMORY):
            server.time_edits("docs/index.md", "", large_page, 1, rest=0)
            copies.append(server.megabytes(CHECKPOINT_NAME))
            whole.append(server.megabytes())
        each = (time.perf_counter() - began) / EDITS_FOR_MEMORY
    sizes = {"waiting copies": copies, "the server and all its processes": whole}
    rows = [(name, *(f"{n:,.0f}" for n in (mb[0], max(mb), mb[-1]))) for name, mb in sizes.items()]
    print_table([f"MB, at {each:.1f} s an edit", "first", "most", "last"], rows)
    return [
        at_least("the copies' least memory, so the frame was kept", min(copies), 1024, " MB"),
        under("the copies' most memory in 200 edits", max(copies), BUDGET_MEGABYTES, " MB"),
        under("all memory, after 200 edits over after one", whole[-1] / whole[0], 1.1),
    ]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        raise SystemExit(judge([*edits_below_a_slow_cell(Path(scratch)), *memory(Path(scratch))]))
