import json

import pytest

from ashcore import InputError
from ashcore.games.ashdeck import load_game
from ashcore.games.ashdeck.spec import Card, Params, Spec
from tests.games.reference import GAME, SPEC, game_with, spec_data

CARD = {"id": "a", "count": 1, "cost": 1}
PARAMS = spec_data()["params"]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"seed": 0}, "seed: should be greater than or equal to 1, not 0"),
        ({"params": PARAMS | {"enemyHp": True}}, "params.enemyHp: should be a whole number"),
        ({"params": PARAMS | {"enemyHp": 1.5}}, "params.enemyHp: should be a whole number"),
        ({"params": PARAMS | {"playerHp": 2**53}}, "params.playerHp: should be less than"),
        ({"params": {}}, "params.playerHp: is missing"),
        ({"cards": []}, "cards: the deck should have 1 to 1000 cards, not 0"),
        ({"cards": [CARD, CARD | {"id": " a"}]}, "cards[1].id: another card is called 'a'"),
        ({"cards": [CARD | {"cost": -1}]}, "cards[0].cost: should be greater than or equal to 0"),
        ({"cards": [CARD | {"dammage": 1}]}, "did you mean 'damage'?"),
        ({"cards": [CARD | {"id": " "}]}, "cards[0].id"),
        ({"cards": [CARD | {"id": "\ud800"}]}, "cards[0].id"),
        ({"ranges": {"enemyHq": [1, 2]}}, "did you mean 'enemyHp'?"),
        ({"ranges": {"enemyHp": [1]}}, "enemyHp should be a pair"),
        ({"ranges": {"enemyHp": [1, 2], "ENEMYHP": [1, 2]}}, "'enemyHp' is repeated"),
        ({"ranges": {"enemyHp": [9, 2]}}, "ranges.enemyHp: 9 is above 2"),
        ({"ranges": {"enemyHp": [0, 2]}}, "ranges.enemyHp: should lie within 1 to"),
    ],
)
def test_a_bad_spec_names_file_field_and_cause(tmp_path, changes, message):
    path = tmp_path / "deck.json"
    path.write_text(json.dumps(spec_data(**changes), indent=1), encoding="utf-8")
    with pytest.raises(InputError) as error:
        load_game(path)
    assert str(error.value).startswith(str(path))
    assert message in str(error.value)


def test_spans_are_declared_or_reach_twice_the_value():
    game = game_with(ranges={"EnemyHP ": [40, 60]}).with_params({"handSize": 600})
    spans = {name: (knob.span[0], knob.span[-1]) for name, knob in game.parameters.items()}
    assert spans["enemyHp"] == (40, 60)
    assert (spans["playerHp"], spans["punishHp"], spans["handSize"]) == (
        (1, 120),
        (0, 8),
        (1, 1000),
    )


def test_a_spec_saved_by_another_tool_is_the_same_game(tmp_path):
    text = SPEC.read_text(encoding="utf-8").replace("\n", "\r\n").replace("cost", "Cost")
    text = text.replace(": 60", ": 60.0").replace(": 50", ': "50"')
    (tmp_path / "deck.json").write_bytes(text.encode("utf-16"))
    game = load_game(tmp_path / "deck.json")
    assert (game.params, game.cards) == (GAME.params, GAME.cards)


def test_every_field_is_described_for_the_appendix():
    assert all(f.description for model in (Spec, Params, Card) for f in model.model_fields.values())
