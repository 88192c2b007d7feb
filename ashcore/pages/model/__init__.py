"""A page's values, tables, figures and references, as data."""
