"""The page model as HTML, with its assets."""
