"""Compares the working tree with a git ref."""
