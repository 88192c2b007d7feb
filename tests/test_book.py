"""Measured Game Design itself, built and read in a browser."""

import json
import re
import unicodedata
from itertools import pairwise

import pytest

from tests.books import Book, content_of, part_of_the_real_book, static_server
from tests.charts.test_in_browser import FAULTS
from tests.publish.printed import output_of, pages_of, squeezed
from tests.support import ROOT

# Each page would index the whole book, which takes longer than loading it.
NOTHING_TO_SEARCH = {
    "config": {"lang": ["en"], "separator": " ", "pipeline": [], "fields": {}},
    "docs": [],
}


def real_book():
    book = Book(ROOT, config=None)
    del book.env["SOURCE_DATE_EPOCH"]  # so that the results of `make book` are reused
    return book


@pytest.fixture(scope="module")
def folder(tmp_path_factory, node, chromium):
    folder = tmp_path_factory.mktemp("site")
    real_book().build("--strict", "--site-dir", folder)
    return folder


@pytest.fixture(scope="module")
def site(folder):
    with static_server(folder) as url:
        yield url


@pytest.fixture
def site_without_search(folder, tmp_path):
    """The server swaps the index, since a route in the browser would turn off its cache."""
    for path in folder.iterdir():
        if path.name != "search":
            (tmp_path / path.name).symlink_to(path)
    Book(tmp_path, config=None).write("search/search_index.json", json.dumps(NOTHING_TO_SEARCH))
    with static_server(tmp_path) as url:
        yield url


def test_next_leads_through_the_book_and_each_page_fits_a_phone_with_no_outside_request(
    browser, site_without_search
):
    site = site_without_search
    page, trouble, visited = browser.new_page(viewport={"width": 375, "height": 700}), [], []
    page.on("pageerror", trouble.append)
    page.on("response", lambda r: r.status < 400 or trouble.append(r.url))
    page.on("request", lambda r: r.url.startswith((site, "data:")) or trouble.append(r.url))
    following = [site]
    while following and "/manual/" not in following[0]:
        page.goto(following[0])
        visited.append(page.url)
        assert page.evaluate("document.documentElement.scrollWidth") == 375, page.url
        following = page.eval_on_selector_all(
            ".md-footer__link--next", "all => all.map(a => a.href)"
        )
    pages = (path for path in (ROOT / "docs").rglob("*.md") if path.parent.name != "manual")
    english = [path for path in pages if "." not in path.stem]
    assert len(visited) == len(english) + 1  # and the list of analyses
    assert trouble == []


def test_each_chapter_comes_first_in_a_search_for_its_topic(browser, site):
    page = browser.new_page()
    page.goto(site, wait_until="networkidle")
    folders = ("mechanics", "emergence", "narrative")
    topics = {
        p.stem.replace("-", " "): p.stem
        for f in folders
        for p in (ROOT / "docs" / f).glob("*.md")
        if "." not in p.stem
    }
    for topic, chapter in (topics | {"softlock": "reachability", "dormant": "retirement"}).items():
        page.get_by_placeholder("Search").fill(topic)
        page.keyboard.press("End")  # The theme searches when a key is released.
        first = (
            f".md-search-result__item:first-child > a[href*='/{chapter}/'][href$='{topic[-3:]}']"
        )
        page.wait_for_selector(first, timeout=10_000)


def test_a_chart_fills_the_column_and_gives_its_values(browser, site):
    page = browser.new_page(viewport={"width": 1300, "height": 900})
    page.goto(f"{site}mechanics/feedback/")
    chart = page.locator(".ash-picture > svg").first
    assert chart.bounding_box()["width"] == page.locator("article").bounding_box()["width"]
    point = chart.locator("[data-value]").last
    point.hover(force=True)
    assert page.inner_text(".ash-tip").endswith(f": {point.get_attribute('data-value')}")
    chart.focus()
    page.keyboard.press("ArrowRight")
    assert page.inner_text(".ash-tip") == chart.locator("[data-tip]").first.get_attribute(
        "data-tip"
    )


def test_every_page_but_the_manual_is_in_chinese():
    pages = [p for p in (ROOT / "docs").rglob("*.md") if "manual" not in p.parts]
    assert {p.with_suffix(".zh.md") for p in pages if "." not in p.stem} <= set(pages)


def test_a_chinese_chart_clips_no_label(browser, folder):
    pages = (path.read_text("utf-8") for path in folder.glob("zh/[!r]*/*/index.html"))
    charts = [svg for html in pages for svg in re.findall(r"<svg[^>]*role=.*?</svg>", html)]
    page = browser.new_page(viewport={"width": 375, "height": 700})
    page.set_content('<html lang="zh">' + "".join(f"<div>{svg}</div>" for svg in charts))
    assert len(charts) > 30
    assert page.evaluate(FAULTS) == []


def test_the_language_switch_keeps_the_chapter_and_search_finds_chinese(browser, site):
    page = browser.new_page(viewport={"width": 1300, "height": 900})
    page.goto(f"{site}mechanics/delay/")
    page.hover(".md-select button")
    page.get_by_role("link", name="简体中文").click()
    page.wait_for_url(f"{site}zh/mechanics/delay/", wait_until="networkidle")
    for word, chapter in {"软锁": "reachability", "离散度": "variance"}.items():
        page.get_by_placeholder("搜索").fill(word)
        page.keyboard.press("End")
        page.wait_for_selector(f".md-search-result__item a[href*='/{chapter}/'][href*='/zh/']")


def test_a_changed_rule_moves_the_same_numbers_and_fails_the_same_claims_in_both_editions(tmp_path):
    pages = ["mechanics/reward-pacing.md", "mechanics/reward-pacing.zh.md"]
    book = part_of_the_real_book(tmp_path, [*pages, "references.md"], ["reward_pacing"])
    book.write("docs/index.md", "# Home\n")

    def numbers():
        shown = (
            book.page(f"{at}mechanics/reward-pacing").select(".ash-value") for at in ("", "zh/")
        )
        english, chinese = (sorted(value.text for value in values) for values in shown)
        assert english == chinese
        return english

    book.build()
    first = numbers()
    book.replace("config/ashdeck.json", '"rewardGold": 12', '"rewardGold": 13')
    book.build()
    assert numbers() != first
    before = book.files()
    book.replace("config/ashdeck.json", '"count": 5, "cost": 1', '"count": 5, "cost": 2')
    log, false = book.failed_build(), []
    for page in pages:
        found = re.findall(rf"docs/{page}:(\d+): the claim `(.*?)` is false", log)
        lines = book.read(f"docs/{page}").splitlines()
        assert all("{% claim" in lines[int(line) - 1] for line, _ in found)
        false.append({" ".join(claim.split()) for _, claim in found})
    assert false[0] == false[1] != set()
    assert book.files() == before


def plain(text):
    return squeezed(unicodedata.normalize("NFKC", text))


@pytest.fixture(scope="module")
def pdf(tmp_path_factory, folder):
    path = tmp_path_factory.mktemp("pdf") / "book.pdf"
    done = real_book().ashcore("pdf", "-o", path)
    assert done.returncode == 0, done.log
    return path


def test_no_page_inside_a_chapter_is_half_empty(pdf):
    pages = output_of("pdftotext", "-bbox", pdf, "-").split("<page ")[1:]
    lines = [sorted({*map(float, re.findall(r'yMax="([\d.]+)"', page))}) for page in pages]
    # A page with a running head goes on with the chapter. The lowest line is the page's number.
    ends = [ys[-2] / ys[-1] for ys, following in pairwise(lines) if following[0] < 60]
    assert len(ends) > 50 and min(ends) > 0.66


def test_every_live_value_of_each_chapter_is_in_the_pdf_in_order(pdf, folder):
    book, site = real_book(), folder
    pages = [plain(each) for each in pages_of(pdf)]
    running_heads = plain("Measured Game Design")
    navigation = book.read("mkdocs.yml").partition("\nnav:")[2]
    chapters = [
        content_of((site / re.sub(r"index$", "", name) / "index.html").read_text(encoding="utf-8"))
        for name in re.findall(r" ([\w/-]+)\.md", navigation)
        if not name.startswith(("manual/", "results/"))
    ]
    starts = []
    for chapter in chapters:
        title = plain(chapter.h1.text).removesuffix("¶")
        opening = title + plain(chapter.select_one("h1 ~ p, .ash-index").text)[:7]
        starts.append(next(at for at, page in enumerate(pages) if opening in page))
    assert starts == sorted(starts) and running_heads.casefold() in pages[starts[1] + 1].casefold()
    count = 0
    for chapter, start, end in zip(chapters, starts, [*starts[1:], None], strict=True):
        text = "".join(pages[start:end])
        for selector in (".ash-value, .ash-formula[data-ash] mn", ".ash-table td"):
            at = 0
            for value in (plain(each.text) for each in chapter.select(selector)):
                at = text.find(value, at)
                assert at >= 0, f"{chapter.h1.text}: {value}"
                at, count = at + len(value), count + 1
    assert count > 1500


def test_the_web_chapters_show_what_the_runtimes_found(folder):
    book = real_book()
    book.site = folder
    assert "Python and Node agree on all 1,000 fights" in book.text("mechanics/replay")
    assert "Chromium agree on all 1,000 fights, over 5 specs" in book.text("mechanics/same-source")
    for row in book.page("mechanics/same-source").select("tbody tr"):
        assert len({cell.text for cell in row.select("td")[1:]}) == 1
    assert "8 actions win the fight" in book.text("mechanics/browser-play")
    picture = book.page("mechanics/browser-play").select_one("figure img")["src"]
    assert (folder / "mechanics/browser-play" / picture).resolve().read_bytes()[1:4] == b"PNG"
