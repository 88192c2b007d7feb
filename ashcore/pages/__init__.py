"""Turns a page's Markdown and the tasks' results into HTML with values and tested claims."""
