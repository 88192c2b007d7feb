import math
from bisect import bisect_right
from collections import Counter
from collections.abc import Mapping
from decimal import Decimal
from itertools import pairwise
from typing import Any
from xml.etree.ElementTree import Element

from ashcore.charts.data import Number, named_series, read_marks, read_sample, required_number
from ashcore.charts.drawing.axes import across, linear_axis, round_steps
from ashcore.charts.drawing.canvas import Canvas, annotate, listing, mark_text, named_place
from ashcore.charts.drawing.numerals import exact
from ashcore.charts.drawing.plot import HEIGHT, STRIP_HEIGHT, Plot
from ashcore.charts.drawing.styles import style
from ashcore.charts.wording import with_recipe, words

_MOST_BINS = 400


@with_recipe
def histogram(
    data: Any,
    *,
    title: str = "",
    description: str = "",
    x_label: str = "",
    y_label: str = "Count",
    bin_width: float | None = None,
    marks: Mapping[str, float] | None = None,
) -> Element:
    """Draw a histogram of a list of numbers, or of several samples given as `{name: numbers}`.

    Several samples get a row each, with the same bins and scales. Bins start at multiples of
    `bin_width` and hold their lower edge but not their upper. By default the width is a round one
    that suits the data, and whole numbers over a short range get a bar each. `marks` are named
    upright reference lines. Missing values are not counted.
    """
    samples = {name: read_sample(name, values) for name, values in named_series(data).items()}
    upright = read_marks(marks, "marks")
    if bin_width is not None and required_number(bin_width, "bin_width") <= 0:
        raise ValueError(f"bin_width must be above zero, not {bin_width}")
    canvas = Canvas(words("Histogram"), title, description)
    everything = [value for sample in samples.values() for value in sample]
    if not everything:
        return canvas.finish_empty()

    whole = all(value == round(value) for value in everything)
    edges = _edges(everything, bin_width, whole)
    cuts = [int(edge) if edge == int(edge) else float(edge) for edge in edges[:-1]]
    counts = {
        name: Counter(max(bisect_right(cuts, value) - 1, 0) for value in sample)
        for name, sample in samples.items()
    }
    # If each bin holds a single whole number, its bar is centred on that number.
    single = whole and edges[1] - edges[0] == 1
    names = [
        exact(a) if single else words("{low} to under {high}", low=exact(a), high=exact(b))
        for a, b in pairwise(edges)
    ]
    sides = [float(edge) - (0.5 if single else 0) for edge in edges]

    tallest = max(count for bins in counts.values() for count in bins.values())
    y_axis = linear_axis([0, tallest], 6 if len(samples) == 1 else 3)
    plot = Plot.beside(canvas, y_axis, inset=10)
    x_axis = across([sides[0], sides[-1], *upright.values()], plot.length, tight=True)
    if single:
        x_axis = x_axis._replace(ticks=[tick for tick in x_axis.ticks if tick[0] % 1 == 0])
    canvas.caption(words("Count") if y_label == "Count" else y_label)
    tooltips = []
    for index, (name, bins) in enumerate(counts.items()):
        plot.name(name)
        if index == 0:
            dashes = plot.name_x_marks(x_axis, upright)
        plot.place(HEIGHT if len(samples) == 1 else STRIP_HEIGHT * 1.4)
        plot.draw_y_axis(y_axis)
        for slot, count in sorted(bins.items()):
            left, right = plot.x(x_axis, sides[slot]), plot.x(x_axis, sides[slot + 1])
            gap, top = min((right - left) / 8, 1.5), plot.y(y_axis, count)
            tooltips.append(mark_text(name, names[slot], count))
            # Every bar is at least 1 px tall, to stay visible.
            top, height = min(top, plot.bottom - 1), max(plot.bottom - top, 1)
            width = max(right - left - gap, 0.5)
            bar = canvas.rect(left + gap / 2, top, width, height, fill=style(index).colour)
            tooltip = mark_text(name, named_place(x_label, names[slot]), count)
            annotate(bar, tooltip, series=name or None, x=cuts[slot], value=count)
        plot.draw_x_marks(x_axis, upright, dashes)
    plot.draw_x_axis(x_axis)
    plot.close(x_label)
    return canvas.finish(x_label, listing(tooltips))


def _edges(values: list[Number], bin_width: float | None, whole: bool) -> list[Decimal]:
    low, high = Decimal(str(min(values))), Decimal(str(max(values)))
    if bin_width is not None:
        step = Decimal(str(required_number(bin_width, "bin_width")))
    elif whole and high - low <= 30 and abs(high) < 1e9:
        step = Decimal(1)
    else:
        wanted = min(max(math.sqrt(len(values)), 8), 40)
        size = float(max(abs(low), abs(high)))
        spread = float(high - low) or size
        step = next(round_steps(max(spread / wanted, size * 1e-10, 1 if whole else 1e-300)))
    first, last = math.floor(low / step), math.floor(high / step)
    if last - first >= _MOST_BINS:
        raise ValueError(f"bin_width={bin_width} makes over {_MOST_BINS} bins, too thin to draw")
    return [index * step for index in range(first, last + 2)]
