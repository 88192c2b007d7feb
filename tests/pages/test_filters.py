from fractions import Fraction

import pytest

from ashcore.pages.evaluate.jinja.filters import fixed, grouped, percent, permille


@pytest.mark.parametrize(
    ("shown", "expected"),
    [
        (grouped(-1234567), "-1,234,567"),
        (grouped(1234.5678), "1,234.5678"),
        (grouped(fixed(1234567.891, 2), " "), "1 234 567.89"),
        (grouped(10**30 + 1), "1" + ",000" * 9 + ",001"),
        (grouped(float("nan")), "NaN"),
        (fixed(3.14159, 2), "3.14"),
        (fixed(2.675, 2), "2.68"),
        (fixed(2.5), "3"),
        (fixed(-0.001, 1), "0.0"),
        (fixed(Fraction(2, 3), 3), "0.667"),
        (percent(0.256), "25.6%"),
        (percent(0.5), "50%"),
        (percent(0.5, 1), "50.0%"),
        (percent(0), "0%"),
        (percent(1), "100%"),
        (percent(0.00001), "<0.1%"),
        (percent(0.999, 0), ">99%"),
        (permille(2692), "2692‰"),
        (permille(-232), "-232‰"),
        (permille(12.34, 1), "12.3‰"),
    ],
)
def test_filters(shown, expected):
    assert shown == expected


def test_a_ratio_is_not_taken_for_per_mille():
    with pytest.raises(ValueError, match="already per mille"):
        permille(0.25)
