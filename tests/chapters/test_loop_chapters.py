import json

import pytest

from ashcore.chapters import delay, feedback
from tests.chapters.fights import book_arguments, run_chapter
from tests.games.reference import spec_data


def test_feedback():
    found = feedback.analyse(**book_arguments("feedback"))
    assert found["fixed_points"] == list(range(111, 121))
    assert (found["from_below"], found["from_above"]) == (111, 120)
    assert found["table"].column("Gain") == [1100, 1000, 900]
    assert found["table"].column("Class") == ["diverging", "linear", "converging"]
    assert found["damped"]["first_ratio"] == 1000 * (45 + 12) // 50


def test_the_feedback_check_fails_for_a_gain_that_rounding_hides():
    with pytest.raises(AssertionError, match="G = 1002"):
        feedback.analyse(**book_arguments("feedback") | {"snowball": 1002})


def test_delay_tells_a_staircase_from_an_oscillation():
    found = delay.analyse(**book_arguments("delay"))
    replacing, correcting = found["replacing"]["table"], found["correcting"]["table"]
    assert replacing.column("Reversals") == [0, 0, 0, 0]
    assert replacing.column("Turns to settle") == [25 * (d + 1) + 1 for d in (0, 1, 2, 4)]
    assert replacing.column("Shape") == ["smooth", "staircase", "staircase", "staircase"]
    assert correcting.column("Shape") == ["smooth", "smooth", "overshoot", "oscillation"]


def test_delay_results_do_not_depend_on_how_long_the_loop_is_watched():
    usual, longer = (delay.analyse(**book_arguments("delay") | {"horizon": n}) for n in (400, 1500))
    assert usual["correcting"]["rows"] == longer["correcting"]["rows"]


def test_stability():
    found, warnings = run_chapter("stability")
    assert list(found["replacing"]["counts"].values()) == [23, 12, 0, 10]
    assert list(found["correcting"]["counts"].values()) == [20, 5, 2, 18]
    assert [found[name]["upset_by_delay"] for name in ("replacing", "correcting")] == [0, 8]
    assert [warning.code for warning in warnings] == ["gain-margin"] * 4
    assert run_chapter("stability", candidates=[(500, 1)])[1] == []


@pytest.mark.parametrize(("limit", "verdict"), [(25, "too late"), (26, "in time")])
def test_stability_follows_the_turn_limit_of_the_spec(tmp_path, limit, verdict):
    data, spec = spec_data(), tmp_path / "spec.json"
    data["params"]["turnLimit"] = limit
    spec.write_text(json.dumps(data), encoding="utf-8")
    found, _ = run_chapter("stability", spec, gains=[900], candidates=[(900, 0)])
    assert found["table"].column("As set") == [verdict]
