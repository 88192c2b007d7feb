"""The book's own folder is kept out of what is published, and nothing else is altered."""

import json
import os
import shutil
import site
from pathlib import Path

import matplotlib
import pytest

from ashcore.engine.cache.places import Places
from ashcore.engine.cache.short_paths import ShortPaths
from tests.books import Book
from tests.engine.runs import Run


@pytest.mark.parametrize(
    ("text", "short"),
    [
        ("wrote /docs/out/a.csv", "wrote out/a.csv"),
        ('File "/docs/a.py", line 3', 'File "a.py", line 3'),
        ("in /docs.", "in .."),
        ("in /docs/ now", "in . now"),
        ("root=/docs", "root=."),
    ],
)
def test_a_path_in_the_book_is_made_relative(text, short):
    assert ShortPaths(Places(Path("/docs"))).in_text(text) == short


@pytest.mark.parametrize("root", ["/docs", "/"])
@pytest.mark.parametrize(
    "text",
    [
        "12/docs/3",
        "/docs2/a",
        "/docs.old/a",
        "/srv/docs/a",
        "https://docs/a",
        "https://a.org/docs/",
    ],
)
def test_text_that_only_holds_the_folders_name_is_kept(root, text):
    assert ShortPaths(Places(Path(root))).in_text(text) == text


def test_a_returned_path_is_published_relative(book):
    book.write("data/a.csv", "1")
    body = "p = os.path.abspath('data/a.csv')\nreturn {'read': [p, p + '.gone'], 'sizes': {p: 1}}"
    book.analysis("a", body, top="import os")
    book.settings("publish: all")
    book.build()
    manifest = book.read("site/results/manifest.json")
    values = {"read": ["data/a.csv", "data/a.csv.gone"], "sizes": {"data/a.csv": 1}}
    assert json.loads(manifest)["analyses"]["a"]["values"] == values
    assert str(book.root) not in manifest


def test_shortening_values_loses_no_key(tmp_path):
    (tmp_path / "a").touch()
    values = {str(tmp_path / "a"): 1, "a": 2}
    assert ShortPaths(Places(tmp_path)).in_json(json.dumps(values)) == {"./a": 1, "a": 2}


def test_another_task_gets_a_path_that_it_can_open(book, monkeypatch, tmp_path):
    monkeypatch.setenv("USERPROFILE" if os.name == "nt" else "HOME", str(tmp_path / "home"))
    paths = [str(book.write(name, name)) for name in ("in", "../beside", "../home/.hidden")]
    book.analysis("a", f"return {{'v': {[*map(os.path.normpath, paths), 'in']}}}")
    body = "*paths, word = ashcore.result('a')['v']\nreturn {'v': [word, *map(read, paths)]}"
    top = "import ashcore, os\nos.chdir('docs')\nread = lambda path: open(path).read()"
    book.analysis("b", body, top=top)
    assert Run(book).values == {
        "a": ["in", "../beside", "~/.hidden", "in"],
        "b": ["in", "in", "../beside", "../home/.hidden"],
    }


def test_packages_are_named_from_their_own_folder_on_windows(tmp_path, monkeypatch):
    packages = tmp_path / "Lib/site-packages"
    packages.mkdir(parents=True)
    monkeypatch.setattr(site, "PREFIXES", [str(tmp_path)])
    monkeypatch.setattr(site, "getsitepackages", lambda: [str(tmp_path), str(packages)])
    assert Places(Path("/docs")).name(str(packages / "thing.py")) == "<site>/thing.py"


def test_a_cache_holds_in_another_folder_for_another_user(book, tmp_path):
    book.write("docs/index.md", "```{python}\nx = 6 * 7\n```\n{{ x }}")
    plot = (
        "import pandas as pd, matplotlib.pyplot as plt\npd.read_csv('../a.csv').plot(); plt.show()"
    )
    book.write("docs/plot.md", f"```{{python}}\n{plot}\n```")
    book.write("a.csv", "a\n1\n")
    top = "import os, pathlib, subprocess, pandas"
    book.analysis("program", "return {'v': subprocess.getoutput('sort a.csv')}", "inputs: []", top)
    book.analysis("at_home", "return {'v': len(pandas.read_csv('~/a.csv'))}", top=top)
    book.analysis("user", "return {'v': pathlib.Path.home().name}", top=top)
    book.analysis("paths", "return {'v': pathlib.Path('a.csv').resolve()}", top=top)

    def log_in(book, user, rows):
        home = tmp_path / user
        book.write(home / "a.csv", "a\n" + "1\n" * rows)
        path = os.pathsep.join([str(book.root / "bin"), str(home / "bin"), os.environ["PATH"]])
        book.env |= {"HOME": str(home), "USERPROFILE": str(home), "USER": user, "TERM": user}
        book.env |= {"PATH": path, "MPLCONFIGDIR": matplotlib.get_cachedir()}

    log_in(book, "one", 1)
    assert len(book.build().ran) == 6
    moved = Book(shutil.copytree(book.root, tmp_path / "two/at/some/depth"), config=None)
    log_in(moved, "two", 2)
    assert moved.build().ran == ["at_home", "paths", "user"]


@pytest.mark.parametrize("test", ["exists", "lexists", "isfile"])
def test_each_test_of_a_path_is_an_input(book, test):
    book.analysis("a", f"return {{'v': os.path.{test}('x')}}", top="import os")
    assert Run(book).values == {"a": False}
    book.write("x", "")
    assert Run(book).values == {"a": True}


def test_a_variable_in_lower_case_and_the_null_device(book, monkeypatch):
    body = "open(os.devnull).read(); open(os.devnull.upper(), 'w') if os.name == 'nt' else 0\n"
    book.analysis("a", body + "return {'v': os.environ.get('rate')}", top="import os")
    monkeypatch.setenv("rate", "1")
    assert (Run(book).values, Run(book).ran) == ({"a": "1"}, [])
    monkeypatch.setenv("rate", "2")
    assert Run(book).values == {"a": "2"}


def test_paths_are_published_with_forward_slashes_on_every_system(book):
    book.write("docs/my files/d.txt", "")
    body = "p = os.path.abspath('docs/my files/d.txt')\nreturn {'v': [p, f'read {p}, {p!r} ok']}"
    book.analysis("a", body, top="import os")
    path = "docs/my files/d.txt"
    assert Run(book).values == {"a": [path, f"read {path}, '{path}' ok"]}


@pytest.mark.skipif(os.name == "nt", reason="making a link needs a privilege there")
def test_a_link_on_the_way_to_the_home_folder_is_an_input(book, tmp_path, monkeypatch, tracing):
    for name in "ab":
        (tmp_path / name / "ann").mkdir(parents=True)
    (link := tmp_path / "homes").symlink_to("a")
    monkeypatch.setenv("HOME", str(link / "ann"))
    book.analysis("a", f"return {{'v': os.readlink({str(link)!r})}}", top="import os")
    assert Run(book).values == {"a": "a"}
    link.unlink()
    link.symlink_to("b")
    assert Run(book).values == {"a": "b"}
