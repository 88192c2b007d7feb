"""A frozen result is used while its code and inputs hold. Otherwise its task runs, or fails."""

import json
import os
import re
import shutil
import sqlite3
from contextlib import closing

import pytest

from tests.frozen.checkouts import PAY, author_of, clone_of, freeze, frozen_files, publish


def states(book):
    found = json.loads(book.ashcore("status", "--json").stdout)["analyses"]
    return {name: (each["state"], each["reason"]) for name, each in found.items()}


def test_changed_code_runs_with_a_warning_where_it_can_and_fails_elsewhere(book):
    clone = publish(author_of(book))
    for each in (book, clone):
        each.replace("fit_code.py", "min(", "2 * min(")
        done = each.ashcore("freeze", "--check")
        assert done.returncode == 1 and "out of date: fit_code.py changed" in done.stdout
        assert states(each)["fit"][0] == "stale"
    assert (
        "WARNING -  config/analyses/fit.yml: its frozen result is out of date" in book.build().log
    )
    assert book.text() == "20"
    log = clone.failed_build()
    assert "fit_code.py changed. It cannot run without private/pay.csv" in log
    assert "must run 'ashcore freeze fit'" in log
    before = frozen_files(clone)
    assert clone.ashcore("freeze").returncode == 1 and frozen_files(clone) == before


def test_a_new_sentence_uses_a_frozen_value_or_else_needs_a_run(book):
    clone = publish(author_of(book, "{{ fit.low }} {{ fit.rows | length }}"))
    clone.write("docs/new.md", "{{ fit.rows | length | fixed(1) }} {{ 2 * fit.low }}")
    assert (clone.build().ran, clone.text("new")) == ([], "3.0 20")
    for tag in (
        "fit.high",
        "fit.rows | first | length",
        "'high' in fit",
        "output(fit)",
        "source(fit)",
    ):
        clone.write("docs/new.md", f"\n{{{{ {tag} }}}}")
        assert f"docs/new.md:2 asks for `{tag}`, which was not frozen" in clone.failed_build()
    book.write("docs/new.md", "{{ fit.high }}")
    assert book.ashcore("freeze", "--check").returncode == 1
    shutil.rmtree(book.root / ".ashcore")
    done = book.build()
    assert (done.ran, book.text("new")) == (["fit"], "7654321") and "WARNING" in done.log
    assert "frozen" not in book.read("site/results/manifest.json")
    freeze(book)
    book.write("docs/new.md", "Nothing.")
    shutil.rmtree(book.root / ".ashcore")
    assert freeze(book).ran == []
    assert b"7654321" not in frozen_files(book)["config/frozen/fit.json"]


READERS = {
    "a file": ("open('private/pay.csv').read()", "private/pay.csv"),
    "a file outside": ("open(FAR + '/pay.csv').read()", "../far/pay.csv"),
    "a file beside the book": ("open('../far/pay.csv').read()", "../far/pay.csv"),
    "a file at home": ("open(os.path.expanduser('~/pay.csv')).read()", "../far/pay.csv"),
    "a new file in a folder": ("str(os.listdir('private'))", "private/more.csv"),
    "a new match": ("str(glob.glob('private/*.csv'))", "private/more.csv"),
    "a file that was not there": ("str(os.path.exists('extra.csv'))", "extra.csv"),
    "a module that hides another": ("str(__import__('colorsys'))[:9]", "colorsys.py"),
}


@pytest.mark.parametrize("case", READERS)
def test_each_kind_of_input_is_checked_where_it_is_and_not_missed_elsewhere(book, case):
    code, edited = READERS[case]
    far = book.write("../far/pay.csv", PAY).parent.resolve()
    author_of(book, "{{ fit.n }}").env |= dict.fromkeys(["HOME", "USERPROFILE"], str(far))
    book.analysis("fit", f"return {{'n': len({code})}}", top=f"import glob, os\nFAR = {str(far)!r}")
    clone = publish(book)
    assert b"far" not in frozen_files(book)["config/frozen/fit.json"]
    shutil.rmtree(book.root / ".ashcore")
    assert states(book)["fit"][0] == "frozen"
    book.write(edited, "x = 1")
    assert states(book)["fit"][0] == "stale"
    shutil.rmtree(far)
    assert clone.build("--strict").ran == []


def test_code_that_does_without_its_data_gives_no_result(book):
    author_of(book, "{{ fit.n }}").env["RATE"] = "5"
    body = "return {'n': len(glob.glob('private/*.csv')) * int(os.environ.get('RATE', 1))}"
    book.analysis("fit", body, top="import glob, os")
    clone = publish(book)
    assert (clone.build().ran, clone.text()) == ([], "5")
    clone.replace("fit_code.py", "len(", "2 * len(")
    assert "cannot run without the environment variable RATE" in clone.failed_build()
    clone.env["RATE"] = "5"
    assert "cannot run without the files in private/" in clone.failed_build()
    book.env["RATE"] = "6"
    assert states(book)["fit"][1].endswith("the environment variable RATE changed")


def test_line_endings_do_not_matter_and_code_must_be_committed(book):
    author_of(book, "{{ fit.n }}").write("public.csv", "a\nb\n")
    book.write("helper.py", "N = 1\n")
    book.analysis(
        "fit", "return {'n': len(open('public.csv').read()) + N}", top="from helper import N"
    )
    freeze(book)
    book.commit()
    clone = clone_of(book, "--config", "core.autocrlf=true")
    assert b"\r\n" in frozen_files(clone)["config/frozen/fit.json"]
    assert clone.build("--strict").ran == []
    (clone.root / "helper.py").unlink()
    assert "helper.py is gone" in states(clone)["fit"][1]


def test_a_name_freezes_what_it_needs_and_a_running_task_gets_the_whole_result(book):
    author_of(book, "{{ user.n }}")
    book.analysis("user", "return {'n': len(ashcore.result('fit')['rows'])}", top="import ashcore")
    book.analysis("other", "return {}")
    assert "user.yml is not frozen" in freeze(book, "fit").stdout
    book.commit()
    assert "'user' runs, and uses its whole result" in clone_of(book).failed_build()
    assert "WARNING" not in book.build().log
    clone = publish(book, "index.md")
    assert sorted(frozen_files(clone)) == ["config/frozen/fit.json", "config/frozen/user.json"]
    assert (clone.build().ran, clone.text()) == (["other"], "3")
    assert "did you mean 'user'" in book.ashcore("freeze", "usr").stderr
    (book.root / "config/analyses/user.yml").unlink()
    book.write("docs/index.md", "Nothing.")
    assert "user.json: removed" in freeze(book).stdout


def test_written_files_come_back_if_published_and_are_never_read_stale(book):
    author_of(book, "[Total](total.txt) {{ reader.n }}")
    book.write(".gitignore", book.read(".gitignore") + "*.txt\ndocs/made.md\n")
    files = "{'docs/total.txt': '1', 'docs/made.md': 'Made', 'clean.txt': 'unshown1'}"
    book.analysis(
        "fit", f"for name, text in {files}.items(): open(name, 'w').write(text)\nreturn {{}}"
    )
    book.analysis("reader", "return {'n': open('clean.txt').read()[-1]}")
    book.write("docs/other.md", "[Made](made.md)")
    clone = publish(book)
    assert b"unshown" not in b"".join(frozen_files(book).values())
    assert (clone.build("--strict").ran, clone.read("site/total.txt")) == ([], "1")
    assert clone.text("made") == "Made"
    clone.write("clean.txt", "stale9")
    clone.replace("reader_code.py", "[-1]", "[-1] * 2")
    assert ("fit" in clone.build().ran, clone.text()) == (True, "Total 11")


@pytest.mark.parametrize("reads", ["time.strftime('%H:%M')", "str(datetime.date.today())"])
def test_a_result_that_depends_on_the_clock_needs_an_age(book, reads):
    author_of(book, "{{ fit.now }}")
    book.analysis("fit", f"return {{'now': {reads}}}", top="import datetime, time")
    done = book.ashcore("freeze", "fit")
    assert done.returncode == 1 and "max_age" in done.stdout and not frozen_files(book)
    book.write("config/analyses/fit.yml", "run: fit_code:analyse\nmax_age: forever")
    assert publish(book).build().ran == []
    book.write("config/analyses/fit.yml", "run: fit_code:analyse\nmax_age: 0.01s")
    freeze(book)
    assert "older than 'max_age'" in states(book)["fit"][1]


def test_diff_compares_frozen_results_without_the_data(book):
    publish(author_of(book, "{{ fit.low }} of {{ fit.rows | length }}"))
    book.write("private/pay.csv", PAY + "d,red,4\n")
    done = publish(book).ashcore("diff", "HEAD^", "--markdown")
    assert (done.returncode, done.ran) == (0, []), done.log
    assert "private input changed: private/pay.csv" in done.stdout.replace("\\", "")
    book.write("docs/index.md", "{{ fit.low | fixed(1) }} of {{ fit.rows | length }}")
    assert "private input" not in book.ashcore("diff", "HEAD").stdout
    book.git("checkout", ".")
    changes = json.loads(book.ashcore("diff", "HEAD^", "--json").stdout)
    assert changes["values"] == [{"key": "fit.low", "kind": "value", "old": 10, "new": 4}]
    assert [(each["old"], each["new"]) for each in changes["sentences"]] == [
        ("10", "4"),
        ("3", "4"),
    ]


def test_a_preview_follows_sentences_data_and_freezes(book):
    clone = publish(author_of(book))
    with clone.serve() as server:
        server.wait_for("10")
        clone.write("docs/index.md", "{{ fit.high }}")
        server.wait_for("which was not frozen")
        clone.write("docs/index.md", "Again {{ fit.low }}")
        server.wait_for("Again 10")
        clone.write("private/pay.csv", PAY.replace(",10", ",11"))
        server.wait_for("Again 11")
        book.write("private/pay.csv", PAY.replace(",10", ",12"))
        freeze(book)
        shutil.rmtree(clone.root / "private")
        shutil.copy(book.root / "config/frozen/fit.json", clone.root / "config/frozen")
        server.wait_for("Again 12")


@pytest.mark.parametrize("optional", ["file", "variable", "only file"])
def test_an_optional_input_that_the_author_removes_is_a_change(book, optional):
    author_of(book, "{{ user.n }}").env["MORE"] = "x"
    book.analysis("user", "return ashcore.result('fit')", top="import ashcore")
    more = book.write("private/more.txt", "x")
    body = "n = len(open('private/more.txt').read()) if os.path.exists('private/more.txt') else 0\n"
    if optional != "only file":
        body += "n += len(os.environ.get('MORE', '')) + 0 * len(open('private/pay.csv').read())\n"
    book.analysis("fit", body + "return {'n': n}", top="import os")
    freeze(book)
    book.build()
    before = int(book.text())
    book.env.pop("MORE") if optional == "variable" else more.unlink()
    assert "is gone" in book.build().log and int(book.text()) == before - 1
    freeze(book)
    assert (book.build("--strict").ran, int(book.text())) == ([], before - 1)


def test_a_needed_input_that_the_author_removes_is_only_absent(book):
    author_of(book, "{{ fit.n }}").write("private/more.txt", "abc")
    book.analysis("fit", "return {'n': len(open('private/more.txt').read()[: len(PAY)])}")
    book.write("fit_code.py", "PAY = open('private/pay.csv').read()" + book.read("fit_code.py"))
    freeze(book)
    (book.root / "private/more.txt").unlink()
    book.build("--strict")
    assert book.text() == "3"
    assert "unchanged, though it lacks private/more.txt" in freeze(book).stdout


@pytest.mark.skipif(os.name == "nt", reason="links need a privilege there")
def test_a_clone_notices_that_a_link_in_git_leads_to_other_private_data(book):
    author_of(book, "{{ fit.n }}").write("private/more.txt", "abc")
    (link := book.root / "current").symlink_to("private/more.txt")
    book.analysis("fit", "return {'n': len(open('current').read())}")
    book.commit()
    publish(book).build("--strict")
    link.unlink()
    link.symlink_to("private/pay.csv")
    book.commit()
    assert "the link current changed" in clone_of(book).failed_build()


def test_the_authors_diff_runs_an_earlier_commit_that_was_not_frozen_again(book):
    publish(author_of(book))
    book.replace("fit_code.py", "min(", "2 * min(")
    book.commit()
    publish(book)
    done = book.ashcore("diff", "HEAD^")
    assert done.returncode == 0 and "No changes" in done.stdout, done.log


def test_a_tag_keeps_its_answer_among_cells_and_other_blocks(book):
    loop = "{% for name, team in fit.teams.items() %}{{ team.size }} {% endfor %}"
    cell = "```{python}\n#| include: false\nx = 1\n```\n"
    author_of(book, "{{ fit.rows | length }} " + loop).write("docs/cell.md", cell)
    clone = publish(book)
    clone.write("docs/cell.md", cell + "{% if true %}{{ fit.rows | length }}{% endif %} " + loop)
    assert (clone.build("--strict").ran, clone.text("cell")) == ([], "3 2 1")
    (clone.root / "docs/cell.md").rename(clone.root / "docs/moved.md")
    assert "docs/cell.md is gone" in clone.ashcore("freeze", "--check").stdout


def test_a_tag_on_a_cells_variable_can_be_copied(book):
    cell = "```{python}\ng = {'a': len(open('../private/pay.csv').read()) * 0 + 1, 'b': 2}\n```\n\n"
    tags = "{{ g.values() | max }} {% for k, v in g.items() %}{{ k }}{% endfor %} "
    clone = publish(author_of(book, cell + tags))
    clone.write("docs/index.md", cell + tags * 2)
    assert clone.build("--strict").ran == [] and clone.text().endswith("2 ab 2 ab")
    clone.write("docs/index.md", cell + "{{ g.values() | sum }}")
    assert "docs/index.md:5 asks for `g.values() | sum`" in clone.failed_build()


@pytest.mark.parametrize("name", ["'docs/raw.png'", "'docs/' + 'war'[::-1] + '.png'"])
def test_a_link_to_a_written_file_that_was_not_frozen_needs_a_run(book, name):
    author_of(book).write(".gitignore", book.read(".gitignore") + "*.png\n")
    book.replace("fit_code.py", "print(", f"open({name}, 'w').write('x')\n    print(")
    clone = publish(book)
    assert (b"raw.png" in frozen_files(book)["config/frozen/fit.json"]) == ("raw" in name)
    for each in (book, clone):
        each.write("docs/other.md", "![Raw](raw.png)")
        assert (
            "shows docs/raw.png, which was not frozen" in each.ashcore("freeze", "--check").stdout
        )
    assert "cannot run without private/pay.csv" in clone.failed_build()
    assert publish(book).build("--strict").ran == []


@pytest.mark.parametrize("edit", [("fit.high", "fit.low"), ("Top", "Highest")])
def test_an_edit_inside_a_block_that_is_used_as_a_value_loses_the_answer(book, edit):
    clone = publish(author_of(book, "{% set s %}Top {{ fit.high }}{% endset %}{{ s | length }}"))
    assert (clone.build().ran, clone.text()) == ([], "11")
    clone.replace("docs/index.md", *edit)
    assert "which was not frozen" in clone.failed_build()


def test_a_folder_whose_existence_was_tested_is_an_input(book):
    author_of(book, "{{ fit.n }}").write("switch/on.txt", "")
    book.analysis("fit", "return {'n': os.path.isdir('switch')}", top="import os")
    book.commit()
    clone = publish(book)
    assert (clone.build("--strict").ran, clone.text()) == ([], "True")
    shutil.rmtree(clone.root / "switch")
    assert states(clone)["fit"][1].endswith("switch is gone")


def test_an_absolute_pattern_covers_its_subfolders_and_only_what_it_matches(book):
    far = book.write("../far/2020/a.csv", "1").parent.parent.resolve()
    pattern = json.dumps([f"{far.as_posix()}/**/*.csv"])
    author_of(book, "{{ fit.n }}").analysis("fit", "return {'n': 1}", f"inputs: {pattern}")
    clone = publish(book)
    book.write("../far/notes.txt", "")
    assert states(book)["fit"][0] == "frozen"
    book.write("../far/2020/b.csv", "2")
    assert states(book)["fit"][0] == "stale"
    shutil.rmtree(far)
    assert clone.build("--strict").ran == []


def test_a_result_is_not_frozen_again_on_top_of_another_that_has_changed(book):
    author_of(book, "{{ fit.n }} {{ user.n }}")
    book.analysis("fit", "return {'n': secrets.token_hex()}", top="import secrets")
    book.analysis("user", "return {'n': ashcore.result('fit')['n']}", top="import ashcore")
    freeze(book)
    shutil.rmtree(book.root / ".ashcore")
    assert book.ashcore("run", "fit", "--fresh").ran == ["fit"]
    clone = publish(book, "fit")
    assert clone.build("--strict").ran == [] and len(set(clone.text().split())) == 1


def test_a_variable_that_a_library_reads_for_the_author_is_an_input(book):
    body = (
        "return {'n': [click.Option(['-n'], envvar=v).resolve_envvar_value(None) for v in NAMES]}"
    )
    top = "import click\nNAMES = 'RATE', 'GITHUB_SHA'"
    author_of(book, "{{ fit.n | join(' ') }}").analysis("fit", body, top=top)
    book.env |= {"RATE": "1", "GITHUB_SHA": "a"}
    book.build()
    book.env["GITHUB_SHA"] = "b"
    assert (book.build().ran, book.text()) == (["fit"], "1 b")
    freeze(book)
    book.env["RATE"] = "2"
    assert states(book)["fit"][1].endswith("the environment variable RATE changed")


@pytest.mark.parametrize("reading", ["open('data/a').read()", "os.listdir('data')"])
def test_freezing_again_makes_public_the_inputs_that_were_committed_since(book, reading):
    author_of(book, "{{ fit.n }}").write("data/a", "abc")
    book.analysis("fit", f"return {{'n': len({reading})}}", top="import os")
    assert "Private inputs" in freeze(book).stdout
    book.commit()
    again = freeze(book)
    assert "Private inputs" not in again.stdout and not again.ran
    clone = publish(book)
    clone.build("--strict")
    shutil.rmtree(clone.root / "data")
    assert "out of date" in clone.ashcore("freeze", "--check").stdout


MIXED = {
    "reads": "sum(int(open(each).read()) for each in glob.glob('private/n/*.txt'))",
    "counts": "len(os.listdir('private/n'))",
}


def mixed_folder(book, way):
    """A folder with one file that git tracks, and two that it ignores."""
    author_of(book, "{{ fit.n }}").analysis(
        "fit", f"return {{'n': {MIXED[way]}}}", top="import glob, os"
    )
    for name, number in {"a": 1, "b": 10, "c": 100}.items():
        book.write(f"private/n/{name}.txt", str(number))
    book.git("add", "--force", "private/n/a.txt")
    return publish(book)


@pytest.mark.parametrize("way", MIXED)
@pytest.mark.parametrize("name", ["b", "new"])
def test_a_clone_never_computes_from_the_public_part_of_a_folder(book, way, name):
    clone = mixed_folder(book, way)
    book.write(f"private/n/{name}.txt", "10")
    book.git("add", "--force", f"private/n/{name}.txt")
    book.commit()
    clone.git("pull")
    for _ in range(2):
        assert re.search("cannot run without [a-z ]*private/n/", clone.failed_build())
    assert clone.ashcore("freeze").returncode == 1


@pytest.mark.parametrize("way", MIXED)
def test_the_author_may_remove_all_the_private_files_from_beside_public_ones(book, way):
    mixed_folder(book, way)
    for name in "bc":
        (book.root / f"private/n/{name}.txt").unlink()
    assert "out of date" in book.build().log and book.text() == "1"


def test_a_failed_run_leaves_no_empty_database_in_a_clone(book):
    author_of(book, "{{ fit.n }}").write("private/.gitkeep", "")
    book.git("add", "--force", "private/.gitkeep")
    with closing(sqlite3.connect(book.root / "private/h.db")) as database:
        database.executescript("create table h as select 4 as x")
    query = "sqlite3.connect('private/h.db').execute('select x from h').fetchone()[0]"
    book.analysis("fit", f"return {{'n': {query}}}", top="import sqlite3")
    clone = publish(book)
    clone.replace("fit_code.py", "select x", "select x + 1")
    assert "cannot run without private/h.db" in clone.failed_build()
    clone.git("checkout", "fit_code.py")
    assert (clone.build("--strict").ran, clone.text()) == ([], "4")


def test_a_clone_that_had_a_file_only_from_git_has_lost_nothing(book):
    clone = mixed_folder(book, "reads")
    for change in (["add", "--force"], ["rm", "--cached"]):
        book.git(*change, "private/n/b.txt", "private/n/c.txt")
        book.commit()
        clone.git("pull")
        assert (clone.build("--strict").ran, clone.text()) == ([], "111")


def test_an_analysis_that_nobody_froze_cannot_do_without_the_private_files(book):
    clone = publish(author_of(book))
    clone.write("docs/new.md", "{{ new.n }}")
    clone.analysis("new", "return {'n': len(glob.glob('private/*.csv'))}", top="import glob")
    assert "not frozen, and cannot run without private/pay.csv" in clone.failed_build()
    clone.analysis("new", "return {'n': len(glob.glob('config/*.csv'))}", top="import glob")
    clone.build("--strict")


@pytest.mark.parametrize("is_committed", [False, True])
def test_a_picture_that_is_no_longer_frozen_goes_unless_git_has_it(book, is_committed):
    saving = "```{python}\nopen('p.svg', 'w').write('<svg/>');\n```\n\n![p](p.svg)"
    author_of(book, saving).write("docs/.gitignore", "p.svg")
    clone = publish(book)
    clone.build("--strict")
    book.write("docs/index.md", "```{python}\n1\n```\n\n" + "![p](p.svg)" * is_committed)
    book.settings("publish_files: [p.svg]") if is_committed else None
    book.write("docs/.gitignore", "" if is_committed else "p.svg")
    freeze(book)
    book.commit()
    clone.git("pull")
    clone.build("--strict")
    assert (clone.root / "docs/p.svg").exists() == is_committed


DRAWING = """```{python}
import glob
x = len(glob.glob("../private/*.csv"))
open("t.svg", "w").write(f"<svg>{x}</svg>");
```

{{ x }} ![t](t.svg)
"""


@pytest.mark.parametrize("visits_a_branch", [False, True])
def test_a_picture_that_is_no_longer_written_is_neither_built_nor_frozen(book, visits_a_branch):
    publish(author_of(book, DRAWING))
    if visits_a_branch:
        book.git("checkout", "-b", "other")
        book.replace("docs/index.md", "x = ", "x = 100 + ")
        publish(book)
        book.git("checkout", "-")
        book.build()
    book.replace("docs/index.md", '"t.svg"', '"u.svg"')
    book.write("private/more.csv", "")
    assert "it shows docs/t.svg" in book.failed_build()
    assert "it shows docs/t.svg" in book.ashcore("freeze").log


def test_a_refused_run_leaves_no_wrong_file(book):
    clone = publish(author_of(book, DRAWING))
    clone.replace("docs/index.md", "```\n\n", "open('new.svg', 'w').write(str(x));\n```\n\n")
    assert "cannot run without" in clone.failed_build()
    assert clone.read("docs/t.svg") == "<svg>1</svg>"
    clone.write("docs/index.md", "![new](new.svg)")
    assert "made without the private data" in clone.failed_build()


def test_a_page_that_loses_its_cells_loses_its_frozen_values(book):
    publish(author_of(book, DRAWING))
    book.write("docs/index.md", "Prose.")
    assert "docs/index.md has no cells" in book.ashcore("freeze", "--check").stdout
    freeze(book)
    assert [*frozen_files(book)] == ["config/frozen/fit.json"]


def test_a_frozen_site_verifies_under_mkdocs_own_search(book):
    author_of(book).replace("mkdocs.yml", "[ashcore]", "[search, ashcore]")
    publish(book)
    book.build()
    assert "marks" not in book.read("site/search/search_index.json")
    assert book.ashcore("verify", "site").returncode == 0


@pytest.mark.parametrize(
    ("module", "rival"), [("rate.py", "rate/__init__.py"), ("rate/low.py", "rate.py")]
)
def test_a_file_that_import_would_prefer_to_a_module_is_a_change(book, module, rival):
    author_of(book).write(module, "")
    book.replace("fit_code.py", "import csv", "import csv, rate")
    book.commit()
    clone = publish(book)
    assert clone.ashcore("freeze", "--check").returncode == 0
    clone.write(rival, "")
    assert f"{rival} appeared" in clone.failed_build()


def test_freezing_by_name_leaves_no_result_on_older_private_data(book):
    author_of(book, "{{ fit.low }} {{ size.n }}")
    book.analysis("size", "return {'n': len(open('private/pay.csv').readlines())}")
    book.commit()
    freeze(book)
    book.write("private/pay.csv", PAY + "d,red,5\n")
    clone = publish(book, "fit")
    assert (clone.build().ran, clone.text()) == ([], "5 5")


def test_a_cells_variable_that_no_tag_used_is_not_frozen_and_never_undefined(book):
    cell = "```{python}\nn, total = 3, len(open('../private/pay.csv').read())\n```\n\n"
    page = cell + "{{ n }} {{ absent | default(0) }} {{ absent is defined }} {{ range(2) | list }}"
    clone = publish(author_of(book, page))
    assert clone.build().ran == [] and clone.text().endswith("3 0 False 0, 1")
    for tag in ("total", "total | default(0)", "total is defined"):
        clone.write("docs/index.md", f"{page} {{{{ {tag} }}}}")
        assert f"asks for `{tag}`, which was not frozen" in clone.failed_build()
    book.write("docs/index.md", page + " {{ total | default(0) }}")
    book.build()
    assert book.text().endswith(str(len(PAY)))


def test_an_unrelated_set_tag_does_not_tie_a_loop_to_another_analysis(book):
    loop = "{% for r in fit.rows %}{{ r.team | upper }}STEP {% endfor %}"
    author_of(book, "{% set top = own.l | max %}{{ top }} " + loop.replace("STEP", ""))
    book.write("own.txt", "4")
    book.analysis("own", "return {'l': [int(open('own.txt').read())]}")
    book.commit()
    clone = publish(book)
    clone.write("own.txt", "5")
    freeze(clone, "own")
    assert clone.build().ran == [] and clone.text() == "5 RED RED BLUE"
    book.write(
        "docs/index.md", "{% set top = own.l | max %}" + loop.replace("STEP", "{{ r.pay + top }}")
    )
    clone = publish(book)
    clone.write("own.txt", "5")
    assert "which was not frozen" in clone.failed_build()


def test_a_merge_of_results_from_two_versions_of_private_data_stops_a_clone(book):
    author_of(book).analysis("size", "return {'n': len(open('private/pay.csv').readlines())}")
    book.commit()
    freeze(book)
    older = book.read("config/frozen/size.json")
    book.write("private/pay.csv", PAY + "d,red,5\n")
    clone = publish(book)
    clone.write("config/frozen/size.json", older.encode())
    assert clone.ashcore("freeze", "--check").returncode == 1
    assert "was frozen with another version of private/pay.csv" in clone.failed_build()


def test_cells_that_write_a_page_are_frozen_only_once_git_has_it(book):
    author_of(book, "```{python}\nopen('made.md', 'w').write('Made');\n```\n\n[It](made.md)")
    assert "its cells write the page docs/made.md, too late" in freeze(book).stdout
    book.commit()
    clone = publish(book)
    assert clone.build("--strict").ran == [] and clone.text("made") == "Made"


@pytest.mark.parametrize("is_deleted", [False, True])
def test_a_committed_picture_goes_stale_in_a_checkout_that_never_ran_its_code(book, is_deleted):
    author_of(book, "![t](t.svg)").write("docs/drawing.md", DRAWING)
    clone = publish(book)
    clone.write("private/pay.csv", PAY)
    clone.replace("docs/drawing.md", '"t.svg"', '"u.svg"')
    (clone.root / "docs/drawing.md").unlink() if is_deleted else None
    assert "it shows docs/t.svg" in clone.failed_build()
    assert "it shows docs/t.svg" in clone.ashcore("freeze").log


def test_a_mistake_in_an_analysis_file_is_named_in_a_clone_and_fails_the_check(book):
    clone = publish(author_of(book))
    clone.write("config/analyses/fit.yml", clone.read("config/analyses/fit.yml") + "\ntimeout: 2m")
    assert "timeout: should be a valid number" in clone.failed_build()
    done = clone.ashcore("freeze", "--check")
    assert done.returncode == 1 and "timeout: should be a valid number" in done.stdout


def test_data_that_was_committed_after_the_freeze_is_missed_once_git_deletes_it(book):
    book.write("data/a.txt", "1")
    book.analysis("sales", "return {'n': len([open(p).read() for p in glob.glob('data/*')])}")
    book.replace("sales_code.py", "def ", "import glob\ndef ")
    book.write("docs/index.md", "{{ sales.n }}")
    book.commit()
    book.write("data/b.txt", "2")
    publish(book)
    book.git("rm", "data/b.txt")
    book.commit()
    clone = clone_of(book)
    assert "data/b.txt was deleted from git" in clone.failed_build()
    assert [each.ashcore("freeze", "--check").returncode for each in (book, clone)] == [1, 1]
    clone.write(".gitignore", "b.txt")
    assert clone.ashcore("freeze", "--check").returncode == 0
    clone = publish(book)
    assert (clone.build().ran, clone.text()) == ([], "1")


def test_two_analyses_never_freeze_one_published_file_in_two_versions(book):
    for name in ("two", "six"):
        book.analysis(name, f"open('docs/top.svg', 'w').write('<svg id=\"{name}\"/>')\nreturn {{}}")
    book.write("docs/index.md", "![Top](top.svg)")
    book.commit()
    files, frozen = {n: book.root / f"config/analyses/{n}.yml" for n in ("two", "six")}, {}
    for name, other in (("six", "two"), ("two", "six")):
        files[other].unlink()
        freeze(book)
        frozen[name] = book.read(f"config/frozen/{name}.json")
        book.git("checkout", "config/analyses")
    assert book.ashcore("freeze").returncode == 1
    assert "writes that file too" in book.failed_build()
    assert book.read("config/frozen/two.json") == frozen["two"]
    book.write("config/frozen/six.json", frozen["six"])
    assert "another version of docs/top.svg" in book.ashcore("freeze", "--check").stdout
