from collections import Counter
from fractions import Fraction
from itertools import combinations, product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ashcore.analysis import spread


def test_streaks():
    draws = "abbbacca" + "b"
    assert (spread.repeats(draws), spread.longest_run(draws)) == (3, 3)
    assert [spread.longest_absence(draws, face) for face in "abcd"] == [3, 4, 5, 9]


def test_unevenness_counts_a_face_that_never_came():
    assert spread.unevenness([1, 1, 2, 2], {1: 1, 2: 1, 3: 2}) == 4000
    assert spread.unevenness([1, 2, 2], {1: 1, 2: 2, 3: 0}) == 0
    with pytest.raises(ValueError, match="every face drawn"):
        spread.unevenness([3], {1: 1, 3: 0})


def test_dispersion_is_about_the_floored_mean():
    assert spread.dispersion([2, 5]) == 1000 * (1 + 4) // (2 * 3)
    assert spread.dispersion([0, 1]) is None


@given(st.lists(st.integers(-2, 4), min_size=3, max_size=6), st.integers(0, 3), st.booleans())
def test_exact_totals_match_listing_every_hand(pool, draws, replace):
    hands = list(product(pool, repeat=draws) if replace else combinations(pool, draws))
    expected = {total: Fraction(n, len(hands)) for total, n in Counter(map(sum, hands)).items()}
    assert spread.exact_totals(pool, draws, replace=replace) == expected


def test_a_hand_cannot_outnumber_its_deck():
    with pytest.raises(ValueError, match="cannot draw 3"):
        spread.exact_totals([1, 2], 3, replace=False)
