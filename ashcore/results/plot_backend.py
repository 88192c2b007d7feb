"""Defines a Matplotlib backend whose `plt.show()` collects the figures as a script's results."""

import sys
from typing import Any

from matplotlib.backends.backend_agg import FigureCanvasAgg

from ashcore.results import plots
from ashcore.results.exhibits import Figure

FigureCanvas = FigureCanvasAgg


def show(*_: object, **__: object) -> None:
    """Collect and close all open figures. A later `plt.savefig()` still saves the last figure."""
    pyplot: Any = sys.modules["matplotlib.pyplot"]
    if not pyplot.get_fignums():
        return
    last = pyplot.gcf()
    plots.shown.extend(Figure(pyplot.figure(number)) for number in pyplot.get_fignums())
    pyplot.close("all")

    def save(*arguments: Any, **options: Any) -> None:
        (pyplot.gcf() if pyplot.get_fignums() else last).savefig(*arguments, **options)

    pyplot.savefig = save
