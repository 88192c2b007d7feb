"""Keeps the objects that a task made, for `ashcore.load`."""
