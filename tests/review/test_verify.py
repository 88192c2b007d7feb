import json
import shutil

import pytest

from tests.books import Book, static_server
from tests.review.example import example_book
from tests.support import CASES


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    book = example_book(tmp_path_factory.mktemp("verify") / "book")
    book.build("--strict")
    return book


@pytest.fixture
def built(original, tmp_path):
    return Book(shutil.copytree(original.root, tmp_path / "book"), config=None)


def verify(book, *options, site="site", status=1):
    done = book.ashcore("verify", site, "--json", *options)
    assert done.returncode == status, done.log
    return json.loads(done.stdout)


def brief(report):
    return [(m["key"], m["pages"], m["published"], m["reproduced"]) for m in report["mismatches"]]


def test_an_untouched_site_verifies_without_the_cache(built):
    done = built.ashcore("verify", "site")
    assert (done.returncode, done.ran) == (0, ["a", "other"]), done.log
    assert "volatile, skipped: timing.ms, table.ms, output /elapsed" in done.stdout
    assert "Verified: 2 of 2 analyses" in done.stdout
    assert "tolerance of 1e-09" in done.stdout


def test_a_site_verifies_at_a_url_under_a_sub_path(built):
    with static_server(built.root) as url:
        assert verify(built, site=f"{url}site", status=0)["ok"]
        assert "no manifest" in built.ashcore("verify", f"{url}nothing/").stderr
    assert built.ashcore("verify", url).returncode == 2


def test_a_changed_spec_is_named_with_page_key_values_and_input(built):
    built.replace("spec.json", "35", "29")
    report = verify(built, "--html", "report.html")
    page = ["docs/index.md"]
    assert brief(report)[:4] == [
        ("a.n", page, 35, 29),
        ("a.table.1.v", page, 35, 29),
        ("a.chart", page, "marks at 35", "marks at 29"),
        ("a", page, "n is 35", "n is 29"),
    ]
    assert "the claim `a.n > 30` is false: a.n is 29" in brief(report)[4][3]
    assert report["analyses"]["a"]["differs"] == ["spec.json differs"]
    assert [each["status"] for each in report["analyses"].values()] == ["mismatch", "verified"]
    assert built.read("report.html").count('<img src="data:image/svg+xml') == 2
    assert "spec.json differs" in built.ashcore("verify", "site").stdout


@pytest.mark.parametrize(
    ("file", "old", "new", "key", "place"),
    [
        ("index.html", ">35</span>", ">36</span>", "a.n", "docs/index.md:3"),
        ("index.html", ">35</span>", ">35</span>0", "", "docs/index.md"),
        ("index.html", ">135<", ">136<", "a.n", "docs/index.md:12"),
        ("index.html", "x = 235", "x = 236", "", "docs/index.md"),
        ("index.html", ">35</td>", ">36</td>", "a.table", "docs/index.md:8"),
        ("index.html", 'data-value="35"', 'data-value="36"', "a.chart", "docs/index.md:10"),
        ("index.html", ">35</text>", ">36</text>", "a.chart", "docs/index.md:10"),
        ("index.html", "more than thirty", "less than thirty", "a.n", "docs/index.md:6"),
        ("index.html", "n is 35\nelapsed", "n is 36\nelapsed", "a", "docs/index.md:14"),
        ("index.html", 'progress value="35"', 'progress value="36"', "", "docs/index.md"),
        ("index.html", "let n = 35", "let n = 36", "", "docs/index.md"),
        ("index.html", "<h1", "<p>Really 36.</p><h1", "", "docs/index.md"),
        ("results/a/chart.svg", 'data-value="35"', 'data-value="36"', "a.chart", "docs/index.md"),
        ("results/a/table.csv", "n,35", "n,36", "a.table", "docs/index.md"),
        ("results/a/file/note.txt", "note", "nose", "a.file", "docs/index.md"),
        ("results/a.json", '"n": 35', '"n": 36', "a.n", "docs/index.md"),
        ("results/manifest.json", '"n": 35', '"n": 36', "a.n", "docs/index.md"),
    ],
)
def test_an_edit_after_the_build_is_caught(built, file, old, new, key, place):
    built.replace(f"site/{file}", old, new)
    (mismatch,) = verify(built)["mismatches"]
    assert (mismatch["key"], mismatch["pages"], mismatch["file"]) == (key, [place], file)
    assert mismatch["published"] != mismatch["reproduced"]


def test_a_page_removed_from_the_site_is_caught(built):
    (built.site / "index.html").unlink()
    assert verify(built)["mismatches"][0]["published"] == "(no live page)"


def test_a_page_that_only_the_site_has_is_not_passed(built):
    built.write("docs/index.md", "# Nothing live")
    assert brief(verify(built)) == [("", ["docs/index.md"], "a live page", "(absent)")]


def test_unseeded_randomness_is_caught(book):
    book.analysis("luck", "import random\nreturn {'draw': random.random()}")
    book.write("docs/index.md", "{{ luck.draw }}")
    book.build()
    assert [m[:2] for m in brief(verify(book))] == [("luck.draw", ["docs/index.md"])]


def test_a_volatile_key_may_come_and_go(book):
    body = "return {'list': [0] * n, 'map': {'kept': 1, f'run{n}': 0}}"
    book.analysis(
        "a", body, "volatile: ['list.*', 'map.run*']", "import os; n = int(os.environ['N'])"
    )
    book.write("docs/index.md", "{{ a.list }} {{ a.map | list }}")
    book.env["N"] = "2"
    book.build()
    book.env["N"] = "3"
    assert verify(book, status=0)["ok"]


def test_floats_compare_within_the_tolerance_and_integers_exactly(built):
    built.replace("spec.json", "0.25", "0.2500001")
    assert brief(verify(built)) == [("a.ratio", ["docs/index.md"], 0.25, 0.2500001)]
    built.settings("tolerance: 1e-3")
    assert verify(built, status=0)["tolerance"] == 0.001
    built.replace("spec.json", "35", "36")
    assert brief(verify(built, "--tolerance", "0.5"))[0][0] == "a.n"


@pytest.mark.parametrize(
    ("body", "extra", "reason"),
    [
        ("raise OSError", "", "failed: OSError"),
        ("return {'v': 1}", "needs: [nope]", "it needs nope"),
    ],
)
def test_what_cannot_be_rerun_is_not_verified(built, body, extra, reason):
    built.analysis("other", body, extra)
    verdict = verify(built)["analyses"]["other"]
    assert verdict["status"] == "not verified"
    assert reason in verdict["reason"]


def test_the_site_cannot_excuse_itself(built):
    built.replace("site/results/manifest.json", '"timing.ms"', '"n"')
    built.replace("site/results/manifest.json", '"other": {', '"../../evil": {')
    built.replace("site/results/a.json", '"n": 35', '"n": 36')
    report = verify(built)
    assert brief(report)[0][0] == "a.n"
    assert {report["analyses"][name]["status"] for name in ("other", "../../evil")} == {
        "not verified"
    }


@pytest.mark.parametrize(
    ("manifest", "cause"),
    [
        (None, "no manifest"),
        ("<html>", "not valid JSON"),
        ("[]", "not an ashcore manifest"),
        ('{"format": 99}', "format 99, newer than this ashcore reads (1); upgrade"),
        ('{"format": 1}', "versions: is missing"),
    ],
)
def test_an_unusable_manifest_is_refused(book, manifest, cause):
    book.write("site/index.html", "")
    if manifest:
        book.write("site/results/manifest.json", manifest)
    done = book.ashcore("verify", "site")
    assert done.returncode == 2
    assert cause in done.stderr
    assert "Traceback" not in done.stderr


def test_a_site_published_in_format_1_verifies(tmp_path):
    """The stored site is never rebuilt: it stands for what users have published."""
    book = Book(shutil.copytree(CASES / "format-1", tmp_path / "book"), config=None)
    assert verify(book, site="published", status=0)["pages"][0] == "docs/index.md"
