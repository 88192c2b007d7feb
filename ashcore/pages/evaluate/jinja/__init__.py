"""Our dialect of Jinja: its tags, its filters, and the rewriting that traces each value."""
