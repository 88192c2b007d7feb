"""The charts of numbers: bar charts, line charts, histograms, heat maps and verdict grids."""
