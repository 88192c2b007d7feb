import pytest

from ashcore.rates import Rate


@pytest.mark.parametrize(
    ("hits", "trials", "interval"),
    [
        (81, 263, (0.2553, 0.3662)),
        (15, 148, (0.0624, 0.1605)),
        (0, 20, (0, 0.1611)),
        (1, 29, (0.0061, 0.1718)),
    ],
)
def test_wilson_interval_matches_worked_examples(hits, trials, interval):
    assert Rate(hits, trials).interval == pytest.approx(interval, abs=5e-5)


def test_the_interval_always_holds_the_rate():
    for rate in (Rate(hits, trials) for trials in range(1, 60) for hits in range(trials + 1)):
        low, high = rate.interval
        assert 0 <= low <= rate.value <= high <= 1
