"""The reference figures of the chapters that search, sweep and probe the card game."""

import json

import pytest

from ashcore.chapters.emergence_grid import review
from ashcore.rates import Rate
from ashcore.results import recording
from tests.chapters.fights import in_the_book, run_chapter
from tests.games.reference import spec_data


def test_emergence():
    values, _ = in_the_book("emergence")
    assert values["per_seed"].column("Programs") == [35, 32, 35, 32, 35, 35, 30, 32]
    assert (values["closure"], values["reachable"], values["score"]) == (35, 35, 2692)
    assert (values["rules"]["count"], values["complete"]) == (13, True)
    assert values["own_seed"]["reachable"] == 34
    assert values["own_seed"]["missing"] == ["guard, guard, jab, jab, strike"]
    assert not values["short"]["complete"]
    assert values["illegal_when_broken"] > 0


def test_the_emergence_grid():
    values, warnings = in_the_book("emergence_grid")
    assert values["table"].column("Reached") == [20, 20, 20, 32, 35, 35, 44, 53, 56]
    assert (values["complete"], values["idle_at_energy"]) == (True, [2])
    assert [warning.code for warning in warnings] == ["baseline-not-best", "idle-knob"]


def test_the_grid_warns_of_a_fall_and_not_of_a_tie_for_best():
    with recording() as found:
        review({2: {4: 9, 5: 30}, 3: {4: 8, 5: 30}}, 3, 5)
    assert [warning.code for warning in found] == ["emergence-falls"]


def test_retirement():
    values, _ = in_the_book("retirement")
    fight, expedition = values["layers"]["fight"], values["layers"]["expedition"]
    assert (len(fight["active"]), fight["dormant"]) == (5, ["turnLimit"])
    assert fight["dead"] == expedition["active"][-2:] == ["rewardGold", "punishHp"]
    assert (values["gold"], values["hp_left"]) == (1536, [28])
    assert values["removals"].rows == [["rewardGold", 0, 16], ["turnLimit", 0, 0]]
    assert (values["stall"]["with_limit"], values["stall"]["without"]) == ("lost", "ongoing")


def test_state_machine():
    values, _ = in_the_book("state_machine")
    digests = values["digests"]
    assert digests.pop("same") == 1
    assert min(digests.values()) > 1
    assert (values["in_kernel"], values["in_players"]) == ([], ["random", "time"])
    assert values["states"] == 18695


def test_each_invariant_catches_its_own_bug():
    values, _ = in_the_book("invariants")
    assert (values["violations"], values["complete"]) == (0, True)
    assert values["bugs"].column("Invariant that fires") == [
        *values["table"].column("Invariant"),
        "none",
    ]


def test_solvability():
    values, _ = in_the_book("solvability")
    assert (values["shortest_win"], values["hardest"], values["stuck"]) == (8, 78, 0)
    assert values["table"].column("Verdict") == ["winnable"] * 2 + ["unwinnable"] + ["unknown"] * 3
    assert values["broken"]["stuck_seeds"] > 0


def test_sensitivity():
    values, warnings = in_the_book("sensitivity")
    assert values["table"].column("enemyHp") == list(range(20, 81, 5))
    assert values["table"].column("Wins") == [16] * 12 + [0]
    assert (values["noticed"], values["control"]) == ({"wins": 1, "hp": 12}, {"wins": 0, "hp": 0})
    assert [warning.code for warning in warnings] == ["flat-measure"]


def test_phase_transition():
    values, _ = in_the_book("phase_transition")
    cliff, slopes = values["cliff"], values["slopes"]
    assert (cliff["winning"], cliff["losing"], cliff["width"]) == (78, 79, 1)
    assert [slopes[player]["winning"] for player in ("random", "fixed", "best")] == [16, 23, 32]
    assert values["missed"] == 0
    assert (values["unbracketed"]["crossings"], len(values["noisy"]["at"])) == (0, 3)


def test_robustness():
    values, warnings = in_the_book("robustness")
    curves = values["curves"]
    assert (curves["enemyHp"]["steep"], curves["enemyHp"]["dependent"]) == (["78 to 79"], [])
    assert curves["enemyAttack"]["dependent"] == ["21 to 22", "23 to 24", "29 to 30", "32 to 33"]
    assert (curves["enemyHp"]["always"], curves["enemyAttack"]["always"]) == (["78 to 79"], [])
    assert values["table"].rows[1] == ["enemyAttack 21 to 22", 95, 79, *Rate(16, 100).interval]
    assert (curves["rewardGold"]["steep"], len(warnings)) == ([], 3)


@pytest.mark.parametrize(
    "name",
    [
        "emergence",
        "emergence_grid",
        "retirement",
        "state_machine",
        "invariants",
        "solvability",
        "sensitivity",
        "phase_transition",
        "robustness",
    ],
)
@pytest.mark.parametrize(
    "card", [{"cost": 9, "damage": 9}, {"cost": 0, "damage": 999}, {"cost": 1}]
)
def test_checks_hold_for_decks_that_spoil_every_conclusion(tmp_path, name, card):
    data = spec_data(cards=[{"id": "only", "count": 2, **card}])
    data["params"]["turnLimit"] = 3
    (tmp_path / "deck.json").write_text(json.dumps(data), encoding="utf-8")
    values, _ = run_chapter(name, tmp_path / "deck.json")
    assert values["chart"].svg.startswith("<svg")
