"""Provides the parts that charts share: the SVG canvas, axes, number labels and series styles."""
