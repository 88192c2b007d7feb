import numpy as np
import pytest

from ashcore.games.feedback import Loop


def test_the_rule_rounds_toward_zero():
    assert [Loop(900, 12).respond(x) for x in (15, -15)] == [25, -1]


def test_a_delayed_loop_reads_the_start_until_it_has_a_past():
    assert Loop(500, 10, delay=2).run(0, 7) == [0, 10, 10, 10, 15, 15, 15, 17]
    assert Loop(500, 10, delay=2, corrects=True).run(0, 7) == [0, 10, 20, 30, 35, 35, 30, 22]


def test_with_no_delay_correcting_is_replacing():
    assert Loop(730, 12, corrects=True).run(500, 40) == Loop(730, 12).run(500, 40)


@pytest.mark.parametrize("gain", [-1500, -900, 0, 500, 900, 990, 1000, 1010, 1100])
@pytest.mark.parametrize("income", [-7, 12])
def test_fixed_points_are_those_that_trying_every_value_finds(gain, income):
    loop = Loop(gain, income)
    assert loop.fixed_points() == [x for x in range(-1500, 1500) if loop.respond(x) == x]


@pytest.mark.parametrize("corrects", [False, True])
@pytest.mark.parametrize("delay", range(6))
def test_the_stability_rule_agrees_with_the_roots_of_the_recurrence(corrects, delay):
    for gain in range(-1200, 1300, 50):
        polynomial = np.zeros(delay + 2)
        polynomial[:2] = 1, -corrects
        polynomial[-1] -= gain / 1000 - corrects
        inside = max(abs(np.roots(polynomial))) < 1 - 1e-9
        assert Loop(gain, 12, delay, corrects).stable == inside, gain


def test_what_has_no_answer_is_refused():
    with pytest.raises(ValueError, match="not -1"):
        Loop(900, 12, delay=-1)
    with pytest.raises(ValueError, match="every value"):
        Loop(1000, 0).fixed_points()
