"""Translates ashcore's own labels, and the texts that a book's analyses produce."""
