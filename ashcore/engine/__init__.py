"""Runs a book's analyses in traced worker processes, and reuses results that are up to date."""
