import subprocess
import sys
import xml.etree.ElementTree as ET
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

from ashcore import Figure
from ashcore.charts import bars, graph, heatmap, histogram, lines, verdict_grid
from ashcore.charts.drawing.styles import COLOURS
from tests.charts import gallery
from tests.support import ROOT


def marks(svg):
    return svg.findall(".//*[@data-value]")


def read(svg, *names):
    return [tuple(mark.get(f"data-{name}") for name in names) for mark in marks(svg)]


def labels(svg):
    return [label.text for label in svg.iter("text")]


def test_every_chart_is_a_described_stand_alone_svg_with_finite_coordinates():
    for name, svg in (gallery.everyday() | gallery.awkward()).items():
        root = ET.fromstring(Figure(svg).svg)
        assert root.tag == "{http://www.w3.org/2000/svg}svg", name
        assert root.get("role") == "img"
        assert [child.tag.rpartition("}")[2] for child in root[:2]] == ["title", "desc"]
        assert root[0].text and root[1].text
        numbers = {
            word for shape in root for value in shape.attrib.values() for word in value.split()
        }
        assert not numbers & {"nan", "inf", "-inf"}, name


def test_the_description_tells_the_data_unless_the_author_gives_one():
    assert bars({"a": 1, "b": 2}, title="T").findtext("desc") == "Bar chart. a: 1; b: 2."
    assert bars({"a": 1}, description="Mine").findtext("desc") == "Mine"


@pytest.mark.parametrize("horizontal", [False, True])
def test_bars_are_proportional_and_start_at_zero(horizontal):
    size, start = ("width", "x") if horizontal else ("height", "y")
    a, b, c = marks(bars({"a": 100, "b": 104, "c": -50}, horizontal=horizontal))
    assert float(b.get(size)) / float(a.get(size)) == pytest.approx(1.04, abs=1e-3)
    assert float(c.get(size)) / float(a.get(size)) == pytest.approx(0.5, abs=1e-3)
    before, after = (c, a) if horizontal else (a, c)
    end = float(before.get(start)) + float(before.get(size))
    assert end == pytest.approx(float(after.get(start)), abs=0.02)


def test_bars_lie_flat_for_long_labels_but_not_for_many_numbers():
    def flat(data):
        return len({bar.get("x") for bar in marks(bars(data))}) == 1

    assert flat({f"a rather long name {index}": 1 for index in range(8)})
    assert not flat({"a": 1, "b": 2})
    assert not flat(dict.fromkeys(range(100), 1))


def test_data_value_is_exact_whatever_the_label_rounds():
    values = [
        1 / 3,
        10**30 + 1,
        np.int64(7),
        np.float32(0.5),
        Decimal("1.25"),
        Fraction(1, 4),
        True,
    ]
    expected = [repr(1 / 3), str(10**30 + 1), "7", "0.5", "1.25", "0.25", "1"]
    assert [value for (value,) in read(bars(values), "value")] == expected


def test_a_missing_value_is_not_drawn_as_zero():
    svg = bars({"a": None, "b": np.nan, "c": pd.NA, "d": 0, "e": 1})
    assert read(svg, "category") == [("d",), ("e",)]
    assert labels(svg).count("–") == 3


def test_series_differ_by_more_than_colour():
    data = {name: {0: 1, 1: 2} for name in "abcdef"}
    hatches = [tile.find("path").get("d") for tile in bars(data).iter("pattern")]
    assert len(set(hatches)) == 5
    shapes = {mark.get("d").partition("m")[2] for mark in marks(lines(data))}
    assert len(shapes) == 6


def test_colours_stand_out_from_light_and_dark_pages():
    def luminance(colour):
        parts = [int(colour[index : index + 2], 16) / 255 for index in (1, 3, 5)]
        linear = [p / 12.92 if p <= 0.04045 else ((p + 0.055) / 1.055) ** 2.4 for p in parts]
        return np.dot(linear, [0.2126, 0.7152, 0.0722]) + 0.05

    for colour in COLOURS:
        assert luminance("#ffffff") / luminance(colour) >= 3
        assert luminance(colour) / luminance("#1e2129") >= 3


@pytest.mark.parametrize("log", [False, True])
def test_points_lie_on_the_grid_lines_that_bear_their_values(log):
    svg = lines({3: 100, 0: 1000, 9: 100}, log=log, y_range=(1, 1000) if log else (0, 1000))
    grid_line = svg[list(svg).index(next(t for t in svg.iter("text") if t.text == "1000")) - 1]
    bottom = max(float(line.get("y1")) for line in svg.iter("line"))
    heights = [float(mark.get("d").partition("m")[0].split()[1]) for mark in marks(svg)]
    assert read(svg, "x") == [("0",), ("3",), ("9",)]
    assert heights[0] == float(grid_line.get("y1"))
    assert (bottom - heights[1]) / (bottom - heights[0]) == pytest.approx(
        2 / 3 if log else 0.1, 1e-3
    )


def test_a_missing_value_breaks_the_line():
    strokes = lines([1, 2, None, 3, 4]).findall("path[@fill='none']")
    assert [stroke.get("d").count("L") for stroke in strokes] == [1, 1]


def test_a_range_never_hides_data_and_a_reference_line_is_always_in_view():
    assert "50" in labels(lines([1, 50], y_range=(0, 1)))
    assert "100" in labels(lines([1, 2], y_marks={"budget": 100}))


def test_a_reference_line_leaves_a_gap_for_a_label_in_its_way():
    def pieces(data, **options):
        return bars(data, marks={"goal": 35}, **options).find("*[@data-mark]").get("d").count("M")

    assert [pieces({"a": 10}), pieces({"a": 34}), pieces({"a": 34}, horizontal=True)] == [1, 2, 2]


def test_lines_take_names_along_x_and_intervals():
    svg = lines({"a": {"Mar": 2, "Apr": 1}}, intervals={"a": {"Apr": (0, 3)}})
    assert read(svg, "x", "low", "high") == [("Mar", None, None), ("Apr", "0", "3")]
    assert len(svg.findall("path[@opacity]")) == 1


def test_a_long_line_stays_small():
    assert len(Figure(lines(np.sin(np.arange(5000) / 100))).svg) < 100_000


def test_pandas_objects_are_data():
    frame = pd.DataFrame({"x": [1, 2], "y": [3, 4]}, index=["a", "b"])
    assert read(bars(frame["x"]), "category", "value") == [("a", "1"), ("b", "2")]
    assert ("y", "a", "3") in read(lines(frame), "series", "x", "value")
    assert ("a", "y", "3") in read(heatmap(frame), "row", "column", "value")
    assert read(histogram(frame["y"]), "x", "value") == [("3", "1"), ("4", "1")]


def test_a_bin_holds_its_lower_edge_even_in_floating_point():
    svg = histogram([0.1, 0.2, 0.29, 0.3, 0.6, None], bin_width=0.1)
    assert read(svg, "x", "value") == [("0.1", "1"), ("0.2", "2"), ("0.3", "1"), ("0.6", "1")]


@pytest.mark.parametrize("values", gallery.AWKWARD_VALUES.values(), ids=gallery.AWKWARD_VALUES)
def test_a_histogram_counts_every_value_once(values):
    known = [value for value in values if value is not None and value == value]
    assert sum(int(count) for (count,) in read(histogram(values), "value")) == len(known)


def test_a_larger_value_makes_a_stronger_cell_and_an_absent_one_is_explained():
    svg = heatmap({"a": {"x": -1, "y": 5}, "b": {"x": 2}}, missing="never")
    low, high, middle = (float(cell.get("fill-opacity")) for cell in marks(svg))
    assert 0 < low < middle < high
    assert "never" in labels(svg)


def test_verdicts_have_shapes_of_their_own_even_with_one_tone():
    svg = verdict_grid(
        {"row": dict(enumerate("abcd"))}, tones={"a": "bad", "b": "bad", "c": "good"}
    )
    assert len({path.get("d") for path in svg.iter("path")}) == 4
    a, b, c, d = (cell.get("fill") for cell in marks(svg))
    assert a == b and len({b, c, d}) == 3


def test_labels_are_text_whatever_they_hold():
    svg = Figure(bars({"<b>&\x00\n\ud800x": 1})).svg
    assert marks(ET.fromstring(svg))[0].get("data-category") == "<b>& x"


@pytest.mark.parametrize(
    ("draw", "message"),
    [
        (lambda: bars(3), "the data is 3, not a mapping or a list"),
        (lambda: bars({"a": "1"}), "the value for 'a' in the data is '1', not a number"),
        (lambda: bars({"a": {"x": 1}, "b": 2}), "the series 'b' is 2"),
        (lambda: bars({"a": float("inf")}), "too large to draw"),
        (lambda: bars({"a": 10**400}), "too large to draw"),
        (lambda: bars([("a", 1), ("a", 2)]), "'a' appears twice"),
        (lambda: bars([(1, 2, 3)]), r"not a number or a \(key, value\) pair"),
        (lambda: bars([1], value_format="{:.1f}"), "give a spec such as"),
        (lambda: bars([1.5], value_format="d"), "cannot write 1.5"),
        (lambda: bars([1], marks=[1]), "marks must be a mapping"),
        (lambda: bars([1], panels=True, horizontal=True), "cannot be horizontal"),
        (lambda: bars({"one": 1}, intervals={"on": (0, 1)}), "did you mean 'one'"),
        (lambda: bars({"a": 1}, intervals={"a": (2, 0)}), "runs backwards"),
        (lambda: lines({"best": [1]}, intervals={"bst": {}}), "did you mean 'best'"),
        (lambda: lines([0, 1], log=True), "a log scale cannot show 0"),
        (lambda: lines([1], y_range=1), r"y_range is 1, not a \(low, high\) pair"),
        (lambda: lines({None: 1}), "an x is None"),
        (lambda: lines({"Jan": 1}, x_marks={"now": 1}), "x_marks need numbers"),
        (lambda: histogram({1: 5, 2: 7}), "use bars"),
        (lambda: histogram([1], bin_width=0), "above zero"),
        (lambda: histogram([0, 10**6], bin_width=1), "too thin to draw"),
        (lambda: heatmap([[1]]), "must be a mapping"),
        (lambda: heatmap({"a": [1]}), "the row 'a' must be a mapping"),
        (lambda: heatmap({1: {}, "1": {}}), "appears twice"),
        (lambda: verdict_grid({}, tones={"a": "warn"}), "did you mean 'warning'"),
        (lambda: graph({"a": "b"}), "edges must be a list"),
        (lambda: graph(["ab"]), "the edge 'ab' is not"),
        (lambda: graph([("start", "b")], kinds={"strat": "x"}), "did you mean 'start'"),
    ],
)
def test_bad_arguments_say_what_is_wrong(draw, message):
    with pytest.raises(ValueError, match=message):
        draw()


def test_a_plain_chart_imports_nothing_heavy():
    code = "import sys, ashcore.charts as c; c.bars({'a': -1}); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, encoding="utf-8")
    assert not {"numpy", "pydantic", "wcwidth"} & set(loaded.split())
