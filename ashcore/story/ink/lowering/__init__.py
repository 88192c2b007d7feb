"""Turns compiled ink into a graph, by running the story with its variables left symbolic."""
