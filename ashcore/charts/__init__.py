"""Charts as SVG. Each function returns an xml.etree element to wrap in `ashcore.Figure`.

All take `title`, which is drawn above the chart, and `description`, which a screen reader gets in
place of the generated summary. None and NaN are missing values. Data that cannot be drawn raises
ValueError.
"""

from ashcore.charts.bar_chart import bars
from ashcore.charts.distribution import histogram
from ashcore.charts.graph_chart import graph
from ashcore.charts.heat_chart import heatmap
from ashcore.charts.line_chart import lines
from ashcore.charts.verdict_chart import verdict_grid

__all__ = ["bars", "graph", "heatmap", "histogram", "lines", "verdict_grid"]
