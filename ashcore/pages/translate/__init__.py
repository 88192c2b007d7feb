"""Translates the text that analyses produce into the language of the page that shows it."""
