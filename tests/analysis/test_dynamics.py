import pytest

from ashcore.analysis.dynamics import reversals, settling_turn, trend


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ([1, 2, 4], "diverging"),
        ([0, -1, -5], "diverging"),
        ([9, 6, 3], "linear"),
        ([0, 8, 12], "converging"),
        ([5, 5, 5], "converging"),
    ],
)
def test_trend(values, expected):
    assert trend(values) == expected


def test_one_step_has_no_trend():
    with pytest.raises(ValueError, match="three values"):
        trend([1, 2])


def test_a_pause_neither_makes_nor_hides_a_reversal():
    assert reversals([0, 1, 1, 2, 2, 3]) == 0
    assert reversals([0, 3, 3, 1, 1, 2]) == 2


def test_settling_counts_from_the_last_entry_into_the_band_whose_edge_is_inside():
    assert settling_turn([0, 100, 150, 110, 100, 100], 100, 100) == 3
    assert settling_turn([0, -95, -105, -95], -100, 100) == 1


def test_passing_through_the_band_at_the_end_is_not_settling():
    assert settling_turn([0, 50, 95, 105], 100, 100) is None


def test_a_pause_shorter_than_the_memory_proves_nothing():
    assert settling_turn([0, 95, 95, 95], 100, 100, memory=3) is None
    assert settling_turn([0, 95, 95, 95, 95], 100, 100, memory=3) == 1
