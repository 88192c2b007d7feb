import json

import pytest

from tests.books import MATERIAL_CONFIG, Book, words
from tests.frozen.checkouts import frozen_files, publish, shown_by

I18N = "{i18n: {languages: [{locale: en, name: En, default: true}, {locale: zh, name: Zh}]}}"
ANALYSIS = """
    check(True, "wins add up")
    warn("few", "Only 20 seeds")
    wins = {"a remarkably long and roundabout strategy name " + k: n for n, k in enumerate("xyz")}
    drawn_on = bars({"Sturdy": 1})
    drawn_on.append(Element("circle", r="77"))
    rows = [["stable", 0.5]]
    game = '<html lang="en"><script data-ashcore-texts>{"a": "Kind"}</script>'
    return {
        "n": 20,
        "verdict": "stable",
        "kinds": ["stable", "Sturdy"],
        "table": Table(["Kind", "Rate"], rows, "Wins over 20 seeds", formats={"Rate": ".0%"}),
        "chart": Figure(bars(wins), "Rate"),
        "alike": Figure(bars({"stable": 1, "Sturdy": 2})),
        "drawn_on": Figure(drawn_on),
        "people": Figure(histogram([1.5, 2.5, 9.8 / 7.7])),
        "game": File("game.html", game),
    }
"""
TOP = """
    from xml.etree.ElementTree import Element
    from ashcore import Figure, File, Table, check, warn
    from ashcore.charts import bars, histogram
"""
TRANSLATIONS = """
    stable: 稳定
    Sturdy: 稳定
    Kind: "</script><b>类</b> {{ 1 }}"
    Rate: 比率
    "Wins over {n} seeds": "{n}个种子的胜场"
    "a remarkably long and roundabout strategy name {k}": "策略{k}"
    "Only {n} seeds": "只有{n}个种子"
    wins add up: 胜场对得上
"""
BLOCKS = "".join(
    f"\n\n{{{{ a.{key} }}}}" for key in ("table", "chart", "alike", "drawn_on", "people")
)
BLOCKS += "\n\n{{ embed(a.game) }}\n"
ENGLISH = """# Home

See {{ ref(a.chart) }} and {{ ref(a.table) }}: {{ a.n }} are {{ a.verdict }}, of {{ a.kinds }}.
{% claim a.verdict == "stable" %}So `{{ live(a.verdict) }}`: {{ a.kinds | join(" or ") }}.
{% endclaim %}"""
CHINESE = """# 首页

见{{ ref(a.chart) }}和{{ ref(a.table) }}：有
{{ a.n }}
个是{{ a.verdict }}的，属于{{ a.kinds }}。
{% claim a.verdict == 'stable' %}
即`{{ live(a.verdict) }}`：{{ a.kinds | join("或") }}。
{% endclaim %}"""


def bilingual(root, way):
    plugins = {"before": f"[{I18N}, ashcore]", "after": f"[ashcore, {I18N}]"}.get(way, "[ashcore]")
    book = Book(root, MATERIAL_CONFIG.replace("[search, ashcore]", plugins))
    book.analysis("a", ANALYSIS, "publish: all", TOP)
    book.write("config/translations/zh.yml", TRANSLATIONS)
    book.chinese = "docs-zh/index.md" if way == "two configs" else "docs/index.zh.md"
    book.write("docs/index.md", ENGLISH + BLOCKS)
    book.write(book.chinese, CHINESE + BLOCKS)
    if way == "two configs":
        config = (
            "INHERIT: mkdocs.yml\ndocs_dir: docs-zh\nsite_dir: site/zh\ntheme: {language: zh}\n"
        )
        book.write("mkdocs.zh.yml", config)
    return book


@pytest.fixture(scope="module", params=["before", "after", "two configs"])
def built(tmp_path_factory, request):
    book = bilingual(tmp_path_factory.mktemp("book"), request.param)
    book.ran = book.build("--strict").ran
    if request.param == "two configs":
        book.ran += book.build("--strict", "-f", "mkdocs.zh.yml").ran
    return book


def test_each_edition_reads_in_its_own_language_from_one_run(built):
    assert built.ran == ["a"]
    assert words(built.page().p) == (
        "See Figure 1 and Table 1: 20 are stable, of stable, Sturdy. So stable: stable or Sturdy."
    )
    page = built.page("zh")
    assert words(page.p) == "见图1和表1：有20个是稳定的，属于稳定、稳定。即stable：稳定或稳定。"
    assert words(page.figure) == "表1 20个种子的胜场 CSV</script><b>类</b> {{ 1 }} 比率 稳定 50%"
    assert words(page.select_one(".admonition")) == "来自a的设计警告只有20个种子 few"
    assert json.loads(page.select_one(".ash-provenance").string)["words"]["close"] == "关闭"
    assert "胜场对得上" in built.text("zh/results/analyses")


def test_a_chart_is_laid_out_again_and_loses_nothing(built):
    english, chinese = (built.page(name).select(".ash-picture svg") for name in ("", "zh"))
    assert len({bar["x"] for bar in english[0].select("[data-value]")}) == 1  # the bars lie flat
    assert len({bar["x"] for bar in chinese[0].select("[data-value]")}) == 3
    assert chinese[0].desc.string == "条形图。策略x：0；策略y：1；策略z：2。"
    assert [bar["data-value"] for bar in chinese[1].select("[data-value]")] == ["1", "2"]
    assert chinese[2].select_one("circle[r='77']")
    assert chinese[2].desc.string == "条形图。稳定：1。"
    assert "稳定" in [label.string for label in chinese[2].select("text")]


def test_a_charts_raw_data_is_not_published(built):
    assert [name for name, data in built.files().items() if b"1.272727" in data] == []


def test_an_embedded_page_gets_a_translated_copy(built):
    copy = (built.site / "zh" / built.page("zh").iframe["src"]).read_text()
    assert copy.startswith('<html lang="zh">')
    texts = json.loads(copy.partition("texts>")[2].partition("</script>")[0])
    assert texts == {"a": "</script><b>类</b> {{ 1 }}"}


def test_a_faithful_translation_passes_and_verifies(built):
    done = built.ashcore("translations")
    assert (done.returncode, done.stdout) == (0, "zh: 1 of 1 translated pages are complete\n")
    done = built.ashcore("verify", "site")
    assert done.returncode == 0, done.log


def test_drift_and_missing_texts_are_found_at_their_lines(tmp_path):
    book = bilingual(tmp_path, "two configs")
    book.replace(book.chinese, "{{ a.n }}", "20")
    book.replace(book.chinese, "== 'stable'", "!= 'odd'")
    book.replace(book.chinese, "{{ a.people }}", "{{ a.n + 1 }}")
    book.replace("config/translations/zh.yml", "Wins over", "Losses over")
    done = book.ashcore("translations", "--json")
    found = json.loads(done.stdout)["findings"]
    assert done.returncode == 1
    assert {each["page"] for each in found} == {book.chinese}
    assert [(each["kind"], each["line"], each["message"].split("`")[1:2]) for each in found] == [
        ("dropped", 5, ["a.n"]),
        ("added", 6, ["a.verdict != 'odd'"]),
        ("dropped", 7, ['a.verdict == "stable"']),
        ("dropped", 16, ["a.people"]),
        ("added", 18, ["a.n + 1"]),
        ("untranslated", 10, []),
    ]
    blank = book.ashcore("translations", "--missing", "zh").stdout
    assert blank == f'\n# {book.chinese}\n"Wins over {{n}} seeds": ""\n'
    filled = blank.replace('""', '"{n}个种子"')
    book.write("config/translations/zh.yml", book.read("config/translations/zh.yml") + filled)
    done = book.ashcore("translations")
    assert "no translation" not in done.stdout
    assert done.ran == []


def test_a_broken_file_stops_the_build_at_its_line(tmp_path):
    book = bilingual(tmp_path, "after")
    book.write("config/translations/zh.yml", 'Rate: 比率\n"{n} wins": "{k}"\n')
    assert "config/translations/zh.yml:2: {n} wins: the translation has" in book.failed_build()


def test_translated_cells_share_their_run(tmp_path):
    book = Book(tmp_path, MATERIAL_CONFIG.replace("[search, ashcore]", f"[ashcore, {I18N}]"))
    page = (
        "{head}```{{python}}\nimport os  # {comment}\nx = os.urandom(8).hex()\n```\n\n{{{{ x }}}}"
    )
    for name, head in (("index", ""), ("named", "---\nashcore: {name: luck}\n---\n")):
        book.write(f"docs/{name}.md", page.format(head=head, comment="chance"))
        book.write(f"docs/{name}.zh.md", page.format(head=head, comment="随机"))
    book.analysis("user", "return {'x': result('luck')['x']}", top="from ashcore import result")
    assert book.build("--strict").ran == ["index-md", "luck", "user"]
    for name in ("", "named"):
        values = [words(book.page(at + name).select_one(".ash-value")) for at in ("", "zh/")]
        assert values[0] == values[1]
    assert book.ashcore("translations").returncode == 0


def test_labels_override_and_add_words(tmp_path):
    book = Book(tmp_path, MATERIAL_CONFIG.replace("font: false", "font: false, language: de"))
    book.analysis("a", "return {'t': Table(['x'], [[1]])}", top="from ashcore import Table")
    book.write("docs/index.md", "{{ ref(a.t) }}\n\n{{ a.t }}")
    book.settings("labels: {de: {table: <i>Tabelle}, fr: {Table: Tableau}}")
    book.build("--strict")
    assert words(book.page().p) == "<i>Tabelle 1"
    book.replace("mkdocs.yml", "table:", "Tabel:")
    assert (
        "labels.de.Tabel: ashcore has no such words; did you mean 'Table'?" in book.failed_build()
    )


def test_a_changed_value_equation_or_citation_is_named(tmp_path):
    book = bilingual(tmp_path, "after")
    book.settings("math: true, bibliography: refs.bib")
    book.write("refs.bib", "@book{k, author={Knuth}, title={T}, year=1984}")
    page = "{{% set k = {} %}}{{{{ a.n * k }}}} {}\n\n$$ x {} \\text{{{}}} $$\n"
    book.write("docs/index.md", page.format(1, "[@k]", "- 1", "if so"))
    book.write(book.chinese, page.format(2, "", "+ 1", "若是"))
    said = book.ashcore("translations").stdout
    assert "index.zh.md:1: the value `a.n * k` shows 40 here and 20 at docs/index.md:1" in said
    assert "the citation `[@k]` of docs/index.md:1 is missing" in said
    assert "index.zh.md:3: the equation" in said
    book.write(book.chinese, page.format(1, "[@k]", "-1", "若是"))
    assert book.ashcore("translations").returncode == 0


def test_verify_and_diff_cover_each_config_file(tmp_path):
    book = bilingual(tmp_path, "two configs")
    book.commit()
    book.build()
    book.build("-f", "mkdocs.zh.yml")
    book.replace("site/zh/index.html", "属于", "不属于")
    for site in ("site", "site/zh"):
        done = book.ashcore("verify", site)
        assert (done.returncode, done.stdout.count("属于")) == (1, 1), done.log
        assert done.stdout.startswith("NOT verified")
    book.replace(book.chinese, "首页", "主页")
    done = book.ashcore("diff", "HEAD", "--exit-code")
    assert (done.returncode, done.stdout[:13]) == (1, "Changes since"), done.log


@pytest.mark.parametrize("way", ["after", "two configs"])
def test_a_frozen_book_is_translated_without_its_raw_data(tmp_path, way):
    book = bilingual(tmp_path / "book", way)
    book.write("config/analyses/a.yml", "run: a_code:analyse")
    book.write(book.chinese, book.read(book.chinese) + "\n{{ a.kinds | first }}")
    configs = ["mkdocs.yml", "mkdocs.zh.yml"][: 1 + (way == "two configs")]
    book.commit()
    assert [name for each in configs for name in book.build("-f", each).ran] == ["a"]
    clone = publish(book)
    assert str(9.8 / 7.7).encode() not in frozen_files(clone)["config/frozen/a.json"]
    assert [name for each in configs for name in clone.build("--strict", "-f", each).ran] == []
    assert shown_by(clone) == shown_by(book)
    clone.replace("config/translations/zh.yml", "策略{k}", "战略{k}")
    assert clone.build("-f", configs[-1]).ran == ["a"]
    assert "战略x" in clone.read("site/zh/index.html")


def test_the_tips_of_a_filtered_series_histogram_and_of_an_altered_chart_are_translated(book):
    book.replace("mkdocs.yml", "highlightjs: false", "highlightjs: false, locale: zh_CN")
    book.write("config/translations/zh.yml", "Ounces: 盎司\n")
    body = """
        series = pd.Series([5, 60, 70, 140], index=[1, 4, 6, 9])
        whole, altered = (charts.histogram(series, x_label="Ounces") for _ in range(2))
        altered.set("id", "own")
        return {"whole": Figure(whole), "altered": Figure(altered)}
    """
    book.analysis("a", body, top="import pandas as pd\nfrom ashcore import Figure, charts")
    book.write("docs/index.md", "{{ a.whole }}\n\n{{ a.altered }}")
    book.build()
    tips = [each.select_one("[data-value] title").text for each in book.page().select("figure")]
    assert [each.startswith("盎司 = ") for each in tips] == [True, True] and "至" in tips[0]
