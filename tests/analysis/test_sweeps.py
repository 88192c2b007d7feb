from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ashcore import InputError
from ashcore.analysis.players import best_player, fixed_player, random_player
from ashcore.analysis.robustness import Step, steps
from ashcore.analysis.search import Limits
from ashcore.analysis.sweeps import sweep
from ashcore.analysis.transitions import Crossing, bisect, find_transitions
from tests.analysis.toys import TEN_SEEDS, Maze, winning
from tests.games.reference import GAME

COIN = Maze({"hall": "won lost"})


def transitions(wins_at, scan, **options):
    return find_transitions(COIN, "knob", scan, TEN_SEEDS, winning(wins_at), **options)


def test_the_random_player_is_fair_and_repeats_itself():
    first, second = (sweep(COIN, "knob", [0], range(1, 2001), random_player())[0] for _ in "ab")
    assert first == second
    assert 930 < first.wins.hits < 1070


def test_a_script_that_runs_out_has_not_won():
    assert fixed_player(["e"])(GAME, 1).won is False


def test_limits_leave_attempts_undecided_rather_than_lost():
    assert random_player(max_steps=5)(Maze({"hall": "hall"}), 1).won is None
    assert random_player(max_steps=1)(Maze({"hall": "won"}), 1).won is True
    assert random_player()(Maze({}), 1).won is False
    [point] = sweep(GAME, "enemyHp", [79], [1, 2], best_player(Limits(states=10)))
    assert (point.wins.hits, point.undecided) == (0, 2)
    with pytest.raises(ValueError, match="2 seeds undecided"):
        steps([point, point])
    with pytest.raises(ValueError, match="unplayed"):
        point.mean(lambda state: state.player_hp)


@pytest.mark.parametrize(
    ("name", "values", "seeds", "message"),
    [
        ("nob", [1], [1], "did you mean 'knob'"),
        ("knob", [-1], [1], "not -1"),
        ("knob", [1], [], "one seed"),
        ("knob", [], [1], "no values"),
    ],
)
def test_bad_sweeps_are_refused(name, values, seeds, message):
    with pytest.raises(InputError, match=message):
        find_transitions(COIN, name, values, seeds, random_player())


def test_bisection_refuses_an_interval_that_brackets_nothing():
    with pytest.raises(ValueError, match="bracket no crossing"):
        bisect(lambda value: value < 50, 0, 20)


def test_a_cliff_in_a_vast_range_takes_few_values():
    found = transitions(lambda knob: 10 * (knob <= 123_456), [0, 10**8])
    assert found.crossings == (Crossing(123_456, 123_457, 123_456, 123_457),)
    assert (found.crossings[0].width, found.exhaustive) == (1, False)
    assert len(found.points) < 32


def test_a_rising_slope_crosses_above_exactly_one_half():
    [crossing] = transitions(lambda knob: knob, [0, 10]).crossings
    assert (crossing, crossing.width) == (Crossing(winning=6, losing=5, easy=9, hard=1), 8)


def test_a_slope_that_never_flattens_in_range_or_in_reach_has_no_width():
    assert transitions(lambda knob: knob, [3, 10]).crossings == (Crossing(6, 5, 9, None),)
    assert transitions(lambda knob: knob, [0, 10], reach=2).crossings[0].width is None


def test_the_close_scan_reports_crossings_that_it_uncovers():
    wins = [10, 10, 4, 7, 7, 3, 0, 0, 0]
    found = transitions(wins.__getitem__, [0, 8])
    assert [(c.winning, c.losing) for c in found.crossings] == [(1, 2), (3, 2), (4, 5)]


@given(st.lists(st.integers(0, 10), min_size=2, max_size=20), st.integers(1, 5))
def test_crossings_are_real_and_an_exhaustive_scan_finds_them_all(wins, step):
    last = len(wins) - 1
    found = transitions(wins.__getitem__, [*range(0, last, step), last])
    reported = {min(c.winning, c.losing) for c in found.crossings}
    real = {i for i in range(last) if (wins[i] > 5) != (wins[i + 1] > 5)}
    assert reported == real if found.exhaustive else reported <= real


def test_a_step_exactly_at_the_threshold_is_not_steep():
    curve = sweep(COIN, "knob", range(4), TEN_SEEDS, winning([9, 7, 10, 0].__getitem__))
    assert steps(curve)[0] == Step(0, 1, Fraction(-1, 5))
    assert [step.steep(200) for step in steps(curve)] == [False, True, True]
    assert [step.depends_on(200) for step in steps(curve)] == [True, True, False]
