"""Removes from a figure the data that it holds but does not show, before it is published."""
