"""Lays out and draws directed graphs."""
