"""The reviewers' commands: `verify`, `diff` and `translations`."""
