"""After any sequence of edits, deletions, kills and builds at once, a warm build is a clean one,
and both give what the code gives when nothing traces it."""

import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

import pytest

from tests.engine.changes import (
    FRESH_PYTHON_READERS,
    NATIVE_READERS,
    READERS,
    Reader,
    fill,
    present_when_two,
    shell,
    text,
)
from tests.engine.runs import Run, untraced
from tests.support import ON_WINDOWS

if ON_WINDOWS:
    pytest.skip("the model uses a Unix shell and symbolic links", allow_module_level=True)

CHOSEN = ("own_file", "indirect", "optional", "data", "exists", "globbed", "sqlite")
CHOSEN += ("spawned", "connection", "piped")
MODELLED = {name: (READERS | FRESH_PYTHON_READERS | NATIVE_READERS)[name] for name in CHOSEN}
FOLDERS = ("/var/tmp", "/run", "/var/cache", "/dev/shm", "/opt", "/usr/local/share")
NAMES = ("sales-journal", "a-shm", "a-wal", "fontconfig/a", "fontlist-v1", "pyvenv.cfg", "lib.so.1")
NAMES += (".git/a", "b/.ashcore/a", "hosts", "a.pth", "python3")
WITH_SIGNALS = "for i in $(seq 40); do true & [ -e {0} ] || echo MISS; done; wait; cat {0}"
BUILD = """
import pathlib
from ashcore.engine.schedule.runner import Runner
from ashcore.engine.settings import Settings
Runner(pathlib.Path.cwd(), Settings(), print).run()
"""
TOTAL = """
    with open("scratch", "w") as file:
        file.write(str(ashcore.result("data")["v"] + ashcore.result("piped")["v"]))
    return {"v": int(open("scratch").read())}
"""


def start_build(book):
    """Returns once it has work to do, or has ended."""
    build = subprocess.Popen([sys.executable, "-uc", BUILD], cwd=book.root, stdout=subprocess.PIPE)
    any(line.startswith(b"running") for line in build.stdout)
    return build


@pytest.fixture
def folders(book, tmp_path, monkeypatch):
    """In the book, beside it, in a hidden folder at home, and wherever else this user may write."""
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    with ExitStack() as stack:
        writable = (each for each in FOLDERS if os.access(each, os.W_OK))
        made = [stack.enter_context(tempfile.TemporaryDirectory(dir=each)) for each in writable]
        yield ["here", "../beside", str(tmp_path / "home/.hidden"), *made]


def link_at(path):
    def put(book, n):
        link = book.root / path
        link.parent.mkdir(parents=True, exist_ok=True)
        link.unlink(missing_ok=True)
        link.symlink_to(str(n))

    return put


def readers_anywhere(chance, folders):
    """Each name is in some folder and is read in some way, and each folder and way is used."""
    ways = [
        lambda p: Reader(f"int(open({p!r}).read())", text(p)),
        lambda p: Reader(shell(f"cat {p}"), text(p)),
        lambda p: Reader(shell(WITH_SIGNALS.format(p)), text(p)),
        lambda p: Reader(shell(f"test -e {p} && echo 2 || echo 1"), present_when_two(p)),
        lambda p: Reader(shell(f"readlink {p}"), link_at(p)),
        lambda p: Reader(
            shell(f"expr 1 + $(ls {Path(p).parent} 2>/dev/null | wc -l)"), present_when_two(p)
        ),
    ]
    some_ways, places = (chance.sample(each, len(each)) * len(NAMES) for each in (ways, folders))
    return {
        f"anywhere{at}": some_ways[at](f"{places[at]}/{at}/{name}") for at, name in enumerate(NAMES)
    }


def readers_of_variables(book, monkeypatch):
    """A script reads each. The second describes the login, so it counts only by being named."""

    def reader(name):
        book.write(f"{name}.sh", f"echo ${name}")
        return Reader(shell(f"sh {name}.sh"), lambda _, n: monkeypatch.setenv(name, str(n)))

    return {"year": reader("YEAR"), "user": reader("USER")}


def stored(run):
    """All that a site could show of a run. The digest of a variable is salted afresh each time."""
    return {
        id_: (each.result, {i for i in each.inputs if i.kind in ("file", "source")}, each.uses)
        for id_, each in run.outcomes.items()
    }


def test_a_warm_build_equals_a_clean_one_and_an_untraced_one(
    book, kept_pool, tracing, folders, monkeypatch
):
    chance = random.Random(tracing)
    readers = MODELLED | readers_anywhere(chance, folders) | readers_of_variables(book, monkeypatch)
    fill(book, readers)
    book.analysis("total", TOTAL, top="import ashcore")
    model, waiting = dict.fromkeys(readers, 1), []

    def edit():
        """Every reader gets its turn."""
        waiting.extend(chance.sample([*readers], len(readers)) if len(waiting) < 6 else ())
        for name in (waiting.pop(0) for _ in range(6)):
            model[name] = 3 - model[name]
            readers[name].put(book, model[name])

    def comment():
        file = f"{chance.choice(CHOSEN[1:])}_code.py"
        book.write(file, f"# {chance.random()}\n{book.read(file)}".encode())

    def delete():
        files = sorted(book.root.glob(".ashcore/**/*.json"))
        for path in [*chance.sample(files, len(files) // 4), book.root / "scratch"]:
            path.unlink(missing_ok=True)

    def kill():
        edit()
        with start_build(book) as build:
            time.sleep(chance.uniform(0, 0.3))
            build.kill()

    def build_twice_at_once():
        edit()
        with start_build(book) as build:
            edit()
            Run(book)
            build.communicate()
            assert build.returncode == 0

    steps = [edit, comment, delete, kill, build_twice_at_once] * 2
    for step in [edit, *chance.sample(steps, len(steps))]:
        step()
        warm = Run(book)
        assert warm.values == model | {"total": model["data"] + model["piped"]}, step.__name__
    shutil.rmtree(book.root / ".ashcore")
    assert stored(warm) == stored(Run(book, pool=None))
    plain = readers.keys() - {"own_file"}
    assert untraced(book, plain) == {name: model[name] for name in plain}
