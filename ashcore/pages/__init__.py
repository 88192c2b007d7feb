"""Markdown and results in, Markdown and HTML out: values, claims, numbering and provenance."""
