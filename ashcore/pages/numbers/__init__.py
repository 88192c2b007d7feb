"""Compares the numbers that were typed into a page with the values that it computes."""
