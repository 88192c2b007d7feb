"""Describes the code cells of pages and notebooks: their options, and the results of a run."""
