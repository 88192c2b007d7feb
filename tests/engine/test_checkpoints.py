"""An edited page goes on from a waiting copy of its worker, and gives what a clean run gives."""

import os
import signal
import sys

import psutil
import pytest

if sys.platform != "linux":
    pytest.skip("checkpoints need Linux", allow_module_level=True)

from ashcore.engine.schedule.checkpoints.store import Checkpoints
from ashcore.engine.tasks.task import Task
from ashcore.engine.worker.cells.expressions import Expression
from ashcore.engine.worker.checkpoints import SLOW_SECONDS
from tests.books import eventually
from tests.engine.runs import Run

SLOW = f"\nimport time; time.sleep({SLOW_SECONDS})"
ADD_A_ROW = "db.execute('insert into t values (1)'); v = len([*db.execute('select * from t')])"


class Page:
    """Runs versions of one page. Its first cell is slow."""

    def __init__(self, book):
        self.book, self.store = book, Checkpoints()
        book.write("data.txt", "1\n2\n3\n")

    def run(self, first, *rest, **fields):
        cells = [(code, False) for code in (first + SLOW, *rest)]
        task = Task("page-md", "docs/page.md", "", cells=cells, **fields)
        run = Run(self.book, tasks=[task], checkpoints=self.store)
        self.log, self.outcome = run.log, run.outcomes[task.id]
        self.copies = [each.pid for each in self.store.of(task) if each.server]
        return run.values[task.id]


@pytest.fixture
def page(book, kept_pool):
    page = Page(book)
    yield page
    page.store.set_budget(0)


# Each case has a slow first cell, a second cell that changes its state, and the right value.
RESUMED = {
    "a list": ("xs = [1]", "xs.append(2); v = len(xs)", 2),
    "a file being read": (
        "f = open('data.txt', 'rb', 0); f.read(2)",
        "v = f.read().decode()",
        "2\n3\n",
    ),
    "two descriptors with one offset": (
        "import os; a = os.open('data.txt', 0); b = os.dup(a)",
        "v = (os.read(a, 2) + os.read(b, 2)).decode()",
        "1\n2\n",
    ),
    "a database in memory": (
        "import sqlite3; db = sqlite3.connect(':memory:'); db.execute('create table t(x)')",
        ADD_A_ROW,
        1,
    ),
    "a file that was written": ("open('o', 'w').write('a')", "v = open('o').read()", "a"),
    "Polars, only imported": ("import polars as pl", "v = pl.Series([1, 1]).unique().len()", 1),
    "a log": ("open('log', 'a').write('1')", "v = open('log', 'a').write('2')", 1),
    "a folder for outputs": (
        "import os; os.makedirs('out', exist_ok=True)",
        "open('out/a', 'w').write('b'); v = open('out/a').read()",
        "b",
    ),
    "a warning shown once": (
        "import warnings\ndef f(): warnings.warn('w')\nf()",
        "import io, contextlib\nwith contextlib.redirect_stderr(s := io.StringIO()): f()\n"
        "v = s.getvalue()",
        None,
    ),
}
FROM_THE_TOP = {
    "a file added to": (
        "open('o', 'w').write('a')",
        "open('o', 'a').write('b'); v = open('o').read()",
        "ab",
        "o, which the cells above wrote or held open, has changed",
    ),
    "a file being written": (
        "f = open('o', 'w'); f.write('a')",
        "f.write('b'); f.close(); v = open('o').read()",
        "ab",
        "o, which the cells above wrote",
    ),
    "a database on disk": (
        "import os, sqlite3\nif os.path.exists('d.db'): os.remove('d.db')\n"
        "db = sqlite3.connect('d.db', isolation_level=None); db.execute('create table t(x)')",
        ADD_A_ROW,
        1,
        "d.db, which the cells above wrote",
    ),
    "a folder that is emptied": (
        "import os, shutil; shutil.rmtree('out', ignore_errors=True); os.mkdir('out')",
        "v = os.listdir('out'); open('out/a', 'w').close()",
        [],
        "a later cell depends on out/a",
    ),
    "a temporary file": (
        "import tempfile; f = tempfile.TemporaryFile(buffering=0)",
        "f.write(b'a'); f.seek(0); v = len(f.read())",
        1,
        "a temporary or deleted file was open",
    ),
    "shared memory": (
        "import mmap; m = mmap.mmap(-1, 1)",
        "m[0] += 1; v = m[0]",
        1,
        "memory was shared",
    ),
    "a pipe": (
        "import os; r, w = os.pipe(); os.write(w, b'ab')",
        "v = len(os.read(r, 9))",
        2,
        "a pipe",
    ),
    "threads": (
        "from concurrent.futures import ThreadPoolExecutor as T\nt = T(1); t.submit(int).result()",
        "v = t.submit(abs, -1).result()",
        1,
        "a thread was running",
    ),
    "Polars": (
        "import polars as pl; f = pl.DataFrame({'a': [1, 1]}).group_by('a').len()",
        "v = f.group_by('a').len().height",
        1,
        "polars had started threads",
    ),
    "a program": (
        "import os; os.system('sleep 60 >/dev/null 2>&1 &')",
        "v = 1",
        1,
        "a program that the cells started was running",
    ),
    "the time of day": (
        "import datetime; datetime.datetime.now()",
        "v = 1",
        1,
        "reads the time of day",
    ),
}


@pytest.mark.parametrize("case", RESUMED)
def test_what_a_later_cell_changed_does_not_come_back(page, case):
    first, second, right = RESUMED[case]
    values = [page.run(first, f"{second}\nedit = {n}") for n in range(3)]
    assert "went on after cell 1" in page.log
    assert values == [values[0] if right is None else right] * 3


@pytest.mark.parametrize("case", FROM_THE_TOP)
def test_where_a_copy_may_differ_the_page_runs_from_the_top_and_says_why(page, case):
    first, second, right, why = FROM_THE_TOP[case]
    assert [page.run(first, f"{second}\nedit = {n}") for n in range(2)] == [right] * 2
    assert why in page.log.partition("runs from the top: ")[2]


def test_random_streams_and_libraries_with_threads_go_on_exactly(tracing, page):
    first = (
        "import random, numpy as np, pandas as pd\nrandom.random(); g = np.random.default_rng()\n"
        "m = np.ones((300, 300)); m @ m; pd.DataFrame({'a': range(9999)}).to_parquet('f.parquet')\n"
        "pd.read_parquet('f.parquet')"
    )
    second = (
        "v = [random.random(), g.random(), np.random.rand(), np.random.default_rng().random()]\n"
        "v += [(m @ m).sum(), pd.read_parquet('f.parquet').a.sum()]"
    )
    from_the_top = page.run(first, second)
    assert page.run(first, f"{second}\nedit = 1") == from_the_top
    assert "went on after cell 1" in page.log


def test_a_resumed_run_has_the_inputs_of_all_its_cells(tracing, page):
    first = "import helpers; a = open('data.txt').read()"
    page.book.write("helpers.py", "K = 1")
    page.book.write("later.txt", "x")
    page.run(first, "v = 0")
    page.book.write("helpers.py", "K = 1")  # Saving a file unchanged costs nothing.
    second = "v = a * helpers.K + open('later.txt').read()"
    assert page.run(first, second) == "1\n2\n3\nx"
    assert "went on" in page.log
    page.book.write("later.txt", "y")
    assert page.run(first, second) == "1\n2\n3\ny"
    assert "went on" in page.log
    for name, text, right in [("data.txt", "4", "4y"), ("helpers.py", "K = 2", "44y")]:
        page.book.write(name, text)
        assert page.run(first, second) == right
        assert f"from the top: {name}, which the cells above read, has changed" in page.log


def test_another_result_that_the_first_cell_used_is_checked(page):
    first = "import ashcore; a = ashcore.load('a')['v']"
    for n, went_on in [(1, False), (1, True), (2, False)]:
        page.book.analysis("a", f"return {{'v': {n}}}")
        assert page.run(first, f"v = a; edit = {went_on}") == n
        assert ("went on" in page.log) == went_on


def test_a_typing_mistake_shows_at_once_but_a_removed_import_runs_from_the_top(page):
    page.run("x = 1", "import numpy\nv = 1")
    assert "SyntaxError" in page.run("x = 1", "import numpy\nv = (")
    assert "went on" in page.log
    assert page.run("import sys", "import numpy") is None
    assert page.run("import sys", "v = 'numpy' in sys.modules") is False


def test_a_new_expression_goes_on_from_the_nearest_copy_above_it(page):
    def asked(*places):
        return [
            Expression(f"xs{n}()", "xs.pop()", at, "value", True) for n, at in enumerate(places)
        ]

    cells = "xs = [1, 2, 3, 4]", "v = xs[-1]" + SLOW
    for places, last, cell in [
        ((), 4, 0),
        ((2,), 4, 2),
        ((1, 2), 3, 1),
        ((1,), 3, 2),
        ((2, 2), 4, 1),
    ]:
        assert page.run(*cells, expressions=asked(*places)) == last
        assert (f"went on after cell {cell}" in page.log) == bool(cell)


def test_a_copy_that_dies_hangs_or_is_dropped_costs_only_time(page):
    page.run("x = 1", "v = x")
    os.kill(page.copies[0], signal.SIGKILL)
    assert page.run("x = 1", "v = x + 1") == 2
    assert "the copy after cell 1 had died" in page.log
    first = "import os, threading; pid = os.getpid()"
    page.run(first, "v = 0")
    assert page.run(first, "pid == os.getpid() or threading.Event().wait(); v = 3") == 3
    assert "got stuck" in page.log
    [copy] = map(psutil.Process, page.copies)
    page.store.set_budget(1)
    eventually(lambda: not copy.is_running() or copy.status() == psutil.STATUS_ZOMBIE)
    assert page.run(first, "v = 4") == 4
    assert "dropped to fit 'checkpoint_memory'" in page.log


def test_the_least_recently_used_copy_goes_first(book, kept_pool):
    store = Checkpoints()
    store.set_budget(125 * 2**20)

    def run(name, edit):
        cells = [("data = b'x' * 40 * 2**20" + SLOW, False), (f"v = {edit}", False)]
        return Run(book, tasks=[Task(f"{name}-md", name, "", cells=cells)], checkpoints=store).log

    logs = [run(name, n) for n, name in enumerate("abacab")]
    store.set_budget(0)
    assert ["went on" in log for log in logs] == [False, False, True, False, True, False]
