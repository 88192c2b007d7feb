"""Stores the results of tasks, and decides from their inputs whether they are up to date."""
