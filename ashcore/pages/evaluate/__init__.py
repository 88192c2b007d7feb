"""Turns a page's tags into values and tested claims."""
