"""The book as a PDF or an EPUB. Both are made from one `Manuscript`."""
