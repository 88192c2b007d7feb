"""The chapters that leave Python, and the appendix, built by the real MkDocs."""

import json

import pytest

from ashcore.games.ashdeck import Ashdeck
from ashcore.games.ashdeck.spec import Card, Params, Spec
from ashcore.games.web.inline import kernel_within
from tests.books import part_of_the_real_book, static_server, words
from tests.games.reference import SPEC
from tests.support import ROOT

NEEDY = {"replay": "replay", "browser_play": "browser-play", "same_source": "same-source"}
READERS_OF_THE_PORT = {"prototype", *NEEDY}
BYSTANDERS = {"appendix", "readable_output"}
PAGES = ["appendix.md", *(f"mechanics/{page}.md" for page in ("prototype", *NEEDY.values()))]
KERNEL = "ashcore/games/web/kernel.js"


@pytest.fixture(scope="module")
def bare(tmp_path_factory):
    """Built where PATH has neither Node nor Chromium."""
    root = tmp_path_factory.mktemp("bare")
    book = part_of_the_real_book(root, PAGES, READERS_OF_THE_PORT | BYSTANDERS)
    equations = (f"$$ x $$ {{#eq-{name}}}" for name in ("unevenness", "loop", "entropy"))
    book.write("docs/index.md", "\n\n".join(equations))  # of chapters that the appendix refers to
    book.write("config/ashdeck.json", SPEC.read_bytes())
    book.env["PATH"] = str(tmp_path_factory.mktemp("no-programs"))
    book.log = book.build().log
    return book


def test_a_kernel_edit_reruns_the_readers_of_the_port_and_no_others(tmp_path, node):
    def stale():
        analyses = json.loads(book.ashcore("status", "--json").stdout)["analyses"]
        return {name for name, status in analyses.items() if status["state"] != "fresh"}

    book = part_of_the_real_book(tmp_path, [], {"prototype", "replay", "appendix"})
    book.build()
    assert stale() == set()
    book.replace(KERNEL, "Math.max(0, params.enemyAttack - state.block)", "params.enemyAttack")
    assert stale() == {"prototype", "replay"}
    done = book.ashcore("run", "replay")
    assert done.returncode == 1
    assert "Python and Node end every fight alike" in done.log


def test_no_other_chapter_imports_the_port():
    chapters = ROOT / "ashcore" / "chapters"
    importers = {
        file.stem
        for file in (ROOT / "ashcore").rglob("*.py")
        if file.parent.name != "web"
        and any(name in file.read_text(encoding="utf-8") for name in ("games.web", "shared.port_"))
    }
    assert importers == READERS_OF_THE_PORT | {file.stem for file in chapters.glob("*/port_*.py")}


def test_a_reader_wins_by_clicking_in_the_built_chapter(bare, browser):
    with static_server(bare.site) as address:
        # An emulated scheme would be forced on the frame too.
        page = browser.new_page(viewport={"width": 375, "height": 800}, color_scheme="null")
        requests = []
        page.on("request", lambda request: requests.append(request.url))
        page.goto(f"{address}mechanics/prototype/")
        game = page.frame_locator("figure iframe")
        witness, _, _, digest = page.locator("details code").all_text_contents()
        for action in witness.split():
            game.locator(f'[data-action="{action}"]').click()
        assert game.get_by_role("status").text_content() == "You win on turn 3, with 48 HP."
        assert game.locator("#digest").text_content() == digest
        assert all(url.startswith(address) for url in requests)

        (frame,) = page.main_frame.child_frames
        for width in (320, 1280):
            page.set_viewport_size({"width": width, "height": 800})
            frame.wait_for_function(
                """document.documentElement.scrollWidth <= innerWidth
                    && document.documentElement.scrollHeight <= innerHeight
                    && innerHeight - document.body.offsetHeight < 2"""
            )
        is_dark = "matchMedia('(prefers-color-scheme: dark)').matches"
        assert not frame.evaluate(is_dark)
        page.get_by_title("Switch to dark mode").click()
        assert page.get_attribute("body", "data-md-color-scheme") == "slate"
        frame.wait_for_function(is_dark)


def test_the_download_holds_the_kernel_that_ships(bare):
    link = bare.page("mechanics/prototype").select_one("figure a[download]")["href"]
    page = (bare.site / "mechanics/prototype" / link).resolve().read_text(encoding="utf-8")
    assert kernel_within(page) == bare.read(KERNEL)


@pytest.mark.parametrize("name", NEEDY)
def test_without_node_and_chromium_a_page_says_so_and_concludes_nothing(bare, name):
    page = bare.page(f"mechanics/{NEEDY[name]}")
    notice = words(page.select_one(".ash-not-run"))
    assert name in notice and name in bare.log
    assert "install Node.js" in notice
    assert ("install Chromium" in notice) == (name != "replay")
    assert not page.select("figure, .ash-value, .ash-claim")
    gaps = page.select(".ash-gap")
    assert gaps and all(words(gap.parent) == "[not run]" for gap in gaps)  # none in mid-sentence
    assert page.select(".ash-listing")
    assert " Before you " in words(page.select("h2")[-1])


@pytest.mark.parametrize("page", ["mechanics/prototype", "appendix"])
def test_the_prototype_and_the_appendix_need_nothing(bare, page):
    assert not bare.page(page).select(".ash-not-run, .ash-gap")


def test_the_appendix_has_every_field_and_invariant_and_both_digests(bare):
    page, text = bare.page("appendix"), bare.text("appendix")
    cells = {words(cell) for cell in page.select("td")}
    for model in (Spec, Params, Card):
        for name, field in model.model_fields.items():
            assert name in cells and field.description in text
    assert "From 1 to 2,147,483,646." in text
    for invariant in Ashdeck.invariants:
        assert invariant.name in cells and f"def {invariant.holds.__name__}(" in text
    assert "def fnv1a(" in text and "function digest(" in text
    assert '"hand":["jab","heavy","strike","guard","guard"]' in text


def test_the_source_series_is_credited_once_in_each_edition():
    series = "《游戏设计》"
    pages = {path.name: path.read_text(encoding="utf-8") for path in ROOT.glob("docs/**/*.md")}
    credits = {name: text.count(series) for name, text in pages.items() if series in text}
    assert credits == {"appendix.md": 1, "appendix.zh.md": 1}
