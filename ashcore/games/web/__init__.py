"""Runs the card game outside Python: as JavaScript under Node, and as a page in a browser."""
