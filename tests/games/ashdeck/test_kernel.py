import pytest

from ashcore import InputError
from ashcore.games import Generator
from ashcore.games.ashdeck import parse_actions
from ashcore.games.ashdeck.digest import canonical_text, fnv1a
from ashcore.games.script import play
from tests.games.reference import GAME, fight_cases, game_with


@pytest.mark.parametrize("case", fight_cases("play"))
def test_reference_fights(case):
    run = play(GAME.with_params(case["set"]), case["seed"], parse_actions(case["actions"]))
    state = run.state
    assert case["answer"] == {
        "turn": state.turn,
        "playerHp": state.player_hp,
        "enemyHp": state.enemy_hp,
        "energy": state.energy,
        "block": state.block,
        "hand": list(state.hand),
        "outcome": run.outcome,
        "rejected": run.rejected,
    }


def test_generator_gives_the_published_ten_thousandth_number():
    generator = Generator(1)
    assert [generator.below(2**31) for _ in range(10_000)][-1] == 399268537


@pytest.mark.parametrize("seed", [0, -1, 2**31 - 1])
def test_seeds_out_of_range_are_refused(seed):
    with pytest.raises(InputError, match="from 1 to 2147483646"):
        GAME.start(seed)


def test_a_card_may_hit_and_block_and_the_hand_may_exceed_the_deck():
    game = game_with(cards=[{"id": "bash", "count": 2, "cost": 1, "damage": 4, "block": 9}])
    state = play(game, 1, ["p0", "e"]).state
    assert (state.enemy_hp, state.player_hp, state.block, state.hand) == (46, 60, 0, ("bash",))


def test_actions_are_read_as_people_type_them():
    assert parse_actions(" P0,p01\nE  p00 p10") == ("p0", "p1", "e", "p0", "p10")


@pytest.mark.parametrize("word", ["x", "p", "p-1", "p1.5", "p٣", "end"])
def test_a_word_that_is_no_action_is_refused(word):
    with pytest.raises(InputError, match="action 2 is"):
        parse_actions(f"e {word}")


@pytest.mark.parametrize(
    ("values", "message"),
    [({"enemyHP": 1}, "did you mean 'enemyHp'"), ({"handSize": 0}, "from 1 to 1000, not 0")],
)
def test_bad_parameters_are_refused(values, message):
    with pytest.raises(InputError, match=message):
        GAME.with_params(values)


def test_hash_matches_the_published_vectors():
    assert [fnv1a(""), fnv1a("foobar")] == ["cbf29ce484222325", "85944171f73967e8"]


def test_canonical_text():
    state = GAME.start(GAME.seed)._replace(hand=("火", 'a"b'))
    assert canonical_text(state, 12) == (
        '{"turn":1,"playerHp":60,"enemyHp":50,"energy":3,"block":0,'
        '"hand":["火","a\\"b"],"drawn":5,"outcome":"ongoing"}'
    )


def test_card_names_cannot_run_together_in_a_digest():
    hands = [("a", "b"), ("a,b",), ('a","b',), ("ab",), ("b", "a")]
    assert len({GAME.digest(GAME.start(1)._replace(hand=hand)) for hand in hands}) == len(hands)
