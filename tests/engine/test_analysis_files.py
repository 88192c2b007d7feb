import json

import pytest

from tests.books import Book

MODULE = """
from pathlib import Path
from ashcore.games.ashdeck import load_game

def f(seeds: list[int], name: str = "", rate: float = 0.0, path: Path | None = None):
    return {"seeds": seeds, "name": name, "rate": rate, "stem": path and path.stem}

def spec(path: str):
    return {"loaded": bool(load_game(path))}
"""
GOOD = "run: m:f\nwith: {seeds: [1]}\n"
BAD = {
    "empty.yml": ("", "empty.yml: the file is empty"),
    "syntax.yml": ("run: [\nm:f", "not valid YAML"),
    "a_list.yml": ("- run", "a_list.yml:1: should be a mapping"),
    "unknown.yml": (GOOD + "timout: 1", ":3: timout: unknown key; did you mean 'timeout'?"),
    "unspaced.yml": ("{run: 'm:f', timeout:5}", ":1: timeout:5: unknown key; did you mean"),
    "blank_need.yml": (GOOD + "needs: ' '", ":3: needs[0]: String should have at least 1 char"),
    "repeated.yml": (GOOD + "run: m:f", "repeated.yml:3: the key 'run' is repeated"),
    "recased.yml": (GOOD + "Run: m:f", "recased.yml:3: Run: the key 'run' is repeated"),
    "twice.json": ('{"run": "m:f",\n"run": "m:f"}', "twice.json:2: the key 'run' is repeated"),
    "tier.yml": (GOOD + "tier: X", "tier.yml:3: tier: should be 'S', 'B', 'P' or 'W', not 'X'"),
    "timeout.yml": (GOOD + "timeout: 0", "timeout.yml:3: timeout: should be greater than 0"),
    "pattern.yml": (GOOD + "volatile_output: ['(']", ":3: volatile_output[0]: is not a regular"),
    "neither.yml": ("tier: S", "neither.yml:1: give either 'run: module:function' or 'script"),
    "path.yml": ("run: lib/m.py:f", "path.yml:1: run: should name a module, as in 'lib.m:f'"),
    "module.yml": ("run: mm:f", "module.yml:1: run: there is no module 'mm'; did you mean 'm'?"),
    "function.yml": ("run: m:spek", ":1: run: m has no function 'spek'; did you mean 'spec'?"),
    "hidden.yml": ("run: signal:f", "hidden.yml:1: run: Python has a module 'signal' of its own"),
    "argument.yml": ("run: m:f\nwith:\n  seed: 1", ":3: with.seed: the function has no such"),
    "lacking.yml": ("run: m:f", "lacking.yml:1: with: the function needs the argument 'seeds'"),
    "type.yml": ("run: m:f\nwith:\n  seeds: [1, x]", ":3: with.seeds[1]: should be a whole number"),
    "script.yml": ("script: n.py", "script.yml:1: script: there is no file n.py"),
    "escape.yml": ("script: m.py\noutputs: {a: ../a}", ":2: outputs.a: should be a path inside"),
    "spec.yml": ("run: m:spec\nwith: {path: bad.json}", "bad.json:1: seed: should be a whole"),
    "my-run.yml": (GOOD, "'my-run' is not a name that a page can write; rename the file to my_run"),
    "01_intro.yml": (GOOD, "rename the file to intro_01.yml"),
    "source.yml": (GOOD, "'source' is reserved; rename the file to source_analysis.yml"),
}


@pytest.fixture(scope="module")
def broken(tmp_path_factory):
    book = Book(tmp_path_factory.mktemp("files"))
    book.write("m.py", MODULE)
    book.write("signal/f.py", "")
    book.write("bad.json", '{"seed": "x"}')
    for file, (text, _) in BAD.items():
        book.write(f"config/analyses/{file}", text)
    book.log = book.failed_build()
    return book


@pytest.mark.parametrize("file", BAD)
def test_a_bad_file_gets_its_place_and_cause(broken, file):
    (line,) = [line for line in broken.log.splitlines() if f"'{file.split('.')[0]}' failed" in line]
    assert BAD[file][1] in line
    assert "Traceback" not in broken.log


@pytest.mark.parametrize("name", ["unknown", "type", "spec", "no_such_analysis"])
def test_run_exits_2_on_unusable_input(broken, name):
    done = broken.ashcore("run", name, "--json")
    assert (done.returncode, done.stdout) == (2, "")
    assert "Traceback" not in done.stderr


def test_a_module_may_have_the_name_of_one_that_python_does_not_need(book):
    book.write("statistics.py", "def f(): return {'v': 1}")
    book.write("config/analyses/a.yml", "run: statistics:f")
    assert json.loads(book.ashcore("run", "a", "--json").stdout) == {"v": 1}


def test_two_files_of_one_name_are_refused(book):
    book.write("config/analyses/a.yml", GOOD)
    book.write("config/analyses/a.json", "{}")
    assert "a.yml: config/analyses/a.json has the same name" in book.failed_build()


def test_files_as_people_save_them(book):
    clean = "run: m:f\nwith:\n  seeds: [010]\n  name: no\n  rate: 1\n  path: d/灯.txt\n"
    as_json = '{"run": "m:f", "with": {"seeds": [10], "name": "no", "rate": 1, "path": "灯"}}'
    forms = {
        "clean.yml": clean.encode(),
        "windows.yaml": b"\xef\xbb\xbf" + clean.replace("\n", "\r\n").encode(),
        "wide.YML": clean.encode("utf-16"),
        "loose.yml": clean.replace("run", "\nRUN ").replace("seeds", "Seeds").encode()
        + b"Tier: b\nneeds:\n",
        "分析.json": as_json.encode("utf-16-be"),
    }
    book.write("m.py", MODULE)
    for file, data in forms.items():
        book.write(f"config/analyses/{file}", data)
    book.write("docs/index.md", "{{ 分析.stem }}")
    book.replace("mkdocs.yml", "plugins:", "extra: {ashcore: {publish: all}}\nplugins:")
    book.build("--strict")
    published = json.loads(book.read("site/results/manifest.json"))["analyses"]
    expected = {"seeds": [10], "name": "no", "rate": 1.0, "stem": "灯"}
    assert [entry["values"] for entry in published.values()] == [expected] * len(forms)
    assert book.text() == "灯"


def test_run_prints_values_and_reuses_them_unless_fresh(book):
    book.analysis("a", "print('hello')\nreturn {'n': 1, 'd': {'k': [1, 2]}}")
    first = book.ashcore("run", "a", "--json")
    assert (json.loads(first.stdout), first.ran) == ({"n": 1, "d": {"k": [1, 2]}}, ["a"])
    again = book.ashcore("run", "a")
    assert again.ran == []
    assert "hello" in again.stdout
    assert "d.k 1, 2" in " ".join(again.stdout.split())
    assert book.ashcore("run", "a", "--fresh").ran == ["a"]
