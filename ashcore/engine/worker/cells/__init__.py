"""Runs the cells of a page or a notebook, and collects their outputs and variables."""
