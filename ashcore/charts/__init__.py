"""Charts as SVG. Each function returns an xml.etree element to wrap in `ashcore.Figure`.

All take `title`, which is drawn above the chart, and `description`, which a screen reader gets in
place of the generated summary. None and NaN are missing values. Data that cannot be drawn raises
ValueError.
"""

from ashcore.charts.graphs.chart import graph
from ashcore.charts.kinds.bar_chart import bars
from ashcore.charts.kinds.grids import heatmap, verdict_grid
from ashcore.charts.kinds.histogram_chart import histogram
from ashcore.charts.kinds.line_chart import lines

__all__ = ["bars", "graph", "heatmap", "histogram", "lines", "verdict_grid"]
