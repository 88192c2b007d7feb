import getpass
import hashlib
import json

from tests.books import MATERIAL_CONFIG, Book
from tests.review.example import example_book
from tests.support import needs_unix


def manifest(book):
    return json.loads(book.read("site/results/manifest.json"))


def test_two_clean_builds_of_one_commit_are_identical(tmp_path):
    first = Book(tmp_path / "first", MATERIAL_CONFIG)
    body = """
        print("wrote", os.path.abspath("x"), os.environ["LABEL"][:0])
        figure, axes = matplotlib.pyplot.subplots()
        axes.plot([1, 2], "o-")
        axes.scatter([0, 1], [2, 1], c=[0, 1], s=[9, 90])
        axes.bar([0], [1], hatch="/")
        axes.imshow([[0, 1]])
        return {"order": list({"a", "b", "c", "d"}), "set": {"x", "y", 3}, "plot": figure}
    """
    first.analysis("a", body, top="import os, matplotlib.pyplot")
    first.write("docs/index.md", "{{ a.order }} {{ a.set }}\n\n{{ a.plot }}\n\n{{ output(a) }}")
    first.commit()
    first.git("clone", ".", tmp_path / "deeper/其他 folder")
    second = Book(tmp_path / "deeper/其他 folder", config=None)
    for seed, book in enumerate((first, second), 1):
        book.env |= {"PYTHONHASHSEED": str(seed), "LABEL": f"secret{seed}"}
        book.build("--strict")
    assert first.files() == second.files()
    published = b"".join(data for name, data in first.files().items() if "assets" not in name)
    for private in (str(tmp_path), "secret1", f"/{getpass.getuser()}/"):
        assert private.encode() not in published


def test_the_manifest_records_results_inputs_versions_and_the_commit(tmp_path):
    book = example_book(tmp_path)
    book.build()
    found = manifest(book)
    assert found["format"] == 1
    assert found["git"] == {"commit": book.git("rev-parse", "HEAD"), "dirty": False}
    assert set(found["versions"]) == {"ashcore", "python"}
    entry = found["analyses"]["a"]
    assert entry["values"]["n"] == 35
    assert (book.site / entry["values"]["chart"]["download"]).read_bytes().startswith(b"<svg")
    spec_hash = hashlib.sha256((book.root / "spec.json").read_bytes()).hexdigest()
    assert entry["inputs"]["files"]["spec.json"] == spec_hash
    book.git("config", "status.showUntrackedFiles", "no")
    book.write("docs/new.md", "")
    book.build()
    assert manifest(book)["git"]["dirty"]


@needs_unix
def test_gh_deploy_publishes_a_site_that_verifies(tmp_path):
    book = example_book(tmp_path / "book")
    book.git("init", "--bare", tmp_path / "remote.git")
    book.git("remote", "add", "origin", tmp_path / "remote.git")
    book.git("config", "user.name", "Test")
    book.git("config", "user.email", "test@example.invalid")
    done = book.run("mkdocs", "gh-deploy", "--strict")
    assert done.returncode == 0, done.log
    book.git("clone", "--branch", "gh-pages", tmp_path / "remote.git", tmp_path / "pages")
    assert book.ashcore("verify", tmp_path / "pages").returncode == 0

    published = book.git("ls-remote", "origin")
    book.replace("spec.json", "35", "2")
    assert book.run("mkdocs", "gh-deploy").returncode != 0
    assert book.git("ls-remote", "origin") == published
