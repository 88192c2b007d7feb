"""The playable file, opened from the disk with the network off, as a double click opens it."""

import json
import shlex

import pytest
from playwright.sync_api import Error

from ashcore.games.ashdeck import parse_actions
from ashcore.games.ashdeck.spec import load_spec
from ashcore.games.web.inline import playable_page
from tests.games.reference import fight_cases, spec_data
from tests.support import ashcore


@pytest.fixture
def open_game(browser, tmp_path):
    page = browser.new_page(offline=True, viewport={"width": 320, "height": 700})
    page.set_default_timeout(10_000)
    errors = []
    page.on("pageerror", errors.append)

    def open_with(params=None, **changes):
        data = spec_data(**changes)
        data["params"] |= params or {}
        spec, file = tmp_path / "my deck.json", tmp_path / "game.html"
        spec.write_text(json.dumps(data), encoding="utf-8")
        file.write_text(playable_page(load_spec(spec), str(spec)), encoding="utf-8")
        page.goto(file.as_uri())
        return page

    yield open_with
    page.close()
    assert errors == []


def snapshot(page):
    return page.evaluate("__ashdeck.snapshot()")


def actions(page):
    return shlex.split(page.text_content("#command"))[-1]


def test_run_gives_the_reference_answers_and_refuses_bad_input(open_game):
    for case in fight_cases("play"):
        page = open_game(case["set"])
        report = page.evaluate("c => __ashdeck.run(c.actions, c.seed)", case)
        assert {field: report[field] for field in case["answer"]} == case["answer"]

    page, typed = open_game(), " P00,p01\tE  p10 "
    before = page.evaluate("script => __ashdeck.run(script, 5)", typed)
    assert tuple(actions(page).split()) == parse_actions(typed)
    for call, cause in [("'p0 x'", "action 2 is 'x'"), ("'p0', 0", "seed should be from 1")]:
        with pytest.raises(Error, match=cause):
            page.evaluate(f"__ashdeck.run({call})")
        assert snapshot(page) == before


def test_a_double_click_plays_one_card(open_game):
    page = open_game()
    page.locator("#hand button").first.dblclick()
    assert actions(page).split() == ["p0"]


def test_the_command_under_the_game_replays_the_fight_in_python(open_game):
    page = open_game()
    for name in ("heavy", "strike", "guard"):
        page.get_by_role("button", name=name).first.click(force=True)
    assert page.text_content("#message") == "Not enough energy: guard costs 1."
    page.get_by_role("button", name="End turn").click()
    assert page.text_content("#message") == "The enemy hits you for 6."
    assert page.text_content("#enemy-hp") == "30 / 50 HP"
    assert page.text_content("#player-hp") == "54 / 60 HP"

    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.get_by_role("button", name="Copy").click()
    page.get_by_role("button", name="Copied").wait_for()
    program, *arguments = shlex.split(page.evaluate("navigator.clipboard.readText()"))
    assert program == "ashcore"
    assert json.loads(ashcore(*arguments, "--json").stdout) == snapshot(page)
    assert snapshot(page)["rejected"] == 1


def test_the_keyboard_and_the_seed_box(open_game):
    page = open_game()
    for key in ("Tab", "Enter", "Space", "E", "2", "u", "Control+1"):
        page.keyboard.press(key)
    assert actions(page) == "p0 p0 e"
    page.keyboard.press("r")
    opening = snapshot(page)
    assert (actions(page), opening["turn"]) == ("", 1)

    for bad in ("", "0", "2147483647", "1e3", "1.5", "-1"):
        page.fill("#seed", bad)
        page.press("#seed", "Enter")
        assert "from 1 to 2147483646" in page.evaluate("seed.validationMessage")
        assert snapshot(page) == opening
    page.fill("#seed", "")
    page.keyboard.type("2147483646\n")  # digits typed here play no cards
    assert page.text_content("#command").endswith('--seed 2147483646 --actions ""')
    assert snapshot(page)["hand"] != opening["hand"]


def test_a_lost_fight_says_why_and_takes_no_more_actions(open_game):
    for params, cause in [({"turnLimit": 1}, "turns"), ({"playerHp": 6}, "HP")]:
        page = open_game(params)
        page.keyboard.type("e1e")
        assert page.text_content("#message") == f"You lose: no {cause} left."
        assert actions(page) == "e"


def test_awkward_card_names_stay_text_and_fit_a_small_phone(open_game):
    names = ["</script>", "<b>bold</b>", "<!--<script>", "__proto__", "重击", "long" * 20]
    cards = [{"id": name, "count": 2, "cost": 0, "damage": 10**9, "block": 1} for name in names]
    page = open_game({"handSize": 12, "enemyHp": 10**9, "energyMax": 10**9}, cards=cards)
    assert sorted(page.locator(".card .name").all_text_contents()) == sorted(names * 2)
    assert page.locator(".name *").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_quick_deliberate_clicks_each_count(open_game):
    page = open_game()
    page.hover("#end")
    for count in (1, 2):
        page.mouse.down(click_count=count)
        page.mouse.up(click_count=count)
        page.wait_for_timeout(250)
    assert actions(page).split() == ["e", "e"]
