"""The manual's examples, followed as a reader would follow them."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.books import Book
from tests.support import manual
from tools.reference import PAGES

BLOCK = re.compile(r'(?ms)^(`{3,})(\w+)(?: title="([^"]+)")?\n(.*?)^\1')
EXPECTATIONS = ("It prints", "It fails with")


def follow(page, book):
    """Save each block that is titled with a file, run each `sh` block, and check what it says."""
    book.env["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    for who in ("AUTHOR", "COMMITTER"):
        book.env |= {f"GIT_{who}_NAME": "Test", f"GIT_{who}_EMAIL": "test@example.invalid"}
    blocks = [block[1:] for block in BLOCK.findall(manual(page))]
    for (language, title, text), (_, next_title, expected) in zip(
        blocks, [*blocks[1:], ("", "", "")], strict=True
    ):
        if language == "sh":
            done = subprocess.run(
                ["sh", "-ec", text], cwd=book.root, env=book.environment(), capture_output=True
            )
            printed = " ".join((done.stdout + done.stderr).decode().split())
            assert done.returncode == (next_title == "It fails with"), printed
            assert next_title not in EXPECTATIONS or " ".join(expected.split()) in printed
            book.root /= "".join(re.findall(r"(?m)^cd (.*)", text))
        elif title and title not in EXPECTATIONS:
            book.write(title, text)


def test_the_tutorial(tmp_path):
    book = Book(tmp_path, config=None)
    follow("tutorial.md", book)
    assert "The mean score is 20.0." in Book(book.root, config=None).text("scores")


def test_the_examples_of_analysis_files(book):
    follow("analyses.md", book)
    book.write("docs/index.md", "{{ retire.rows }}")
    book.build("--strict")
    assert book.read("site/results/retire/rows.csv") == "year,balance\n2030,1000.5\n"


@pytest.mark.parametrize(
    "page",
    ["cache.md", "cells.md", "frozen.md", "numbers.md", "privacy.md", "reviewing.md", "slow.md"],
)
def test_the_examples_of_a_page(page, book):
    follow(page, book)


def test_the_table_of_filters(book):
    rows = re.findall(r"(?m)^\| `([\d.]+ \\\| [^`]+)` \| (\S+) \|", manual("pages.md"))
    assert len(rows) == 6
    tags = ("{{ " + expression.replace("\\", "") + " }}" for expression, _ in rows)
    book.write("docs/index.md", " ".join(tags))
    book.build()
    assert book.text().split() == [shown for _, shown in rows]


@pytest.mark.parametrize("name", PAGES)
def test_the_generated_references_are_current(name):
    assert manual(name) == PAGES[name](), "run `make reference`"
