"""Makes the book's PDF and EPUB, both from one `Manuscript`."""
