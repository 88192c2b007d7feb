"""The panel describes what is on the screen, and its command prints it under that name."""

import json

import pytest

from ashcore import __version__
from tests.books import MATERIAL_CONFIG, Book, static_server
from tests.panels import follow, open_panel, printed_by

PAGE = """\
# Ranks

```{python}
import math
rank = 11
rows = [["a", 21], ["b", 22]]
```

First {{ rank }}.

```{python}
rank = 12
```

Then {{ rank }}, or {{ math.sqrt(rank * 300) }}.

{% for r in rows %}
Row {{ r[-1] }}.
{% endfor %}

{% for n in range(2, 4) %}
Root {{ math.floor(rank ** n) }}.
{% endfor %}

{% explore params, run in grow %}
It gives {{ run.total }}, {{ run.years[params.rate] }}, {{ run.years[0.5] }}, {{ run.top | last }}
{% for each in run.top[:1] %}and {{ each }}.{% endfor %}

{{ run.table }}
{% endexplore %}
"""
GROW = """\
from ashcore import Table
def analyse(rate):
    table = Table(["Kind", "Size"], [["small", 300 + rate]])
    years = {1: 41, 2: 52, 0.5: 9}
    return {"total": 700 + rate, "years": years, "top": [80 + rate, 90 + rate], "table": table}
"""


@pytest.mark.parametrize("extent", ["all", "shown"])
def test_a_value_leads_to_its_cell_its_turn_and_its_combination(tmp_path, browser, extent):
    book = Book(tmp_path, MATERIAL_CONFIG)
    book.write("docs/index.md", PAGE)
    book.write("grow.py", GROW)
    book.write("config/analyses/grow.yml", "run: grow:analyse\nmatrix: {rate: [1, 2]}\n")
    book.settings(f"publish: {extent}")
    book.build("--strict")
    with static_server(book.site) as url:
        page = browser.new_page()
        page.goto(url)
        page.locator(".ash-control input").fill("1")
        page.wait_for_selector(".ash-passage:has-text('702')")
        facts = [follow(book, page, each) for each in page.locator(".ash-value, figure").all()]
    names = ["rank after cell 1", "rank", "math.sqrt(rank * 300)"]
    names += ["rows.0[1]", "rows.1[1]"] if extent == "all" else ["rows", "rows"]
    names += ["for n in range(2, 4)"] * 2 + [
        "total",
        "years[2]" if extent == "all" else "years",
        "years.0.5",
        "top",
        "top",
        "table",
    ]
    assert [each["Printed as"] for each in facts] == names
    assert (facts[4]["Loop"], facts[5]["Loop"]) == (
        "turn 2 of the loop at docs/index.md:17",
        "turn 1 of the loop at docs/index.md:21",
    )


def test_the_language_menu_keeps_the_section_and_the_sliders(tmp_path, browser):
    languages = "[{locale: en, name: English, default: true}, {locale: zh, name: Chinese}]"
    book = Book(
        tmp_path, MATERIAL_CONFIG.replace("ashcore]", f"ashcore, i18n: {{languages: {languages}}}]")
    )
    book.write("grow.py", GROW)
    book.write("config/analyses/grow.yml", "run: grow:analyse\nmatrix: {rate: [1, 2]}\n")
    filler, passage = (
        "Words.\n\n" * 40,
        "{% explore p, r in grow %}\n{{ r.total }}\n{% endexplore %}",
    )
    for name, title in (("p.md", "Two"), ("p.zh.md", "Second")):
        book.write(f"docs/{name}", f"# T\n\n{filler}## {title}\n\n{passage}\n\n{filler}")
    book.build()
    with static_server(book.site) as url:
        page = browser.new_page(viewport={"width": 1300, "height": 700})
        page.goto(f"{url}p/?grow.rate=2#two", wait_until="networkidle")
        # Playwright may scroll the page to retry a click on a menu that is still opening.
        page.dispatch_event(".md-select__link[hreflang=zh]", "click")
        page.wait_for_url(f"{url}zh/p/?grow.rate=2#second")
        page.wait_for_selector(".ash-passage:has-text('702')")


def test_a_value_from_another_run_never_gets_the_command_of_the_sliders(tmp_path, browser):
    book = Book(tmp_path, MATERIAL_CONFIG)
    book.write("grow.py", GROW)
    book.write("config/analyses/grow.yml", "run: grow:analyse\nmatrix: {rate: [1, 2]}\n")
    tags = [
        "{% macro plus(r) %}{{ r.total + 0 }}{% endmacro %}{% set first = pick(grow, rate=1) %}",
        "{% explore params, run in grow start(rate=2) %}",
        "{% set base = first.total %}{{ base }} {{ first.total + 0 }} {{ plus(first) }}",
        "{% for p, r in runs(grow) %}{{ r.total + 0 }} {% endfor %}{{ run.total + 0 }}",
        "{% endexplore %}",
    ]
    book.write("docs/index.md", "\n".join(tags))
    book.build("--strict")
    with static_server(book.site) as url:
        page = browser.new_page()
        page.goto(url)
        values = page.locator(".ash-value").all()
        panels = [open_panel(page, each) for each in values]
        for value, (facts, link) in zip(values, panels, strict=True):
            assert value.inner_text() in printed_by(book, facts["Reproduce"])
            assert value.inner_text() in page.request.get(link).text()
    assert ["--set" in facts["Reproduce"] for facts, _ in panels] == [False] * 5 + [True]


def test_the_json_says_which_cell_and_which_combination_gave_a_value(tmp_path, browser):
    book = Book(tmp_path, MATERIAL_CONFIG)
    book.write("grow.py", GROW)
    book.write("config/analyses/grow.yml", "run: grow:analyse\nmatrix: {rate: [1, 2]}\n")
    book.write("docs/cells.md", PAGE.partition("{% for")[0])
    both = "{{ pick(grow, rate=1).total + pick(grow, rate=2).total }}"
    passage = "{% explore params, run in grow %}\n{{ run.total * 2 }}\n{% endexplore %}"
    book.write("docs/index.md", f"{both}\n\n{passage}\n")
    book.build("--strict")
    with static_server(book.site) as url:
        page = browser.new_page()
        page.goto(url)
        facts, link = open_panel(page, page.locator(".ash-value").first)
        assert facts["Reproduce"] == "ashcore run grow --fresh"
        listed = page.request.get(link).json()["expressions"]
        page.goto(f"{url}cells/")
        _, link = open_panel(page, page.locator(".ash-value").first)
        assert '"cell": 1' in json.dumps(page.request.get(link).json()["values"]["_versions"])
    assert [(each["values"], each.get("params")) for each in listed] == [
        ([1402, 1404], [{"rate": 1}, {"rate": 2}]),
        ([1403], None),
    ]
    assert book.ashcore("verify", "site").returncode == 0
    stored = book.site / "results/grow.json"
    content = json.loads(stored.read_text())
    content["expressions"][0]["params"].reverse()
    stored.write_text(json.dumps(content))
    verified = book.ashcore("verify", "site")
    assert verified.returncode == 1
    assert "params of run.total * 2" in verified.log

    # An older version published neither, and its site verifies.
    del content["expressions"][0]["params"]
    stored.write_text(json.dumps(content))
    book.replace("site/results/manifest.json", __version__, "0.0.9")
    [of_cells] = [each for each in book.site.glob("results/**/*.json") if "cells" in each.name]
    content = json.loads(of_cells.read_text())
    del content["values"]["_versions"]["rank"]["items"][0][1]["cell"]
    of_cells.write_text(json.dumps(content))
    verified = book.ashcore("verify", "site")
    assert verified.returncode == 0, verified.log


def test_the_panel_and_the_sliders_work_after_instant_navigation(tmp_path, browser):
    book = Book(tmp_path, MATERIAL_CONFIG)
    book.write("grow.py", GROW)
    book.write("config/analyses/grow.yml", "run: grow:analyse\nmatrix: {rate: [1, 2]}\n")
    book.write("docs/index.md", "[Onward](two.md)")
    book.write("docs/two.md", "{% explore p, r in grow %}\n{{ r.total }}\n{% endexplore %}")
    book.site.mkdir()
    with static_server(book.site) as url:
        book.write("base.yml", MATERIAL_CONFIG)
        theme = "theme: {name: material, font: false, features: [navigation.instant]}"
        book.write("mkdocs.yml", f"INHERIT: base.yml\nsite_url: {url}\n{theme}\n")
        book.build()
        page = browser.new_page()
        page.goto(url, wait_until="networkidle")
        page.evaluate("window.isFirstDocument = true")
        page.get_by_role("link", name="Onward").click()
        page.wait_for_selector(".ash-ready .ash-explore[data-active]")
        page.locator(".ash-control input").fill("1")
        page.wait_for_selector(".ash-passage:has-text('702')")
        assert "rate=2" in follow(book, page, page.locator(".ash-value"))["Reproduce"]
        assert page.evaluate("window.isFirstDocument")


def test_the_command_runs_a_page_of_an_edition_with_its_own_config_file(book):
    book.write("mkdocs.zh.yml", "INHERIT: mkdocs.yml\ndocs_dir: docs-zh\nsite_dir: site/zh\n")
    for folder, size in (("docs", 11), ("docs-zh", 22)):
        book.write(f"{folder}/index.md", f"```{{python}}\nsize = {size}\n```\n\n{{{{ size }}}}")
    for folder, size in (("docs", 11), ("docs-zh", 22)):
        assert f"size   {size}" in printed_by(book, f"ashcore run {folder}/index.md --fresh")
