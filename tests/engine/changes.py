"""One analysis for each way of reading, and an edit that only that analysis should notice."""

import os
import sqlite3
from collections.abc import Callable
from contextlib import closing
from typing import NamedTuple

import pyarrow
import pyarrow.parquet

from tests.support import ON_WINDOWS


class Reader(NamedTuple):
    code: str  # ends in an expression
    put: Callable  # put(book, n) makes that expression give n
    extra: str = ""


def text(name, template="{}"):
    return lambda book, n: book.write(name, template.format(n))


def files(folder):
    def put(book, n):
        book.write(f"{folder}/.keep", "")
        for old in (book.root / folder).glob("*.txt"):
            if int(old.stem) >= n:
                old.unlink()
        for number in range(n):
            book.write(f"{folder}/{number}.txt", "")

    return put


def present_when_two(name, content=""):
    def put(book, n):
        if n == 2:
            book.write(name, content)
        else:
            (book.root / name).unlink(missing_ok=True)

    return put


def database(name):
    def put(book, n):
        with closing(sqlite3.connect(book.root / name)) as connection, connection:
            connection.execute("create table if not exists t (v)")
            connection.execute("delete from t")
            connection.execute("insert into t values (?)", [n])

    return put


def parquet(name):
    def put(book, n):
        sink = pyarrow.BufferOutputStream()
        pyarrow.parquet.write_table(pyarrow.table({"v": [n]}), sink)
        book.write(name, sink.getvalue().to_pybytes())

    return put


def indirect(book, n):
    book.write("outer.py", "from pkg.inner import V")
    book.write("pkg/__init__.py", "")
    book.write("pkg/inner.py", f"V = {n}")


def link(book, n):
    book.write(f"versions/{n}", str(n))
    (book.root / "new_link").symlink_to(f"versions/{n}")
    (book.root / "new_link").replace(book.root / "latest")


def own_file(book, n):
    book.write("takes.py", "def f(v: int): return {'v': v}")
    book.write("config/analyses/own_file.yml", f"run: takes:f\nwith: {{v: {n}}}")


def program(book, n):
    book.write("bin/tool", f"#!/bin/sh\necho {n}\n").chmod(0o755)


CATCH = "try:\n    {}; v = 2\nexcept (OSError, ImportError):\n    v = 1\nv"
READERS = {
    "own_file": Reader("0", own_file),
    "indirect": Reader("import outer\nouter.V", indirect),
    "late": Reader(
        "import importlib\nimportlib.import_module('la' + 'te').V", text("late.py", "V = {}")
    ),
    "optional": Reader(CATCH.format("import maybe"), present_when_two("maybe.py")),
    "shadowed": Reader(
        "import colorsys\ngetattr(colorsys, 'V', 1)", present_when_two("colorsys.py", "V = 2")
    ),
    "data": Reader("int(open('data/a.csv').read())", text("data/a.csv")),
    "outside": Reader("int(open('../outside.txt').read())", text("../outside.txt")),
    "missing": Reader(CATCH.format("open('no/such.txt')"), present_when_two("no/such.txt")),
    "exists": Reader("import pathlib\n1 + pathlib.Path('flag').exists()", present_when_two("flag")),
    "size": Reader(
        "import os\nos.path.getsize('sized')", lambda book, n: book.write("sized", "x" * n)
    ),
    "scanned": Reader(
        "import os\nsum(entry.stat().st_size for entry in os.scandir('scanned'))",
        lambda book, n: book.write("scanned/a", "x" * n),
    ),
    "linked": Reader("import pathlib\nint(pathlib.Path('latest').resolve().read_text())", link),
    "at_import": Reader(
        "import inspection\ninspection.V",
        lambda book, n: (
            book.write("inspection.py", "import os\nV = 1 + os.path.exists('override')"),
            present_when_two("override")(book, n),
        ),
    ),
    "globbed": Reader("import glob\nlen(glob.glob('many/*.txt'))", files("many")),
    "walked": Reader("import os\nsum(len(f) for *_, f in os.walk('tree')) - 1", files("tree/deep")),
    "sqlite": Reader(
        "import sqlite3\nsqlite3.connect('file:a.db?mode=ro', uri=True)"
        ".execute('select v from t').fetchone()[0]",
        database("a.db"),
    ),
    "attached": Reader(
        "import sqlite3\nc = sqlite3.connect(':memory:'); c.execute(\"attach 'b.db' as b\")\n"
        "c.execute('select v from b.t').fetchone()[0]",
        database("b.db"),
    ),
    "forked": Reader(
        "import multiprocessing, pathlib\npool = multiprocessing.get_context('fork').Pool(1)\n"
        "int(pool.apply(pathlib.Path('forked.txt').read_text))",
        text("forked.txt"),
    ),
    "declared": Reader(
        "import subprocess\nint(subprocess.check_output('cat hidden/x*', shell=True))",
        text("hidden/x"),
        "inputs: [hidden/*]",
    ),
    "needed": Reader(
        "import subprocess, ashcore\nint(subprocess.check_output(ashcore.program('bin/tool')))",
        program,
        "needs: [bin/tool]\ninputs: []",
    ),
}
LIBRARY_READERS = {
    "pandas_parquet": Reader(
        "import pandas\npandas.read_parquet('p.parquet').v[0]", parquet("p.parquet")
    ),
    "arrow_folder": Reader(
        "import pyarrow.parquet as pq\npq.read_table('parts')['v'][0].as_py()",
        parquet("parts/0.parquet"),
    ),
    "polars_glob": Reader(
        "import polars\npolars.scan_parquet('lake/*.parquet').collect()['v'][0]",
        parquet("lake/0.parquet"),
    ),
    "numpy_text": Reader("import numpy\nint(numpy.loadtxt('n.txt'))", text("n.txt")),
}


def newest(book, n):
    for number in (1, 2):
        path = book.root / f"dated/{number}.txt"
        path.exists() or book.write(f"dated/{number}.txt", str(number))
        os.utime(path, (0, 2000 if number == n else 1000))


def duck(book, n):
    import duckdb

    with duckdb.connect(book.root / "a.duckdb") as connection:
        connection.execute(f"create or replace table t as select {n} as v")


def shell(line):
    return f"import subprocess\nint(subprocess.check_output({line!r}, shell=True))"


# Seen under either way of tracing, with nothing declared.
FRESH_PYTHON_READERS = {
    "spawned": Reader(
        "import multiprocessing, pathlib\npool = multiprocessing.get_context('spawn').Pool(1)\n"
        "int(pool.apply(pathlib.Path('spawned.txt').read_text))",
        text("spawned.txt"),
    ),
    "loky": Reader(
        "import joblib\nload = joblib.delayed(lambda: __import__('only_there').V)\n"
        "joblib.Parallel(n_jobs=2)([load()])[0]",
        text("only_there.py", "V = {}"),
    ),
    "newest": Reader(
        "import glob, os\nint(open(max(glob.glob('dated/*'), key=os.path.getmtime)).read())", newest
    ),
}
# Seen by the kernel; without it, these get a notice and run every time.
NATIVE_READERS = {
    "connection": Reader(
        "import sqlite3\nsqlite3.Connection('c.db').execute('select v from t').fetchone()[0]",
        database("c.db"),
    ),
    "polars_sql": Reader(
        "import polars\npolars.sql(\"select v from read_csv('s.csv')\").collect()['v'][0]",
        text("s.csv", "v\n{}\n"),
    ),
    "arrow_fs": Reader(
        "import pyarrow.fs\nint(pyarrow.fs.LocalFileSystem().open_input_file('fs.txt').read())",
        text("fs.txt"),
    ),
    "xml": Reader(
        "import lxml.etree\nint(lxml.etree.ElementTree(file='a.xml').getroot().text)",
        text("a.xml", "<v>{}</v>"),
    ),
    "duck": Reader(
        "import duckdb\nduckdb.connect('a.duckdb').sql('from t').fetchall()[0][0]", duck
    ),
    "under_joblib": Reader(
        "import joblib, subprocess\ncat = joblib.delayed(subprocess.check_output)\n"
        "int(joblib.Parallel(n_jobs=1)([cat('cd j; cat x', shell=True)])[0])",
        text("j/x"),
    ),
    "piped": Reader(shell("cd deep && cat ./x | tr -d a"), text("deep/x")),
    "counted": Reader(shell("ls counted | wc -l"), files("counted")),
    "tested": Reader(shell("test -e mark && echo 2 || echo 1"), present_when_two("mark")),
    "executed": Reader(
        shell("tools/say"), lambda book, n: book.write("tools/say", f"echo {n}").chmod(0o755)
    ),
}

if ON_WINDOWS:  # These need a Unix shell, `fork` or a symbolic link.
    READERS["declared"] = READERS["declared"]._replace(code=shell("type hidden\\x"))
    for each in ("linked", "forked", "needed"):
        del READERS[each]
    for each in ("under_joblib", "piped", "counted", "tested", "executed"):
        del NATIVE_READERS[each]
    NATIVE_READERS["typed"] = Reader(shell("cd deep && type x"), text("deep/x"))


def fill(book, readers):
    for name, reader in readers.items():
        *lines, expression = reader.code.split("\n")
        book.analysis(name, "\n".join([*lines, f"return {{'v': {expression}}}"]), reader.extra)
        reader.put(book, 1)
    book.write("docs/index.md", " ".join(f"{name}={{{{ {name}.v }}}};" for name in readers))


def shown(values):
    return " ".join(f"{name}={value};" for name, value in values.items())
