import pytest

from ashcore.chapters.shared.port_slips import SLIPS, kernel_with
from ashcore.chapters.shared.port_trials import trial_batches
from ashcore.games.ashdeck import FIXED_STRATEGY
from ashcore.games.ashdeck.spec import MAX_DECK, MAX_NUMBER, Spec, load_spec
from ashcore.games.web.browser import chromium_tab
from ashcore.games.web.fights import (
    FightBatch,
    ScriptedFight,
    disagreements,
    play_in_python,
    text_hash,
)
from ashcore.games.web.inline import KERNEL, playable_page, web_file
from ashcore.games.web.node import play_in_node
from tests.games.reference import SPEC, spec_data

REFERENCE = load_spec(SPEC)
BATCHES = list(trial_batches(REFERENCE.model_copy(update={"seed": 7}), 220).values())
ONE_FIGHT = [FightBatch(REFERENCE, [ScriptedFight(1, FIXED_STRATEGY)])]


@pytest.fixture(scope="module")
def expected():
    return play_in_python(BATCHES)


def test_the_trials_reach_the_corners(expected):
    assert len(expected) >= 1000
    assert {ending.outcome for ending in expected} == {"won", "lost", "ongoing"}
    assert sum(ending.rejected > 0 for ending in expected) > 100
    assert all({1, 2**31 - 2} <= {fight.seed for fight in batch.fights} for batch in BATCHES)
    assert any(not card.id.isascii() for batch in BATCHES for card in batch.spec.cards)


def test_python_node_and_chromium_agree(node, chromium, expected):
    in_node = play_in_node(BATCHES)
    in_chromium = []
    with chromium_tab() as tab:
        for spec, fights in BATCHES:
            tab.open(playable_page(spec, "deck.json"))
            replay = tab.replay(fights)
            in_chromium += replay.endings
            assert replay.kernel_hash == in_node.kernel_hash == text_hash(web_file(KERNEL))
            assert tab.requests == []
    assert expected == in_node.endings == in_chromium


@pytest.mark.parametrize("slip", SLIPS)
def test_an_altered_port_is_caught(node, expected, slip):
    assert disagreements(expected, play_in_node(BATCHES, kernel_with(slip)).endings) > 0


def test_a_miscounted_rejection_is_caught_though_no_digest_moves(node, expected):
    endings = play_in_node(BATCHES, web_file(KERNEL).replace("rejected++", "rejected += 2")).endings
    assert [each.digest for each in endings] == [each.digest for each in expected]
    assert disagreements(expected, endings) > 0


@pytest.mark.parametrize(
    ("params", "card"),
    [
        ({"handSize": MAX_DECK}, {"count": MAX_DECK, "cost": 0, "block": MAX_NUMBER}),
        ({"handSize": MAX_DECK, "energyMax": 0}, {"count": 1, "cost": 1, "damage": MAX_NUMBER}),
        ({"enemyAttack": 0, "turnLimit": 1}, {"count": 3, "cost": 0}),
    ],
)
def test_the_port_agrees_at_the_limits_of_a_spec(node, params, card):
    data = spec_data(cards=[{"id": "x", **card}])
    spec = Spec.model_validate(data | {"params": data["params"] | params})
    scripts = [["p999", *["p0"] * 300], ["p0", "e", "e"], ["p00", "p-1", "p1.0", "P0", "", "x"]]
    batches = [FightBatch(spec, [ScriptedFight(2**31 - 2, script) for script in scripts])]
    assert play_in_node(batches).endings == play_in_python(batches)


@pytest.mark.parametrize("seed", [0, -1, 2**31 - 1, 1.5])
def test_the_port_refuses_a_bad_seed(node, seed):
    with pytest.raises(RuntimeError, match=f"from 1 to 2147483646, not {seed}"):
        play_in_node([FightBatch(REFERENCE, [ScriptedFight(seed, [])])])


def test_an_error_under_node_names_the_line_and_does_not_quote_the_kernel(node):
    kernel = web_file(KERNEL).replace("const card = state.hand[index];", "const card = missing;")
    line = kernel[: kernel.index("= missing")].count("\n") + 1
    with pytest.raises(
        RuntimeError, match=rf"(?s)missing is not defined.*kernel.js:{line}:"
    ) as error:
        play_in_node(ONE_FIGHT, kernel)
    assert len(str(error.value)) < 2000


def test_a_tab_reports_its_page_s_errors_and_requests(chromium):
    page = playable_page(REFERENCE, "deck.json")
    with chromium_tab() as tab:
        tab.open(playable_page(REFERENCE, "deck.json", "throw new Error('no rules');"))
        with pytest.raises(RuntimeError, match="the page's script failed: Error: no rules"):
            tab.ending()
        tab.open(page.replace("<h1>", '<img src="logo.png"><h1>'))
        assert tab.ending().outcome == "ongoing"
        assert tab.requests == ["logo.png"]


def test_a_tab_reaches_any_card_of_a_large_hand(chromium):
    data = spec_data(cards=[{"id": f"c{n}", "count": 1, "cost": 0, "damage": n} for n in range(60)])
    spec = Spec.model_validate(data | {"params": data["params"] | {"handSize": 60, "enemyHp": 999}})
    script = ["p59", "p9", "e", "p10", "p0"]
    with chromium_tab() as tab:
        for device in ("mouse", "touch", "keyboard"):
            tab.open(playable_page(spec, "deck.json"))
            for action in script:
                tab.perform(action, device)
            assert [tab.ending()] == play_in_python(
                [FightBatch(spec, [ScriptedFight(spec.seed, script)])]
            )
