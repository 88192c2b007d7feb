import json
import os

import pytest

from tests.books import Book, part_of_the_real_book
from tests.review.example import example_book
from tests.support import link_or_skip, needs_unix


@pytest.fixture
def committed(tmp_path):
    return example_book(tmp_path / "book")


def diff(book, *options, status=0):
    done = book.ashcore("diff", "HEAD", "--json", *options)
    assert done.returncode == status, done.log
    return json.loads(done.stdout)


def test_no_change_reuses_the_cache_and_leaves_the_tree_alone(committed):
    committed.build()
    committed.replace("docs/index.md", "First sentence", "First <!-- unseen -->\nsentence")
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
    assert text.index("  spec.json changed (affects a).") < text.index("NOW FALSE: “That is more")
    assert "  line 3: There are [35 → 29] of them, which is many.\n" in text
    markdown = committed.ashcore("diff", "HEAD", "--markdown", "--figures", "out").stdout
    assert "  - name n: v <del>35</del> <ins><b>29</b></ins>\n" in markdown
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
    assert any(change["old"] == "10,020" for change in report["sentences"])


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
    link_or_skip(book.root / "linked", "../beside")
    body = "len(glob.glob('out/*')) + int(open('linked/n').read()) + int(open('out/%d.txt').read())"
    book.analysis("a", f"return {{'v': {body % 1}}}", top="import glob")
    book.analysis("b", "return {'v': open('out/deep/old').read()}")
    book.write("out/deep/old", "same")
    book.commit()
    book.analysis("a", f"return {{'v': {body % 2}}}", top="import glob")
    book.analysis("b", "return {'v': 'same'}")
    assert diff(book)["values"] == [{"key": "a.v", "kind": "value", "old": 14, "new": 15}]


@pytest.mark.parametrize("folder", ["out", "kept"])
def test_both_sides_take_the_same_file_for_the_newest(book, folder):
    for name, age in (("a", 2), ("b", 1), ("c", 3)):
        book.write(f"{folder}/{name}", name)
        os.utime(book.root / folder / name, (1e9, 1e9 - age))
    newest = f"max(sorted(glob.glob('{folder}/*')), key=os.path.getmtime)"
    book.analysis("a", f"return {{'v': open({newest}).read()}}", top="import glob, os")
    book.commit()
    assert diff(book)["values"] == []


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
    (committed.root / ".git").rename(committed.root / "no longer git")
    done = committed.ashcore("diff", "HEAD")
    assert (done.returncode, "not a git repository" in done.stderr) == (2, True)


def test_rows_are_paired_by_label_and_read_as_the_book_does(book):
    book.ashcore("new", "starter")
    book = Book(book.root / "starter", config=None)
    book.commit()
    book.replace("docs/index.md", "faces = 2, 6", "faces = 3, 6")
    done = book.ashcore("diff", "HEAD", "--json", "--html", "out.html")
    cell = next(c for c in json.loads(done.stdout)["cells"] if c["row"] == "7")
    assert (cell["column"], cell["old"], cell["new"]) == ("Ways", 6, 15)
    text = book.ashcore("diff", "HEAD").stdout
    assert text.index("The cells of docs/index.md changed") < text.index("Throw [2 → 3] dice")
    assert "Total 7: Ways [6 → 15], Chance [16.7% → 6.9%]" in text
    assert text.count("No total is likelier than [7 → 10], which comes up in [16.7% → 12.5%]") == 1
    assert not any(raw in text for raw in ("**", "0.0277", ".Ways", "<", "in no page"))


def test_edits_to_the_page_are_shown_with_claims_first(book):
    top = "from ashcore import Table"
    book.analysis("a", "return {'x': 1, 'y': 2, 't': Table('kv', [['p', 0.25]], 'T')}", top=top)
    page = """\
        X is {{ a.x }}.

        {% claim a.x < 5 %}Small.{% endclaim %} {% claim a.y > 1 %}Several.{% endclaim %}

        {{ table(a.t, digits=2) }}

        See {{ ref(a.t) }}.
    """
    book.write("docs/index.md", page)
    book.commit()
    book.analysis("b", "return {'t': Table('k', [[1]], 'New')}", top=top)
    for old, new in [
        ("X is {{ a.x }}.", "{{ b.t }}\n\nX is {{ a.y }}."),
        ("{% claim a.x < 5 %}Small.{% endclaim %}", "Small."),
        ("a.y > 1", "a.y > 0"),
        ("digits=2", "digits=3"),
    ]:
        book.replace("docs/index.md", old, new)
    report = diff(book, "--exit-code", status=1)
    assert [(each["change"], each["sentence"]) for each in report["claims"]] == [
        ("removed", "Small."),
        ("edited", "Several."),
    ]
    assert [(line["old"], line["new"]) for c in report["changes"] for line in c["lines"]] == [
        ("", "Table 1. New"),
        ("What comes after it is renumbered.",) * 2,
        ("X is 1.", "X is 2."),
        ("k p: v 0.25", "k p: v 0.250"),
    ]


def test_a_new_cell_is_one_change_and_a_used_result_passes_on_its_cause(book):
    book.analysis("a", "return {'v': int(open('n').read())}")
    book.write("n", "1")
    cell = "```{python}\n#| echo: false\n%s\n```\n\n"
    later = cell % "import ashcore\nprint('got', ashcore.result('a')['v'])" + cell % "%time x = 1"
    book.write("docs/index.md", later)
    book.commit()
    book.write("n", "2")
    assert diff(book)["causes"] == [{"cause": "n changed", "analyses": ["a", "docs/index.md"]}]
    book.write("n", "1")
    book.write("docs/index.md", cell % "print('first')" + later)
    assert [each["lines"] for each in diff(book)["changes"]] == [[{"old": "", "new": "first"}]]


def test_a_folder_that_cannot_be_made_is_refused_before_anything_runs(committed):
    done = committed.ashcore("diff", "HEAD", "--figures", "spec.json/out")
    assert (done.returncode, done.ran) == (2, [])
    assert "out: this folder cannot be made" in done.stderr


def test_filters_line_endings_and_moved_submodules_make_no_false_change(book):
    data = Book(book.root.parent / "data", config=None)
    data.write("n", "1")
    data.commit()
    book.commit()
    book.git("-c", "protocol.file.allow=always", "submodule", "add", data.root, "old")
    for command in ("clean", "smudge"):  # as LFS does, it stores other bytes than the file's
        book.git("config", f"filter.store.{command}", "tr a-z n-za-m")
    book.git("config", "core.autocrlf", "true")
    book.write(".gitattributes", "old.bin filter=store\n")
    book.write("old.bin", "big")
    book.write("lines.txt", b"a\nb\n")
    body = (
        "return {'v': [open(f, 'rb').read().decode() for f in ('old.bin', 'old/n', 'lines.txt')]}"
    )
    book.analysis("a", body)
    book.commit()
    book.git("mv", "old.bin", "new.bin")
    book.git("mv", "old", "new")
    book.replace(".gitattributes", "old", "new")
    book.replace("a_code.py", "old", "new")
    assert not diff(book)["changed"]


@needs_unix
def test_a_book_in_a_sub_folder_from_a_worktrees_hook(tmp_path):
    repository = Book(tmp_path / "main", config=None)
    Book(repository.root / "book").analysis("a", "return {'v': 1}")
    repository.commit()
    repository.git("worktree", "add", "../tree")
    tree = Book(tmp_path / "tree", config=None)
    command = f"cd book && '{tree.python}' -m ashcore diff HEAD --json > '{tmp_path}/out.json'"
    repository.write(".git/hooks/pre-commit", f"#!/bin/sh\n{command}\n").chmod(0o755)
    tree.replace("book/a_code.py", "1", "2")
    tree.git("commit", "--all", "--message=Change")
    (change,) = json.loads((tmp_path / "out.json").read_text())["values"]
    assert (change["old"], change["new"]) == (1, 2)


def test_a_shallow_clone_gets_a_hint(committed, tmp_path):
    committed.git("commit", "--allow-empty", "--message=Second")
    committed.git("clone", "--depth=1", committed.root.as_uri(), tmp_path / "shallow")
    done = Book(tmp_path / "shallow", config=None).ashcore("diff", "HEAD^")
    assert (done.returncode, "git fetch --unshallow" in done.stderr) == (2, True)


def test_a_change_inside_an_explorable_passage_is_said_once_with_its_claim(tmp_path):
    book = Book(tmp_path)
    book.write("d.txt", "7")
    code = """
        from ashcore import Table
        def run(k):
            v = int(open("d.txt").read()) ** (k - 1)
            return {"v": v, "t": Table(["Name", "V"], [["x", v]])}
    """
    book.write("a.py", code)
    book.write("config/analyses/a.yml", "run: a:run\nmatrix: {k: [1, 2]}")
    passage = "{% claim r.v > 0 %}Positive.{% endclaim %}\n\n{{ r.t }}\n"
    book.write("docs/index.md", f"# M\n\n{{% explore p, r in a %}}\n{passage}{{% endexplore %}}\n")
    book.commit()
    book.build()
    book.write("d.txt", "-7")
    for command in (["diff", "HEAD"], ["verify", "site"]):
        said = book.ashcore(*command).stdout
        assert "docs/index.md:4: NOW FALSE: “Positive.”" in said
        assert said.count("V [7 → -7]") == 1
        assert "same results" not in said


def test_what_reads_the_file_of_a_failed_analysis_is_not_compared(book):
    book.write(".gitignore", "clean\nsite\n__pycache__\n")
    book.write("raw", "6")
    book.analysis("prepare", "open('clean', 'w').write(str(int(open('raw').read())))\nreturn {}")
    book.analysis("total", "return {'v': open('clean').read()}")
    book.write("docs/index.md", "The total is {{ total.v }}.")
    book.commit()
    book.build()
    book.write("raw", "1616")
    book.build()
    book.write("raw", "no number")
    report = book.ashcore("diff", "HEAD").log
    assert "total: in the working tree, the analysis 'prepare' failed" in report
    assert "1616" not in report


def test_the_earlier_side_never_sees_what_todays_code_wrote(book):
    writes = "os.makedirs('out', exist_ok=True)\nfor n in range(2): open(f'out/{n}', 'w').close()"
    book.analysis("a", f"{writes}\nreturn {{}}", top="import os")
    book.analysis(
        "b", "return {'n': len(glob('out/*')) + len(glob('out/2'))}", top="from glob import *"
    )
    book.write("docs/index.md", "There are {{ b.n }}.")
    book.commit()
    book.build()
    book.replace("a_code.py", "range(2)", "range(3)")
    assert [(each["old"], each["new"]) for each in diff(book)["sentences"]] == [("2", "4")]


def test_a_posted_report_never_prints_what_earlier_code_makes_of_todays_private_data(book):
    book.write("out/rows", "a\nb")
    book.analysis("a", "return {'rows': open('out/rows').read().split()}")
    book.analysis("b", "return ashcore.result('a')", top="import ashcore")
    page = "{% for row in b.rows %}\n\n{% claim row %}Has {{ row }}.{% endclaim %}\n\n{% endfor %}"
    book.write("docs/index.md", f"{page}\n\nLast is {{{{ b.rows[-1] }}}}.")
    book.commit()
    book.write("out/rows", "SECRET\nb\nSECRET")
    book.write("docs/index.md", "Last is {{ b.rows[1] }}.")
    posted = book.ashcore("diff", "HEAD", "--markdown").stdout
    assert "SECRET" not in posted
    assert "<del>…</del> <ins><b>b</b></ins>" in posted
    assert "SECRET" in book.ashcore("diff", "HEAD").stdout


@pytest.mark.parametrize(
    "read",
    [
        "os.environ['TOKEN'][::-1][::-1]",
        "[*dict(os.environ).values()]",
        pytest.param("subprocess.getoutput('printenv TOKEN | tr s S')", marks=needs_unix),
    ],
)
def test_a_posted_report_never_prints_what_earlier_code_makes_of_todays_variables(book, read):
    cell = f"```{{python}}\nimport os, subprocess\nkey = {read}\n```\n\n"
    book.write("docs/index.md", cell + "It is {{ key }}.")
    book.commit()
    book.write("docs/index.md", cell + "It is unknown.")
    book.env["TOKEN"] = "sECRET42"
    assert "ECRET42" not in book.ashcore("diff", "HEAD", "--markdown").stdout
    assert "ECRET42" in book.ashcore("diff", "HEAD", "--json").stdout


def test_the_figures_of_a_posted_report_hold_no_more_than_the_sites(book):
    data = "alt.Data(values=[{'who': 'SECRET', 'n': 1}])"
    chart = f"alt.Chart({data}).mark_bar(color='red').encode(x=alt.X('who:N', axis=None), y='n:Q')"
    book.write(
        "docs/index.md", f"```{{python}}\n#| echo: false\nimport altair as alt\n{chart}\n```"
    )
    book.commit()
    book.replace("docs/index.md", "red", "blue")
    assert "![after]" in book.ashcore("diff", "HEAD", "--markdown", "--figures", "out").stdout
    assert [b"SECRET" in each.read_bytes() for each in (book.root / "out").iterdir()] == [False] * 2


@pytest.mark.parametrize(
    ("file", "page"),
    [("out/a.md", '--8<-- "out/a.md"'), ("docs/a.md", "[a](a.md)"), ("docs/a.csv", "[a](a.csv)")],
)
def test_a_posted_report_never_prints_what_earlier_code_writes_of_private_data(book, file, page):
    book.replace("mkdocs.yml", "  - footnotes", "  - pymdownx.snippets")
    book.write("out/rows", "first")
    book.analysis("a", f"open('{file}', 'w').write(open('out/rows').read())\nreturn {{}}")
    book.write("docs/index.md", page)
    book.build()
    book.commit()
    book.write("out/rows", "SECRET")
    book.replace("a_code.py", ".read()", ".read()[:1]")
    assert "SECRET" not in book.ashcore("diff", "HEAD", "--markdown").stdout
    assert "SECRET" in book.ashcore("diff", "HEAD").stdout


def test_a_file_outside_the_repository_ends_as_todays_code_writes_it(book, tmp_path):
    book.analysis("a", f"open({str(tmp_path / 'clean')!r}, 'w').write('old')\nreturn {{}}")
    book.commit()
    book.replace("a_code.py", "old", "new")
    diff(book)
    assert (tmp_path / "clean").read_text() == "new"


def test_an_archive_that_differs_only_in_its_dates_is_no_change(book):
    entry = "zipfile.ZipInfo('n', (2001, 1, 1, 0, 0, 0)), 'text'"
    body = f"with zipfile.ZipFile('docs/a.zip', 'w') as z: z.writestr({entry})\nreturn {{}}"
    book.analysis("a", body, top="import zipfile")
    book.write("docs/index.md", "[a](a.zip)")
    book.commit()
    book.replace("a_code.py", "2001", "2002")
    assert not diff(book)["changed"]
    book.replace("a_code.py", "text", "other")
    assert diff(book)["changed"]


TABLE_PAGE = """\
```{python}
#| echo: false
from ashcore.results import Table
prices = Table(["item", "price"], [["tea", 3], ["jam", 5]])
prices
```

{% for row in prices.rows %}
- {{ row[0] }} costs {{ row[1] }}.
{% endfor %}
"""


def test_a_table_is_reported_once_and_a_new_column_with_its_values(book):
    book.write("docs/index.md", TABLE_PAGE)
    book.commit()
    book.replace("docs/index.md", '"price"]', '"price", "size"]')
    book.replace("docs/index.md", '3], ["jam", 5]', '4, "S"], ["jam", 5, "L"]')
    text = book.ashcore("diff", "HEAD").stdout
    assert text.count("Column [+ size: S and L]") == 1
    assert text.count("item tea: price [3 → 4]") == 1
    assert "tea costs [3 → 4]." in text
    assert "in no page" not in text


def test_a_variable_that_a_sentence_stops_naming_is_not_said_to_be_removed(book):
    cells = "```{python}\nx, y = 1, 5\n```\n\nFirst SAID.\n\n```{python}\nx = 2\n```\n\n{{ x }}"
    book.write("docs/index.md", cells.replace("SAID", "{{ x }} and {{ y }}"))
    book.commit()
    book.write("docs/index.md", cells.replace("SAID", "one"))
    assert [each["kind"] for each in diff(book)["changes"]] == ["text"]


def test_a_large_list_that_one_sentence_fewer_names_is_no_changed_result(book):
    cells = "```{python}\nx = list(range(9000))\n```\n\n{{ x[1] }}\n\n```{python}\ny = 2\n```"
    book.write("docs/index.md", cells + "\n\nLast {{ x[2] }}.")
    book.commit()
    book.write("docs/index.md", cells + "\n\nLast one.")
    assert [each["kind"] for each in diff(book)["changes"]] == ["text"]


@pytest.mark.parametrize(
    ("old", "new"), [("1.2e-13", "-8.5e-13"), ("137.035999206", "137.035999166")]
)
def test_an_edit_that_changes_a_number_a_little_is_not_taken_for_noise(book, old, new):
    book.write(
        "docs/index.md", f"```{{python}}\n#| echo: false\na = {old}\n```\n\nIt is {{{{ a }}}}."
    )
    book.commit()
    book.build()
    book.replace("docs/index.md", old, new)
    assert [each["new"] for each in diff(book)["sentences"]] == [new]
    done = book.ashcore("verify", "site")
    assert (done.returncode, new in done.stdout) == (1, True), done.log
