"""Decides what a frozen file holds: what the site would publish, and what tells it is stale."""
