"""Gives each series a colour, plus dashes, a marker and a hatch for readers who lack colour."""

from typing import NamedTuple

INK = "currentColor"

# This is Okabe and Ito's palette, adjusted to a 3:1 contrast with both light and dark pages.
COLOURS = ("#2f80d0", "#d95f02", "#009e73", "#c266a7", "#ad8b00", "#858c94")
BLUE, ORANGE, GREEN, PINK, OCHRE, GREY = COLOURS

_DASHES = ("none", "8 4", "2 4", "10 4 2 4")

# Each marker shape is an SVG path that starts from the marker's centre.
CIRCLE, SQUARE, TRIANGLE, DIAMOND, WEDGE, PLUS, CROSS = SHAPES = (
    "m-3.5 0a3.5 3.5 0 1 0 7 0a3.5 3.5 0 1 0-7 0z",
    "m-3.2-3.2h6.4v6.4h-6.4z",
    "m0-4.6l4.4 8h-8.8z",
    "m0-4.8l4.4 4.8-4.4 4.8-4.4-4.8z",
    "m0 4.6l4.4-8h-8.8z",
    "m-1.4-4.6h2.8v3.2h3.2v2.8h-3.2v3.2h-2.8v-3.2h-3.2v-2.8h3.2z",
    "m0-2l2.5-2.5 2 2-2.5 2.5 2.5 2.5-2 2-2.5-2.5-2.5 2.5-2-2 2.5-2.5-2.5-2.5 2-2z",
)

# Each hatch is an SVG path on a 6 by 6 tile. The first is empty, so the first series is solid.
_HATCHES = (
    "",
    "M-1 7L7-1M-1 1L1-1M5 7L7 5",
    "M2 3h2",
    "M0 3h6",
    "M-1-1L7 7M5-1L7 1M-1 5L1 7",
    "M0 3h6M3 0v6",
    "M3 0v6",
)


class Style(NamedTuple):
    colour: str
    dash: str
    shape: str
    hatch: str


def style(index: int) -> Style:
    """Return the colour, dashes, marker shape and hatch for the series numbered `index`."""
    cycles = (COLOURS, _DASHES, SHAPES, _HATCHES)
    return Style(*(options[index % len(options)] for options in cycles))
