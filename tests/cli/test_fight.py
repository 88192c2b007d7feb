import json
import re
import shlex

import pytest
from click.testing import CliRunner

from ashcore.cli import main
from tests.games.reference import SPEC, fight_cases, spec_data
from tests.support import ashcore, manual

MANUAL = manual("games.md")


def fight(command, *arguments, spec=SPEC):
    return CliRunner().invoke(
        main, ["fight", command, str(spec), *map(str, arguments)], catch_exceptions=False
    )


def report(command, *arguments, status=0, spec=SPEC):
    result = fight(command, *arguments, "--json", spec=spec)
    assert result.exit_code == status, result.output
    return json.loads(result.stdout)


def flags(case):
    return ["--seed", case["seed"], *(f"--set={name}={n}" for name, n in case["set"].items())]


@pytest.mark.parametrize("case", fight_cases("play"))
def test_play_reference(case):
    answer = report("play", *flags(case), "--actions", case["actions"])
    assert re.fullmatch("[0-9a-f]{16}", answer.pop("digest"))
    assert answer == case["answer"]


@pytest.mark.parametrize("case", fight_cases("explore"))
def test_explore_reference(case):
    limit = ["--max-steps", case["max_steps"]] if case["max_steps"] else []
    answer = report("explore", *flags(case), *limit)
    assert {key: answer[key] for key in case["answer"]} == case["answer"]
    if answer["shortest_win"]:
        assert len(answer["witness"]) == answer["shortest_win"]
        replay = report("play", *flags(case), "--actions", " ".join(answer["witness"]))
        assert (replay["outcome"], replay["rejected"]) == ("won", 0)


def test_what_a_limit_left_undecided_exits_1():
    assert report("explore", "--max-states", 5, status=1)["cut_by"] == "states"
    assert "cut by --max-states" in fight("explore", "--max-states", 5).stdout
    best = ["enemyHp", "--from", 50, "--to", 50, "--player", "best", "--max-states", 5]
    assert report("sweep", *best, status=1)["undecided"] == 16
    probed = report("probe", "--set", "rewardGold=999999", "--max-values", 9, status=1)
    assert probed["layers"]["fight"]["rewardGold"]["verdict"] == "unknown"


def test_a_deck_with_too_many_programs_is_still_searched(tmp_path):
    cards = [{"id": f"c{i}", "count": 1, "cost": 0, "damage": 50} for i in range(60)]
    (tmp_path / "big.json").write_text(json.dumps(spec_data(cards=cards)), encoding="utf-8")
    answer = report("explore", status=1, spec=tmp_path / "big.json")
    assert (answer["shortest_win"], answer["closure"], answer["programs"]) == (1, None, None)


def test_sweep_follows_the_declared_range_and_finds_the_cliff(tmp_path):
    (tmp_path / "s.json").write_text(
        json.dumps(spec_data(ranges={"enemyHp": [70, 90]})), encoding="utf-8"
    )
    answer = report("sweep", "ENEMYHP", spec=tmp_path / "s.json")
    assert [point["value"] for point in answer["points"]] == list(range(70, 91))
    assert answer["crossings"] == [
        {"winning": 78, "losing": 79, "easy": 78, "hard": 79, "width": 1}
    ]
    assert answer["exhaustive"]


def test_seeds_and_scripts_of_a_sweep():
    assert report("sweep", "punishHp", "--seed", 7)["seeds"] == [7]
    answer = report("sweep", "punishHp", "--seed", 7, "--seeds", 2, "--actions", "e")
    assert (answer["seeds"], answer["points"][0]["hp_left"]) == ([7, 8], 54)


def test_best_play_has_no_column_for_hp():
    fixed, best = (
        fight("sweep", "punishHp", "--seed", "1", "--player", player).stdout
        for player in ("fixed", "best")
    )
    assert "HP left" in fixed and "HP left" not in best


def test_probe_names_the_range_and_the_waking_value():
    layer = report("probe")["layers"]["fight"]
    assert (layer["turnLimit"]["wakes_at"], layer["rewardGold"]["range"]) == (3, [0, 24])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("play --seed 0", "--seed"),
        ("play --seed 2147483647", "--seed"),
        ("play --set enemyHp", "write NAME=VALUE"),
        ("play --set enemyHp=1.5", "whole number"),
        ("play --set enemyHq=5", "did you mean 'enemyHp'"),
        ("play --set handSize=0", "--set handSize=0: handSize should be from 1"),
        ("play --actions 'p0 x'", "action 2 is 'x'"),
        ("explore --max-steps -1", "--max-steps"),
        ("explore --max-seconds nan", "should be a number"),
        ("sweep gold", "did you mean 'rewardGold'"),
        ("sweep enemyHp --from 0", "not 0"),
        ("sweep enemyHp --from 200", "has no values (its range is 1 to 100)"),
        ("sweep enemyHp --to 999999 --step 1", "raise --step"),
        ("sweep enemyHp --player best --actions e", "fixed player"),
        ("probe --seed 2147483646 --seeds 2", "passes the last seed"),
    ],
)
def test_bad_arguments_exit_2_with_the_cause(arguments, message):
    result = fight(*shlex.split(arguments))
    assert result.exit_code == 2
    assert message in result.output


def test_a_missing_spec_gives_no_traceback():
    result = ashcore("fight", "play", "nowhere.json")
    assert (result.returncode, result.stderr) == (2, "error: nowhere.json: no such file\n")


@pytest.mark.parametrize(
    ("command", "shown"), re.findall(r"\$ ashcore fight (.*?)\n(.*?)```", MANUAL, re.DOTALL)
)
def test_the_manuals_examples(tmp_path, command, shown):
    spec = tmp_path / "deck.json"
    spec.write_text(re.search(r"```json\n(.*?)```", MANUAL, re.DOTALL)[1], encoding="utf-8")
    name, _, *arguments = shlex.split(command)
    assert fight(name, *arguments, spec=spec).stdout.split() == shown.split()
