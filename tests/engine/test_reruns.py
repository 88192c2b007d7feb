"""Changes that must run nothing, and changes that are easy to miss."""

import os
import shutil
import subprocess
import sys

import pytest

from tests.books import Book, eventually
from tests.engine.changes import NATIVE_READERS, fill
from tests.engine.runs import Run


def test_a_comment_reruns_nothing_and_the_code_shown_follows_it(book):
    book.write("helper.py", "TEXT = '''a\n\n# b'''  # a note\n")
    body = "ashcore.check(True, 'fine')\nreturn {'v': helper.TEXT}"
    book.analysis("a", body, top="import ashcore, helper")
    Run(book)
    book.replace("helper.py", "# a note", "# another\n\n# and more")
    book.replace("a_code.py", "def analyse():", "# Why.\n\ndef analyse():\n    # How.")
    book.replace("config/analyses/a.yml", "run", "# The first.\nrun")
    warm = Run(book)
    shutil.rmtree(book.root / ".ashcore")
    assert (warm.ran, warm.outcomes["a"].result) == ([], Run(book).outcomes["a"].result)
    assert warm.outcomes["a"].result.checks[0].place == "a_code.py:6"
    book.replace("helper.py", "# b", "# c")
    assert Run(book).values == {"a": "a\n\n# c"}


def test_a_comment_counts_for_an_analysis_that_reads_its_source(book):
    book.analysis("a", "return {'v': inspect.getsource(analyse)[-2]}  # 1", top="import inspect")
    Run(book)
    book.replace("a_code.py", "# 1", "# 2")
    assert Run(book).values == {"a": "2"}


def test_a_comment_counts_for_a_program_but_not_for_a_script(book, kernel):
    book.analysis("a", "return {'v': os.popen('tail -c2 a_code.py').read()}  # 1", top="import os")
    book.write("s.py", "open('o.txt', 'w').write('x')  # 1")
    book.write("config/analyses/s.yml", "script: s.py\noutputs: {v: o.txt}")
    Run(book)
    for file in ("a_code.py", "s.py"):
        book.replace(file, "# 1", "# 2")
    run = Run(book)
    assert (run.ran, run.values["a"]) == (["a"], "2\n")
    assert run.outcomes["s"].result.code.text.endswith("# 2")


def test_a_file_that_a_pattern_leaves_out_reruns_nothing(book, tracing):
    book.write("data/a.csv", "")
    book.analysis("globs", "return {'v': len(glob.glob('data/*.csv'))}", top="import glob")
    book.analysis(
        "paths", "return {'v': len([*Path().glob('*.csv')])}", top="from pathlib import *"
    )
    book.analysis("lists", "return {'v': len(os.listdir('data'))}", top="import os")
    Run(book)
    book.write("data/.DS_Store", "")
    book.write("site/index.html", "")
    assert Run(book).ran == ["lists"]
    book.write("data/b.csv", "")
    book.write("c.csv", "")
    assert Run(book).values == {"globs": 2, "paths": 1, "lists": 3}


def test_bytecode_kept_elsewhere_hides_no_edit(book, tracing, tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPYCACHEPREFIX", str(tmp_path / "bytecode"))
    book.analysis("a", "return {'v': 1}")
    book.run("compileall", "a_code.py")
    before = (book.root / "a_code.py").stat()
    Run(book)
    book.replace("a_code.py", "1", "2")
    os.utime(book.root / "a_code.py", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert Run(book).values == {"a": 2}


def test_programs_are_inputs_and_a_moved_book_hits_in_another_terminal(
    book, kernel, node, tmp_path, monkeypatch
):
    fill(book, {name: NATIVE_READERS[name] for name in ("piped", "counted", "connection")})
    book.write("n.js", "console.log(require('fs').readFileSync('n', 'utf8'))")
    book.write("n", "1")
    book.analysis(
        "js", "return {'v': int(check_output(['node', 'n.js']))}", top="from subprocess import *"
    )
    book.analysis("named", "return {'v': os.popen('echo $USER').read()}", top="import os")
    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}{os.pathsep}{os.environ['PATH']}")
    assert Run(book).notices == {}
    moved = Book(book.root.rename(tmp_path / "moved"), config=None)
    for name in ("TERM", "USER", "SSH_CLIENT", "GITHUB_RUN_ID"):
        monkeypatch.setenv(name, "another")
    assert Run(moved).ran == ["named"]
    moved.write("../bin/tr", "echo 7").chmod(0o755)
    moved.write("n", "2")
    monkeypatch.setenv("USER", "w")
    run = Run(moved)
    assert {name: run.values[name] for name in run.ran} == {"js": 2, "named": "w\n", "piped": 7}


def test_a_spawned_childs_warnings_and_checks_are_heard(book, tracing):
    child = "import multiprocessing, ashcore as a\ndef child(): a.warn('W', 'w'); a.check(0, 'c')"
    body = "multiprocessing.get_context('spawn').Pool(1).apply(child)\nreturn {}"
    book.analysis("a", body, "tier: B", child)
    assert Run(book).outcomes["a"].result.warnings == [("W", "w"), ("false-check", "c")]


def test_outputs_come_back_after_a_kill_even_if_nothing_runs(book):
    script = "import time\nif open('n').read() == '2': open('began', 'w'); time.sleep(60)\n"
    book.write("s.py", script + "open('o.txt', 'w').write('kept')")
    book.write("config/analyses/s.yml", "script: s.py\noutputs: {v: o.txt}")
    book.write("n", "1")
    Run(book)
    book.write("n", "2")
    with subprocess.Popen([sys.executable, "-m", "ashcore", "run", "s"], cwd=book.root) as build:
        eventually((book.root / "began").exists)
        build.kill()
    book.write("n", "1")
    assert (Run(book).ran, book.read("o.txt")) == ([], "kept")


def test_data_that_was_listed_as_an_output_by_mistake_is_never_lost(book):
    script = "import os, time\nif os.path.exists('slow'): open('began', 'w'); time.sleep(60)\n"
    book.write("s.py", script + "open('o.txt', 'w').write(open('raw.txt').read())")
    right = "script: s.py\noutputs: {v: o.txt}"
    book.write("config/analyses/s.yml", right.replace("}", ", raw: raw.txt}"))
    book.write("raw.txt", "data")
    assert "take it out of 'outputs'" in book.ashcore("run", "s").log
    book.write("config/analyses/s.yml", right)
    book.replace("s.py", "import os", "import re, os")
    assert book.ashcore("run", "s").returncode == 0

    book.write("config/analyses/s.yml", right.replace("}", ", raw: raw.txt}"))
    book.write("slow", "")
    with subprocess.Popen([sys.executable, "-m", "ashcore", "run", "s"], cwd=book.root) as build:
        eventually((book.root / "began").exists)
        build.kill()
    shutil.rmtree(book.root / ".ashcore", ignore_errors=True)
    book.write("config/analyses/s.yml", "script: s.py")
    book.write("o.txt", "the author's")
    assert "a killed run left an earlier o.txt" in book.ashcore("status").log
    assert (book.read("raw.txt"), book.read("o.txt")) == ("data", "the author's")
    (book.root / "o.txt").unlink()
    book.ashcore("status")
    assert book.read("o.txt") == "data"
    assert not (book.root / ".ashcore-outputs").exists()


@pytest.mark.skipif(sys.version_info < (3, 14), reason="new in Python 3.14")
def test_late_annotations_and_other_interpreters(book, tracing):
    top = "import concurrent.futures as f, typing\nif typing.TYPE_CHECKING: from x import Y"
    body = (
        "return {'v': f.InterpreterPoolExecutor().submit(eval, 'open(\"n\").read()', {}).result()}"
    )
    book.analysis("a", body, top=top)
    book.replace("a_code.py", "analyse()", "analyse(y: Y = None) -> Y")
    for n in "12":
        book.write("n", n)
        assert Run(book).values == {"a": n}
