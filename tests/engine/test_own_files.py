"""Files that a task writes: its own caches, and those that other tasks or pages read."""

import os
import pickle
import re
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from ashcore.engine.cache.own_caches import cached_names
from tests.books import Book, eventually
from tests.engine.runs import Run
from tests.support import link_or_skip

KEEPS_A_PICKLE = """
import glob, os, pickle
from helper import weigh
RATE = 2

def unused():
    return "a"

def total():
    if os.path.exists("PLACE"):
        return pickle.load(open("PLACE", "rb"))
    found = sum(weigh(open(name).read()) for name in glob.glob("data/*")) * RATE
    with open("PLACE", "wb") as file:
        pickle.dump(found * int(os.getenv("FACTOR", 1)), file)
    return found

def analyse(label="b"):
    v = total()
    return {"v": v, "later": "c"}
"""
STALE_AFTER = {
    "data/a changed": lambda book: book.write("data/a", "xyz"),
    "the list of files in data/ changed": lambda book: book.write("data/b", "z"),
    "the code that made it, in a.py, changed": lambda book: book.replace("a.py", "= 2", "= 3"),
    "the code that made it, in helper.py,": lambda book: book.replace("helper.py", "len", "hash"),
    "the arguments in config/analyses/a.yml changed": lambda book: book.write(
        "config/analyses/a.yml", "run: a:analyse\nwith: {label: d}"
    ),
}


def keeping_book(book, place="all.pkl"):
    book.write("a.py", KEEPS_A_PICKLE.replace("PLACE", place))
    book.write("helper.py", "def weigh(text): return len(text)")
    book.write("config/analyses/a.yml", "run: a:analyse")
    book.write("data/a", "xy")
    assert Run(book).values == {"a": 4}


@pytest.mark.parametrize("cause", STALE_AFTER)
def test_a_kept_file_that_has_gone_stale_is_an_error(book, kept_pool, cause):
    keeping_book(book)
    book.replace("a.py", '"c"', '"edited"')
    book.replace("a.py", '"a"', '"edited"')
    book.replace("a.py", "import glob,", "import csv, glob,")
    assert (Run(book).values, Run(book).ran) == ({"a": 4}, [])
    STALE_AFTER[cause](book)
    failure = Run(book).values["a"]
    assert "it read back all.pkl, in which an earlier run kept results" in failure
    assert cause in failure
    (book.root / "all.pkl").unlink()
    assert Run(book).outcomes["a"].result


def test_a_kept_file_beside_the_book_and_a_variable_behind_it(book, tracing, monkeypatch):
    keeping_book(book, "../all.pkl")
    monkeypatch.setenv("FACTOR", "2")
    assert "since then the environment variable FACTOR changed" in Run(book).values["a"]
    book.write("config/analyses/a.yml", "run: a:analyse\nmax_age: 1h")
    run = Run(book)
    assert (run.values, bool(run.outcomes["a"].computed_at)) == ({"a": 4}, True)


def test_only_the_cells_that_ran_before_a_file_was_kept_count(book):
    page = """
        ```{python}
        import os
        rate = 2
        ```
        ```{python}
        if not os.path.exists("n.txt"):
            with open("n.txt", "w") as file:
                file.write(str(rate))
        n = int(open("n.txt").read()) + 10
        ```
        ```{python}
        m = n + 100
        ```
        {{ m }}
    """
    book.write("docs/index.md", page.replace("+ 100", "+ undefined"))
    assert "NameError" in book.failed_build()
    book.write("docs/index.md", page.replace("+ 10\n", "+ 20\n"))
    book.build()
    assert book.text().endswith("122")
    book.replace("docs/index.md", "rate = 2", "rate = 3")
    assert "it read back docs/n.txt" in book.failed_build()


def test_joblibs_cache_cannot_hide_a_change(book, kept_pool):
    top = """
        import joblib
        RATE = 1
        @joblib.Memory("kept", verbose=0).cache
        def count():
            return len(open("d.txt").read()) * RATE
    """
    book.analysis("a", "n = count()\nreturn {'v': n + 0}", top=top)
    book.write("d.txt", "ab")
    Run(book)
    book.replace("a_code.py", "+ 0", "+ 1")
    assert (Run(book).values, Run(book).ran) == ({"a": 3}, [])
    book.write("d.txt", "abc")
    assert "it read back kept/joblib, in which" in Run(book).values["a"]
    shutil.rmtree(book.root / "kept")
    assert Run(book).values == {"a": 4}
    book.replace("a_code.py", "RATE = 1", "RATE = 2")
    assert "the code that made it, in a_code.py, changed" in Run(book).values["a"]
    shutil.rmtree(book.root / ".ashcore")
    assert "no build saw what that was made from" in Run(book).values["a"]


def test_a_cache_that_is_rewritten_in_each_run_cannot_hide_a_change(book, kept_pool):
    body = """
        known = json.load(open("c.json")) if os.path.exists("c.json") else {}
        known.setdefault("n", 2)
        with open("c.json", "w") as file:
            json.dump(known, file)
        return {"v": known["n"]}
    """
    book.analysis("a", body, top="import json, os")
    Run(book)
    book.replace("a_code.py", '["n"]', '["n"] + 1')
    assert Run(book).values == {"a": 3}
    book.replace("a_code.py", "2)", "5)")
    assert "it read back c.json" in Run(book).values["a"]


@pytest.mark.parametrize(
    ("written", "read"),
    [
        ("../data/clean.txt", "int(open('../data/clean.txt').read()[-1])"),
        ("../data/clean.txt", "int(open(os.path.abspath('../data/clean.txt')).read()[-1])"),
        ("data/clean.txt", "int(open('link/clean.txt').read()[-1])"),
        ("made.py", "__import__('made').V"),
    ],
)
def test_a_reader_never_gets_the_file_of_another_run(book, kept_pool, written, read):
    for folder in ("data", "../data"):
        (book.root / folder).mkdir()
    if "link" in written + read:
        link_or_skip(book.root / "link", "data")
    book.write(written, "V = 0")
    body = f"open({written!r}, 'w').write('V = ' + open('rate').read())\nreturn {{}}"
    book.analysis("prep", body)
    book.analysis("report", f"return {{'v': {read}}}", top="import os")
    for rate in (1, 2, 1):
        book.write("rate", str(rate))
        assert Run(book).values["report"] == rate


def test_a_page_never_includes_the_file_of_another_run(book):
    book.replace("mkdocs.yml", "  - footnotes", "  - pymdownx.snippets")
    book.analysis("a", "open('n.md', 'w').write(open('rate').read())\nreturn {}")
    book.write("docs/index.md", '--8<-- "n.md"')
    for rate in "121":
        book.write("rate", rate)
        book.build()
        assert book.text() == rate


def test_a_new_hard_link_to_an_input_is_no_change(tmp_path):
    book = Book(tmp_path)
    book.write("d.txt", "7")
    body = "n = open('d.txt').read()\nopen('read', 'w').close()\ntime.sleep(1)"
    book.analysis("a", f"{body}\nreturn {{'n': n}}", top="import time")
    with ThreadPoolExecutor() as pool:
        building = pool.submit(book.build)
        eventually((tmp_path / "read").exists)
        os.link(tmp_path / "d.txt", tmp_path / "link")
        assert "d.txt changed" not in building.result().log


def test_a_raster_that_gdal_overwrites_is_no_input_unless_it_was_read(book, kept_pool, kernel):
    top = """
        import numpy, rasterio
        def save(n):
            options = {"driver": "GTiff", "width": 1, "height": 1, "count": 1, "dtype": "uint8"}
            with rasterio.open("r.tif", "w", **options) as raster:
                raster.write(numpy.full((1, 1), n), 1)
            return {"v": n}
    """
    for n in (1, 2):
        book.analysis("a", f"return save({n})", top=top)
        assert (Run(book).notices, Run(book).ran) == ({}, [])
    book.analysis(
        "a", "return save(int(rasterio.open('r.tif').read().sum()) + 1)", "max_age: 1h", top
    )
    assert [Run(book).values["a"] for _ in "ab"] == [3, 4]


SAVE = "pickle.dump(1, open({0}, 'wb'))"
OWN_CACHES = {
    "two at once": (
        "n, p = 1, 'a.pkl'\nif not os.path.exists(p): open(p, 'wb').close()\n"
        "return {'v': pickle.load(open(p, 'rb'))}"
    ),
    "an early return": "if os.path.exists('a.pkl'):\n  return load('a.pkl')\n"
    + SAVE.format("'a.pkl'"),
    "a Path": "p = Path('.') / 'a.pkl'\nif not p.is_file():\n  p.write_bytes(b'')\nreturn load(p)",
    "a handler": "try:\n  return load(NAME)\nexcept OSError:\n  " + SAVE.format("NAME"),
    "a format": "p = f'{NAME[0]}.pkl'\nif Path(p).exists():\n  return load(p)\nFRAME.to_pickle(p)",
    "a helper": "return cached(os.path.join('.', NAME))",
}
ONLY_DATA = {
    "optional": "return load(NAME) if os.path.exists(NAME) else " + SAVE.format("'b.pkl'"),
    "a download": "if not Path(NAME).exists():\n  download().save(NAME)\nreturn load(NAME)",
    "beside a cache": "return load(NAME) if NAME else cached('b.pkl')",
}
LOADS = f"""
import os, pickle
from pathlib import Path
NAME = "a.pkl"
def load(path):
    return {{"v": pickle.load(open(path, "rb"))}}
def cached(file):
    if not os.path.exists(file):
        {SAVE.format("file")}
    return load(file)
"""


def test_a_kept_file_that_no_build_saw_made_is_refused_and_data_is_not(book):
    book.write("a.pkl", pickle.dumps(7))
    bodies = {re.sub(" ", "_", name): body for name, body in (OWN_CACHES | ONLY_DATA).items()}
    for name, body in bodies.items():
        book.analysis(name, body, top=LOADS)
    values = [*map(Run(book).values.get, bodies)]
    assert values[len(OWN_CACHES) :] == [7] * len(ONLY_DATA)
    assert [each for each in values[: len(OWN_CACHES)] if "no build saw" not in str(each)] == []


def test_a_kept_file_is_checked_whoever_made_it(book, kept_pool):
    keeping_book(book)
    book.write("all.pkl", pickle.dumps(5))
    assert "no build saw" in Run(book).values["a"]
    (book.root / "all.pkl").unlink()
    assert Run(book, cache_folder=book.root / "as verify has").values == {"a": 4}
    book.write("config/analyses/b.yml", "run: a:analyse")
    assert Run(book).values == {"a": 4, "b": 4}
    book.write("other.py", "def analyse(): return {'v': 0}")
    book.write("config/analyses/a.yml", "run: other:analyse")
    book.write("data/a", "xyz")
    assert "data/a changed" in Run(book).values["b"]


def test_tasks_that_share_a_folder_or_a_joblib_store_do_not_use_each_other(book):
    top = "import joblib, os\nmemory = joblib.Memory('kept', verbose=0)"
    for name in "ab":
        body = f"os.path.isdir('out') or os.mkdir('out')\nopen('out/{name}', 'w').close()"
        book.analysis(name, f"{body}\nreturn {{'v': memory.cache(ord)({name!r})}}", top=top)
    run = Run(book, 1)
    assert (run.values, [each.uses for each in run.outcomes.values()]) == (
        {"a": 97, "b": 98},
        [[], []],
    )


def test_the_log_names_the_variable_that_a_program_may_have_read(book, kernel, monkeypatch):
    book.analysis("a", "return {'v': os.system('true')}", top="import os")
    Run(book)
    monkeypatch.setenv("YEAR", "2020")
    assert "the environment changed in YEAR," in Run(book).log


PREPARES = """
    ```{python}
    open("../clean.txt", "w").write(open("../raw.txt").read());
    ```
"""
STOPS_WRITING = {
    "renamed": lambda book: book.replace("docs/prepare.md", "clean.txt", "tidy.txt"),
    "deleted": lambda book: (book.root / "docs/prepare.md").unlink(),
    "a draft": lambda book: book.replace("mkdocs.yml", "plugins", "draft_docs: prep*\nplugins"),
}


def leftover_book(book):
    book.write("raw.txt", "100")
    book.write("docs/prepare.md", PREPARES)
    book.write("docs/index.md", "```{python}\nn = open('../clean.txt').read()\n```\nIs {{ n }}.")
    book.build("--strict")


@pytest.mark.parametrize("how", STOPS_WRITING)
def test_a_file_that_nothing_writes_any_longer_is_refused_once_it_is_stale(book, how):
    leftover_book(book)
    STOPS_WRITING[how](book)
    if how != "renamed":
        book.build("--strict")
    book.write("raw.txt", "200")
    cause = (
        "clean.txt, which 'prepare-md' made and no longer writes, and since then raw.txt changed"
    )
    assert cause in book.failed_build()
    assert cause in book.ashcore("run", "docs/index.md").log
    book.write("clean.txt", "300")  # the author's own data from now on
    book.build("--strict")
    assert "Is 300." in book.text()


def test_a_preview_notices_that_a_leftover_file_has_gone_stale(book):
    leftover_book(book)
    STOPS_WRITING["deleted"](book)
    with book.serve() as server:
        server.wait_for("Is 100.")
        book.write("raw.txt", "200")
        assert "Is 100." not in server.wait_for("no longer writes")


def test_a_deleted_file_that_a_page_may_include_is_written_again(book):
    book.analysis("a", "open('part.md', 'w').write('Text')\nreturn {}")
    Run(book)
    (book.root / "part.md").unlink()
    assert (Run(book).ran, book.read("part.md")) == (["a"], "Text")


@pytest.mark.parametrize(
    ("file", "page"),
    [
        ("docs/chart.svg", "![](../chart.svg)"),
        ("docs/part/total.txt", '<a href="../total.txt">total</a>'),
        ("total.md", '--8<-- "total.md"'),
    ],
)
def test_a_page_may_not_show_a_stale_file_that_the_book_no_longer_writes(book, file, page):
    book.replace("mkdocs.yml", "  - footnotes", "  - pymdownx.snippets")
    book.write("docs/part/page.md", page)
    book.write("raw.txt", "2")
    book.analysis(
        "a", f"n = open('raw.txt').read()\nif n == '2': open('{file}', 'w').write(n)\nreturn {{}}"
    )
    book.build("--strict")
    book.write("raw.txt", "3")
    cause = f"docs/part/page.md: it shows {file}, which 'a' made and no longer writes"
    assert cause in book.failed_build()
    assert cause in book.ashcore("verify", "site").stdout.replace("\n", " ")
    book.settings(f"publish_files: [{file}]")
    book.build("--strict")


def test_a_file_that_an_earlier_run_left_is_not_counted_in_a_listing(book, kept_pool):
    code = "for n in {}: open(f'{{n}}.csv', 'w').close()\nreturn {{'v': len(glob.glob('*.{}'))}}"
    book.analysis("a", code.format([1, 2], "csv"), top="import glob")
    assert Run(book).values["a"] == 2
    book.analysis("a", code.format([1], "tsv"), top="import glob")
    assert Run(book).values["a"] == 0
    book.analysis("a", code.format([1], "csv"), top="import glob")
    assert "it read back 2.csv" in Run(book).values["a"]


def test_a_cache_is_found_among_variables_that_are_given_to_each_other():
    """A library that is imported from outside site-packages has thousands of such lines."""
    swaps = "".join(f"a{i} = a{j}\n" for i in range(60) for j in range(60))
    code = f"{swaps}a7 = 'fit.pkl'\nif not os.path.exists(a0):\n    joblib.dump(1, a0)"
    assert [each.pattern for each in cached_names([code])] == [r"fit\.pkl$"]
