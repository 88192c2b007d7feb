"""Freezes a book on one system, for a build without the data on another. .ci/wine/run calls it.

python -m tests.frozen.exchange freeze|build FOLDER
"""

import sys
from pathlib import Path

from tests.books import Book
from tests.frozen.checkouts import clone_of
from tests.frozen.test_pages import frozen_book

PAGES = ("", "pay", "other")

if __name__ == "__main__":
    step, root = sys.argv[1], Path(sys.argv[2]).resolve() / "book"
    if step == "freeze":
        frozen_book(root)
    else:
        author = Book(root, config=None)
        clone = clone_of(author, "--config", f"core.autocrlf={sys.platform == 'win32'}")
        assert clone.build("--strict").ran == []
        assert [*map(clone.text, PAGES)] == [*map(author.text, PAGES)]
        assert clone.ashcore("verify", author.site, "--skip-frozen").returncode == 0
        print(f"A book frozen on the other system builds and verifies on {sys.platform}.")
