"""Measured Game Design itself, built and read in a browser."""

import re

import pytest

from tests.books import Book, part_of_the_real_book, static_server
from tests.support import ROOT


@pytest.fixture(scope="module")
def site(tmp_path_factory, node, chromium):
    folder = tmp_path_factory.mktemp("site")
    Book(ROOT, config=None).build("--strict", "--site-dir", folder)
    with static_server(folder) as url:
        yield url


def test_next_leads_through_every_page_and_each_fits_a_phone_with_no_outside_request(browser, site):
    page, trouble, visited = browser.new_page(viewport={"width": 375, "height": 700}), [], []
    page.on("pageerror", trouble.append)
    page.on("response", lambda r: r.status < 400 or trouble.append(r.url))
    page.on("request", lambda r: r.url.startswith((site, "data:")) or trouble.append(r.url))
    following = [site]
    while following:
        page.goto(following[0])
        visited.append(page.url)
        assert page.evaluate("document.documentElement.scrollWidth") == 375, page.url
        following = page.eval_on_selector_all(
            ".md-footer__link--next", "all => all.map(a => a.href)"
        )
    assert len(visited) == len(list((ROOT / "docs").rglob("*.md"))) + 1  # and the list of analyses
    assert trouble == []


def test_search_finds_a_chapter(browser, site):
    page = browser.new_page()
    page.goto(site, wait_until="networkidle")
    page.get_by_placeholder("Search").press_sequentially("dormant")
    page.locator(".md-search-result__link[href*=retirement]").first.click()
    assert "dormant" in page.inner_text("article")


def test_changing_a_cards_cost_stops_the_build_at_the_claim_that_became_false(tmp_path):
    page = "mechanics/reward-pacing.md"
    book = part_of_the_real_book(tmp_path, [page], ["reward_pacing"])
    book.build()
    before = book.files()
    book.replace("config/ashdeck.json", '"count": 5, "cost": 1', '"count": 5, "cost": 2')
    line = re.search(rf"docs/{page}:(\d+): the claim `.*` is false", book.failed_build())[1]
    assert "{% claim" in book.read(f"docs/{page}").splitlines()[int(line) - 1]
    assert book.files() == before
