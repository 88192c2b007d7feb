"""Keeps waiting copies of workers, so that a preview can go on from the cell that was edited."""
