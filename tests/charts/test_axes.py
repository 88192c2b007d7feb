import pytest
from hypothesis import given
from hypothesis import strategies as st

from ashcore.charts import text
from ashcore.charts.drawing.axes import across, linear_axis, log_axis
from ashcore.charts.drawing.numerals import brief, formatter

VALUES = st.lists(st.floats(-1e300, 1e300) | st.integers(-(10**20), 10**20), min_size=1, max_size=4)


@pytest.mark.parametrize(
    ("axis", "expected"),
    [
        (linear_axis([0, 97]), "0 20 40 60 80 100"),
        (linear_axis([0, 2]), "0 1 2"),
        (linear_axis([0.1, 0.1 + 0.2]), "0.1 0.15 0.2 0.25 0.3"),
        (linear_axis([0, 0.025], percent=True), "0% 0.5% 1% 1.5% 2% 2.5%"),
        (linear_axis([-3, 50]), "0 10 20 30 40 50"),
        (linear_axis([-30, 50]), "−40 −20 0 20 40 60"),
        (linear_axis([0, 5_000_000]), "0 1M 2M 3M 4M 5M"),
        (across([2019, 2023], 400, tight=True), "2019 2020 2021 2022 2023"),
        (log_axis([3, 700]), "1 10 100 1000"),
        (log_axis([2e-8, 0.2]), "1e−8 1e−6 1e−4 1e−2 1"),
        (log_axis([2e-8, 0.2], percent=True), "0.000001% 0.0001% 0.01% 1% 100%"),
        (log_axis([2e-10, 2e-8], percent=True), "1e−8% 1e−7% 1e−6% 1e−5%"),
    ],
)
def test_ticks_are_round_and_exact(axis, expected):
    assert [label for _, label in axis.ticks] == expected.split()


@given(VALUES, st.booleans())
def test_an_axis_holds_its_values_under_distinct_labels(values, tight):
    axis = linear_axis(values, tight=tight)
    assert all(-0.01 <= axis.fraction(value) <= 1.01 for value in values)
    assert 1 <= len({label for _, label in axis.ticks}) == len(axis.ticks) <= 9


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        (1234567, "1,234,567"),
        (2024, "2024"),
        (-0.0, "0"),
        (1 / 3, "0.333"),
        (0.9999, "0.9999"),
        (0.1 + 0.2 + 0.7, "1"),
        (-2.5e-9, "−2.5e−9"),
        (1.234e20, "1.23e20"),
    ],
)
def test_brief_numbers(value, expected):
    assert brief(value) == expected


def test_a_percentage_is_never_rounded_to_never_or_always():
    values = (0, 0.0004, 0.25, 0.9996, 1)
    assert list(map(formatter(".1%"), values)) == ["0.0%", "<0.1%", "25.0%", ">99.9%", "100.0%"]
    assert list(map(formatter(".0%"), values)) == ["0%", "<1%", "25%", ">99%", "100%"]


@given(st.text("aW i-灯é", max_size=40), st.integers(40, 200))
def test_wrapping_keeps_every_letter_within_the_room(label, room):
    lines = text.wrap(text.clean(label), room, most=99)
    assert all(text.width(line) <= room for line in lines)
    assert "".join(lines).replace(" ", "") == label.replace(" ", "")
