"""Compares the pages of two built sites by what a reader sees in them."""
