"""Writes a page's values, tables and figures as HTML, and holds the site's CSS and scripts."""
