"""Finds the Python in a page's tags, which the worker evaluates among the page's cells."""
