"""Draws the charts of data: bar charts, line charts, histograms, heat maps and verdict grids."""
