"""Measured Game Design itself, built and read in a browser."""

import json
import re
import unicodedata
from collections import defaultdict
from itertools import pairwise
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from tests.books import Book, content_of, part_of_the_real_book, static_server
from tests.charts.test_in_browser import FAULTS
from tests.panels import follow
from tests.publish.printed import output_of, pages_of, squeezed
from tests.support import ROOT

# Each page would index the whole book, which takes longer than loading it.
NOTHING_TO_SEARCH = {
    "config": {"lang": ["en"], "separator": " ", "pipeline": [], "fields": {}},
    "docs": [],
}

CUT_OFF = "all => all.filter(e => e.scrollWidth > e.clientWidth + 1).map(e => e.textContent)"
MOVE = """(control, place) => {
    control.value = Math.round(place * (control.max || control.length - 1));
    control.dispatchEvent(new Event("input", {bubbles: true}));
}"""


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
        assert page.eval_on_selector_all("pre > code:not(details code)", CUT_OFF) == [], page.url
        following = page.eval_on_selector_all(
            ".md-footer__link--next", "all => all.map(a => a.href)"
        )
    pages = (path for path in (ROOT / "docs").rglob("*.md") if path.parent.name != "manual")
    english = [path for path in pages if "." not in path.stem]
    assert len(visited) == len(english) + 1  # and the list of analyses
    assert trouble == []


# This asks the theme's own search worker, since typing each term would take minutes.
FIRST_RESULTS = """async (terms) => {
    const config = JSON.parse(document.getElementById("__config").textContent);
    const base = new URL(config.base, location), worker = new Worker(config.search);
    const index = await (await fetch(new URL("search/search_index.json", base))).json();
    const ask = (type, data) => new Promise((resolve) => {
        worker.onmessage = (answer) => resolve(answer.data.data);
        worker.postMessage({type, data});
    });
    await ask(0, {...index, options: {suggest: false}});
    const firsts = [];
    for (const term of terms) {
        const [first] = (await ask(2, term)).items;
        firsts.push(first && new URL(first[0].location, base).pathname);
    }
    return firsts;
}"""


def chapters_of(folder, edition):
    """Each chapter's content, by the path of its address."""
    parts = ("mechanics", "emergence", "narrative")
    files = sorted(f for part in parts for f in (folder / edition / part).glob("*/index.html"))
    return {
        f"/{file.parent.relative_to(folder).as_posix()}/": content_of(file.read_text("utf-8"))
        for file in files
    }


@pytest.mark.parametrize("edition", ["", "zh/"])
def test_each_chapter_comes_first_in_its_editions_search_for_its_terms(
    browser, site, folder, edition
):
    chapters, owners = chapters_of(folder, edition), defaultdict(set)
    for path, content in chapters.items():
        marked = (each.previous_sibling for each in content.select(".ash-indexed"))
        terms = [each for each in marked if getattr(each, "name", "") in ("em", "strong")]
        for term in terms + content.select("[data-box=definition] strong"):
            owners[" ".join(term.text.split()).lower()].add(path)
        if not edition:
            owners[path.split("/")[-2].replace("-", " ")].add(path)
    if edition:
        for term, chapter in {"退役": "retirement", "奖励节奏": "reward-pacing"}.items():
            owners[term].add(f"/zh/mechanics/{chapter}/")
    page = browser.new_page()
    page.goto(f"{site}{edition}mechanics/delay/")
    firsts = dict(zip(owners, page.evaluate(FIRST_RESULTS, [*owners]), strict=True))
    assert len(firsts) > 60
    assert {term: path for term, path in firsts.items() if path not in owners[term]} == {}
    index = json.loads((folder / edition / "search/search_index.json").read_text("utf-8"))
    has_chinese = [bool(re.search("[一-鿿]{4}", str(each["text"]))) for each in index["docs"]]
    assert sum(has_chinese) > 100 if edition else sum(has_chinese) < 10


def test_the_open_text_of_a_chinese_page_has_no_english_sentence(folder):
    pages = [path for path in folder.glob("zh/**/index.html") if "manual" not in path.parts]
    found = []
    for path in pages:
        content = content_of(path.read_text("utf-8"))
        # A reference keeps the language of the work that it cites.
        hidden = "script, style, details:not([open]) > :not(summary), .ash-references"
        for each in content.select(f"{hidden}, code:not(.ash-output code)"):
            each.extract()
        sentences = re.findall(r"[A-Za-z']{2,}(?:,? [A-Za-z']+){2,}", content.get_text("|"))
        found += [(path.parent.name, each) for each in sentences]
    assert len(pages) == 30 and found == []
    assert "已运行" in (folder / "zh/results/analyses/index.html").read_text("utf-8")


def test_the_downloads_of_a_chinese_page_are_in_chinese(folder):
    links = [
        folder / path.strip("/") / link["href"]
        for path, content in chapters_of(folder, "zh/").items()
        for link in content.select("figcaption .ash-download")
        if link.text in ("CSV", "SVG")
    ]
    assert len(links) > 80
    assert [each for each in links if not re.search("[一-鿿]", each.read_text("utf-8"))] == []


def test_the_game_follows_the_books_dark_mode(browser, site_without_search):
    page = browser.new_page(color_scheme="light", viewport={"width": 1300, "height": 900})
    page.goto(f"{site_without_search}mechanics/prototype/")
    game = page.frame_locator("iframe").locator("body")
    expect(game).to_have_css("background-color", "rgb(250, 250, 250)")
    page.get_by_title("Switch to dark mode").click()
    expect(game).to_have_css("background-color", "rgb(30, 33, 41)")


def test_each_panel_of_each_passage_leads_to_the_numbers_on_the_screen(
    browser, site_without_search, folder, tmp_path_factory
):
    analyses = [path.stem for path in (ROOT / "config/analyses").iterdir()]
    checkout = part_of_the_real_book(tmp_path_factory.mktemp("checkout"), [], analyses)
    page, commands, tables = browser.new_page(), set(), 0
    paths = [path for path, each in chapters_of(folder, "").items() if each.select(".ash-explore")]
    for path in paths:
        page.goto(site_without_search + path[1:])
        controls = page.locator(".ash-control :is(input, select)").all()
        for place in (0, 0.4, 1):
            for control in controls:
                control.evaluate(MOVE, place)
            page.wait_for_selector(".ash-passage[aria-busy=false]")
            for each in page.locator(".ash-passage :is(.ash-value, figure)").all():
                commands.add(follow(checkout, page, each)["Reproduce"])
        for table in page.locator("figure:has(td.ash-numeric):visible").all()[:1]:
            tables += bool(follow(checkout, page, table))
    assert len(paths) == 5 and tables >= 3
    assert len([each for each in commands if "--set" in each]) == 15


def test_a_chart_fills_the_column_and_gives_its_values(browser, site):
    page = browser.new_page(viewport={"width": 1300, "height": 900})
    page.goto(f"{site}mechanics/feedback/")
    chart = page.locator(".ash-picture > svg").first
    assert chart.bounding_box()["width"] == page.locator("article").bounding_box()["width"]
    point = chart.locator("[data-value]").last
    point.hover(force=True)
    assert page.inner_text(".ash-tip").endswith(
        f"Turn = {point.get_attribute('data-x')}: {point.get_attribute('data-value')}"
    )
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


def test_the_language_switch_keeps_the_place_and_search_finds_chinese(browser, site):
    page = browser.new_page(viewport={"width": 1300, "height": 900})
    page.goto(f"{site}mechanics/delay/")
    slider = page.locator(".ash-control input").first
    slider.fill("1")
    page.wait_for_function("location.search")
    query = urlsplit(page.url).query
    page.evaluate("document.querySelectorAll('article h2')[1].scrollIntoView()")
    page.hover(".md-select button")
    page.get_by_role("link", name="简体中文").click()
    page.wait_for_url(f"{site}zh/mechanics/delay/**", wait_until="networkidle")
    section = page.locator("article h2").nth(1)
    assert page.url.endswith(f"?{query}#{section.get_attribute('id')}")
    expect(section).to_be_in_viewport()
    expect(slider).to_have_value("1")
    for word, chapter in {"软锁": "reachability", "离散度": "variance"}.items():
        page.get_by_placeholder("搜索").fill(word)
        page.keyboard.press("End")
        page.wait_for_selector(f".md-search-result__item a[href*='/{chapter}/'][href*='/zh/']")
        assert page.locator(".md-search-result__item > a:not([href*='/zh/'])").count() == 0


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
    picture = book.page("mechanics/browser-play").select_one("figure svg:has(image)")
    assert picture.image["href"].startswith("data:image/png") and "End turn" in picture.text
