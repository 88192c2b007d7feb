"""Stored results, their fingerprints, and the reasons to run again."""
