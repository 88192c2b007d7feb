"""Frozen files are a stored format: old ones open, and bad ones get a clear error."""

import json
import shutil

import pytest

from tests.books import Book
from tests.frozen.checkouts import PAY, author_of, freeze, frozen_files
from tests.support import CASES

FILE = "config/frozen/fit.json"


def test_a_book_frozen_in_format_1_builds_without_its_data(tmp_path):
    shutil.copytree(CASES / "frozen-1", tmp_path / "book")
    book = Book(tmp_path / "book", config=None)
    assert book.build("--strict").ran == []
    expected = json.loads(book.read("expected.json"))
    assert {page: book.text(page) for page in expected} == expected


def test_a_bad_file_stops_the_build_and_only_a_newer_one_stops_a_freeze(book):
    freeze(author_of(book))
    good = book.read(FILE)
    lines = good.split("\n")
    merged = "\n".join([*lines[:2], "<<<<<<< HEAD", lines[2], "=======", ">>>>>>> b", *lines[3:]])
    for text, message in [
        (good[:200], f"{FILE}: this frozen result is damaged"),
        ("", "is damaged"),
        ("[]", "is damaged"),
        (good.replace('"low": 10', '"low": 11'), "is damaged, or was edited"),
        (merged, f"{FILE}:3: this frozen result has git's merge marks"),
    ]:
        book.write(FILE, text.encode())
        assert message in book.failed_build()
    for command in (["freeze", "--check"], ["status"]):
        done = book.ashcore(*command)
        assert done.returncode == 2 and "merge marks" in done.log
    freeze(book)
    book.write(FILE, json.dumps(json.loads(book.read(FILE)), indent=4).encode("utf-8-sig"))
    book.build("--strict")
    book.write(FILE, newer := good.replace('"format": 1', '"format": 2').encode())
    assert "format 2, newer than this ashcore reads (1); upgrade" in book.failed_build()
    assert book.ashcore("freeze").returncode == 2 and frozen_files(book)[FILE] == newer


@pytest.mark.parametrize("renames", [0, 1])
def test_a_killed_freeze_leaves_whole_files_and_never_a_mix_that_builds(book, renames):
    author_of(book, "{{ fit.low }} {{ user.n }}")
    book.analysis("user", "return {'n': ashcore.result('fit')['low']}", top="import ashcore")
    freeze(book)
    before = frozen_files(book)
    book.write("private/pay.csv", PAY.replace(",10", ",11"))
    book.write(
        "dying.py",
        f"""\
        import os, sys
        from ashcore.cli import main
        left = [{renames}]
        def die(event, details):
            if event == "os.rename" and "frozen" in os.path.dirname(details[1])[-8:]:
                left[0] -= 1
                if left[0] < 0: os._exit(9)
        sys.addaudithook(die)
        main(["freeze"])
        """,
    )
    assert book.run("dying").returncode == 9
    assert sum(frozen_files(book)[name] != before[name] for name in before) == renames
    (book.root / "private").rename(book.root / "away")
    if renames:
        assert "which was frozen apart from it" in book.failed_build()
    else:
        book.build("--strict")
        assert book.text() == "10 10"
    (book.root / "away").rename(book.root / "private")
    freeze(book)
    assert len([*(book.root / "config/frozen").iterdir()]) == 2


def test_a_tag_that_cannot_be_frozen_is_named_and_nothing_is_written(book):
    author_of(book, "\n{% macro m() %}!{% endmacro %}{{ m() if fit.high else '' }}")
    done = book.ashcore("freeze")
    assert done.returncode == 1 and not frozen_files(book)
    assert "docs/index.md:2 asks for `m() if fit.high else ''`, which cannot be frozen" in done.log
