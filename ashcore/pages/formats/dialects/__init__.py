"""Reads Quarto's and MyST's Markdown.

A reader rewrites the author's text as CommonMark with ashcore's own tags, and remembers where each
line came from. From there on, the page is evaluated and converted like a notebook.
"""
