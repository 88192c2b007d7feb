from ashcore.analysis.pacing import crossing, per_mille, waits


def test_an_unpaid_encounter_joins_the_next_gap_or_the_tail():
    waited = waits([3, 4, 5, 2, 2, 6, 7], [1, 0, 1, 1, 1, 0, 0])
    assert waited == ((3, 9, 2, 2), 13)
    assert (waited.longest, waited.inversions) == (13, 1)


def test_with_no_reward_everything_is_tail():
    assert waits([3, 4], [0, 0]).longest == 7


def test_reaching_the_budget_is_crossing_it():
    assert [crossing([40, 60, 1], budget) for budget in (100, 101, 102)] == [1, 2, None]


def test_per_mille_rounds_down_and_has_no_value_for_nothing():
    assert [per_mille(2, 3), per_mille(-1, 3), per_mille(1, 0)] == [666, -334, None]
