"""What a site does publish of each thing that a page shows."""

import hashlib
import json
import shutil
import textwrap

import pytest

from tests.books import MATERIAL_CONFIG, Book, words

PAGE = """\
# Pay

```{python}
#| echo: false
import pandas
staff = {"a": 120, "b": 130.5}
db = {"year": 2024, "port": 1}
mean, series = 1 / 3, [1, 2, 3]
frame = pandas.DataFrame({"n": range(150)})
for name in "pay.csv tracked.csv ../.env shown.svg asked.csv style.css look.svg".split():
    open(name).read()
frame.head(100)
```

{{ db.year }} {{ mean | fixed(1) }} {{ series[-1] }} {{ staff | length }} {{ a.n / 4 }}
{% claim staff.values() | min > 100 %}Fair.{% endclaim %} {% if db.port %}Open.{% endif %}

{{ frame }}

{{ table(a.frame) }}

![A picture](shown.svg) The file `pay.csv` is only named.
"""


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    book = Book(tmp_path_factory.mktemp("policy"), f"{MATERIAL_CONFIG}extra_css: [style.css]\n")
    book.settings("publish_files: [asked.*]")
    book.write("docs/index.md", PAGE)
    for name in (
        "pay.csv",
        "tracked.csv",
        "../.env",
        "shown.svg",
        "asked.csv",
        "look.svg",
        "x.pdf",
    ):
        book.write(f"docs/{name}", name)
    book.write("docs/style.css", "h1 { background: url(look.svg) }")
    body = "return {'n': 10, 'spare': 7, 'frame': pandas.DataFrame({'n': range(150)})}"
    book.analysis("a", body, top="import pandas")
    book.analysis("unused", "check(True, 'fine')\nreturn {'n': 1}", top="from ashcore import check")
    book.analysis("whole", "return {'n': 1}", "publish: all")
    book.git("init", "--initial-branch=main")
    book.write(".gitignore", "site/\npay.csv\n.env\n")
    book.commit()
    book.log = book.build("--strict").log
    book.manifest = json.loads(book.read("site/results/manifest.json"))["analyses"]
    return book


def test_a_value_is_whole_and_an_expression_gives_only_its_outcome(built):
    result = json.loads(built.read("site/results/index-md.json"))
    values = built.manifest["index-md"]["values"]
    assert (values["db"], values["mean"]) == ({"year": 2024}, 1 / 3)
    assert {each["expression"]: each["values"] for each in result["expressions"]} == {
        "staff | length": [2],
        "staff.values() | min > 100": [True],
        "db.port": [True],
        "series[-1]": [3],
    }
    assert ("staff" in values, [*built.manifest["a"]["values"]]) == (False, ["frame"])


def test_a_frames_download_has_the_rows_shown_and_a_tables_has_all(built):
    links = built.page().select("figcaption a.ash-download")
    rows = [built.read(f"site/{each['href']}").split()[1:] for each in links]
    assert [*map(words, links)] == ["CSV, 10 of 100 rows", "CSV, 100 of 150 rows", "CSV"]
    assert rows[0] == [f"{n},{n}" for n in (*range(5), *range(95, 100))]
    assert rows[1:] == [[*map(str, range(100))], [*map(str, range(150))]]


def test_an_analysis_that_no_page_shows_has_a_name_and_a_status(built):
    entry = {"status": "ran", "publish": "nothing", "values": {}, "inputs": {}, "uses": []}
    assert built.manifest["unused"] == entry
    assert not (built.site / "results/unused.json").exists()
    assert "1 of 1 hold" in built.text("results/analyses")
    assert json.loads(built.read("site/results/whole.json"))["values"] == {"n": 1}


def test_only_tracked_inputs_are_named(built):
    entry = built.manifest["index-md"]
    assert (
        entry["inputs"]["files"]["docs/tracked.csv"] == hashlib.sha256(b"tracked.csv").hexdigest()
    )
    assert (
        {"docs/pay.csv", ".env"} & entry["inputs"]["files"].keys(),
        entry["private_inputs"],
    ) == (set(), 2)


def test_a_file_that_code_reads_is_copied_only_if_something_refers_to_it(built):
    names = {path.name for path in built.site.glob("*.*")}
    assert names >= {"shown.svg", "asked.csv", "style.css", "look.svg", "x.pdf"}
    assert names.isdisjoint({"pay.csv", "tracked.csv"})
    assert built.log.count("may be private: pay.csv, tracked.csv. ") == 1


def test_verify_holds_the_site_to_its_expressions(built):
    assert built.ashcore("verify", "site").returncode == 0
    saved = built.read("site/results/a.json")
    built.replace("site/results/a.json", "[2.5]", "[2.6]")
    done = built.ashcore("verify", "site")
    built.write("site/results/a.json", saved)
    assert (done.returncode, "a.n / 4: [2.6 → 2.5]" in done.stdout) == (1, True)


def test_verify_allows_for_noise_and_timings_in_values_that_are_not_published(book):
    body = "return {'x': float(open('x').read()), 'ms': time.time_ns(), 'rest': 1}"
    book.analysis("a", body, "volatile: [ms]", "import time")
    page = "{{ a.x * 1 }} {{ a.ms // 7 }} {% if a.ms % 2000 < 1000 %}Even.{% endif %}"
    book.write("docs/index.md", f"---\ntitle: At {{{{ a.ms + 1 }}}}\n---\n{page}")
    book.write("x", "0.3")
    book.build()
    book.write("x", "0.30000000000000004")
    assert book.ashcore("verify", "site").returncode == 0
    book.write("x", "0.4")
    done = book.ashcore("verify", "site")
    assert ("0 of 1 analyses reproduce" in done.stdout, "x differs" in done.stdout) == (True, True)


def test_outside_git_an_input_is_named_if_it_is_in_the_book_and_not_hidden(book):
    for name in ("open.csv", ".env", "../beside.csv"):
        book.write(name, name)
    (book.root / "link.csv").symlink_to("../beside.csv")
    body = "return {'v': len([open(n).read() for n in ('open.csv', '.env', 'link.csv')])}"
    book.analysis("a", body)
    book.write("docs/index.md", "{{ a.v }}")
    book.build()
    entry = json.loads(book.read("site/results/manifest.json"))["analyses"]["a"]
    assert [*entry["inputs"]["files"]] == ["a_code.py", "config/analyses/a.yml", "open.csv"]
    assert entry["private_inputs"] == 2


def test_a_file_stays_private_after_its_code_has_gone_and_in_a_dirty_build(book):
    book.analysis("a", "open('docs/first.csv', 'w').write('x')\nreturn {'v': 'once'}")
    book.write("docs/index.md", "{{ a.v }} [It](first.csv)")
    book.build()
    assert (book.site / "first.csv").exists()
    book.replace("a_code.py", "first", "second")
    book.write("docs/index.md", "# Nothing")
    book.build("--dirty")
    assert [
        name for name, data in book.files().items() if name.endswith(".csv") or b'"once"' in data
    ] == []


def test_data_stays_private_though_no_build_has_seen_it_read(book):
    book.write("docs/index.md", "```{python}\n#| echo: false\nif 0: open('data/named.dat')\n```")
    for name in ("data/named.dat", "data/ignored.html", "med.dat", "made.js"):
        book.write(f"docs/{name}", "")
    book.git("init", "--initial-branch=main")
    book.write(".gitignore", "site/\nignored.html\nmade.js\n")
    book.commit()
    assert "data/ignored.html, data/named.dat." in book.build("--strict").log
    assert [(book.site / name).exists() for name in ("data", "med.dat", "made.js")] == [0, 1, 1]


def test_a_file_that_an_output_links_to_is_published_and_found(book):
    code = """
        from IPython.display import FileLink, Markdown
        for name in ("a b.csv", "made.svg"):
            open(name, "w").close()
        display(FileLink("a b.csv"), Markdown("![x](made.svg#top) [y](other/) [z](//a.invalid/)"))
    """
    book.write("docs/part/page.md", f"```{{python}}{textwrap.dedent(code)}```".encode())
    book.build("--strict")
    found = book.page("part/page").select(".ash-rich a, .ash-rich img")
    addresses = [each.get("href") or each["src"] for each in found]
    mended = ["../../part/a%20b.csv", "../../part/made.svg#top"]
    assert addresses == [*mended, "other/", "//a.invalid/"]
    assert {"part/a b.csv", "part/made.svg"} <= book.files().keys()


def test_a_notebook_that_is_no_page_and_data_that_no_code_names_stay_private(book):
    for name in (
        "old.ipynb",
        "v1.CSV",
        "v0.csv.gz",
        "v2.json",
        "v3.csv~",
        "linked.csv",
        "robots.txt",
    ):
        book.write(f"docs/{name}", "{}")
    book.write("docs/index.md", "```{python}\n1\n```\n\n[Data](linked.csv)")
    assert "old.ipynb, v0.csv.gz, v1.CSV, v2.json, v3.csv~" in book.build("--strict").log
    copied = {path.name for path in (book.root / "docs").iterdir()} & book.files().keys()
    assert copied == {"linked.csv", "robots.txt"}


@pytest.mark.parametrize("nav", ["", "nav: [index.md, listed.md]\n"])
def test_a_page_that_code_wrote_is_published_only_if_something_refers_to_it(tmp_path, nav):
    book = Book(tmp_path, MATERIAL_CONFIG + nav)
    book.write("rows", "SECRET")
    cell = """
        ```{python}
        #| echo: false
        import pathlib
        pathlib.Path("checks").mkdir(exist_ok=True)
        pathlib.Path("checks/dump.md").write_text("# " + open("../rows").read())
        pathlib.Path("linked.md").write_text("[On](further.md)")
        pathlib.Path("further.md").write_text("Further")
        pathlib.Path("listed.md").write_text("Listed");
        ```
    """
    book.write("docs/index.md", f"{textwrap.dedent(cell)}\n[See](linked.md#top)")
    book.build()

    def check():
        assert "checks/dump.md" in book.build("--strict").log
        files = book.files()
        assert [name for name, data in files.items() if b"SECRET" in data or b"dump/" in data] == []
        assert {"linked/index.html", "further/index.html"} <= files.keys()
        assert ("listed/index.html" in files) == bool(nav)

    book.replace("docs/index.md", "#top", "")
    shutil.rmtree(book.root / ".ashcore")
    check()
    book.replace("docs/index.md", 'pathlib.Path("checks/dump.md").write_text', "str")
    check()
    assert book.ashcore("verify", "site").returncode == 0


def test_a_page_that_git_ignores_is_published_only_if_nav_lists_it(book):
    book.analysis("a", "return {}")
    book.commit()
    book.write("docs/.gitignore", "notes.md\nreference.md")
    book.write("docs/notes.md", "Notes")
    book.write("docs/reference.md", "Reference")
    assert "notes.md, reference.md" in book.build("--strict").log
    book.replace("mkdocs.yml", "plugins", "nav: [index.md, reference.md]\nplugins")
    book.build("--strict")
    assert ("notes/index.html" in book.files(), book.text("reference")) == (False, "Reference")


def test_the_length_of_a_frame_is_its_number_of_rows(book):
    code = "import pandas\nstaff = pandas.DataFrame({'pay': range(5000, 5300)})"
    book.write("docs/index.md", f"```{{python}}\n{code}\n```\nWe are {{{{ staff | length }}}}.")
    book.build("--strict")
    assert "We are 300." in book.text()
    assert "5001" not in book.read("site/results/index-md.json")


def test_a_picture_that_only_unshown_text_uses_is_left_out(book):
    book.replace("mkdocs.yml", "plugins", "draft_docs: d.md\nexclude_docs: e.md\nplugins")
    book.analysis("a", "return {'on': False}")
    book.write("docs/index.md", "![](both.png) {% if a.on %}![](<if not.png>){% endif %}")
    book.write("docs/d.md", "![](draft%20one.png) ![](both.png)")
    book.write("docs/e.md", "<img src='excluded.png'>")
    for name in ("both", "if not", "draft one", "excluded", "unused"):
        book.write(f"docs/{name}.png", "")
    book.build("--strict")
    assert sorted(path.stem for path in book.site.glob("*.png")) == ["both"]


def test_a_picture_or_an_untracked_file_is_published_only_if_a_page_shows_it(book):
    book.write("docs/index.md", "```{python}\n1\n```\n\n![](new.png)")
    names = {"tracked.png", "tracked.pdf", "new.png", "left.pdf", "CNAME"}
    for name in sorted(names, reverse=True):
        book.write(f"docs/{name}", "a")
        if name.startswith("tracked"):
            book.commit()
    assert "left.pdf" in book.build().log
    assert names - book.files().keys() == {"left.pdf", "tracked.png"}
