"""Turns the project of another tool into a book, for `ashcore new --from`."""
