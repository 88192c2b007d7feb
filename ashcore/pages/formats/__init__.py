"""A reader for each format in which a page can be written."""
