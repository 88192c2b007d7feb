"""Random edits, freezes and pulls. A clone without the data or the packages is right, or fails."""

import os
import random
import shutil
import sysconfig
import venv
from pathlib import Path

import pytest

from tests.books import Book
from tests.frozen.checkouts import clone_of, freeze
from tests.support import needs_unix

PAGES = ("", "cells", "light")
TAGS = [
    "{{ fit.total }}",
    "{{ fit.total | fixed(2) }}",
    "{{ fit.items | length }}",
    "{{ fit.items[0] }}",
    "{{ fit.total * cheap.rate }}",
    "{{ after.half }}",
    "{{ cheap.rate }}",
    "{% for x in fit.items %}{{ x + 1 }} {% endfor %}",
    "{% for x in fit.items[1:] %}{{ x + 1 }} {% endfor %}",
    "{% set k = 1 %}{{ fit.items[k] }}",
    "{% set k = 2 %}{{ fit.items[k] }}",
    "{% if fit.total % 2 %}odd{% else %}even {{ fit.items[-1] }}{% endif %}",
]
SENTENCES = ["{{ n }}", "{{ n + 1 }}", "{{ max(xs) }}", "{{ xs[0] }}", "{{ xs | length }}"]


@pytest.fixture(scope="module")
def python_without_tabulate(tmp_path_factory):
    folder = tmp_path_factory.mktemp("venv")
    venv.create(folder, symlinks=True)
    (packages,) = folder.glob("lib/*/site-packages")
    for each in Path(sysconfig.get_path("purelib")).iterdir():
        if not each.name.startswith("tabulate"):
            (packages / each.name).symlink_to(each)
    return folder / "bin/python"


class Author:
    """Holds the book's state as a few numbers, and writes its files from them."""

    def __init__(self, book, chance):
        self.book, self.chance = book, chance
        self.code = dict.fromkeys(["module", "argument", "public", "cell", "cheap", "after"], 1)
        self.data = {"fit": 1, "cells": 1}
        self.tags, self.sentences, self.prose = chance.sample(TAGS, 5), SENTENCES[:3], 0
        book.commit()
        book.write(".gitignore", "site/\n__pycache__/\nprivate/\nout/\n")
        self.write()
        book.commit()

    def write(self):
        book, code = self.book, self.code
        write_data(book, self.data)
        book.write("public.txt", str(code["public"]))
        book.write("helper.py", f"SCALE = {code['module']}")
        book.write(
            "fitting.py",
            """\
            import glob, os, tabulate, helper
            def fit(shift):
                files = sorted(glob.glob("private/f*"))
                items = [int(open(each).read()) * helper.SCALE for each in files]
                items = [each + shift + int(open("public.txt").read()) for each in items] or [0] * 3
                os.makedirs("out", exist_ok=True)
                open("out/total.txt", "w").write(str(sum(items)))
                return {"items": items, "total": sum(items)}
            """,
        )
        book.write(
            "config/analyses/fit.yml", f"run: fitting:fit\nwith: {{shift: {code['argument']}}}"
        )
        book.analysis("cheap", f"return {{'rate': {code['cheap']}}}")
        half = f"ashcore.result('fit')['total'] / 2 + {code['after']}"
        half += " * len(open('out/total.txt').read())"
        book.analysis("after", f"return {{'half': {half}}}", top="import ashcore")
        book.write("docs/index.md", f"Words {self.prose}. " + " ; ".join(self.tags))
        cell = "import os, tabulate\nfile = '../private/cells.txt'\n"
        cell += "n = int(open(file).read()) if os.path.exists(file) else 0\n"
        cell += f"xs = [n, {code['cell']}]"
        book.write("docs/cells.md", f"```{{python}}\n{cell}\n```\n\n" + " ; ".join(self.sentences))
        book.write("docs/light.md", f"{self.prose} {{{{ cheap.rate }}}}")

    def edit(self):
        """Make one edit, and return whether a frozen result can be affected."""
        chance = self.chance
        kind = chance.choice(["code", "code", "data", "tags", "tags", "sentences", "prose"])
        if kind in ("code", "data"):
            numbers = getattr(self, kind)
            numbers[chance.choice([*numbers])] = chance.randint(1, 3)
        elif kind == "prose":
            self.prose += 1
        else:
            listed = getattr(self, kind)
            listed[chance.randrange(len(listed))] = chance.choice(
                TAGS if kind == "tags" else SENTENCES
            )
        self.write()
        return kind not in ("prose", "data")


def write_data(book, data):
    shutil.rmtree(book.root / "private", ignore_errors=True)
    book.write("private/cells.txt", str(data["cells"] * 7))
    for at in range(2 + data["fit"]):
        book.write(f"private/f{at}.txt", str(data["fit"] * 10 + at))


def clean_build(clone, data, folder):
    """What the clone's commit shows if all of it is run, on the data of the last freeze."""
    shutil.rmtree(folder, ignore_errors=True)
    clone.git("clone", ".", folder)
    shutil.rmtree(folder / "config/frozen")
    write_data(clean := Book(folder, config=None), data)
    clean.build()
    return [*map(clean.text, PAGES)]


@pytest.mark.parametrize("seed", range(int(os.environ.get("FROZEN_SEEDS", 1))))
@needs_unix
def test_a_clone_shows_the_last_freeze_or_says_why_not(book, python_without_tabulate, seed):
    author = Author(book, chance := random.Random(seed))
    freeze(book)
    book.commit()
    clone, frozen_data, must_build, results = clone_of(book), dict(author.data), True, []
    clone.python = python_without_tabulate
    for _ in range(10 if "FROZEN_SEEDS" in os.environ else 6):
        for _ in range(chance.randint(1, 2)):
            must_build &= not author.edit()
        if chance.random() < 0.5:
            if chance.random() < 0.3:
                shutil.rmtree(book.root / ".ashcore")
            names = chance.choice([[], [], ["fit"], ["docs/cells.md"], ["cheap"]])
            said = freeze(book, *names).stdout
            for task, file in (("fit", "frozen/fit.json"), ("cells", "cells.md.json")):
                frozen_data[task] = author.data[task] if f"{file}:" in said else frozen_data[task]
            must_build = not names
        book.git("add", "--all")
        book.git("commit", "--allow-empty", "--message=Change")
        clone.git("pull", "--quiet")
        done = clone.try_build()
        results.append(done.returncode)
        if done.returncode:
            assert not must_build, done.log
            assert "ashcore freeze" in done.log and "cannot run without" in done.log, done.log
        else:
            expected = clean_build(clone, frozen_data, book.root.parent / "clean")
            assert [*map(clone.text, PAGES)] == expected
    assert set(results) == {0, 1} or seed
