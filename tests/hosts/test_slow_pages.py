"""Editing pages with slow cells under a real `mkdocs serve`."""

import json
import os
import random
import re
import shutil
import sys
import time

import psutil
import pytest

from ashcore.engine.worker.checkpoints import SLOW_SECONDS
from tests.books import Book, eventually, ran_in

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="checkpoints need Linux")

SLEEP = f"\ntime.sleep({SLOW_SECONDS})"
START = """\
import os, random, shutil, sqlite3, time
import helpers
xs, draws = [helpers.K], random.Random()
data = open('../data.txt', 'rb', buffering=0)
memory = sqlite3.connect(':memory:', isolation_level=None)
memory.execute('create table t(x)')
shutil.rmtree('../out', ignore_errors=True)
os.mkdir('../out')
open('../out/notes.txt', 'w').close()"""
STEPS = [
    "xs.append(N); xs",
    "xs[0] += N; xs",
    "random.random() * N, draws.random()",
    "data.read(N)",
    "memory.execute('insert into t values (N)'); memory.execute('select * from t').fetchall()",
    "open('../out/notes.txt', 'a').write('N'); open('../out/notes.txt').read()",
    "open('../out/N.txt', 'w').write('N')",
    "sorted(os.listdir('../out'))",
    "disk = sqlite3.connect('../out/d.db', isolation_level=None)\n"
    "disk.execute('create table if not exists t(x)'); disk.execute('insert into t values (N)')\n"
    "disk.execute('select * from t').fetchall()",
    "open('../later.txt').read() * N",
    "import threading; threading.Thread(target=time.sleep, args=[99], daemon=True).start()",
]
SENTENCES = [
    "Words N.",
    "There are {{ len(xs) }}, and the first is {{ xs[0] }}.",
    "A draw gives {{ draws.random() | fixed(N) }}.",
    "Adding gives {{ xs.append(N) or sum(xs) }}.",
    "{% claim len(xs) > 0 %}It is not empty.{% endclaim %}",
]


def cell(code):
    return f"```{{python}}\n#| echo: false\n{code}\n```"


def gate(name):
    """Code that waits for a file to appear, which it finds without making the file an input."""
    return f"import os, time\nwhile not os.access('../.ashcore/{name}', 0): time.sleep(0.02)\n"


class Model:
    """A book with one page, in Markdown or as a notebook, and random edits to it."""

    def __init__(self, book, seed):
        self.book, self.chance, self.is_notebook = book, random.Random(seed), bool(seed % 2)
        self.cells = [START + SLEEP, *(self.step() for _ in range(4))]
        self.sentences = [self.pick(SENTENCES) for _ in self.cells]
        book.settings("notebooks: ['*.ipynb']")
        for edit in (self.edit_module, self.edit_data, self.edit_later_data, self.save):
            edit()

    def pick(self, choices):
        return re.sub(r"\bN\b", str(self.chance.randint(1, 4)), self.chance.choice(choices))

    def step(self):
        # Most of the later steps force a run from the top, so the first five are chosen more often.
        return self.chance.choice(["", SLEEP]) + "\n" + self.pick(STEPS[:5] * 2 + STEPS)

    def save(self):
        parts = [part for pair in zip(self.cells, self.sentences, strict=True) for part in pair]
        if not self.is_notebook:
            text = "\n\n".join(part if n % 2 else cell(part) for n, part in enumerate(parts))
            return self.book.write("docs/page.md", text.encode())
        kinds = ("code", "markdown")
        cells = [{"cell_type": kinds[n % 2], "source": part} for n, part in enumerate(parts)]
        return self.book.write("docs/page.ipynb", json.dumps({"nbformat": 4, "cells": cells}))

    def edit_cell(self):
        self.cells[self.chance.randint(1, 4)] = self.step()
        self.save()

    def edit_sentence(self):
        self.sentences[self.chance.randint(0, 4)] = self.pick(SENTENCES)
        self.save()

    def edit_module(self):
        self.book.write("helpers.py", self.pick(["K = N"]))

    def edit_data(self):
        self.book.write("data.txt", self.pick(["N abcdefghijklmnopqrstuvwxyz"]))

    def edit_later_data(self):
        self.book.write("later.txt", self.pick(["N"]))

    def edit(self):
        rare = [self.edit_module, self.edit_data, self.edit_later_data]
        self.chance.choice([self.edit_cell] * 6 + [self.edit_sentence] * 3 + rare)()


@pytest.mark.parametrize("seed", range(int(os.environ.get("PREVIEW_SEEDS", 2))))
def test_after_any_edits_a_page_with_slow_cells_equals_a_clean_build(book, tmp_path, seed):
    model = Model(book, seed)
    with book.serve() as server:
        for _ in range(6):
            for _ in range(model.chance.randint(1, 3)):
                time.sleep(model.chance.random() / 2)
                model.edit()
            clean = Book(tmp_path / "clean", config=None)
            shutil.rmtree(clean.root, ignore_errors=True)
            shutil.copytree(book.root, clean.root, ignore=shutil.ignore_patterns(".ashcore", "out"))
            clean.build()
            right = clean.text("page")
            eventually(
                lambda right=right: server.text("page/") == right,
                lambda right=right: f"{right}\n{server.text('page/')}\n{server.log}",
            )
        assert "went on after cell" in server.log
        processes = psutil.Process(server.process.pid).children(recursive=True)
        server.process.kill()
    eventually(lambda: all(map(has_ended, processes)))


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_a_running_page_shows_its_progress_and_edits_below_do_not_restart_it(book):
    first = "print('loaded'); x = 6"
    slow = f"open('../runs.log', 'a').write('.')\n{gate('go')}"
    book.write("docs/index.md", "\n\n".join(map(cell, [first, slow, "print(x * 7)"])))
    with book.serve() as server:
        assert "42" not in server.wait_for("loaded This cell is running")
        book.write("docs/index.md", book.read("docs/index.md") + "\n\nx is {{ x }}.")
        server.wait_for("x is [running]")
        book.replace("docs/index.md", "print(x * 7)\n```", "print(x * 8)\n```\n\nEdited.")
        server.wait_for("Edited.")
        book.write(".ashcore/go", "")
        server.wait_for("48 Edited. x is 6.")
        assert book.read("runs.log") == "."


def test_undoing_an_edit_to_a_module_that_is_not_yet_imported_stops_the_run(book):
    book.write("helpers.py", "K = 1")
    book.write(".ashcore/go", "")
    book.write("docs/index.md", cell(gate("go")) + "\n\n" + cell("import helpers\n100 + helpers.K"))
    book.settings("checkpoint_memory: 0")
    with book.serve() as server:
        server.wait_for("101")
        (book.root / ".ashcore/go").unlink()
        book.write("helpers.py", "K = 2")
        server.wait_for("This cell is running")
        book.write("helpers.py", "K = 1")
        server.wait_for("101")
        server.wait_for_log("index-md was stopped")
        assert "failed" not in server.log


def test_the_page_being_read_does_not_wait_behind_a_matrix(book):
    code = "import time\nK = {}\ndef slow(n):\n    time.sleep(300 * (K - 1))\n    return {{'v': n}}"
    book.write("shared.py", code.format(1))
    book.write("config/analyses/grid.yml", "run: shared:slow\ntimeout: 900\nmatrix: {n: [1, 2, 3]}")
    for name in ("index", "other"):
        book.write(f"docs/{name}.md", cell("import shared\n100 + shared.K"))
    book.settings("workers: 1")
    with book.serve() as server:
        server.wait_for("101", "other/")
        server.wait_for("101")
        seen = len(server.log)
        book.write("shared.py", code.format(2))
        server.wait_for("102")
        assert "grid" in ran_in(server.log[seen:])
        server.wait_for("102", "other/")


def test_a_mistyped_end_of_a_claim_gives_one_error(book):
    book.write("docs/index.md", cell("x = 1") + "\n\n{% claim x == 1 %}Yes.{% endclam %}")
    with book.serve() as server:
        server.wait_for("has no")
        book.write("docs/index.md", book.read("docs/index.md").replace("endclam", "endclaim"))
        server.wait_for("Yes.")
        assert server.log.count("ERROR") == 1


def test_a_page_opened_at_any_moment_of_a_rebuild_ends_on_the_new_number(book, browser):
    book.analysis("a", "return {'v': int(open('n.txt').read())}")
    book.write("n.txt", "0")
    for name in range(12):  # Other pages make the rebuild long enough to open a page during it.
        book.write(f"docs/other{name}.md", "It is {{ a.v }}.\n\n" * 60)
    book.write("docs/z.md", "It is {{ a.v }}. {% claim a.v % 2 == 0 %}It is even.{% endclaim %}")
    moments = int(os.environ.get("PREVIEW_MOMENTS", 10))
    with book.serve() as server:
        server.wait_for("It is 0", "z/")
        page = browser.new_page()
        for number in range(1, moments + 1):
            page.goto("about:blank")
            rebuilds = server.log.count("Detected file changes")
            book.write("n.txt", str(number))
            eventually(lambda seen=rebuilds: server.log.count("Detected file changes") > seen)
            time.sleep(0.4 * number / moments)
            page.goto(f"{server.url}z/", wait_until="commit")
            page.wait_for_selector(f".ash-value >> text='{number}'")
            page.wait_for_selector(".ash-errors", state="attached" if number % 2 else "detached")


def test_an_analysis_that_a_page_needs_at_the_start_runs_only_once(book):
    slow = f"open('runs.log', 'a').write('.')\n{gate('go').replace('../', '')}return {{'v': 7}}"
    book.analysis("fit", slow)
    book.analysis("user", "return {'v': ashcore.load('fit')['v'] + 1}", top="import ashcore")
    book.write(
        "docs/index.md", cell("import ashcore\nashcore.load('fit')['v']") + "\n\n{{ user.v }}"
    )
    with book.serve() as server:
        server.wait_for("This cell is running")
        book.write(".ashcore/go", "")
        server.wait_for("7 8")
        assert book.read("runs.log") == "."
        assert "failed" not in server.log
