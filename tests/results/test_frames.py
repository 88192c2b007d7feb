"""Frames and arrays keep their names, labels and precision."""

import json
from collections import namedtuple

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from matplotlib.figure import Figure as Plot

from ashcore import Figure, InputError, Table
from ashcore.results.decode import as_text, decode_values
from ashcore.results.encode import encode_values
from ashcore.results.shown_frames import shown_frame

DATA = {"a": [1], "b": [2]}
FRAMES = [
    pd.DataFrame(DATA),
    pl.DataFrame(DATA),
    pa.table(DATA),
    np.array([(1, 2)], dtype=[("a", int), ("b", int)]),
]


def received(value):
    return decode_values(json.loads(json.dumps(encode_values({"v": value}))))["v"]


def grid(table):
    table = received(table)
    return [table.columns, *table.rows]


@pytest.mark.parametrize("frame", FRAMES)
def test_columns_are_taken_by_name_or_renamed_in_order(frame):
    assert grid(Table(["b", "a"], frame)) == [["b", "a"], [2, 1]]
    assert grid(Table(["b"], frame)) == [["b"], [2]]
    assert grid(Table(["One", "b"], frame)) == [["One", "b"], [1, 2]]
    with pytest.raises(ValueError, match="the frame has no column 'x'"):
        Table(["b", "x"], frame)


def test_rows_with_names_are_taken_by_name():
    rows = [namedtuple("Row", "a b")(1, 2), pd.Series({"a": 3, "b": 4})]
    assert grid(Table(["b", "a"], rows)) == [["b", "a"], [2, 1], [4, 3]]


def test_row_labels_are_kept():
    frame = pd.DataFrame(DATA, index=pd.Index(["x"], name="k"))
    assert grid(Table(frame.columns, frame, "C")) == [["k", "a", "b"], ["x", 1, 2]]
    assert grid(Table(["A", "B"], frame)) == [["k", "A", "B"], ["x", 1, 2]]
    assert grid(Table(["K", "A", "B"], frame)) == [["K", "A", "B"], ["x", 1, 2]]
    assert grid(Table(["b", "k"], frame)) == [["b", "k"], [2, "x"]]


@pytest.mark.parametrize("make", [pd.DataFrame, pl.DataFrame, pa.table])
def test_a_float32_keeps_its_digits(make):
    frame = make({"v": np.array([0.1, 0], dtype="float32")})
    assert grid(Table(["v"], frame)) == grid(frame) == [["v"], [0.1], [0.0]]


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (pd.Series(["a", None]), "a, None"),
        (pd.Series(["a", None], dtype="category"), "a, None"),
        (pd.Series([1.5, None]), "1.5, NaN"),
        (np.ma.array([0.1, 2], mask=[0, 1], dtype="float32"), "0.1, None"),
        (np.timedelta64(750, "ns"), "0:00:00.000000750"),
        (pd.Timedelta(1750), "0:00:00.000001750"),
        (np.timedelta64(2000, "ns"), "0:00:00.000002"),
        (pd.Timestamp("2020-01-02 03:04:05.000000750"), "2020-01-02 03:04:05.000000750"),
        (np.matrix([[0.1, 2]], dtype="float32"), "(0.1, 2.0)"),
        (np.complex128(1 + 2j), "1+2j"),
    ],
    ids=str,
)
def test_nothing_is_lost_on_the_way(value, text):
    assert as_text(received(value)) == as_text(received(received(value))) == text


def test_a_time_finer_than_a_nanosecond_is_refused():
    with pytest.raises(InputError, match="finer than a nanosecond"):
        received(np.timedelta64(5, "ps"))


def test_a_subfigures_axes_give_the_whole_figure():
    left, right = (part.subplots() for part in Plot().subfigures(1, 2))
    right.set_gid("the-other-part")
    assert "the-other-part" in received(left).svg


def test_dense_marks_become_a_bitmap_and_labels_stay_sharp():
    axes = Plot().subplots()
    axes.scatter(*np.random.default_rng(0).normal(size=(2, 50_000)))
    svg = received(axes).svg
    assert (len(svg) < 300_000, svg.count("<image"), "xtick_1" in svg) == (True, 1, True)
    assert "xtick_1" not in Figure(axes, format="png").svg


@pytest.mark.parametrize("most", range(1, 13))
def test_a_frame_that_is_cut_short_shows_no_row_twice(most):
    with pd.option_context("display.max_rows", most):
        shown = shown_frame(pd.DataFrame({"x": range(most + 1)})).column("x")
    assert shown[0] == 0 and "…" in shown
    assert len(set(shown)) == len(shown)


def test_a_shown_frame_keeps_the_name_of_its_columns():
    frame = pd.DataFrame({"year": [1], "state": ["Ohio"], "n": [2]})
    wide = frame.pivot(index="year", columns="state", values="n")
    assert shown_frame(wide).columns == ["year \\ state", "Ohio"]


def test_a_frame_has_no_more_columns_than_pandas_would_show():
    frame = pd.DataFrame([range(6)])
    with pd.option_context("display.max_columns", 4):
        assert shown_frame(frame).rows == [[0, 0, 1, "…", 4, 5]]
    assert len(shown_frame(frame).columns) == 7
