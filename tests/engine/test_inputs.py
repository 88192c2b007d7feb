"""A build reruns exactly what a change touched."""

import json
import os
import shutil
import sqlite3

import pytest

from ashcore.engine.schedule.pool import Pool
from tests.books import Book
from tests.engine.changes import (
    FRESH_PYTHON_READERS,
    LIBRARY_READERS,
    NATIVE_READERS,
    READERS,
    fill,
)
from tests.engine.runs import Run
from tests.support import needs_unix

pytestmark = pytest.mark.usefixtures("tracing")


@pytest.mark.parametrize(
    "readers",
    [READERS, LIBRARY_READERS, FRESH_PYTHON_READERS, NATIVE_READERS],
    ids=["python", "libraries", "fresh pythons", "native"],
)
def test_each_change_reruns_its_reader_alone(book, readers, tracing):
    fill(book, readers)
    values = dict.fromkeys(readers, 1)
    with Pool() as pool:
        first = Run(book, pool=pool)
        assert (first.ran, first.values) == (sorted(readers), values)
        if readers is NATIVE_READERS and tracing == "python":
            assert all("runs on every build" in first.notices[name][0] for name in readers)
            assert not list(book.root.glob(".ashcore/results/*/*.json"))
            return
        assert first.notices == {}
        book.write("site/index.html", "")
        assert Run(book, pool=pool).ran == []
        for name, reader in readers.items():
            reader.put(book, 2)
            values[name] = 2
            run = Run(book, pool=pool)
            assert (run.ran, run.values) == ([name], values)


def test_prose_times_line_endings_and_moving_rerun_nothing(book, tmp_path):
    fill(book, READERS)
    book.build()
    book.write("docs/index.md", book.read("docs/index.md") + " More prose.")
    for path in book.root.rglob("*"):
        if path.suffix in (".py", ".yml"):
            path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
        os.utime(path, (0, 0))
    assert book.build().ran == []
    shutil.copytree(book.root, tmp_path / "else where/书", symlinks=True)
    shutil.copy(tmp_path / "outside.txt", tmp_path / "else where")
    shutil.rmtree(book.root)
    assert Book(tmp_path / "else where/书", config=None).build().ran == []


def test_an_edit_that_keeps_size_and_time_is_seen_and_run(book):
    book.analysis("a", "import helper\nreturn {'v': helper.V}")
    book.write("docs/index.md", "{{ a.v }}")
    helper = book.write("helper.py", "V = 1")
    book.run("compileall", "helper.py")
    before = helper.stat()
    book.build()
    helper.write_text("V = 2")
    os.utime(helper, ns=(before.st_atime_ns, before.st_mtime_ns))
    book.build()
    assert book.text() == "2"


def test_status_and_the_log_say_why(book, tracing):
    fill(book, {name: READERS[name] for name in ("data", "missing", "globbed", "optional", "late")})
    book.build()
    for name in ("data", "missing", "globbed", "optional"):
        READERS[name].put(book, 2)
    book.analysis("added", "return {}")
    reasons = {
        "added": "no stored result",
        "data": "data/a.csv changed",
        "globbed": "the list of files in many/ changed",
        "missing": "no/such.txt appeared",
        "optional": "maybe.py appeared",
    }
    expected = {name: {"state": "stale", "reason": why} for name, why in reasons.items()}
    expected["late"] = {"state": "fresh", "reason": None}
    assert json.loads(book.ashcore("status", "--json").stdout) == {
        "analyses": expected,
        "uses": {},
        "tracing": tracing,
    }
    assert "data/a.csv changed" in book.ashcore("status").stdout
    log = book.build().log
    assert all(f"running {name}: {why}\n" in log for name, why in reasons.items())


def test_variables_are_inputs_and_their_values_are_written_nowhere(book):
    book.analysis("one", "return {'v': len(os.getenv('TOKEN', ''))}", top="import os")
    book.analysis("whole", "return {'v': len(dict(os.environ)) > 0}", top="import os")
    book.analysis("neither", "return {}")
    book.build()
    book.env["OTHER"] = "unrelated-value"
    assert book.build().ran == ["whole"]
    for value in ("hunter2-secret", "hunter3-secret"):
        book.env["TOKEN"] = value
        assert "running one: the environment variable TOKEN changed" in book.build().log
    written = b"".join(path.read_bytes() for path in book.root.rglob("*") if path.is_file())
    assert b"hunter" not in written
    assert b"unrelated-value" not in written


def test_a_commit_that_is_only_in_sqlites_log_is_seen(book):
    fill(book, {"sqlite": READERS["sqlite"]})
    writer = sqlite3.connect(book.root / "a.db", isolation_level=None)
    writer.execute("pragma journal_mode=wal")
    book.build()
    writer.execute("update t set v = 2")
    assert book.build().ran == ["sqlite"]
    assert book.text() == "sqlite=2;"
    writer.close()


@pytest.mark.parametrize(
    ("code", "what"),
    [
        ("import os; os.system('true')", "it runs true;"),
        ("import subprocess; subprocess.run(['cat', 'x'])", "it runs cat;"),
        ("import os; os.open('mkdocs.yml', 0, dir_fd=os.open('.', 0))", "through its descriptor"),
        ("import os; os.stat('index.md', dir_fd=os.open('docs', 0))", "through its descriptor"),
        ("import os; os.listdir(os.open('docs', 0))", "through its descriptor"),
    ],
)
@needs_unix
def test_what_cannot_be_traced_gets_a_notice_and_is_not_reused(
    book, kept_pool, code, what, tracing
):
    book.analysis("a", f"{code}\nreturn {{}}", "needs: [cat]")
    if tracing == "kernel":
        assert (Run(book).notices, Run(book).ran) == ({}, [])
        return
    for _ in range(2):
        done = Run(book)
        assert done.ran == ["a"]
        assert what in done.notices["a"][0]
        assert (
            "Declare those files in config/analyses/a.yml, as in 'inputs: " in done.notices["a"][0]
        )
    book.analysis("a", f"{code}\nreturn {{}}", "inputs: []")
    assert (Run(book).notices, Run(book).ran) == ({}, [])


def test_in_python_only_an_unknown_native_package_gets_a_notice(book, tracing):
    book.analysis("a", "import selectolax.lexbor\nreturn {}")
    notices = Run(book).notices.get("a", [""])
    assert notices[0].startswith("it uses selectolax, which reads") == (tracing == "python")


def test_native_code_of_a_package_may_read_the_variables_named_for_it(book, kept_pool, monkeypatch):
    book.analysis("a", "import polars\nreturn {'v': polars.thread_pool_size()}")
    for threads in (1, 3):
        monkeypatch.setenv("POLARS_MAX_THREADS", str(threads))
        assert Run(book).values == {"a": threads}


@needs_unix
def test_the_state_of_the_machine_is_never_reused(book, kept_pool):
    book.analysis("own", "return {'v': open('/proc/uptime').read()}")
    book.analysis("program", "import os\nreturn {'v': os.popen('cat /proc/uptime').read()}")
    book.analysis("library", "import psutil\nreturn {'v': psutil.cpu_count(logical=False)}")
    Run(book)
    assert Run(book).ran == ["own", "program"]


def test_a_new_git_tag_is_seen(book, kept_pool):
    book.analysis("a", "return {'v': os.popen('git describe --tags').read()}", top="import os")
    for tag in ("v1", "v2"):
        book.write("docs/index.md", tag)
        book.commit()
        Run(book)
        book.git("tag", tag)
        assert Run(book).values == {"a": f"{tag}\n"}


def test_traced_folder_entries_behave_as_real_ones(book):
    book.write("data/a.txt", "one")
    body = """
        with os.scandir(path="data") as entries:
            [entry] = entries
        shutil.copy2(entry, "copy.txt")
        facts = [isinstance(entry, os.DirEntry), entry.is_file(), open(entry).read(), entry.name]
        walk = getattr(os, "fwalk", os.walk)
        return {"v": " ".join(map(str, facts)), "walked": len([*walk("data")])}
    """
    book.analysis("a", body, top="import os, shutil")
    book.write("docs/index.md", "{{ a.v }} {{ a.walked }}")
    assert "notice" not in book.build().log
    assert book.text() == "True True one a.txt 1"


def test_its_own_outputs_and_scratch_files_are_not_its_inputs(book):
    body = """
        os.makedirs("out", exist_ok=True)
        with open("runs.log", "a") as log:
            log.write("ran")
        os.path.exists("out/x")
        pathlib.Path("out/x").write_text(str(os.getpid()))
        with tempfile.TemporaryDirectory() as scratch, tempfile.TemporaryFile():
            shutil.copy("out/x", scratch)
        return {"v": len(pathlib.Path("out/x").read_text()) > 0, "n": len(os.listdir("out"))}
    """
    book.analysis("a", body, top="import os, pathlib, shutil, tempfile")
    assert book.build().ran == ["a"]
    assert book.build().ran == []
    shutil.rmtree(book.root / "out")
    assert book.build().ran == []
    assert book.read("runs.log") == "ran"


def test_one_that_rewrites_its_input_is_never_reused(book):
    book.write("n", "1")
    book.analysis(
        "a", "v = int(open('n').read())\nopen('n', 'w').write(str(v + 1))\nreturn {'v': v}"
    )
    book.write("docs/index.md", "{{ a.v }}")
    assert "it rewrites n after reading it" in book.build().log
    book.build()
    assert book.text() == "2"


def test_what_an_analysis_writes_for_another_is_never_stale(book, kept_pool):
    read = "pq.read_table(pyarrow.OSFile('made'))['v'][0].as_py()"
    book.analysis("a_reads", f"return {{'v': {read}}}", top="import pyarrow, pyarrow.parquet as pq")
    write = "pandas.DataFrame({'v': [open('n').read()]}).to_parquet('made')"
    book.analysis("z_writes", f"{write}\nreturn {{}}", top="import pandas")
    for n in "1232":
        book.write("n", n)
        assert Run(book).values["a_reads"] == n


def test_what_an_analysis_writes_for_the_site_is_never_stale(book):
    book.analysis("a_reads", "return {'v': open('docs/n.txt').read()}")
    book.analysis("draws", "open('docs/n.txt', 'w').write(open('n').read())\nreturn {}")
    book.write("docs/index.md", "[{{ a_reads.v }}](n.txt)")
    for n in "1232":
        book.write("n", n)
        book.build()
        assert (book.text(), book.read("site/n.txt")) == (n, n)


def test_a_writer_is_rerun_for_the_sake_of_its_readers(book):
    write = "os.makedirs('o', exist_ok=True)\nopen('o/n', 'w').write(open('n').read())\nreturn {}"
    book.analysis("writes", write, top="import os")
    book.analysis("lists", "return {'v': len(glob.glob('o/*'))}", top="import glob")
    book.write("n", "1")
    book.write("docs/index.md", "{{ lists.v }}")
    book.build()
    shutil.rmtree(book.root / "o")
    book.build()
    assert book.text() == "1"
    book.analysis("reads", "return {'v': open('o/n').read()}")
    book.write("n", "2")
    assert json.loads(book.ashcore("run", "reads", "--json").stdout) == {"v": "2"}


def test_analyses_that_share_a_scratch_file_do_not_read_each_others(book):
    body = """
        with open("scratch", "w") as file:
            file.write("{0}")
        open(".ashcore/{0}.wrote", "w").close()
        while not all(os.path.exists(f".ashcore/{{name}}.wrote") for name in "ab"):
            time.sleep(0.01)
        return {{"v": open("scratch").read()}}
    """
    for name in "ab":
        book.analysis(name, body.format(name), "inputs: []", "import os, time")
    book.write(".ashcore/.gitignore", "*")  # nothing in that folder is traced
    book.settings("workers: 2")
    book.write("docs/index.md", "{{ a.v }} {{ b.v }}")
    for ran in (["a", "a", "b", "b"], []):
        assert (book.build().ran, book.text()) == (ran, "a b")


def test_a_file_that_it_makes_only_when_missing_is_an_input_afterwards(book):
    make = "if not os.path.exists('memo'): open('memo', 'w').write('1')"
    book.analysis("a", f"{make}\nreturn {{'v': open('memo').read()}}", top="import os")
    book.write("docs/index.md", "{{ a.v }}")
    book.build()
    book.write("memo", "2")
    assert "it read back memo, in which an earlier run kept results" in book.failed_build()


def test_walking_the_whole_book_settles_and_gets_a_notice(book):
    book.analysis(
        "a", "import os\nreturn {'v': sum('x.csv' in files for *_, files in os.walk('.'))}"
    )
    book.build()
    assert "it looks inside site/" in book.build().log
