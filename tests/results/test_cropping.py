import io
import random
import re

import altair
import numpy
import pytest
import vl_convert
from matplotlib.figure import Figure as Plot
from PIL import Image

from ashcore import Figure
from ashcore.results.redaction.cropping import is_from_plotting_library, without_cropped_parts

DRAWINGS = {
    "bars": lambda axes, y: axes.bar(range(len(y)), y, edgecolor="black", linewidth=4),
    "line": lambda axes, y: axes.plot(y, "o-", markersize=14),
    "area": lambda axes, y: axes.fill_between(range(len(y)), y),
    "points": lambda axes, y: axes.scatter(range(len(y)), y, s=300),
    "bubbles": lambda axes, y: axes.scatter(range(len(y)), y, s=y),
    "errors": lambda axes, y: axes.errorbar(range(len(y)), y, yerr=30, capsize=5),
    "steps": lambda axes, y: axes.stairs(y, fill=True),
}


def svg_of(kind, values):
    plot = Plot()
    DRAWINGS[kind](axes := plot.subplots(), values)
    axes.set(xlim=(-0.5, 6.5), ylim=(20, 170))
    return Figure(plot).svg


def pixels(svg):
    return numpy.array(Image.open(io.BytesIO(vl_convert.svg_to_png(svg))), int)


@pytest.mark.parametrize("kind", DRAWINGS)
def test_it_looks_the_same_and_does_not_tell_what_was_cropped(kind):
    chance = random.Random(kind)
    values = [chance.uniform(0, 220) for _ in range(9)]
    whole = svg_of(kind, [*values, 100])
    cropped = without_cropped_parts(whole)
    assert (abs(pixels(whole) - pixels(cropped)) > 80).sum() == 0
    assert without_cropped_parts(cropped) == cropped
    other = without_cropped_parts(svg_of(kind, [*values, 120]))
    assert re.sub(r"auto-\d+", "", other) == re.sub(r"auto-\d+", "", cropped)


def test_a_site_does_not_hold_the_height_of_a_cropped_bar(book):
    sites = []
    for height in (244, 300):
        book.write("height", str(height))
        code = "plt.bar([0, 1], [100, int(open('../height').read())]); plt.ylim(0, 170);"
        book.write("docs/index.md", f"```{{python}}\nimport matplotlib.pyplot as plt\n{code}\n```")
        book.build("--strict")
        sites.append([str(book.page().svg), book.read("site/results/index-md.json")])
    assert sites[0] == sites[1]
    assert book.ashcore("verify", "site").returncode == 0


@pytest.mark.parametrize("mark", ["bar", "line", "area", "point", "rule", "tick", "text"])
def test_an_altair_chart_looks_the_same_and_holds_only_what_it_draws(mark):
    def svg(last):
        rows = [{"x": x, "y": y, "who": "SECRET"} for x, y in enumerate([30, 260, 90, 5, 60, last])]
        chart = altair.Chart(altair.Data(values=rows), mark={"type": mark, "clip": True}).encode(
            x=altair.X("x:Q", scale=altair.Scale(domain=[0, 3.5], nice=False)),
            y=altair.Y("y:Q", scale=altair.Scale(domain=[0, 170])),
            detail="who:N",
            **({"text": "y:Q"} if mark == "text" else {}),
        )
        return Figure(vl_convert.vegalite_to_svg(chart.to_dict())).svg

    whole = svg(100)
    cropped = without_cropped_parts(whole)
    assert is_from_plotting_library(whole)
    assert ("SECRET" in whole, "SECRET" in cropped) == (True, False)
    assert (abs(pixels(whole) - pixels(cropped)) > 80).sum() == 0
    assert without_cropped_parts(cropped) == cropped
    other = without_cropped_parts(svg(120))
    assert re.sub(r"(clip|auto-)\d+", "", other) == re.sub(r"(clip|auto-)\d+", "", cropped)
