import json
import shutil

import pytest

from tests.books import Book, part_of_the_real_book
from tests.review.example import example_book


@pytest.fixture
def committed(tmp_path):
    return example_book(tmp_path / "book")


def diff(book, *options, status=0):
    done = book.ashcore("diff", "HEAD", "--json", *options)
    assert done.returncode == status, done.log
    return json.loads(done.stdout)


def test_no_change_reuses_the_cache_and_leaves_the_tree_alone(committed):
    committed.build()
    committed.replace("docs/index.md", "First", "Edited")
    committed.write("untracked.txt", "")
    before = committed.git("status", "--porcelain"), (committed.root / ".git/index").read_bytes()
    done = committed.ashcore("diff", "HEAD", "--exit-code")
    assert (done.returncode, done.ran) == (0, [])
    assert done.stdout.startswith("No changes since HEAD")
    assert (committed.root / ".git/index").read_bytes() == before[1]
    assert committed.git("status", "--porcelain") == before[0]


def test_a_change_that_breaks_a_claim(committed):
    committed.build()
    committed.replace("spec.json", "35", "29")
    report = diff(committed, "--html", "out/diff.html", status=1)
    assert report["sentences"][0] == {
        "place": "docs/index.md:3",
        "expression": "a.n",
        "old": "35",
        "new": "29",
        "old_sentence": "There are 35 of them, which is many.",
        "new_sentence": "There are 29 of them, which is many.",
    }
    assert [(c["place"], c["old"], c["new"], c["sentence"]) for c in report["claims"]] == [
        ("docs/index.md:6", True, False, "That is more than thirty.")
    ]
    assert report["cells"] == [
        {"key": "a.table", "index": 1, "row": "n", "column": "v", "old": 35, "new": 29}
    ]
    assert [value["key"] for value in report["values"]] == ["a.n", "a"]  # nothing volatile
    assert committed.read("out/diff.html").count("<img ") == 2

    text = committed.ashcore("diff", "HEAD").stdout
    assert "docs/index.md:6: was true, now FALSE: a.n > 30" in text
    assert "    + There are 29 of them, which is many.\n" in text
    markdown = committed.ashcore("diff", "HEAD", "--markdown", "--figures", "out").stdout
    assert "| a.table | n | v | 35 | 29 |\n" in markdown
    assert "(<out/a.chart.old.svg>)" in markdown
    assert 'data-value="29"' in committed.read("out/a.chart.new.svg")


def test_a_harmless_change_is_no_finding_unless_asked(committed):
    committed.replace("spec.json", "35", "36")
    committed.analysis("added", "return {}")
    (committed.root / "config/analyses/other.yml").unlink()
    report = diff(committed)
    assert (report["changed"], report["added"], report["removed"]) == (True, ["added"], ["other"])
    diff(committed, "--exit-code", status=1)


def test_a_value_that_becomes_empty_is_quoted_without_its_boxs_title(book):
    book.analysis("a", "return {'v': ['x']}")
    book.write("docs/index.md", "!!! note\n    Missing: {{ a.v }}.")
    book.commit()
    book.analysis("a", "return {'v': []}")
    (change,) = diff(book)["sentences"]
    assert (change["old_sentence"], change["new_sentence"]) == ("Missing: x.", "Missing: .")


def test_a_failed_side_is_not_compared(committed):
    committed.analysis("other", "raise KeyError('k')")
    assert "in the working tree" in diff(committed, status=1)["not_compared"]["other"]


def test_it_sees_an_edit_under_ashcore_games(tmp_path):
    book = part_of_the_real_book(tmp_path, ["mechanics/randomness.md"], ["randomness"])
    book.commit()
    book.replace("ashcore/games/generator.py", "48271", "16807")
    report = json.loads(book.ashcore("diff", "HEAD", "--json").stdout)
    assert any(change["old"] == "10020" for change in report["sentences"])


def test_a_book_in_a_sub_folder_with_editable_code_and_ignored_data(tmp_path):
    repository, book = Book(tmp_path, config=None), Book(tmp_path / "book")
    repository.write("src/library.py", "V = 1")
    book.env["PYTHONPATH"] = str(tmp_path / "src")
    book.write("out/data", "10")
    book.analysis("a", "import library\nreturn {'v': library.V + int(open('out/data').read())}")
    repository.commit()
    repository.write("src/library.py", "V = 2")
    assert diff(book)["values"] == [{"key": "a.v", "kind": "value", "old": 11, "new": 12}]


def test_both_sides_see_what_git_does_not_keep(book, tmp_path):
    book.write("out/1.txt", "1")
    book.write("out/2.txt", "2")
    book.write("../beside/n", "10")
    (book.root / "linked").symlink_to("../beside")
    body = "len(glob.glob('out/*')) + int(open('linked/n').read()) + int(open('out/%d.txt').read())"
    book.analysis("a", f"return {{'v': {body % 1}}}", top="import glob")
    book.analysis("b", "return {'v': open('out/deep/old').read()}")
    book.write("out/deep/old", "same")
    book.commit()
    book.analysis("a", f"return {{'v': {body % 2}}}", top="import glob")
    book.analysis("b", "return {'v': 'same'}")
    assert diff(book)["values"] == [{"key": "a.v", "kind": "value", "old": 14, "new": 15}]


def test_a_submodule_is_compared_at_its_recorded_commit(book):
    data = Book(book.root / "data", config=None)
    data.write("n", "1")
    data.commit()
    book.analysis("a", "return {'v': open('data/n').read()}")
    book.commit()
    data.write("n", "2")
    assert diff(book)["values"] == [{"key": "a.v", "kind": "value", "old": "1", "new": "2"}]


def test_code_that_reaches_into_the_working_tree_is_not_taken_for_unchanged(book):
    book.analysis("a", f"return {{'v': open({str(book.write('n', '1'))!r}).read()}}")
    book.commit()
    book.write("n", "2")
    assert "it read n from the working tree" in diff(book, status=1)["not_compared"]["a"]


def test_an_unknown_ref_or_no_repository_is_refused(committed):
    done = committed.ashcore("diff", "nope")
    assert (done.returncode, "'nope' is not a commit" in done.stderr) == (2, True)
    shutil.rmtree(committed.root / ".git")
    done = committed.ashcore("diff", "HEAD")
    assert (done.returncode, "not a git repository" in done.stderr) == (2, True)
