import yaml

from ashcore import __version__
from tests.books import Book
from tests.support import ashcore


def test_a_new_book_has_a_value_a_claim_a_table_and_a_chart(tmp_path):
    assert ashcore("new", "my 书", cwd=tmp_path).returncode == 0
    book = Book(tmp_path / "my 书", config=None)
    book.build("--strict")
    assert "can land in 36 ways" in book.text()
    assert all(map(book.page().select_one, (".ash-claim", "figure table", "figure svg")))
    book.replace("docs/index.md", "faces = 2, 6", "faces = 1, 6")  # as its page invites
    assert "docs/index.md:23: the claim" in book.failed_build()


def test_it_writes_a_workflow_and_what_that_installs(tmp_path):
    ashcore("new", tmp_path)
    workflow = yaml.safe_load((tmp_path / ".github/workflows/publish.yml").read_text())
    commands = [step["run"] for step in workflow["jobs"]["build"]["steps"] if "run" in step]
    assert commands[0] == "pip install -r requirements.txt"
    assert commands[-2:] == ["mkdocs build --strict", "ashcore verify site --skip-frozen"]
    assert "ashcore freeze --check" in commands
    requirements = (tmp_path / "requirements.txt").read_text()
    assert "ashcore" in requirements
    assert "file:" not in requirements


def test_it_never_overwrites(tmp_path):
    (tmp_path / "mkdocs.yml").write_text("mine")
    (tmp_path / ".gitignore").write_text("mine")
    done = ashcore("new", tmp_path)
    assert done.returncode == 2
    assert "nothing was written, because these exist already" in done.stderr
    assert sorted(path.name for path in tmp_path.iterdir()) == [".gitignore", "mkdocs.yml"]
    (tmp_path / "mkdocs.yml").rename(tmp_path / "mine.py")
    assert ashcore("new", tmp_path).returncode == 0
    assert (tmp_path / ".gitignore").read_text() == "mine"


def test_version():
    assert ashcore("--version").stdout == f"ashcore, version {__version__}\n"
