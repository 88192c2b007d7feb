"""Finds a book's typed numbers and those that have drifted, and puts tags in their place."""
