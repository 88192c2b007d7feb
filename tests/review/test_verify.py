import gzip
import http.server
import json
import shutil
import threading
from contextlib import contextmanager
from urllib.parse import unquote

import pytest

from ashcore import __version__
from tests.books import MATERIAL_CONFIG, Book, static_server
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


def test_an_added_file_is_named_and_a_page_left_from_an_old_upload_fails(built):
    shutil.copytree(built.site, built.root / "copy")
    shutil.move(built.root / "copy", built.site / "v1")  # a whole site, with its own manifest
    built.write("site/book.pdf", "")
    done = built.ashcore("verify", "site")
    assert (done.returncode, "does not make: book.pdf." in done.stdout) == (0, True), done.log
    built.write("site/old/index.html", (built.site / "index.html").read_bytes())
    assert [each["file"] for each in verify(built)["changes"]] == ["old/index.html"]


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
    lines = built.ashcore("verify", "site").stdout.splitlines()
    assert lines[0].startswith("NOT verified: 1 of 2 analyses reproduce")
    assert lines[4:11] == [
        "Cause",
        "  spec.json differs (affects a).",
        "",
        "Claims",
        "  docs/index.md:6: NOW FALSE: “That is more than thirty.”",
        "      Test: a.n > 30",
        "      False: a.n is 29",
    ]
    assert "  line 3: There are [35 → 29] of them, which is many." in lines
    assert not any("elapsed" in line for line in lines[: lines.index("Notes")])


@pytest.mark.parametrize(
    ("file", "old", "new", "key", "place"),
    [
        ("index.html", ">35</span>", ">36</span>", "a.n", "docs/index.md:3"),
        ("index.html", ">35</span>", ">35</span>0", "a.n", "docs/index.md:3"),
        ("index.html", "x = 235", "x = 236", "", "docs/index.md:12"),
        ("index.html", "more than thirty", "less than thirty", "a.n", "docs/index.md:6"),
        ("index.html", 'progress value="35"', 'progress value="36"', "", "docs/index.md:16"),
        ("index.html", "let n = 35", "let n = 36", "", "docs/index.md"),
        ("results/a/table.csv", "n,35", "n,36", "a.table", "docs/index.md"),
        ("results/a.json", '"n": 35', '"n": 36', "a.n", "docs/index.md"),
        ("results/manifest.json", '"n": 35', '"n": 36', "a.n", "docs/index.md"),
    ],
)
def test_an_edit_after_the_build_is_caught(built, file, old, new, key, place):
    built.replace(f"site/{file}", old, new)
    (mismatch,) = verify(built)["mismatches"]
    assert (mismatch["key"], mismatch["pages"], mismatch["file"]) == (key, [place], file)
    assert mismatch["published"] != mismatch["reproduced"]


def test_an_edited_description_or_digest_is_caught(built):
    built.write(
        "docs/index.md", "---\ndescription: All {{ a.n }}\n---\n" + built.read("docs/index.md")
    )
    built.build()
    digest = json.loads(built.read("site/results/manifest.json"))["analyses"]["a"]["inputs"][
        "files"
    ]
    edits = [("index.html", 'content="All 35', "description")]
    edits += [
        (f, digest["spec.json"][:12], "digest") for f in ("index.html", "results/manifest.json")
    ]
    for file, text, named in edits:
        before = built.read(f"site/{file}")
        built.write(f"site/{file}", before.replace(text, text[:-2] + "xx"))
        assert [named in each["title"] for each in verify(built)["changes"]] == [True]
        built.write(f"site/{file}", before)


def test_a_page_removed_from_the_site_is_caught(built):
    (built.site / "index.html").unlink()
    assert verify(built)["mismatches"][0]["published"] == "(no live page)"


def test_a_page_that_only_the_site_has_is_not_passed(built):
    (built.root / "docs/index.md").rename(built.root / "docs/other.md")
    assert ("", ["docs/index.md"], "a live page", "(absent)") in brief(verify(built))


def test_randomness_that_takes_no_seed_is_caught(book):
    book.analysis("luck", "import random\nreturn {'draw': random.SystemRandom().random()}")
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


@pytest.mark.parametrize("case", ["format-1", "format-1-cells"])
def test_a_site_published_in_format_1_verifies(tmp_path, case):
    """The stored site is never rebuilt: it stands for what users have published."""
    book = Book(shutil.copytree(CASES / case, tmp_path / "book"), config=None)
    assert verify(book, site="published", status=0)["pages"][0] == "docs/index.md"


@pytest.mark.parametrize("theme", ["material", "mkdocs", "readthedocs"])
def test_an_honest_site_verifies_under_any_theme_and_minified(built, theme):
    minified = "[search, ashcore, {minify: {minify_html: true}}]"
    config = MATERIAL_CONFIG.replace("material, font: false", theme)
    built.write("mkdocs.yml", config.replace("[search, ashcore]", minified))
    built.write("docs/plain.md", "# Plain\n\n- one *two*\n\n| a | b |\n|-|-|\n| 1 | 2 |\n")
    built.build("--strict")
    built.write("mkdocs.yml", config)  # as when the host does the minifying
    assert verify(built, status=0)["ok"]
    built.replace("site/index.html", "which is many", "which is few")
    assert [each["place"] for each in verify(built)["changes"]] == ["docs/index.md:3"]


@contextmanager
def compressing_server(folder, cut_short=""):
    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            file = folder / unquote(self.path).removeprefix("/bücher/")
            if not file.is_file():
                return self.send_error(404)
            body = gzip.compress(file.read_bytes())
            self.send_response(200)
            self.send_header("Content-Encoding", "gzip")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            return self.wfile.write(body[:200] if file.name == cut_short else body)

        def log_message(self, *_):
            pass

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/bücher/"
        finally:
            server.shutdown()


def test_a_compressed_site_verifies_and_a_response_cut_short_is_no_mismatch(built):
    with compressing_server(built.site) as url:
        assert verify(built, site=f"{url}index.html?q=1#top", status=0)["ok"]
    with compressing_server(built.site, cut_short="index.html") as url:
        done = built.ashcore("verify", url)
    assert (done.returncode, "index.html was cut short" in done.stderr) == (2, True)


def test_rounding_noise_passes_but_another_way_to_write_a_number_does_not(book):
    body = "print('sum', total, 'version', v, object())\nreturn {'rest': total - 0.6}"
    book.analysis("a", body, top="p, v = [0.1, 0.2, 0.3], '3.1'\ntotal = p[0] + p[1] + p[2]")
    cell = "```{python}\nimport a_code\nprint(a_code.total)\n```"
    book.write("docs/index.md", cell + "\n\n{{ a.rest }}\n\n{{ output(a) }}")
    book.build()
    assert "0.6000000000000001" in book.text()
    book.replace("a_code.py", "0.1, 0.2, 0.3", "0.3, 0.2, 0.1")
    done = book.ashcore("verify", "site")
    assert (done.returncode, "an absolute one of 1e-12" in done.stdout) == (0, True), done.log
    book.replace("a_code.py", "'3.1'", "'3.10'")
    assert [each["kind"] for each in verify(book)["mismatches"]] == ["output"]


def test_a_page_that_an_analysis_writes_must_be_up_to_date(book):
    book.analysis("a", "open('docs/made.md', 'w').write('We sold 5 hats.')\nreturn {}")
    book.write("docs/index.md", "[Sales](made.md)")
    book.build()
    book.replace("a_code.py", "5", "6")
    assert brief(verify(book)) == [("", ["docs/made.md:1"], "We sold 5 hats.", "We sold 6 hats.")]


@pytest.mark.parametrize("publish", ["all", "shown"])
def test_an_analysis_that_reads_its_own_kept_file_is_not_verified(book, publish):
    body = """
        if not os.path.exists("memo.txt"):
            open("memo.txt", "w").write(str(1 + 1))
        return {"v": open("memo.txt").read()}
    """
    book.analysis("a", body, f"publish: {publish}", "import os")
    book.write("docs/index.md", "{{ a.v }}")
    book.commit()
    book.build()
    shutil.rmtree(book.root / ".ashcore")
    book.replace("a_code.py", "1 + 1", "1 + 2")
    verdict = verify(book)["analyses"]["a"]
    assert (verdict["status"], "memo.txt" in verdict["reason"]) == ("not verified", True)
    assert book.read("memo.txt") == "2"


def test_it_names_packages_that_differ_and_how_to_install_them(book):
    book.analysis("a", "return {'v': wcwidth.wcswidth('ab')}", top="import wcwidth")
    book.write("docs/index.md", "{{ a.v }}")
    book.build()
    manifest = json.loads(book.read("site/results/manifest.json"))
    manifest["analyses"]["a"]["inputs"]["packages"] |= {"wcwidth": "0.0.1", "-r x": "1; ls"}
    book.write("site/results/manifest.json", json.dumps(manifest))
    book.replace("site/results/a.json", '"v": 2', '"v": 3')
    text = book.ashcore("verify", "site").stdout
    assert "  wcwidth: 0.0.1 there, " in text
    assert "      pip install wcwidth==0.0.1\n" in text


def test_only_one_analysis_or_page_and_what_was_left_out(built):
    cell = "```{python}\nimport ashcore\nw = ashcore.result('other')['v']\n```"
    built.write("docs/two.md", f"# Two\n\n{cell}\n\nIt is {{{{ w }}}}.")
    built.build()
    built.replace("spec.json", "35", "36")
    for name in ("two.md", "two/"):
        done = built.ashcore("verify", "site", "--only", name)
        assert (done.returncode, done.ran) == (0, ["other", "two-md"]), done.log
    assert done.stdout.startswith("Verified in part: 2 of 2 analyses reproduce, 1 page compared")
    assert "Left out: 1 analysis (a) and 2 pages (docs/index.md and" in done.stdout
    report = verify(built, "--only", "a")
    assert (report["pages"], report["left_out"]["analyses"]) == (
        ["docs/index.md"],
        ["other", "two-md"],
    )
    done = built.ashcore("verify", "site", "--only", "othr")
    assert (done.returncode, "'other'" in done.stderr) == (2, True)


def test_a_sites_text_stays_text_in_every_report(built):
    hostile = "&lt;img src=x&gt; **bold** @someone \x1b[2J"
    built.replace("site/index.html", "First sentence", hostile)
    markdown = built.ashcore("verify", "site", "--markdown", "--html", "out/r.html").stdout
    assert r"\<img src=x\> \*\*bold\*\* @" + "\u2060someone" in markdown
    assert "\x1b" not in markdown
    assert "&lt;img src=x&gt;" in built.read("out/r.html")


def test_a_translated_site_verifies_and_an_edit_to_one_language_is_caught(built):
    languages = "[{locale: en, name: E, default: true}, {locale: zh, name: Z}]"
    built.replace("mkdocs.yml", "[search, ", f"[search, {{i18n: {{languages: {languages}}}}}, ")
    built.write("config/translations/zh.yml", "Bars: 柱\nChart: 图表\nRows: 行\none: 一\n")
    built.write("docs/index.zh.md", built.read("docs/index.md").replace("First sentence", "第一句"))
    built.write("docs/two.md", "# Two\n\nIn both languages there are {{ a.n }}.")
    built.build()
    assert "柱" in built.page("zh").select_one("figure svg").get_text()
    assert verify(built, status=0)["ok"]
    built.replace("site/zh/two/index.html", ">35<", ">36<")
    (change,) = verify(built)["changes"]
    assert (change["place"], change["file"]) == ("docs/two.md:3", "zh/two/index.html")


def test_another_versions_wording_and_drawing_pass_but_not_its_data_or_the_authors_words(book):
    chart = 'charts.lines({1: 2000, 2: 14000}, x_label="Year", y_label="Herring")'
    book.analysis(
        "a",
        f"return {{'chart': Figure({chart}, 'Catch')}}",
        top="from ashcore import Figure, charts",
    )
    book.write("docs/index.md", "{{ ref(a.chart) }} is all we know.\n\n{{ a.chart }}")
    book.build()
    files = ["index.html", "results/a.json", "results/a/chart.svg"]

    def edit(old, new, names=files):
        for name in names:
            book.replace(f"site/{name}", old, new)

    edit(">8,000<", ">8000<")
    edit("Year = ", "")
    edit("Figure 1", "Fig. 1", files[:1])
    assert not verify(book)["ok"]
    edit(__version__, "0.0.9", ["results/manifest.json"])
    assert "not ashcore's own wording" in verify(book, status=0)["notes"][0]
    for old, new, names in [
        ("14000", "15000", files),
        ("Herring", "Cod", files),
        (": 14,000<", ": 15,000<", files[:1]),
        ("Fig. 1", "Fig. 2", files[:1]),
        ("we know", "we guess", files[:1]),
    ]:
        saved = {name: book.read(f"site/{name}") for name in names}
        edit(old, new, names)
        assert not verify(book)["ok"], old
        for name, text in saved.items():
            book.write(f"site/{name}", text.encode())


def test_a_translated_chart_that_another_version_drew_verifies(book):
    book.replace("mkdocs.yml", "highlightjs: false", "highlightjs: false, locale: zh_CN")
    book.write("config/translations/zh.yml", "Cod: 鳕鱼\n")
    chart = 'Figure(charts.bars({"Cod": 14000}))'
    book.analysis("a", f"return {{'chart': {chart}}}", top="from ashcore import Figure, charts")
    book.write("docs/index.md", "{{ a.chart }}")
    book.build()
    for name in ("index.html", "results/a.json", "results/a/chart.svg"):
        book.replace(f"site/{name}", ",000<", "000<")
    book.replace("site/results/manifest.json", __version__, "0.0.9")
    (book.site / book.page().select_one(".ash-download")["href"]).unlink()
    assert verify(book, status=0)["ok"]
