"""Matrices in pages: `pick`, `runs` and `explore`."""

import itertools
import re
import shlex
from urllib.request import urlopen

import pytest

from tests.books import MATERIAL_CONFIG, Book, static_server, words

CODE = """
from ashcore import Figure, Table, charts

def total(rate, plan):
    return round(1000 * (1 + rate) ** 30) - {"free": 0, "dear": 500}[plan]

def analyse(rate, plan):
    end = total(rate, plan)
    chart = Figure(charts.bars({"end": end}, title="End"), "Balance")
    return {"total": end, "chart": chart, "table": Table(["End"], [[end]], "Ends")}
"""
RATES, PLANS = [0.03, 0.05, 0.07], ["free", "dear"]
PAGE = """\
# Home

{{ pick(growth, rate=0.05, plan="free").total }};
{% for params, run in runs(growth, plan="dear") %}{{ params.rate }}={{ run.total }} {% endfor %}

!!! note
    {% explore params, run in growth start(rate=0.05) %}
    At {{ params.rate | percent }} you end with **{{ run.total }}**.
    {% claim run.total > 1000 %}You never lose.{% endclaim %}
    {% if run.total > 7000 %}

    That is a lot, and takes
    one more paragraph to say.
    {% endif %}

    {{ figure(run.chart, label="fig-end") }}

    {{ run.table }}
    {% endexplore %}

After {{ ref("fig-end") }}.
"""


def growth_book(root):
    book = Book(root, MATERIAL_CONFIG + "use_directory_urls: false\n")
    book.write("growth.py", CODE)
    book.write(
        "config/analyses/growth.yml",
        f"run: growth:analyse\nmatrix: {{rate: {RATES}, plan: {PLANS}}}",
    )
    return book


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    book = growth_book(tmp_path_factory.mktemp("explore"))
    book.write("docs/index.md", PAGE)
    book.build("--strict")
    book.url = (book.site / "index.html").as_uri()
    return book


def test_without_scripts_it_shows_the_opening_combination(built, browser):
    page = browser.new_page(java_script_enabled=False)
    page.goto(built.url)
    assert "4322; 0.03=1927 0.05=3822 0.07=7112" in words(built.page())
    assert (
        page.inner_text(".admonition .ash-passage p") == "At 5% you end with 4322. You never lose."
    )
    assert page.is_disabled("input[type=range]")


def test_every_combination_shows_the_analysis_own_values_and_nothing_jumps(built, browser):
    exec(CODE, own := {})
    page = browser.new_page()
    page.goto(built.url)
    page.wait_for_function("document.querySelector('.ash-passage').style.minHeight")
    below = page.locator("text=After").bounding_box()
    for (at, rate), plan in itertools.product(enumerate(RATES), PLANS):
        page.get_by_role("slider", name="rate").press("Home")
        for _ in range(at):
            page.keyboard.press("ArrowRight")
        page.get_by_role("combobox", name="plan").select_option(label=plan)
        total = own["total"](rate, plan)
        page.wait_for_selector(f".ash-passage strong >> text='{total}'")
        assert page.inner_text(".ash-passage td") == str(total)
        assert page.get_attribute("#fig-end [data-value]", "data-value") == str(total)
        assert page.locator(".ash-number").all_inner_texts() == ["Figure 1.", "Table 1."]
        assert ("a lot" in page.inner_text(".ash-passage")) == (total > 7000)
        assert page.locator("text=After").bounding_box() == pytest.approx(below, abs=1)
    page.wait_for_selector("[role=status] >> text=7112", state="attached")
    page.reload()
    page.click(".ash-passage strong >> text='7112'")
    assert "run.total" in page.inner_text("dialog")


def panel_of(page, opener):
    """The command that the panel offers, and the JSON that it links to."""
    opener.click()
    command = page.inner_text("dialog .ash-command code")
    address = page.get_by_role("link", name="results as JSON").evaluate("link => link.href")
    assert re.search(r"growth-\w{12}", page.inner_text("dialog")) is None
    page.keyboard.press("Escape")
    page.wait_for_selector("dialog", state="detached")
    return command, urlopen(address).read().decode()


def test_the_panel_leads_to_the_run_that_is_on_the_screen(built, browser):
    page = browser.new_page()
    page.goto(built.url)
    page.get_by_role("slider", name="rate").press("End")
    page.get_by_role("combobox", name="plan").select_option(label="dear")
    value = page.locator(".ash-passage strong >> text='7112'")
    openers = [value, *(page.locator(".ash-passage .ash-trace").nth(at) for at in range(2))]
    found = [panel_of(page, each) for each in openers]
    found += [panel_of(page, page.locator(".ash-value >> text='7112'").first)]  # This is in a loop.
    ((command, results),) = set(found)
    assert "7112" in results and "7112" in built.ashcore(*shlex.split(command)[1:]).stdout
    assert "4322" in panel_of(page, page.locator(".ash-value").first)[1]


def test_a_selection_that_ends_outside_the_panel_leaves_it_open(built, browser):
    page = browser.new_page()
    page.goto(built.url)
    page.locator(".ash-value").first.click()
    page.hover("dialog dd code")
    page.mouse.down()
    page.mouse.move(2, 2)
    page.mouse.up()
    assert page.is_visible("dialog")
    page.mouse.click(2, 2)
    page.wait_for_selector("dialog", state="detached")


def test_with_no_network_a_slider_returns_to_what_the_passage_shows(built, browser):
    page = browser.new_page()
    page.route("**/explore/*.js", lambda route: route.abort())
    with static_server(built.site) as address:
        page.goto(address)
        page.get_by_role("slider", name="rate").press("End")
        page.wait_for_selector("[role=status] >> text=4322", state="attached")
    assert page.input_value("input[type=range]") == "1" and page.is_visible(".ash-passage strong")


def test_a_shared_address_opens_at_its_passage(built, browser):
    page = browser.new_page(viewport={"width": 400, "height": 200})
    page.goto(f"{built.url}?growth.rate=0.07")
    page.wait_for_function("scrollY > 0")
    box = page.locator(".ash-explore").bounding_box()
    assert box["y"] < 100 < box["y"] + box["height"]


def test_a_charts_tip_goes_when_the_page_scrolls_and_is_never_printed(built, browser):
    page = browser.new_page(viewport={"width": 800, "height": 400})
    page.goto(built.url)
    page.hover("#fig-end [data-value]")
    page.wait_for_timeout(100)
    page.hover("#fig-end [data-value]", position={"x": 5, "y": 5})
    page.emulate_media(media="print")
    assert page.text_content(".ash-tip") and not page.is_visible(".ash-tip")
    page.emulate_media(media="screen")
    page.evaluate("scrollTo(0, document.body.scrollHeight)")
    page.wait_for_selector(".ash-tip:empty", state="attached")


def test_it_verifies(built):
    done = built.ashcore("verify", "site")
    assert done.returncode == 0, done.log


def test_mistakes_name_the_nearest_valid_thing(tmp_path):
    mistakes = {
        "{{ growth.total }}": "'growth' has a matrix; use pick(",
        "{{ pick(growth, rat=0.05).total }}": (
            "the matrix has no parameter 'rat'; did you mean 'rate'?"
        ),
        "{{ pick(growth, rate=0.065).total }}": "the matrix has no rate=0.065; did you mean 0.07?",
        "{{ pick(growth, rate=0.05).total }}": "give 'plan' too: one of free, dear",
        "{% explore run in growth %}{% endexplore %}": "write it as in {% explore params, run in",
        "{% explore p, r in growth %}{% claim r.total > 2000 %}x{% endclaim %}{% endexplore %}": (
            "with rate=0.03, plan=dear, the claim `r.total > 2000` is false: r.total is 1927"
        ),
    }
    book = growth_book(tmp_path)
    for at, text in enumerate(mistakes):
        book.write(f"docs/p{at}.md", text)
    log = book.failed_build()
    assert [
        c for at, c in enumerate(mistakes.values()) if f"docs/p{at}.md:1: {c}" not in log
    ] == [], log


def test_the_html_report_has_each_changed_combination(tmp_path):
    book = growth_book(tmp_path / "book")
    book.write("docs/index.md", PAGE)
    book.commit()
    book.replace("growth.py", "1000 *", "1100 *")
    assert book.ashcore("diff", "HEAD", "--html", "report.html").returncode == 0
    exec(book.read("growth.py"), own := {})
    report = book.read("report.html")
    for rate, plan in itertools.product(RATES, PLANS):
        assert re.search(rf"you end with [^\n]*{own['total'](rate, plan)}", report)
