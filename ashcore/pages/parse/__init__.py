"""Finds the tags in a page."""
