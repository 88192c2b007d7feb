"""Compares a published site with its checkout."""
