"""Text in the reader's language: ashcore's own words, and a book's translations."""
