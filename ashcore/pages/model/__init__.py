"""Holds the data classes that describe a page's values, tables, figures and references."""
