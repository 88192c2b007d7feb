"""Decides which tasks run, in what order, and in which process."""
