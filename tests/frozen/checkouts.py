"""An author's checkout with private data, and a clone of it without."""

import json
import re
import tempfile

from tests.books import Book

SECRET = "s3cr3t"
PAY = f"name,team,pay\n{SECRET}-a,red,10\n{SECRET}-b,red,21\n{SECRET}-c,blue,7654321\n"
FIT = """\
import csv
from ashcore import Table
with open("private/pay.csv") as file:
    rows = [each | {"pay": int(each["pay"])} for each in csv.DictReader(file)]
teams = {team: [r["pay"] for r in rows if r["team"] == team] for team in ("red", "blue")}
print("fitted")
return {
    "rows": rows,
    "low": min(r["pay"] for r in rows),
    "high": max(r["pay"] for r in rows),
    "teams": {team: {"size": len(pay), "top": max(pay)} for team, pay in teams.items()},
    "table": Table(["team", "size"], [[t, len(pay)] for t, pay in teams.items()], rows[0]["name"]),
    "tables": {r["name"]: Table(["team"], [[r["team"]]], "A team") for r in rows},
}
"""


def author_of(book, page="{{ fit.low }}"):
    book.commit()
    book.write(".gitignore", "site/\n__pycache__/\nout/\nprivate/\n")
    book.write("private/pay.csv", PAY)
    book.analysis("fit", FIT)
    book.write("docs/index.md", page)
    book.commit()
    return book


def freeze(book, *names):
    done = book.ashcore("freeze", *names)
    assert done.returncode == 0, done.log
    return done


def publish(book, *names):
    """Freeze and commit, and return a clone."""
    freeze(book, *names)
    book.commit()
    return clone_of(book)


def clone_of(book, *options):
    root = book.root.parent / "elsewhere/deeper/clone"
    if root.exists():  # Windows cannot delete git's read-only files.
        root.rename(tempfile.mkdtemp(dir=root.parent) + "/old")
    book.git("clone", *options, ".", root)
    return Book(root, config=None)


def frozen_files(book):
    paths = (book.root / "config/frozen").rglob("*.json")
    return {path.relative_to(book.root).as_posix(): path.read_bytes() for path in paths}


def shown_by(book):
    """The site's files, without what says how and when the results were got."""
    files = {}
    for name, content in book.files().items():
        if name.endswith(".html"):
            files[name] = re.sub(rb'(?s)class="ash-provenance">.*?</script>', b"", content)
        elif name.endswith("manifest.json"):
            entries = json.loads(content)["analyses"].items()
            files[name] = {id_: (each["values"], each["uses"]) for id_, each in entries}
        elif not name.startswith("sitemap"):
            files[name] = content
    return files
