import json

import pytest

from ashcore.pages.html.provenance import PANEL_WORDS
from tests.books import static_server
from tests.review.example import example_book

CLIPPED = """
def clipped(width, colour):
    return Figure(
        f'<svg xmlns="http://www.w3.org/2000/svg" width="100" height="20">'
        f'<style>rect, p {{ fill: {colour}; color: red }}</style>'
        f'<clipPath id="c"><rect width="{width}" height="20"/></clipPath>'
        '<rect class="bar" width="100" height="20" clip-path="url(#c)"/></svg>'
    )
"""


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    book = example_book(tmp_path_factory.mktemp("browser"))
    book.replace("config/analyses/a.yml", "run:", "publish: all\nrun:")
    body = "return {'narrow': clipped(20, 'blue'), 'wide': clipped(80, 'lime')}"
    book.analysis("c", body, top=f"from ashcore import Figure\n{CLIPPED}")
    book.write("docs/deep/clips.md", "Text\n\n{{ c.narrow }}\n\n{{ c.wide }}")
    book.build("--strict")
    with static_server(book.root) as address:
        yield f"{address}site/"


def test_the_panel_opens_by_mouse_and_by_keyboard(browser, url):
    page = browser.new_page()
    page.goto(url)
    page.locator(".ash-value").first.click()
    panel = page.locator("dialog")
    for fact in ("a.n", "docs/index.md:3", "ashcore run a --fresh", "a_code.py", "spec.json"):
        assert fact in panel.inner_text()
    page.keyboard.press("Escape")
    panel.wait_for(state="detached")
    page.keyboard.press("Tab")
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    assert "a.n > 30" in panel.inner_text()
    panel.get_by_role("button", name="Close").click()
    page.get_by_role("button", name="origin").first.press("Space")
    assert "a.table" in panel.inner_text()
    page.keyboard.press("Escape")
    panel.wait_for(state="detached")
    page.locator(".ash-table td").first.click()
    assert panel.count() == 0
    page.get_by_role("button", name="origin").nth(1).click()
    assert "a.chart" in panel.inner_text()
    panel.get_by_role("link", name="a", exact=True).click()
    page.wait_for_url(f"{url}results/analyses/#a")
    assert "n is positive" in page.inner_text("article")


def test_the_command_is_copied_by_keyboard_alone(browser, url):
    page = browser.new_page(permissions=["clipboard-read", "clipboard-write"])
    page.goto(url)

    def tab_to(text):
        for _ in range(40):
            page.keyboard.press("Tab")
            if page.evaluate("document.activeElement.textContent") == text:
                return
        pytest.fail(f"Tab never reaches {text}")

    tab_to("35")
    page.keyboard.press("Enter")
    tab_to("ashcore run a --fresh")
    tab_to("Copy")
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Copied").wait_for()
    assert page.evaluate("navigator.clipboard.readText()") == "ashcore run a --fresh"
    page.evaluate("addEventListener('keydown', () => { window.themeHeard = true })")
    page.keyboard.press("n")
    assert (page.url, page.evaluate("window.themeHeard")) == (url, None)
    page.keyboard.press("Escape")
    page.locator("dialog").wait_for(state="detached")
    assert page.evaluate("document.activeElement.textContent") == "35"


def test_the_panel_works_by_touch(browser, url):
    page = browser.new_page(has_touch=True, is_mobile=True, viewport={"width": 360, "height": 700})
    page.goto(url)

    def tap(target, least):
        box = target.bounding_box()
        assert min(box["width"], box["height"]) >= least
        target.tap()

    panel = page.locator("dialog")
    for opener, least in ((".ash-value", 24), (".ash-trace", 44)):
        tap(page.locator(opener).first, least)
        assert panel.evaluate("panel => panel.scrollWidth <= panel.clientWidth")
        tap(panel.get_by_role("button", name="Copy"), 44)
        tap(panel.get_by_role("button", name="Close"), 44)
        panel.wait_for(state="detached")
    with page.expect_download() as started:
        tap(page.get_by_role("link", name="CSV"), 44)
    assert started.value.suggested_filename == "a-table.csv"


def test_the_panel_has_no_words_but_the_pages(browser, url):
    page = browser.new_page()
    html = page.request.get(url).text()
    words = json.dumps(PANEL_WORDS)
    assert words in html
    other = html.replace(words, json.dumps(dict.fromkeys(PANEL_WORDS, "字")))
    page.route(url, lambda route: route.fulfill(body=other, content_type="text/html"))
    page.goto(url)
    page.locator(".ash-claim").first.click()
    page.evaluate("document.querySelectorAll('dialog code').forEach(code => code.remove())")
    assert set(page.inner_text("dialog").split()) == {"字", "✕", "·", "a"}


def test_it_reads_the_same_without_javascript_and_in_print(browser, url):
    def words(**options):
        page = browser.new_page(**options)
        page.goto(url)
        page.emulate_media(media="print")
        return page.inner_text("article").split()

    assert words() == words(java_script_enabled=False)
    assert "There are 35 of them," in " ".join(words())


def test_under_a_sub_path_every_request_and_download_is_the_sites_own(browser, url):
    page, responses = browser.new_page(), []
    page.on("requestfailed", lambda request: responses.append((request.url, False)))
    page.on("response", lambda response: responses.append((response.url, response.status < 400)))
    for path in ("", "deep/clips/", "results/analyses/"):
        page.goto(url + path, wait_until="networkidle")
        links = page.eval_on_selector_all(".ash-download", "links => links.map(a => a.href)")
        assert links
        responses += [(link, page.request.get(link).ok) for link in links]
    assert [each for each in responses if not (each[0].startswith(url) and each[1])] == []


def test_two_figures_keep_their_own_clip_paths_and_styles(browser, url):
    page = browser.new_page()
    page.goto(url + "deep/clips/")
    probe = """bars => bars.map(bar => {
        const box = bar.ownerSVGElement.getBoundingClientRect();
        const hit = x => document.elementFromPoint(box.left + x, box.top + 10) === bar;
        return [getComputedStyle(bar).fill, hit(10), hit(50), hit(90)];
    })"""
    assert page.eval_on_selector_all(".bar", probe) == [
        ["rgb(0, 0, 255)", True, False, False],
        ["rgb(0, 255, 0)", True, True, False],
    ]
    assert page.eval_on_selector("article p", "p => getComputedStyle(p).color") != "rgb(255, 0, 0)"
